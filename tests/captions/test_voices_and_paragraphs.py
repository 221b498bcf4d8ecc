"""Speakers and paragraphs, in every format that a person reads."""

import json
import random
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from helpers import spoken, srt

import earmark
from earmark import EarmarkError, Gap, Segment, Style, Transcript, Word
from earmark.captions.cues import lay_out
from earmark.formats.text import write_terminal


def said(speaker, start, text, sure=None, pace=0.3):
    words = tuple(replace(w, start=w.start + start, end=w.end + start) for w in spoken(text, pace=pace).words)
    return Segment(start, words[-1].end, words, speaker, speaker_confidence=sure)


def call(one="Speaker 1", two="Speaker 2", language="en"):
    segments = said(one, 0, "Is it far?", 0.9), said(one, 1, "Tell me.", 0.9), said(two, 4, "No.", 0.4)
    return Transcript(language, (*segments, said(two, 7, "Not at all.", 0.9)))


def monologue(*sentences):
    """Each sentence is its number of words and the pause after it."""
    segments, clock = [], 0
    for size, pause in sentences:
        segments.append(said(None, clock, " ".join(["Word", *["word"] * (size - 2), "end."])))
        clock = segments[-1].end + pause
    return Transcript("en", tuple(segments))


def sizes(transcript):
    return [len(paragraph.split()) for paragraph in earmark.render(transcript).split("\n\n")]


def speakers(transcript):
    return [(segment.speaker, word.text) for segment in transcript.segments for word in segment.words]


def test_text_names_each_change_and_shows_doubt_only_with_marks():
    assert earmark.render(call()) == "Speaker 1: Is it far? Tell me.\n\nSpeaker 2: No. Not at all.\n"
    marked = "Speaker 1: Is it far? Tell me.\n\nSpeaker 2?: No.\n\nSpeaker 2: Not at all.\n"
    assert earmark.render(call(), "text", Style("underline")) == marked
    assert re.sub("\x1b.*?m", "", write_terminal(call(), Style("underline"), 80, colour=True)) == marked


@pytest.mark.parametrize("kind", ["text", "srt", "vtt"])
def test_french_typography_and_no_label_for_one_voice_in_subtitles(kind):
    french = earmark.render(call("Zoé", "Luc", "fr"), kind, Style("underline"))
    doubt = ["Luc\u00a0?\u00a0:"] * (kind == "text")  # a subtitle's label shows no doubt
    assert re.findall(r"(?:Zoé|Luc)[^>\w]*:", french) == ["Zoé\u00a0:", *doubt, "Luc\u00a0:"]
    assert ("Zoé" in earmark.render(call("Zoé", "Zoé"), kind, Style("underline"))) == (kind == "text")


def test_json_keeps_the_doubt_and_leaves_out_what_is_unknown(save):
    transcript = replace(call(), segments=(*call().segments[1:3], said("Ann", 9, "Hi."), said(None, 10, "Hi.")))
    text = earmark.render(transcript, "json")
    assert [[v for k, v in s.items() if k.startswith("speaker")] for s in json.loads(text)["segments"]] == [
        ["Speaker 1", 0.9, False],
        ["Speaker 2", 0.4, True],
        ["Ann"],
        [],
    ]
    assert earmark.convert(save("x.json", text)) == transcript
    with pytest.raises(EarmarkError, match="'speaker_confidence' should be from 0 to 1"):
        earmark.convert(save("x.json", text.replace("0.4,", "40,")))


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    "name",
    ["Speaker 2", "Zoé", "0", "Who?", "Dr: <b>A</b> & {B}", "a --> b", "Marie-Hélène de La Tour " * 2 + "III", None],
)
def test_subtitles_read_back_with_their_speakers(save, kind, language, name):
    transcript = call(two=name, language=language)
    awkward = said(name, 12, "Speaker 1: that is what it says."), said("Speaker 1", 16, "Note: yes.")
    transcript = replace(transcript, segments=(*transcript.segments, *awkward))
    assert speakers(earmark.convert(save("x", earmark.render(transcript, kind)), "en")) == speakers(transcript)


@pytest.mark.parametrize(
    "texts",
    [
        ["Note: it rains.", "Warning: ice.", "Note: fog."],
        ["Note\u00a0:\u00a0il pleut.", "Oui."],
        ["Speaker 1: off"],
        ["Hm.", "Il dit:\u00a0oui.", "Elle dit:\u00a0non."],
    ],
)
def test_an_ordinary_subtitle_keeps_its_words(save, texts):
    transcript = earmark.convert(save("x.srt", srt(*((2 * n, 2 * n + 1, text) for n, text in enumerate(texts)))))
    assert "".join(transcript.text.split()) == "".join(" ".join(texts).split())
    assert {segment.speaker for segment in transcript.segments} == {None}


def exchange(seed):
    rng, clock, segments = random.Random(seed), 1.0, []
    for number in range(120):
        text = rng.choice(["Ouais.", "Ah bon.", "Non.", "Je ne sais pas.", "Il est parti hier soir avec sa sœur."])
        segments.append(said(f"Locuteur {number % 2 + 1 + (rng.random() < 0.2) * 2}", clock, text, rng.random() + 0.5))
        clock = segments[-1].end + rng.choice([0, 0.05, 0.2, 0.4])
    return Transcript("fr", tuple(segments))


@pytest.mark.parametrize("seed", range(5))
def test_a_quick_exchange_stays_in_step_with_a_line_for_each_speaker(save, seed):
    transcript = exchange(seed)
    cues = lay_out(transcript, Style("underline"))
    assert all(abs(cue.start - cue.lines[0].spans[0].start) < 0.5 for cue in cues)
    assert all(cue.end < following.start for cue, following in pairwise(cues))
    assert sum(cue.end - cue.start < 1 for cue in cues) <= len(cues) / 20
    assert any(len({line.voice.name for line in cue.lines}) == 2 for cue in cues)
    for kind in ("srt", "vtt"):
        assert speakers(earmark.convert(save("x", earmark.render(transcript, kind)))) == speakers(transcript)


def test_someone_who_is_talked_over_is_named_again_and_nobody_waits(save):
    long = said("Ann", 0, " ".join(f"word{number}" for number in range(70)))
    transcript = Transcript("en", (long, said("Bob", 6, "Right."), said("Bob", 13, "I see what you mean.")))
    for shown in (transcript, Transcript("en", tuple(replace(s, speaker=None) for s in transcript.segments))):
        cues = lay_out(shown, Style("none"))
        assert all(cue.start - span.start < 0.5 for cue in cues for line in cue.lines for span in line.spans)
    found = speakers(earmark.convert(save("x", earmark.render(transcript, "srt"))))
    assert sorted(found, key=lambda pair: pair[0]) == speakers(transcript)
    assert 18 < found.index(("Bob", "Right.")) < 26


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([(5, 0.5), (5, 4), (5, 2), (5, 0)], [10, 10]),
        ([(30, 2), (40, 0.2), (20, 0.9), (20, 0.3), (40, 0)], [90, 60]),
        ([(150, 0), (50, 0)], [150, 50]),
        ([(200, 0)], [200]),
        ([(115, 1), (10, 0)], [125]),
    ],
)
def test_paragraphs_start_at_long_pauses_and_at_the_best_end_of_a_sentence(sentences, expected):
    assert sizes(monologue(*sentences)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_paragraphs_keep_every_word_and_gap_however_the_segments_were_cut(seed):
    rng = random.Random(seed)
    transcript = monologue(*((rng.randint(2, 30), rng.random()) for _ in range(60)))
    transcript = replace(transcript, gaps=tuple(Gap(w.end, w.end + 0.01) for w in rng.sample(transcript.words, 30)))
    parts = (transcript.words[first : first + 47] for first in range(0, len(transcript.words), 47))
    recut = replace(transcript, segments=tuple(Segment(part[0].start, part[-1].end, part) for part in parts))
    text = earmark.render(transcript)
    assert earmark.render(recut) == text and text.split() == transcript.text.split()
    assert all(line.endswith("end.") for line in text.splitlines()[::2])
    assert all(50 <= size <= 120 for size in sizes(transcript)[:-1])
    assert earmark.render(recut, "text", Style("underline")).count("[…]") == 30
    assert earmark.render(recut, "html").count('class="passage"') == len(sizes(transcript))


def test_dialogue_dashes_names_in_capitals_and_songs_start_paragraphs(save):
    cues = ["Look.", "- Is it far?\n– No, Paris - Lyon.", "♪ ♪", "It is cold, -5, and…", "…wet.", "-Why?\n-ANN: So."]
    cues += ["♪ <i>La la</i> ♪", "[sighs]\nOLD MAN: Well."]
    transcript = earmark.convert(save("x.srt", srt(*((2 * n, 2 * n + 2, cue) for n, cue in enumerate(cues)))), "en")
    expected = ["Look.", "- Is it far?", "– No, Paris - Lyon.", "♪ ♪", "It is cold, -5, and… …wet.", "-Why?"]
    expected += ["-ANN: So.", "♪ La la ♪", "[sighs]", "OLD MAN: Well."]
    assert earmark.render(transcript).splitlines()[::2] == expected
    assert earmark.render(transcript, "html").count('class="passage"') == len(expected)


def test_a_hesitation_or_a_title_does_not_end_a_paragraph_but_unpunctuated_text_is_cut():
    assert sizes(spoken("We met Dr. Smith and… left. Then", pace=0.3)) == [7]
    slow = tuple(Word(text, 5 * n, 5 * n + 1) for n, text in enumerate("We met Dr. Smith and… left. Then".split()))
    assert sizes(Transcript("en", (Segment(0, 31, slow),))) == [6, 1]
    assert all(60 <= size <= 120 for size in sizes(spoken(" ".join(["word"] * 900))))
