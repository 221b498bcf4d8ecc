"""Adding a changed file to an archive that has corrections."""

import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace

import pytest
from helpers import ctm, spoken, srt

import earmark
from earmark import Archive, Gap, Passage

STORY = [
    "The miller Jon Barlo opened the gate at dawn.",
    "Water covered the lower meadow by noon.",
    "Three barges waited below the bridge.",
    "The baker carried flour up the hill.",
    "Nobody rang the chapel bell that night.",
]
TEXT = " ".join(STORY)


def cues(sentences, start=1.0, step=3.2):
    return srt(*((start + n * step, start + n * step + 3, text) for n, text in enumerate(sentences)))


def fix(archive, old, new):
    entry = archive.segment(archive.search(f'"{old}"')[0].segment)
    return archive.correct(entry, entry.text.replace(old, new))


@pytest.mark.parametrize("before", [3.2, 6])
@pytest.mark.parametrize(("start", "step"), [(1, 3.2), (1, 6), (7, 6), (4.2, 3.2), (900, 40)])
def test_a_correction_follows_its_words_wherever_they_move(archive, save, before, start, step):
    archive.add(save("flood.srt", cues(STORY, step=before)))
    correction = fix(archive, "Three", "Four")
    changed = [sentence.replace("Jon Barlo", "John Barlow") for sentence in STORY]
    (result,) = archive.add(save("flood.srt", cues(changed, start, step)))
    assert (result.state, result.clashes) == ("updated", ())
    assert archive.transcript("flood").text == " ".join(changed).replace("Three", "Four")
    assert archive.search('"four barges"')[0].time == pytest.approx(start + 2 * step) and archive.search("Barlow")
    archive.undo(correction)
    assert archive.transcript("flood").text == " ".join(changed)
    assert not any(segment.checked for segment in archive.transcript("flood").segments)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "clashes"),
    [
        ("John Barlo", "Jon Barlow", "John Barlow", []),
        ("John Barlo", "John Barlo", "John Barlo", []),
        ("John Barlo", "Joan Barlow", "John Barlow", [("John", "Joan")]),
        ("Jon Barlow", "Jon Barlo,", "Jon Barlow,", []),
        ("Jon BARLO", "Jon barlo", "Jon BARLO", []),
        ("Jon van Barlo", "Jon van Barlow", "Jon van Barlow", []),
        ("Jon van Barlo", "Jon de Barlo", "Jon van Barlo", [("van", "de")]),
        ("Barlo", "Jon Barlow", "Barlow", []),
        ("Barlo", "John Barlo", "Barlo", [("", "John")]),
        ("John Barlo", "Barlo", "John Barlo", [("John", "")]),
        ("Jon Barlo", "Jon Barlow", "Jon Barlow", []),
    ],
)
def test_changes_merge_word_by_word_and_only_a_real_clash_is_reported(archive, save, ours, theirs, merged, clashes):
    archive.add(save("flood.srt", cues(STORY)))
    correction = fix(archive, "Jon Barlo", ours)
    (result,) = archive.add(save("flood.srt", cues(s.replace("Jon Barlo", theirs) for s in STORY)))
    assert archive.transcript("flood").text == TEXT.replace("Jon Barlo", merged)
    assert [(clash.kept, clash.in_file) for clash in result.clashes] == clashes
    archive.undo(correction)
    assert archive.transcript("flood").text == TEXT.replace("Jon Barlo", theirs)


def test_the_command_tells_of_a_clash(archive, save, run):
    archive.add(save("flood.srt", cues(STORY)))
    fix(archive, "Three", "Four")
    done = run("archive", "add", archive.store.path, save("flood.srt", cues(STORY).replace("Three", "Five")))
    assert "flood at 0:00:07" in done.stderr and "keeps 'Four' where the file has 'Five'" in done.stderr


@pytest.mark.parametrize("step", [3.2, 6])
def test_a_corrected_sentence_that_the_file_drops_stays_whole_and_in_its_place(archive, save, step):
    archive.add(save("flood.srt", cues(STORY, step=step)))
    fix(archive, "Three", "Four")
    (result,) = archive.add(save("flood.srt", cues(STORY[:2] + STORY[3:], step=step)))
    assert archive.transcript("flood").text == TEXT.replace("Three", "Four") and len(result.clashes) == 1


def test_a_cut_passage_goes_but_for_its_corrected_sentence_and_comes_back_once(archive, save):
    archive.add(save("flood.srt", cues(STORY)))
    fix(archive, "Three", "Four")
    archive.add(save("flood.srt", cues(STORY[:1])))
    assert archive.transcript("flood").text == f"{STORY[0]} {STORY[2].replace('Three', 'Four')}"
    (result,) = archive.add(save("flood.srt", cues(STORY)))
    assert archive.transcript("flood").text == TEXT.replace("Three", "Four")
    assert [(clash.time, clash.kept, clash.in_file) for clash in result.clashes] == [(7.4, "Four", "Three")]


def test_an_undone_correction_of_a_name_goes_when_the_file_takes_the_name_out(archive, save):
    archive.add(save("flood.srt", cues(STORY)))
    archive.undo(fix(archive, "Barlo", "Barlow"))
    archive.add(save("flood.srt", cues(STORY).replace("Barlo", "X")))
    assert b"Barlo" not in archive.store.path.read_bytes()


def test_a_passage_that_was_open_while_its_file_was_added_again_can_still_be_saved(archive, save):
    archive.add(save("flood.srt", cues(STORY, step=6)))
    first, third = archive.segment(1), archive.segment(3)
    archive.add(save("flood.srt", cues(STORY, 100).replace("dawn", "dusk")))
    archive.correct(third, third.text.replace("Three", "Four"))
    with pytest.raises(earmark.ConflictError, match="added again"):
        archive.correct(first, "mine")
    assert archive.transcript("flood").text == TEXT.replace("Three", "Four").replace("dawn", "dusk")


@pytest.mark.parametrize("how", ["moved on", "swapped", "copied and edited"])
def test_a_correction_follows_its_file_when_another_takes_the_name(archive, save, tmp_path, how):
    path, other = save("in/01.srt", cues(STORY)), save("in/02.srt", cues(["A talk about giraffes."]))
    archive.add(tmp_path / "in")
    fix(archive, "Three", "Four")
    if how == "copied and edited":
        shutil.copy(path, path.with_name("00.srt"))
        path.write_text(cues(STORY).replace("dawn", "dusk"))
    else:
        moved = other.rename(path.with_name("03.srt"))
        path.rename(other)
        moved.rename(path) if how == "swapped" else path.write_text(cues(["A talk about walruses."]))
    archive.add(tmp_path / "in")
    recordings = {recording.source.name: archive.transcript(recording.name).text for recording in archive.recordings()}
    assert len(recordings) == len(archive.recordings()) == len(list(path.parent.iterdir()))
    assert [name for name, text in recordings.items() if "Four" in text] == ["01.srt" if "copied" in how else "02.srt"]


def test_a_correction_stays_in_its_short_sentence_when_one_like_it_is_added(archive, save):
    archive.add(save("a.srt", cues([STORY[0], "We saw barges.", STORY[1]])))
    fix(archive, "saw barges", "heard barges")
    archive.add(save("a.srt", cues([STORY[0], "We saw geese.", "We saw barges.", STORY[1]])))
    assert "We saw geese. We heard barges." in archive.transcript("a").text


def test_a_new_recognition_does_not_replace_what_someone_listened_to(archive, save):
    said = "we met the miller at dawn | then water covered the lower meadow by noon"
    archive.add(save("a.ctm", ctm("a", said)))
    archive.confirm(archive.segment(1))
    again = ctm("a", said.replace("miller", "killer").replace("lower", "flower")).replace("0.98", "0.93")
    (result,) = archive.add(save("a.ctm", again))
    assert archive.transcript("a").text == said.replace(" |", "").replace("lower", "flower") and result.clashes


@pytest.mark.parametrize("by_hand", [True, False])
def test_without_confidences_many_new_words_with_new_times_show_a_new_recognition(archive, save, by_hand):
    words = " ".join(f"{sentence} Day {n}." for n in range(12) for sentence in STORY).split()

    def version(words, size):
        return save("a.srt", cues((" ".join(words[at : at + size]) for at in range(0, len(words), size)), step=6))

    archive.add(version(words, 9))
    archive.confirm(archive.segment(1))
    archive.add(version([word.replace("miller", "killer") for word in words], 9 if by_hand else 12))
    assert archive.transcript("a").text.startswith("The killer" if by_hand else "The miller")
    assert len(archive.search("killer", exact=True)) == (12 if by_hand else 11)


def test_words_typed_into_a_gap_follow_a_shift(archive, save):
    def version(shift):
        words = spoken("we heard a noise then").map_words(
            lambda w: replace(w, start=w.start + shift, end=w.end + shift)
        )
        return save("a.json", earmark.render(replace(words, gaps=(Gap(10 + shift, 14 + shift),)), "json"))

    archive.add(version(0))
    archive.correct(next(item for item in archive.queue(5) if item.start == 10), "a giraffe")
    archive.add(version(20))
    assert archive.transcript("a").text == "we heard a noise then a giraffe" and not archive.transcript("a").gaps
    assert 30 <= archive.search("giraffe")[0].time < 34


@pytest.mark.parametrize(
    "change", ["language", "appended", "renamed inside", "moved and changed", "renamed and changed", "converted"]
)
def test_it_stays_one_recording_with_its_audio_and_its_correction(archive, save, tmp_path, change):
    path, audio = save("in/flood.ctm", ctm("river", TEXT)), save("in/flood.wav", b"")
    archive.add(path, "de")
    fix(archive, "Three", "Four")
    if change == "appended":
        path.write_text(ctm("river", TEXT) + ctm("other", "a second recording altogether"))
    elif change == "renamed inside":
        path.write_text(ctm("first", "a first recording altogether") + ctm("stream", TEXT))
    elif change.endswith("and changed"):
        path = path.rename(tmp_path / ("flood.ctm" if "moved" in change else "in/flood.en.ctm"))
        path.write_text(ctm("river", TEXT.replace("dawn", "dusk")))
    elif change == "converted":
        path.unlink()
        path = save("in/flood.srt", cues(STORY))
    archive.add(path, "en")
    (hit,) = archive.search("barges")
    assert "Four barges" in hit.excerpt and {r.name: r.audio for r in archive.recordings()}[hit.recording] == audio


def test_a_file_that_was_saved_over_and_then_restored_finds_its_recording_again(archive, save):
    archive.add(save("flood.srt", cues(STORY)))
    fix(archive, "Three", "Four")
    for content in (cues(["Another talk altogether."]), "", cues(STORY)):
        archive.add(save("flood.srt", content))
    assert [(r.name, archive.transcript(r.name).text) for r in archive.recordings()] == [
        ("flood", TEXT.replace("Three", "Four"))
    ]


def test_what_was_checked_goes_with_an_export_into_a_new_archive(archive, save, tmp_path):
    archive.add(save("a.ctm", ctm("a", "the doubtful? river | | | a doubtful? mountain | | | the last? valley")))
    for item in archive.queue(10):
        if "valley" not in item.text:
            archive.confirm(item)
    with Archive(tmp_path / "b", create=True) as other:
        other.add(save("out/a.json", earmark.render(archive.transcript("a"), "json")))
        assert (
            [item.text for item in other.queue(10)] == [item.text for item in archive.queue(10)] == ["the last valley"]
        )
        assert other.recordings()[0].corrected == 2
        with pytest.raises(earmark.EarmarkError, match="has corrections"):
            other.remove("a")


KILLED = """
import json, os, sys
from earmark import Archive
from earmark import Passage

path, source, statements, passage, text = json.loads(sys.argv[1])
archive, count = Archive(path), iter(range(statements))
archive.store._database.set_trace_callback(lambda _: next(count, None) is None and os._exit(9))
archive.correct(Passage(*passage), text) if passage else archive.add(source)
os._exit(0)
"""


@dataclass(eq=False)
class Slot:
    """A word's place: what the file has there, and the corrections made over it."""

    in_file: str
    fixes: list = field(default_factory=list)

    @property
    def text(self):
        return self.fixes[-1] if self.fixes else self.in_file


class Archivist:
    """Does things at random to a file and its archive, and knows what the text should then be."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.serial, self.made = random.Random(seed), folder, 0, []
        self.source, self.path = folder / self.rng.choice(["talk.srt", "talk.ctm"]), folder / "archive"
        self.sentences = [self.sentence() for _ in range(self.rng.randint(10, 16))]
        self.shift()

    def fresh(self):
        self.serial += 1
        return "".join("bdfgklmnpr"[int(digit)] + "o" for digit in str(self.serial)) + "x"

    def sentence(self):
        """They share most of their words, which makes them hard to tell apart."""
        shape = self.rng.choice(
            ["The old * saw the river rise again.", "The old man saw the * by the river.", "We saw *."]
        )
        return [Slot(word.replace("*", self.fresh())) for word in shape.split()]

    def words(self):
        return [(slot, word) for sentence in self.sentences for slot in sentence for word in slot.text.split()]

    def write(self):
        texts, clock, lines = [" ".join(slot.in_file for slot in s) for s in self.sentences], self.start, []
        for text in texts:
            length = 0.4 * len(text.split())
            lines.append(ctm("talk", text, clock) if self.source.suffix == ".ctm" else (clock, clock + length, text))
            clock += length + self.pause
        self.source.write_text("".join(lines) if self.source.suffix == ".ctm" else srt(*lines))

    def add(self):
        self.write()
        with Archive(self.path, create=True) as archive:
            (result,) = archive.add(self.source, "en")
        return result

    def shift(self):
        self.start, self.pause = self.rng.choice([0, 0.3, 3.4, 6, 100]), self.rng.choice([0.2, 0.8, 2.5])
        self.add()

    def edit(self):
        sentence, kind = self.rng.choice(self.sentences), self.rng.choice(["word", "word", "new", "drop", "move"])
        slot, somewhere = self.rng.choice(sentence[:-1]), self.rng.randrange(len(self.sentences))
        if kind == "word" and (not slot.fixes or len(slot.text.split()) == 1):
            slot.in_file = self.fresh()
            assert not slot.fixes or slot.text in [clash.kept for clash in self.add().clashes]
        elif kind == "new":
            self.sentences.insert(somewhere, self.sentence())
        elif kind == "drop" and not any(slot.fixes for slot in sentence):
            self.sentences.remove(sentence)
        elif (
            kind == "move"
            and len(sentence) > 4
            and not any(s.in_file.endswith("x") for s in sentence[:2] + sentence[6:])
        ):
            self.sentences.remove(sentence)
            self.sentences.insert(somewhere, sentence)
        self.add()

    def correction(self, archive):
        """A word, its new text, and the edit that makes it so: on that word alone, or on its whole segment."""
        place, (slot, word) = self.rng.choice([pair for pair in enumerate(self.words()) if pair[1][0].text.isalpha()])
        text = self.fresh() if slot.fixes else self.rng.choice([self.fresh(), self.fresh(), f"{word} {self.fresh()}"])
        entries = archive.store.segments.of_recording(archive.store.recordings.id_of("talk"))
        entry, at = [(entry, at) for entry in entries for at in range(len(entry.words))][place]
        first, last = self.rng.choice([(at, at), (0, len(entry.words) - 1)])
        old = [word.text for word in entry.words[first : last + 1]]
        passage = "talk", entry.segment, entry.version, entry.words[first].start, entry.words[last].end, " ".join(old)
        return slot, text, passage, " ".join([*old[: at - first], text, *old[at - first + 1 :]])

    def correct(self):
        with Archive(self.path) as archive:
            slot, text, passage, typed = self.correction(archive)
            self.made.append((archive.correct(Passage(*passage), typed).number, slot))
        slot.fixes.append(text)

    def undo(self):
        if self.made:
            number, slot = self.made.pop()
            with Archive(self.path) as archive:
                archive.undo(number)
            slot.fixes.pop()

    def export(self):
        with Archive(self.path) as archive, Archive(self.folder / self.fresh(), create=True) as other:
            (file := self.folder / "exported.json").write_text(
                earmark.render(exported := archive.transcript("talk"), "json")
            )
            other.add(file)
            again = other.transcript("exported")
        assert again.words == exported.words and checked_words(again) == checked_words(exported)

    def kill(self):
        """The process dies at some statement, and the archive's one file is all that is kept."""
        with Archive(self.path) as archive:
            slot, text, passage, typed = self.correction(archive)
            count = len(archive.history())
        if adding := self.rng.random() < 0.5:
            self.start += 1.7
            self.write()
        job = str(self.path), str(self.source), self.rng.randrange(400 if adding else 40), not adding and passage, typed
        status = subprocess.run([sys.executable, "-c", KILLED, json.dumps(job)], check=False).returncode
        self.path = shutil.copy(self.path, self.folder / self.fresh())
        with Archive(self.path) as archive:
            history = archive.history()
        assert status in (0, 9) and (adding or status or len(history) > count)
        if len(history) > count:
            self.made.append((history[0].number, slot))
            slot.fixes.append(text)

    def check(self):
        with Archive(self.path) as archive:
            assert [recording.name for recording in archive.recordings()] == ["talk"]
            assert archive.transcript("talk").text == " ".join(word for _, word in self.words())
            assert {c.number for c in archive.history() if not c.undone} == {number for number, _ in self.made}
            vouched = checked_words(archive.transcript("talk"))
            for word in (slot.text.split()[-1] for _, slot in self.made):
                assert len(archive.search(word, exact=True)) == 1 and word in vouched


def checked_words(transcript):
    return [w.text for s in transcript.segments for w in s.words if any(a <= w.middle <= b for a, b in s.checked)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("EARMARK_SEEDS", 6))))
def test_through_any_history_each_sentence_is_there_once_and_each_correction_is_kept(tmp_path, seed):
    archivist = Archivist(seed, tmp_path)
    actions = ["correct"] * 8 + ["edit"] * 8 + ["shift"] * 3 + ["undo"] * 3 + ["add", "export", "kill", "kill"]
    for action in archivist.rng.sample(actions, len(actions)):
        getattr(archivist, action)()
        archivist.check()
