"""Speaker errors and overlapping speech, against oracles that try every possibility."""

import json
import random
import shutil
import time
from dataclasses import replace
from itertools import permutations, product

import pytest
from rapidfuzz.distance import Levenshtein

import earmark
from earmark import EarmarkError

STM = "r 1 Ann 0 4 how are you today\nr 1 Bob 1 2 fine\nr 1 Bob 5 7 and you\n"
WORDS = [("a", 0, "how"), ("a", 1, "are"), ("b", 1.2, "fine"), ("a", 2, "you"), ("a", 3, "today")]
WORDS += [("b", 5, "and"), ("b", 6, "you")]


def rttm(turns, name="r"):
    """Times are in tenths of a second."""
    return "".join(f"SPEAKER {name} 1 {a / 10} {(b - a) / 10} <NA> <NA> {who} <NA> <NA>\n" for who, a, b in turns)


def heard(words, length=0.5, name="r"):
    return "".join(f"{name} A {start} {length} {text} NA lex {who}\n" for who, start, text in words)


def random_turns(rng, names, count):
    starts = [rng.randrange(300) for _ in range(count)]
    return [(rng.choice(names), start, start + rng.randint(8, 60)) for start in starts]


def mappings(labels, speakers):
    return (dict(zip(labels, chosen, strict=True)) for chosen in permutations([*speakers, *labels], len(labels)))


def speaking(turns, start, end):
    return {who for who, a, b in turns if a < end and start < b}


@pytest.mark.parametrize("seed", range(20))
def test_the_diarisation_error_rate_is_that_of_the_best_mapping_frame_by_frame(save, seed):
    rng, collar = random.Random(seed), seed % 2 * 2
    said, found = random_turns(rng, "ABC"[: 1 + seed % 3], 8), random_turns(rng, "xyz", rng.randint(0, 10))
    frames = [t for t in range(400) if not any(e - collar <= t < e + collar for _, *edges in said for e in edges)]
    pairs = [(speaking(said, t, t + 1), speaking(found, t, t + 1)) for t in frames]
    right = max(sum(len(r & {to[x] for x in h}) for r, h in pairs) for to in mappings("xyz", "ABC"))
    missed, extra = sum(max(len(r) - len(h), 0) for r, h in pairs), sum(max(len(h) - len(r), 0) for r, h in pairs)
    total = sum(len(r) for r, _ in pairs)
    score = earmark.score(save("said.rttm", rttm(said)), save("found.rttm", rttm(found)), collar=collar / 10).as_json()
    expected = [missed, extra, total - missed - right, total - right + extra]
    names = "missed_speech", "false_alarm", "speaker_confusion", "der"
    assert [score[name] * total for name in names] == pytest.approx(expected, abs=1e-6)
    assert score["speakers"]["hypothesis"] == len({who for who, _, _ in found})
    assert score["wer"] is score["wrong_speaker"] is None


@pytest.mark.parametrize("seed", range(10))
def test_the_words_with_the_wrong_speaker_are_those_of_the_best_mapping(save, seed):
    rng = random.Random(seed)
    said, words = random_turns(rng, "ABC", 8), [(rng.choice("wxyz"), rng.randrange(350)) for _ in range(60)]
    pairs = [(label, present) for label, start in words if (present := speaking(said, start, start + 5))]
    wrong = min(sum(to[label] not in present for label, present in pairs) for to in mappings("wxyz", "ABC"))
    score = earmark.score(save("r.rttm", rttm(said)), save("h.ctm", heard((who, t / 10, "hi") for who, t in words)))
    assert score.figures["wrong_speaker"].value == pytest.approx(wrong / len(pairs))
    assert score.speakers.scored_words == len(pairs)


def test_an_stm_knows_which_of_two_people_said_a_word(save):
    reference = save("r.stm", STM)
    right = earmark.score(reference, save("h.ctm", heard(WORDS))).as_json()
    merged = earmark.score(reference, save("h.ctm", heard(WORDS).replace("fine NA lex b", "fine NA lex a"))).as_json()
    assert (right["wer"], right["wrong_speaker"], merged["wer"], merged["wrong_speaker"]) == (0, 0, 0, 1 / 7)
    assert earmark.score(reference, reference).as_json()["der"] == 0


@pytest.mark.parametrize("kind", ["json", "ctm"])
def test_segments_that_overlap_in_the_hypothesis_are_no_error(save, kind):
    transcript = earmark.convert(reference := save("r.stm", STM + "r 1 Ann 6.5 9 very well thanks\n"))
    score = earmark.score(reference, save("h", earmark.render(transcript, kind))).as_json()
    assert (score["wer"], score["wrong_speaker"], score["speaker_confusion"]) == (0, 0, 0)
    assert not any(word.wrong for word in earmark.mark_errors(transcript, reference).words)


def test_a_word_that_both_speakers_say_at_once_is_no_error(save):
    reference = save(
        "r.stm", "r 1 Ann 7.44 9.12 and you can say to the women well done\nr 1 Bob 8 8.9 say well done to them\n"
    )
    heard = save("h.json", earmark.render(earmark.convert(reference), "json"))
    assert earmark.score(reference, heard).figures["wer"].value == 0


@pytest.mark.parametrize("seed", range(30))
def test_overlapping_speakers_words_are_shared_out_at_the_least_cost(save, seed):
    rng = random.Random(seed)
    spans = [(0, 8), *((start, start + rng.randint(1, 4)) for start in rng.choices(range(7), k=3))]
    texts, words = [rng.choices("abc", k=rng.randint(1, 4)) for _ in spans], rng.choices("abcd", k=8)

    def cost(owners):
        shares = ([word for word, owner in zip(words, owners, strict=True) if owner == n] for n in range(len(spans)))
        return sum(Levenshtein.distance(*pair, weights=(3, 3, 4)) for pair in zip(texts, shares, strict=True))

    least = min(map(cost, product(*([n for n, (a, b) in enumerate(spans) if a <= t < b] for t in range(8)))))
    stm = "".join(f"r 1 s{n} {a} {b} {' '.join(texts[n])}\n" for n, (a, b) in enumerate(spans))
    score = earmark.score(
        save("r.stm", stm), save("h.ctm", heard(("x", *w) for w in enumerate(words))), None, "literal"
    )
    assert 4 * score.substitutions + 3 * (score.deletions + score.insertions) == least


def test_a_crowd_too_large_to_align_at_once_is_still_scored(save):
    texts = [[f"w{person}x{n}" for n in range(40)] for person in range(70)]
    stm = "".join(f"r 1 s{person} 0 50 {' '.join(text)}\n" for person, text in enumerate(texts))
    words = heard((person, n, word) for person, text in enumerate(texts) for n, word in enumerate(text))
    score = earmark.score(save("r.stm", stm), save("h.ctm", words), normalization="literal").as_json()
    assert score["wer"] == score["wrong_speaker"] == 0


def test_ignored_stretches_and_pauses_are_not_speech(save):
    stm = "r 1 Ann 0 2 hello\nr 1 gap 2 4\nr 1 x 4 8 ignore_time_segment_in_scoring\n"
    score = earmark.score(save("r.stm", stm), save("h.rttm", rttm([("a", 0, 30), ("b", 40, 80)]))).as_json()
    assert (score["der"], score["false_alarm"], score["speakers"]["reference"], score["wer"]) == (0.5, 0.5, 1, None)


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [("r 1 unknown 0 4 hi\n", "r 1 0.0 1 hi\n"), ("r 1 r 0 4 hi\n", "r 1 0.0 1 hi\n"), (STM, "hi")],
)
def test_speakers_are_not_scored_without_names_or_without_times(save, reference, hypothesis):
    score = earmark.score(save("r.stm", reference), save("h", hypothesis))
    assert score.speakers is None and set(score.figures) == {"wer"}


def test_folders_with_stm_rttm_and_audio(run, save, page, tmp_path):
    save("said/r.stm", STM)
    save("said/r.rttm", rttm([("A", 0, 35), ("B", 12, 17), ("B", 50, 65)]))
    save("said/r.wav", b"RIFF\0\0\0\0WAVE")
    save("said/other.rttm", rttm([("A", 0, 20), ("B", 20, 45)], "<i>_talk"))
    save("heard/r.ctm", heard(WORDS))
    save("heard/t.json", earmark.render(earmark.convert(save("t.ctm", "t 1 0.0 4.5 hi\n")), "json", name="<i> talk"))
    score = json.loads(run("score", "said", "heard", "--json", "-o", "report.html").stdout)
    assert (score["words"], score["wer"], score["der"]) == (7, 0, pytest.approx(0.2))
    assert score["speakers"]["recordings"]["r"] == {"reference": 2, "hypothesis": 2, "der": 0}
    text = run("score", "said", "heard", "--collar", "0.25").stdout
    assert "4 in the reference and 3 in the hypothesis; the number is right in 1 of 2" in text and "0.25 s" in text
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("tr", has_text="<i>_talk").inner_text().split() == ["<i>_talk", "2", "1", "44.4%"]


def test_a_recording_with_no_hypothesis_is_missed(save):
    said = save("r.rttm", rttm([("A", 0, 30)]) + rttm([("A", 0, 10)], "other"))
    score = earmark.score(said, save("h.rttm", rttm([("x", 0, 30)])))
    assert score.figures["missed_speech"].value == 0.25 and "words" not in score.summary


@pytest.mark.parametrize(
    ("reference", "hypothesis", "collar", "message"),
    [
        ("r.rttm", "h.txt", 0, "nothing to compare"),
        ("h.txt", "r.rttm", 0, "nothing to compare"),
        ("empty.rttm", "r.rttm", 0, "no speech"),
        ("r.rttm", "r.rttm", float("nan"), "the collar must be"),
        ("r.rttm", None, 0, "no audio file named 'r'"),
    ],
)
def test_what_cannot_be_scored_is_explained(save, reference, hypothesis, collar, message):
    files = {n: save(n, text) for n, text in {"r.rttm": rttm([("A", 0, 9)]), "h.txt": "hi", "empty.rttm": ""}.items()}
    with pytest.raises(EarmarkError, match=message):
        earmark.score(files[reference], files.get(hypothesis), collar=collar)


def test_three_hours_score_quickly(save):
    said = [(f"s{n * n % 7}", 18 * n, 18 * n + 25) for n in range(6000)]
    stm = "".join(f"r 1 {who} {a / 10} {b / 10} one two three four five\n" for who, a, b in said)
    words = [(who, a / 10 + n / 2, w) for who, a, _ in said for n, w in enumerate("one two three four five".split())]
    began = time.process_time()
    score = earmark.score(save("r.stm", stm), save("h.ctm", heard(words, 0.4)))
    assert time.process_time() - began < 60
    assert score.figures["wer"].value == score.figures["wrong_speaker"].value == 0
    assert 0 < score.figures["der"].low < score.figures["der"].high < 0.05


@pytest.mark.model
def test_the_audio_beside_a_reference_is_transcribed(transcriber, examples, save, tmp_path):
    shutil.copy(examples / "talk.mp3", tmp_path)
    save("talk.rttm", earmark.render(transcriber.transcribe(examples / "talk.mp3"), "rttm", name="talk"))
    assert transcriber.score(tmp_path).figures["der"].value == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("kind", ["text", "srt", "vtt", "json"])
def test_the_same_words_score_the_same_in_any_format(save, kind, language):
    turns = ["we walked along the river all morning", "yes", "and then we went home", "no we did not go"]
    lines = [f"r 1 Speaker_{n % 2 + 1} {n} {n + 1} {text}\n" for n, text in enumerate(turns)]
    said = earmark.convert(reference := save("r.stm", "".join(lines)), language)
    said = replace(said, segments=tuple(replace(s, speaker=s.speaker.replace("_", " ")) for s in said.segments))
    heard = save(f"heard.{kind}", earmark.render(said, kind))
    assert earmark.score(reference, heard).figures["wer"].value == 0
    assert earmark.score(heard, reference).figures["wer"].value == 0
