"""Conversation in an archive: its units of search, who says each word, and searching by speaker."""

import json
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest
from helpers import REFERENCE, ctm, marked, srt
from interviews import INTERVIEW, as_json, conversation, ours, script_of, sentence

from earmark import Archive, EarmarkError, Gap, Passage
from earmark.archive.ingest.cutting import as_documents
from earmark.pipeline import workers

SCRIPT = INTERVIEW.strip().replace("*", "")
VOCABULARY = [*(a + b for a in ("ba", "do", "ki", "mu", "ra", "te") for b in ("lon", "mir", "pal", "vet")), "*ferme"]


@pytest.fixture
def talk(archive, save):
    archive.add(save("talk.json", as_json(conversation(INTERVIEW))))
    return archive


def entries(archive, name="talk"):
    return archive.store.segments.of_recording(archive.store.recordings.id_of(name))


def fix(archive, old, new):
    entry = next(entry for entry in entries(archive) if old in entry.text)
    return archive.correct(entry, entry.text.replace(old, new))


def said(transcript):
    return [(s.start, s.end, s.speaker, s.speaker_confidence, s.words) for s in transcript.segments]


def checked_words(transcript):
    return [w for s in transcript.segments for w in s.words if any(a <= w.middle <= b for a, b in s.checked)]


def chatter(rng, count, pauses):
    segments, clock = [], 0.0
    for _ in range(count):
        words = rng.choices(VOCABULARY, k=rng.choice([0, 0, 0, 2, 5, 14]))
        segments.append(sentence(rng.choice(["Anne", "Léo", "Léo?"]), " ".join([*words, "ouais."]), clock))
        clock = max(segments[-1].end + rng.choice(pauses), segments[-1].start + 0.1)
    return ours(segments)


@pytest.mark.parametrize("pauses", [[0.04, 0.3], [0.1, 0.3, 0.5, 1, 2.5], [3]])
def test_quick_turns_make_long_units_and_come_back_as_sentences(archive, save, pauses):
    transcript = chatter(random.Random(0), 300, pauses)
    archive.add(save("talk.json", as_json(transcript)))
    assert all(8 <= entry.end - entry.start <= 30 for entry in entries(archive))
    assert said(archive.transcript("talk")) == said(transcript)
    replies = sum(len(segment.words) == 1 for segment in transcript.segments)
    assert sum(len(item.text.split()) == 1 for item in archive.queue(1000)) < replies / 3


def test_a_unit_ends_at_a_long_pause_or_else_at_a_sentence_or_a_new_speaker():
    def cuts(*lines, pauses=(0.2, 0.2, 0.2)):
        segments = [sentence(*lines[0], 0)]
        for line, pause in zip(lines[1:], pauses, strict=True):
            segments.append(sentence(*line, segments[-1].end + pause))
        return [len(document.utterances) for document in as_documents(ours(segments)).segments]

    long, short = "mot " * 40, "mot mot"
    assert cuts(("A", long), ("A", short), ("A", short), ("B", long)) == [3, 1]
    assert cuts(("A", f"{long}fin."), ("A", short), ("A", short), ("A", long)) == [1, 3]
    assert cuts(*[("A", "mot " * 14)] * 4) == [4] and cuts(*[("A", "mot " * 14)] * 4, pauses=(0.2, 2.5, 0.2)) == [2, 2]


def test_nist_files_keep_their_segments_but_subtitles_are_joined_across_speakers(archive, save):
    stm = "talk 1 Anne 0 2 the old mill\ntalk 1 Leo 2 3 yes\ntalk 1 Anne 3 5 by the river\n"
    cues = srt((0, 2, "<v Anne>the old mill"), (2, 3, "<v Leo>yes"), (3, 5, "<v Anne>by the river"))
    archive.add([save("talk.stm", stm), save("cues.vtt", "WEBVTT\n\n" + cues.replace(",", "."))])
    archive.add(save("again.json", as_json(archive.transcript("talk"))))
    assert {r.name: r.segments for r in archive.recordings()} == {"talk": 3, "again": 3, "cues": 1}
    for name in ("talk", "cues"):
        assert script_of(archive.transcript(name)) == "Anne: the old mill\nLeo: yes\nAnne: by the river"
        assert [hit.speaker for hit in archive.search("river", recording=name, speaker="anne")] == ["Anne"]


@pytest.mark.parametrize("origin", ["earmark/boosted", "deepgram"])
def test_speech_that_overlaps_on_two_channels_keeps_its_sentences_and_its_times(archive, save, origin):
    first = [sentence("Anne", "le vieux moulin de la rivière tournait encore.", 3.3 * n) for n in range(36)]
    second = [sentence("Léo", "Ouais.", 3.3 * n + 0.9) for n in range(36)]
    archive.add(save("talk.json", as_json(transcript := replace(ours(first + second), origin=origin))))
    assert said(archive.transcript("talk")) == said(transcript) and len(entries(archive)) <= 14
    assert not any(item.reason == "wordless-speech" for item in archive.queue(100))
    assert {hit.speaker for hit in archive.search('"vieux moulin de la rivière"')} == {"Anne"}
    fix(archive, "Ouais.", "Oui.")
    assert script_of(archive.transcript("talk")).splitlines()[:2] == [f"Anne: {first[0].text}", "Léo: Oui."]


@pytest.mark.parametrize("seed", range(20))
def test_any_overlap_gives_documents_whose_words_are_in_order_and_all_there(seed):
    transcript = chatter(random.Random(seed), 60, [-4, -1, -0.1, 0.2, 0.2, 3, 40])
    documents = as_documents(transcript).segments
    for document in documents:
        assert document.end - document.start <= 30 and all(a.end <= b.middle for a, b in pairwise(document.words))
    parts = [part for document in documents for part in document.split((*document.words,))]
    assert sorted(parts, key=lambda part: part.start) == list(transcript.segments)


@pytest.mark.parametrize("pause", [0, 0.3])
@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("Ouais.", "Ah ouais.", {1: "Léo: Ah ouais."}),
        ("Ouais.", "oui", {1: "Léo: oui"}),
        ("Ouais.", "Ben oui, tout à fait.", {1: "Léo: Ben oui, tout à fait."}),
        ("Ouais. Et", "Mais", {1: "", 2: "Anne: Mais la rivière passait devant la ferme."}),
        ("ferme.", "ferme du haut.", {2: "Anne: Et la rivière passait devant la ferme du haut."}),
        ("ferme. Oui.", "ferme. Ah oui.", {3: "Léo?: Ah oui."}),
        ("janvier. Voilà.", "mai 1910. C'est ça.", {5: "Anne: La grande crue de mai 1910.", 6: "Léo: C'est ça."}),
        ("janvier. Voilà.", "juin, voici.", {5: "Anne: La grande crue de juin,", 6: "Léo: voici."}),
        ("Voilà.", "Voilà. C'est tout.", {6: "Léo: Voilà. C'est tout."}),
    ],
)
def test_corrected_words_go_to_the_right_speaker_through_a_new_file_and_an_undo(archive, save, pause, old, new, lines):
    archive.add(save("talk.json", as_json(conversation(INTERVIEW, pause))))
    correction = fix(archive, old, new)
    wanted = "\n".join(filter(None, (dict(enumerate(SCRIPT.splitlines())) | lines).values()))
    assert script_of(archive.transcript("talk")) == wanted
    archive.add(save("talk.json", as_json(conversation(INTERVIEW.replace("pont", "quai"), pause, start=7))))
    assert script_of(archive.transcript("talk")) == wanted.replace("pont", "quai")
    archive.undo(correction)
    assert script_of(archive.transcript("talk")) == SCRIPT.replace("pont", "quai")


@pytest.mark.parametrize("seed", range(10))
def test_with_a_line_for_each_turn_every_typed_word_goes_to_its_line(archive, save, seed):
    rng = random.Random(seed)
    script = INTERVIEW.replace("Léo?: Oui.\n", "")
    archive.add(save("talk.json", as_json(conversation(script, pause := rng.choice([0.05, 0.3, 1])))))
    speakers, lines = [s.speaker for s in archive.transcript("talk").segments], []
    for segment in archive.transcript("talk").segments:
        kept = [word.text for word in segment.words if rng.random() < 0.8]
        lines.append(" ".join([*rng.sample(["Ah.", "bon"], rng.randrange(3)), *kept, *["hein"] * rng.randrange(2)]))
    archive.correct(archive.segment(1), "\n".join(lines))
    wanted = "\n".join(f"{speaker}: {line}" for speaker, line in zip(speakers, lines, strict=True) if line)
    assert script_of(archive.transcript("talk")) == wanted
    archive.add(save("talk.json", as_json(conversation(script, pause, start=5))))
    assert script_of(archive.transcript("talk")) == wanted


def test_fix_everywhere_keeps_the_speakers(talk):
    word = talk.segment(1).words[6]
    correction = talk.correct(Passage("talk", 1, 0, word.start, word.end, word.text), "Kerhuon.")
    talk.accept(talk.offers(correction))
    assert script_of(talk.transcript("talk")) == SCRIPT.replace("Quéron", "Kerhuon")
    assert [talk.search("kerhuon", speaker=name)[0].time > 8 for name in ("Anne", "Léo")] == [False, True]


def test_a_file_with_new_speakers_gives_them_to_the_corrected_words_too(talk, save):
    fix(talk, "janvier", "février")
    (result,) = talk.add(save("talk.json", as_json(conversation(INTERVIEW.replace("Anne", "Zoé")))))
    assert script_of(talk.transcript("talk")) == SCRIPT.replace("Anne", "Zoé").replace("janvier", "février")
    assert result.state == "updated" and talk.search("février", speaker="zoe")
    assert b"Anne" not in talk.store.path.read_bytes()


@pytest.mark.parametrize("dropped", [1, 5, 6])
def test_a_corrected_sentence_that_the_file_drops_keeps_its_speaker(talk, save, dropped):
    segments = list(conversation(INTERVIEW).segments)
    old = segments.pop(dropped).words[-1].text
    fix(talk, old, "Exact.")
    for start in (0, 9):
        shifted = conversation(INTERVIEW, start=start).segments
        talk.add(save("talk.json", as_json(ours(shifted[:dropped] + shifted[dropped + 1 :]))))
        assert script_of(talk.transcript("talk")) == SCRIPT.replace(old, "Exact.")


@pytest.mark.parametrize("pauses", [[0.1, 0.5, 2.5], [-1, 0.2, 0.2, 0.5]])
def test_an_export_keeps_speakers_corrections_and_checks_wherever_it_is_added(archive, save, pauses):
    archive.add(save("talk.json", as_json(chatter(random.Random(1), 80, pauses))))
    for item in archive.queue(1000)[::2]:
        archive.correct(item, item.text.replace("ferme", "grange"))
    exported, checked = archive.transcript("talk"), [w for e in entries(archive) for w in e.words if w.confidence == 1]
    assert set(checked_words(exported)) == set(checked) and "grange" in exported.text
    for name in ("copy", "talk"):
        (result,) = archive.add(save(f"{name}.json", as_json(exported)))
        again = archive.transcript(name)
        assert (script_of(again), checked_words(again)) == (script_of(exported), checked_words(exported))
        assert not result.clashes


def test_a_check_of_the_silence_before_the_first_word_is_exported(archive, save):
    archive.add(save("talk.json", as_json(replace(conversation(INTERVIEW, start=9), gaps=(Gap(1, 4),)))))
    archive.confirm(archive.segment(1))
    assert archive.transcript("talk").segments[0].checked == ((1, 4),)


def test_a_hit_says_who_spoke_and_a_speaker_must_have_said_the_match(talk):
    (hit,) = talk.search("pont")
    assert (hit.speaker, hit.speaker_confidence, hit.speaker_doubtful) == ("Léo", 0.95, False)
    assert "Quéron. – La grande" in hit.excerpt and talk.search('"oui"')[0].speaker_doubtful
    assert not talk.search("pont", speaker="Anne") and talk.search("pont", speaker="LEO")[0] == hit
    (hit,) = talk.search("crue janvier pont", speaker="anne")
    assert (hit.speaker, marked(hit)) == ("Anne", ["crue", "janvier"])
    assert talk.search('"grande crue"', speaker="Anne")[0].time > talk.search('"grande crue"', speaker="Léo")[0].time
    assert talk.search('"ferme oui"') and not any(talk.search('"ferme oui"', speaker=name) for name in ("Anne", "Léo"))
    correction = fix(talk, "janvier", "pont")
    assert talk.search("pont", speaker="Anne")
    talk.undo(correction)
    assert not talk.search("pont", speaker="Anne")


@pytest.mark.parametrize("query", ["moulin", '"le moulin"', "de la"])
def test_the_index_filters_before_the_limit(archive, save, monkeypatch, query):
    crowd = "Anne: Le moulin de la ville, le moulin de la ferme.\nLéo: Ouais.\n" * 200
    rare = "Léo: On voyait le moulin de la colline.\nAnne: Bien.\n"
    archive.add([save("a.json", as_json(conversation(crowd + rare))), save("b.json", as_json(conversation(rare)))])
    find, read = archive.store.segments.find, []
    monkeypatch.setattr(archive.store.segments, "find", lambda number: read.append(number) or find(number))
    assert [hit.recording for hit in archive.search(query, 1, recording="B")] == ["b"]
    assert [hit.speaker for hit in archive.search(query, 1, recording="a", speaker="Léo")] == ["Léo"]
    assert len(read) <= 3


def test_a_speakers_phrase_runs_on_into_the_next_unit(archive, save):
    script = f"Anne: {'mot ' * 60}le vieux\nAnne: moulin {'mot ' * 60}\nLéo: Ouais."
    archive.add(save("talk.json", as_json(conversation(script))))
    assert len(entries(archive)) == 2 and archive.search('"vieux moulin"', speaker="Anne")


def test_the_command_filters_and_names_those_there_are(talk, save, run):
    talk.add(save("notes.ctm", ctm("notes", "le pont")), "fr")
    search = "archive", "search", talk.store.path
    assert run(*search, '"oui"', "--speaker", "leo").stdout.startswith("talk  0:00:06  Léo?  ")
    (hit,) = json.loads(run(*search, "pont", "--recording", "TALK", "--json").stdout)
    assert (hit["speaker"], hit["speaker_confidence"], hit["speaker_doubtful"]) == ("Léo", 0.95, False)
    done = run(*search, "pont", "--speaker", "Paul")
    assert done.returncode == 1 and "no speaker named 'Paul'; its speakers are 'Anne', 'Léo'" in done.stderr
    for names, message in (
        ({"recording": "x"}, "its recordings are 'notes', 'talk'"),
        ({"recording": "notes", "speaker": "Anne"}, "names no speakers"),
        ({"speaker": "\udcff\0"}, "no speaker named"),
    ):
        with pytest.raises(EarmarkError, match=message):
            talk.search("pont", **names)
    talk.remove("talk")
    with pytest.raises(EarmarkError, match="names no speakers"):
        talk.search("pont", speaker="Anne")


@pytest.mark.parametrize("option", ["--speakers=0", "--speakers=two", "--speakers=999", "--speaker-model=absent.npz"])
def test_a_wrong_option_leaves_no_archive(run, save, tmp_path, option):
    source = save("talk.json", as_json(conversation(INTERVIEW)))
    assert run("archive", "add", "a.earmark", source, option).returncode and list(tmp_path.iterdir()) == [source]


def test_audio_is_transcribed_again_only_for_a_new_number_of_speakers(archive, save, monkeypatch):
    asked, audio = [], save("talk.wav", b"sound")

    def transcriber(task, _):
        return lambda paths, _: [asked.append(task.speakers) or conversation(INTERVIEW) for _ in paths]

    monkeypatch.setattr(workers, "LocalWorkers", transcriber)
    for speakers in (None, 2, 2, None, 3):
        archive.add(audio, speakers=speakers)
    assert asked == [None, 2, 3]
    with pytest.raises(EarmarkError, match="number of speakers"):
        archive.add(audio, speakers=0)


def test_the_second_stored_format_opens_whole_and_takes_its_file_as_sentences(tmp_path, save):
    with closing(sqlite3.connect(tmp_path / "a")) as database:
        database.executescript((REFERENCE / "archive-2.sql").read_text(encoding="utf-8"))
    with Archive(tmp_path / "a") as archive:
        assert script_of(archive.transcript("call")) == "Anne: the old mill\nLéo: yes\nAnne: by the stream"
        assert [hit.recording for hit in archive.search("stream", speaker="anne")] == ["call"] and archive.queue(5)
        before = archive.transcript("talk")
        assert len(before.segments) == 2 and before.text.count("Kerhuon") == 1
        (result,) = archive.add(save("talk.json", as_json(conversation(INTERVIEW))))
        after = archive.transcript("talk")
        assert (result.state, result.clashes) == ("updated", ()) and checked_words(after) == checked_words(before)
        assert script_of(after) == SCRIPT.replace("Quéron", "Kerhuon", 1)
        for correction in archive.history():
            archive.undo(correction)
        assert script_of(archive.transcript("talk")) == SCRIPT and "river" in archive.transcript("call").text
