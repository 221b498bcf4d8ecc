import html
import random
import re
import subprocess
from itertools import pairwise

import pytest
from helpers import spoken

import earmark
from earmark import Segment, Style, Transcript, Word
from earmark.captions.cues import lay_out

AWKWARD = "1 < 2 &amp; <b>bold</b> --> {\\an8} *<i> c:\\Notes 00:00:01.000 --> end"


def cues(transcript, kind="srt", **style):
    found = []
    for block in earmark.render(transcript, kind, Style(**style)).strip().split("\n\n"):
        _, timing, *lines = block.split("\n")
        start, end = (
            int(h) * 3600 + int(m) * 60 + int(s) + int(ms) / 1000
            for h, m, s, ms in re.findall(r"(\d+):(\d+):(\d+),(\d+)", timing)
        )
        found.append((start, end, [re.sub("</?u>", "", line).replace(":\u00a0", ": ") for line in lines]))
    return found


def talk(seed, characters_a_second):
    rng, clock, segments = random.Random(seed), 0.0, []
    vocabulary = [
        "le",
        "de",
        "rivière",
        "aujourd'hui",
        "pourquoi\u00a0?",
        "oui.",
        "montagne,",
        "et",
        "extraordinairement",
        "eau",
    ]
    for _ in range(25):
        words = []
        for text in rng.choices(vocabulary, k=rng.randint(3, 40)):
            words.append(Word(text, clock, clock + (len(text) + 1) / characters_a_second, 0.5, rng.random() < 0.2))
            clock = words[-1].end + rng.choice([0] * 20 + [0.4, 3])
        segments.append(Segment(words[0].start, words[-1].end, tuple(words), rng.choice(["Zoé", "Zoé", "Luc"])))
    return Transcript("fr", tuple(segments))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("marks", "length", "pace"), [("none", 42, 16), ("underline", 32, 30), ("phonetic", 37, 12)])
def test_a_broadcasters_rules(seed, marks, length, pace):
    transcript = talk(seed, pace)
    found = cues(transcript, marks=marks, line_length=length)
    for start, end, lines in found:
        assert 1 <= len(lines) <= 2
        assert all(0 < len(line) <= length and line[0] not in "?!:" for line in lines)
        assert 1 <= end - start <= 7.01
    assert pace > 16 or sum(len(" ".join(lines)) / (end - start) > 20 for start, end, lines in found) < len(found) / 30
    assert all(one[1] < following[0] for one, following in pairwise(found))
    if marks != "phonetic":
        words = [
            (word, start, end)
            for start, end, lines in found
            for word in " ".join(map(str.strip, lines)).split(" ")
            if word[-1] != ":"
        ]
        assert [word for word, _, _ in words] == [word.text for word in transcript.words]
        assert all(
            start - 0.5 < said.start < end + 0.6 for (_, start, end), said in zip(words, transcript.words, strict=True)
        )


def test_breaks_fall_at_punctuation_and_not_after_an_article():
    text = "We walked down to the river before sunrise, and nobody said a word. Then the teacher opened the old wooden box of instruments."
    assert [lines for _, _, lines in cues(spoken(text), line_length=44)] == [
        ["We walked down to the river before sunrise,", "and nobody said a word."],
        ["Then the teacher opened", "the old wooden box of instruments."],
    ]


def test_speech_too_fast_to_read_is_kept_and_reported(caplog):
    earmark.render(talk(0, 40), "srt", name="debate")
    assert re.search(r"debate: \d+ of \d+ subtitles exceed 20 characters a second", caplog.text)


@pytest.mark.parametrize("seed", range(30))
def test_every_cue_starts_within_half_a_second_of_its_speech_however_fast_people_talk_over_each_other(seed):
    rng, segments = random.Random(seed), []
    for speaker in ["Ann", "Bob", "Charlotte-Emmanuelle", None][: rng.randint(1, 4)]:
        clock = rng.random()
        while clock < 30:
            words, pace = [], rng.choice([0, 0.001, 0.08, 0.2, 0.2, 0.5])
            for text in rng.choices(
                ["the", "is", "Yes.", "no,", "river", "extraordinary"], k=rng.choice([1, 2, 9, 60])
            ):
                words.append(Word(text, clock, clock := clock + pace))
            segments.append(Segment(words[0].start, clock, tuple(words), speaker))
            clock += rng.choice([0.05, 0.3, 2, 6])
    transcript = Transcript("en", tuple(sorted(segments, key=lambda segment: segment.start)))
    found = lay_out(transcript, Style("none", shortest_cue=rng.choice([None, 2.5])))
    spans = [[span for line in cue.lines for span in line.spans if span.kind != "label"] for cue in found]
    assert sorted((s.start, s.text) for own in spans for s in own) == sorted(
        (w.start, w.text) for w in transcript.words
    )
    for cue, own in zip(found, spans, strict=True):
        assert max(0, own[0].start - 0.5) <= cue.start < min(span.start for span in own) + 0.5
        assert cue.start < cue.end
    assert all(cue.end <= following.start for cue, following in pairwise(found))


def test_a_cue_with_time_to_be_read_starts_with_its_speech():
    said = spoken("It rained all day. We stayed indoors and read. Then the sun came out at last.", pace=0.5)
    assert [start for start, _, _ in cues(said)] == [0, 2, 4.5]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (
            "en",
            "What interests me most in_her_work is_the_romantic_period and_the_way it_has_been_taught in_our_schools",
        ),
        ("en", "Last winter we_didn't_see Dr._Alice_Moreau at_the_clinic because_she_was_travelling with_her_two_sons"),
        ("en", "They_were_going_to_tell_us about_the_uh_harbour but_nobody could_remember_it very_well after_so_long"),
        ("fr", "Hier matin je_ne_savais_pas que_mon_frère avait_vendu la_petite_maison parce_qu'il_partait en_Italie"),
        ("fr", "Elle_nous_a_dit que_Jean_Moulin était_passé par_le_village avec_deux_amis et_qu'on_ne_l'a_jamais revu"),
    ],
)
@pytest.mark.parametrize("length", [37, 40, 42, 50])
@pytest.mark.parametrize("pace", [0.25, 0.4])
def test_words_that_belong_together_stay_on_one_line(language, text, length, pace):
    found = cues(spoken(text.replace("_", " "), language, pace), line_length=length)
    lines = [line for _, _, own in found for line in own]
    assert [phrase for phrase in text.split() if not any(phrase.replace("_", " ") in line for line in lines)] == []


def test_nobody_speaking_gives_valid_empty_files(save):
    for kind in ("srt", "vtt"):
        assert earmark.convert(save(f"x.{kind}", earmark.render(Transcript(None, ()), kind))).words == ()


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_awkward_text_reads_back(save, kind):
    transcript = spoken(AWKWARD)
    assert earmark.convert(save("x", earmark.render(transcript, kind))).text == transcript.text


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_ffmpeg_sees_every_cue_and_no_markup_but_ours(program, save, kind):
    content = earmark.render(spoken(f"{AWKWARD} of *doubt"), kind, Style(line_length=30))
    command = [program("ffmpeg"), "-v", "warning", "-i", save(f"x.{kind}", content), "-f", "ass", "-"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    events = re.findall(r"^Dialogue:(?:[^,]*,){9}(.*)", done.stdout, re.MULTILINE)
    assert (len(events), done.stderr) == (len(re.findall(r"^[\d:.,]+ --> [\d:.,]+$", content, re.MULTILINE)), "")
    text = " ".join(events).replace("\\N", " ")
    assert set(re.findall(r"(?<!\\)\{.*?\}", text)) == {"{\\u1}", "{\\u0}"}
    plain = re.sub(r"\{\\u[01]\}|\u2060|\\(?=[{}])", "", text).replace("｛", "{").replace("｝", "}")
    assert plain == f"{AWKWARD} of doubt".replace("*", "")


def test_chromiums_track_parser_sees_the_same_text_marks_and_voices(page):
    first = spoken(f"{AWKWARD} of *doubt", speaker="A <b> & B")
    replies = (Segment(t, t + 0.2, (Word("Yes.", t, t + 0.2),), name) for t, name in ((9, "C"), (9.3, "D"), (9.6, "C")))
    content = earmark.render(Transcript("en", (*first.segments, *replies)), "vtt")
    page.set_content("<video><track default></video>")
    found = page.evaluate(
        """async (content) => {
            const track = document.querySelector("track");
            track.src = URL.createObjectURL(new Blob([content], {type: "text/vtt"}));
            await new Promise((loaded, failed) => Object.assign(track, {onload: loaded, onerror: failed}));
            return [...track.track.cues].map((cue) => cue.getCueAsHTML()).map((cue) => ({
                text: cue.textContent, voices: [...cue.children].map((voice) => voice.title),
                marked: [...cue.querySelectorAll("u, b, i")].map((mark) => mark.textContent)}));
        }""",
        content,
    )
    shown = " ".join(cue["text"] for cue in found).replace("\u2060", "")
    assert shown.split() == f"A <b> & B: {first.text} C: Yes. D: Yes. C: Yes.".split()
    assert [word for cue in found for word in cue["marked"]] == ["i", "doubt"]
    assert html.unescape(found[0]["voices"][0]) == "A <b> & B"
    assert [voice for cue in found[-2:] for voice in cue["voices"]] == ["C", "D", "C"]
