import json
import os
import signal
import stat
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import numpy as np
import pytest
from helpers import spoken
from tones import running, sound, speak

import earmark
from earmark import EarmarkError, Gap, Language, SpeakerChange, Word
from earmark.streaming.journal import LiveFile
from earmark.streaming.notes import Note, private_folder
from earmark.streaming.record import Record, continued, private_files

RELEASE_1_JOURNAL = """\
{"type": "word", "text": "Bonjour", "start": 0.4, "end": 0.9, "confidence": 0.98, "doubtful": false, "language": "fr"}
{"type": "gap", "start": 1.0, "end": 2.0}
{"type": "word", "text": "à", "start": 2.1, "end": 2.2, "confidence": 0.3, "doubtful": true, "language": "fr"}
"""


@pytest.fixture(autouse=True)
def own_notes(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@contextmanager
def recording(*paths, crash=False):
    with suppress(InterruptedError), ExitStack() as stack:
        formats = {".txt": "text", ".json": "json"}
        renders = [
            partial(earmark.render_bytes, format=formats[p.suffix]) if p.suffix in formats else None for p in paths
        ]
        record = Record([stack.enter_context(LiveFile(*each)) for each in zip(paths, renders, strict=True)])
        record.begin(0, paused=False)
        yield record
        if crash:
            raise InterruptedError


def say(text, *paths, crash=False):
    with recording(*paths, crash=crash) as record:
        list(record.saving([Language("en"), *spoken(text).words]))
    return record


def words_in(path):
    return " ".join(path.read_text(encoding="utf-8").split())


def age(journal, hours):
    for path in (journal, Note(journal).path):
        os.utime(path, (time.time() - 3600 * hours,) * 2)


@pytest.mark.parametrize("torn", [b"", b"{", b'{"type": "word", "text": "\xc3', b"\0" * 40, b'{"type": "wo\0\0'])
def test_every_file_goes_on_after_a_half_written_line(tmp_path, torn):
    paths = [tmp_path / name for name in ("a.txt", "a.json", "a.jsonl")]
    first = say("one two", *paths, crash=True)
    for name in ("a.txt.jsonl", "a.jsonl"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + torn)
    shorter = tmp_path / "a.json.jsonl"
    shorter.write_text(shorter.read_text().splitlines(keepends=True)[0])
    for journal in tmp_path.glob("*.jsonl"):
        age(journal, 0.5)
    assert say("three", *paths).name == first.name
    assert sorted(tmp_path.iterdir()) == sorted(paths)
    assert words_in(paths[0]) == "one two […] three"
    transcript = earmark.convert(paths[1])
    assert transcript == earmark.convert(paths[2])
    assert transcript.gaps == (Gap(transcript.words[1].end, transcript.words[2].start),)
    assert 1800 < transcript.words[2].start < 2400


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_an_event_that_ended_is_neither_continued_nor_overwritten(tmp_path, name):
    first = say("one", path := tmp_path / name)
    content = path.read_bytes()
    with pytest.raises(EarmarkError, match="only record"):
        say("two", path)
    assert path.read_bytes() == content
    path.unlink()
    assert say("two", path).name != first.name


def test_last_weeks_crash_is_not_continued(tmp_path):
    first = say("one", path := tmp_path / "a.txt", crash=True)
    age(journal := tmp_path / "a.txt.jsonl", 24 * 7)
    with pytest.raises(EarmarkError, match=r"over 2 hours ago.*convert"):
        say("two", path)
    assert words_in(path) == earmark.convert(journal).text == "one"
    path.unlink()
    journal.unlink()
    assert say("two", path).name != first.name


def test_a_file_that_is_being_written_is_refused(tmp_path):
    with recording(path := tmp_path / "a.txt") as record:
        for other in (path, tmp_path / "a.txt.jsonl"):
            with pytest.raises(EarmarkError, match="another earmark live"):
                say("two", other)
        list(record.saving(spoken("one").words))
    assert words_in(path) == "one"


def test_two_events_are_not_mixed_and_a_foreign_file_is_left_alone(tmp_path, save):
    say("one", tmp_path / "a.txt", crash=True)
    say("two", tmp_path / "b.txt", crash=True)
    with pytest.raises(EarmarkError, match="different event"):
        say("three", tmp_path / "a.txt", tmp_path / "b.txt")
    assert say("three", tmp_path / "a.txt").broke_off
    for content in ('{"other": 1}', "my notes"):
        journal = save("c.txt.jsonl", content)
        with pytest.raises(EarmarkError, match=r"c\.txt\.jsonl"):
            say("three", save("c.txt", "mine"))
        assert journal.read_text() == content


def test_an_edit_made_after_the_crash_is_kept(tmp_path):
    say("one", path := tmp_path / "a.txt", crash=True)
    path.write_text("One!")
    say("two", path)
    assert (words_in(path), words_in(tmp_path / "a.txt.bak")) == ("one […] two", "One!")


def test_a_journal_of_the_first_release_opens_and_goes_on(save):
    assert earmark.convert(save("a.txt.jsonl", RELEASE_1_JOURNAL)).text == "Bonjour à"
    say("tous", path := save("a.txt", "Bonjour à\n"))
    assert words_in(path) == "Bonjour […] à […] tous"


def test_after_a_break_no_words_go_under_the_name_of_one_of_several_earlier_voices():
    a, b, c, d = spoken("a b c d").words
    history = [a, SpeakerChange(2), b, c, SpeakerChange(3), d]
    events = continued(history, 10, [a, SpeakerChange(2), b, SpeakerChange(1), c])
    shown = [event.text if isinstance(event, Word) else getattr(event, "number", "gap") for event in events]
    assert shown == ["gap", 4, "a", 5, "b", 4, "c"]
    assert SpeakerChange(1) not in continued([a], 10, [b])


def test_a_private_journal_is_the_users_alone_and_goes_once_it_is_old():
    def crash(command):
        with suppress(InterruptedError), private_files(command, "earmark/live")[0] as file:
            (record := Record([file])).begin(0, paused=False)
            list(record.saving(spoken("one").words))
            with private_files(command, "earmark/live")[0] as twin:
                assert twin.path != file.path
            raise InterruptedError
        return file.path, record

    journal, first = crash("today")
    assert stat.S_IMODE(journal.parent.stat().st_mode) == 0o700
    assert crash("today")[1].name == first.name
    age(journal, 3)
    crash("another")
    assert not journal.exists()


def test_captions_go_on_where_nothing_private_can_be_kept(tmp_path, save, monkeypatch, caplog):
    monkeypatch.setenv("XDG_STATE_HOME", str(save("not-a-folder", "")))
    assert private_files("today", "earmark/live") == []
    say("one", path := tmp_path / "a.txt")
    assert words_in(path) == "one" and "links would change" in caplog.text


def test_hurried_subtitles_are_saved_without_a_warning_for_each_word(tmp_path):
    with running(tmp_path, "-", "--serve", "--port", "0", "-o", "class.srt") as process:
        hurried = [sound(word, 1) for word in ["private", "Question?"] * 20]
        process.stdin.write((np.concatenate(hurried) * 32767).astype(">i2").tobytes())
        speak(process, "one")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0 and b"subtitles exceed" not in process.stderr.read()


def test_the_same_command_goes_on_after_a_kill_with_the_same_links(tmp_path):
    command = ["-", "--serve", "--host", "127.0.0.2", "--port", "0", "-o", "class.txt", "-o", "class.html"]
    with running(tmp_path, *command) as first:
        speak(first, "one two Question? three")
        with running(tmp_path, *command) as rival:
            assert rival.wait() == 1 and "another earmark live" in rival.first_line
    handed_out = "".join(path.read_text(encoding="utf-8") for path in tmp_path.iterdir())
    assert not any(link.partition("#")[2] in handed_out for link in first.links)
    with running(tmp_path, *command) as second:
        assert second.links == first.links and b"Continuing" in second.stderr.readline()
        speak(second, "four")
        second.send_signal(signal.SIGINT)
        assert json.loads(second.stdout.readline())["speaker"] == 3
        assert second.wait() == 0
    assert words_in(tmp_path / "class.txt") == "Speaker 1: one two Speaker 2: Question? […] Speaker 3: four"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class.html", "class.txt"]
    assert not list(private_folder().iterdir())
