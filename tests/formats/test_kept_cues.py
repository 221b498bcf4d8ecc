"""Hand-made cues survive conversion and correction."""

import json
import random
import re
import subprocess
from dataclasses import replace

import pytest
from helpers import srt

import earmark
from earmark import EarmarkError, Segment, Style, Word
from earmark.archive.review.retime import retimed

CUES = [
    (1, 4, "- Is it a heron?\n- No, it is an <i>egret</i>."),
    (4.2, 6, "[wings beat]"),
    (6.2, 9.5, "{\\an8}WARDEN: Keep to the path\nby the old weir."),
    (7, 9, '<font color="#ffff00">We will, thank you.</font>'),
    (10, 11, "♪ ♪"),
    (11, 11.5, "..."),
    (11.5, 11.5, "Too brief to see"),
    (20, 22, "<i>... and then the tide\ncame in over the</i>"),
    (22.1, 24, "<i>salt marsh [...] & mud.</i>"),
    (25, 26, "[…] at last."),
]
SRT = srt(*CUES)
VTT = """WEBVTT - Marsh
Language: en

STYLE
::cue(.loud) { color: red }

REGION
id:top

NOTE Checked twice

opening
00:00:01.000 --> 00:00:03.000 line:0 align:left
<v.loud Ann &amp; Co>Look,&nbsp;a <c.yellow>heron</c> &lt;there&gt;!

NOTE The second
has two voices

00:00:04.000 --> 00:00:06.000
<v Bob>Where is it?</v>
<v Ann &amp; Co>By the <b>weir</b>.</v>

00:00:05.000 --> 00:00:08.000 region:top
<v Bob><ruby>鷺<rt>sagi</rt></ruby> is its name.

"""


def blocks(text):
    return [block.split("\n", 1)[1] for block in text.strip().split("\n\n")]


def corrected(transcript, old, new):
    """The transcript with a phrase replaced, and timed as an archive times a correction."""
    old, words = old.split(), transcript.words
    (at,) = (at for at in range(len(words)) if [word.text for word in words[at : at + len(old)]] == old)
    typed = retimed(words[at : at + len(old)], new.split(), words[at].start, words[at + len(old) - 1].end)
    owners = [segment for segment in transcript.segments for _ in segment.words]
    owners[at : at + len(old)] = [owners[at]] * len(typed)
    words = [*words[:at], *typed, *words[at + len(old) :]]
    own = ([w for w, owner in zip(words, owners, strict=True) if owner is s] for s in transcript.segments)
    return replace(transcript, segments=tuple(replace(s, words=tuple(next(own))) for s in transcript.segments))


def with_speech(transcript, text, start, end):
    words = tuple(retimed([], text.split(), start, end))
    segments = sorted([*transcript.segments, Segment(start, end, words)], key=lambda segment: segment.start)
    return replace(transcript, segments=tuple(segments))


def renamed(transcript, names):
    segments = (replace(s, speaker=names.get(s.text, names.get(s.speaker, s.speaker))) for s in transcript.segments)
    return replace(transcript, segments=tuple(segments))


@pytest.fixture
def written(save):
    """Writes subtitles, and checks that they are the same by way of earmark's JSON."""

    def write(transcript, kind="srt"):
        text = earmark.render(transcript, kind)
        assert earmark.render(earmark.convert(save("x.json", earmark.render(transcript, "json"))), kind) == text
        return text

    return write


@pytest.mark.parametrize(("kind", "text"), [("srt", SRT), ("vtt", VTT)])
def test_a_file_comes_back_as_it_was(save, written, kind, text):
    assert written(earmark.convert(save("x", text)), kind) == text
    assert written(earmark.convert(save("x", text.replace("\n", "\r\n").encode("utf-16"))), kind) == text


def test_a_gap_keeps_its_place_in_a_cue_that_another_overlaps(save, written):
    text = srt((1, 9, "One two three four five six seven."), (2, 4, "Then […] came."))
    assert written(earmark.convert(save("x", text))) == text


def test_srt_goes_to_webvtt_and_back(save, written, caplog):
    vtt = written(earmark.convert(save("x", SRT)), "vtt")
    assert "00:00:06.200 --> 00:00:09.500 line:0\nWARDEN: Keep to the path\nby the old weir.\n" in vtt
    assert "\n<c.yellow>We will, thank you.</c>\n" in vtt and "] &amp; mud.</i>\n" in vtt
    assert written(earmark.convert(save("x", vtt))) == SRT
    assert not caplog.text


def test_webvtt_goes_to_srt_and_says_what_is_lost(save, written, caplog):
    assert written(earmark.convert(save("x", VTT))) == srt(
        (1, 3, '{\\an7}Look,\u00a0a <font color="#ffff00">heron</font> <\u2060there>!'),
        (4, 6, "Where is it?\nBy the <b>weir</b>."),
        (5, 8, "鷺 is its name."),
    )
    assert "SRT cannot show exact positions and some styling" in caplog.text and "name no speaker" in caplog.text


@pytest.mark.parametrize(
    ("text", "vtt"),
    [
        ("<I>a <B>b</I> c</B>", "<i>a <b>b</b></i><b> c</b>"),
        ("{\\i1}a{\\i0} <u>b<br>c", "<i>a</i> <u>b\nc</u>"),
        ("<font color=#FFCC00>a</font> <font size=9>b</font>", "<c.yellow.color-ffcc00>a</c> b"),
        ("a --> b <c>", "a --&gt; b &lt;c&gt;"),
    ],
)
def test_styling_becomes_valid_webvtt(save, text, vtt):
    assert earmark.render(earmark.convert(save("x", srt((1, 2, text)))), "vtt").endswith(f"000\n{vtt}\n\n")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("egret.", "ibis.", {"egret": "ibis"}),
        ("egret.", "egret!", {"</i>.\n\n2": "</i>!\n\n2"}),
        ("an egret.", "a little egret.", {"an <i>": "a little <i>"}),
        ("an egret.", "an egret. Look.", {"egret</i>.": "egret</i>. Look."}),
        ("is an egret.", "is.", {"is an <i>egret</i>.": "is."}),
        ("the path", "the foot path", {"the path": "the foot path"}),
        ("path by the", "pathway the", {"path\nby the": "\npathway the", "the \n": "the\n"}),
        ("by the old weir.", "", {"\nby the old weir.": ""}),
        ("WARDEN: Keep to the path", "", {"WARDEN: Keep to the path\n": ""}),
        ("will, thank", "shall, and thank", {"will,": "shall, and"}),
        ("We will,", "Yes, we will,", {">We will": ">Yes, we will"}),
        ("over the salt marsh", "across a sea marsh", {"over the</i>": "across a</i>", "salt": "sea"}),
        ("the salt marsh", "the great wide salt marsh", {"over the</i>": "over the great wide</i>"}),
        ("weir.", "<b>weir</b> {\\an1} -->", {"weir.": "<\u2060b>weir<\u2060/b> ｛\\an1｝ --\u2060>"}),
    ],
)
def test_a_correction_changes_only_its_words(save, written, old, new, changes):
    expected = SRT
    for before, after in changes.items():
        expected = expected.replace(before, after)
    assert written(corrected(earmark.convert(save("x", SRT)), old, new)) == expected


def test_a_correction_keeps_webvtt_whole_and_leaves_no_trace_in_json(save, written):
    transcript = corrected(earmark.convert(save("x", VTT)), "heron", "<i>&amp;")
    assert written(transcript, "vtt") == VTT.replace("heron", "&lt;i&gt;&amp;amp;")
    assert "heron" not in earmark.render(transcript, "json")


def test_old_and_new_text_cannot_form_markup_between_them(save):
    transcript = corrected(earmark.convert(save("x", srt((1, 2, "a <x> c")))), "<x>", "<i>")
    assert earmark.convert(save("x", earmark.render(transcript, "srt"))).text == "a <i> c"


def test_french_spacing_and_elision_stay(save, written):
    text = srt((1, 3, "« C'est l'<i>Odissée</i> ? »\nOui : 20\u00a0000 vers !"))
    transcript = earmark.convert(save("x", text), "fr").map_words(
        lambda w: replace(w, text=w.text.replace("iss", "yss"))
    )
    assert written(transcript) == text.replace("iss", "yss")


def test_a_cue_goes_with_its_last_word_and_a_filled_pause_gets_its_own(save, written):
    transcript = corrected(earmark.convert(save("x", SRT)), "[wings beat]", "")
    found = blocks(written(with_speech(transcript, "It was a very long wait for all of us on the bank.", 12, 19.9)))
    assert found[:6] + found[-3:] == blocks(srt(CUES[0], *CUES[2:]))
    assert " ".join(block.split("\n", 1)[1] for block in found[6:-3]).split()[-3:] == ["on", "the", "bank."]
    assert found[6][:12] >= "00:00:11,500" and found[-4][17:29] <= "00:00:20,000"


@pytest.mark.parametrize(
    ("second", "old", "new", "expected"),
    [
        (3, "far? No.", "far? Well, No.", ["Is it far?", "Well, No."]),
        (5, "far? No.", "far? Well, No.", ["Is it far?", "Well, No."]),
        (5, "far? No.", "far away? No.", ["Is it far away?", "No."]),
        (3, "far? No.", "far? Say. No.", ["Is it far? Say.", "No."]),
    ],
)
def test_words_added_between_two_cues_go_with_their_sentence(save, written, second, old, new, expected):
    transcript = earmark.convert(save("x", srt((1, 3, "Is it far?"), (second, 7, "No."))))
    assert written(corrected(transcript, old, new)) == srt((1, 3, expected[0]), (second, 7, expected[1]))


def test_a_line_shown_twice_is_corrected_in_both(save, written):
    text = srt((0, 1, "Go on."), (1, 2, "<i>Go on.</i>"), *((n, n + 0.5, f"Line {n}.") for n in range(3, 9)))
    transcript = earmark.convert(save("x", text))
    assert written(corrected(transcript, "Go", "Come")) == text.replace("Go", "Come")


def test_speakers_are_renamed_and_reassigned(save, written):
    transcript = earmark.convert(save("x", VTT))
    assert written(renamed(transcript, {"Ann & Co": "A\\1 <n>"}), "vtt") == VTT.replace(
        "Ann &amp; Co", "A\\1 &lt;n&gt;"
    )
    cues = [(1, 2, "Speaker 1: <i>One.</i>"), (3, 4, "Two."), (5, 6, "Three.\nSpeaker 2?: Four.")]
    transcript = earmark.convert(save("x", srt(*cues)))
    assert written(renamed(transcript, {"Speaker 2": "Zoé"})) == srt(*cues).replace("Speaker 2?: ", "Zoé?:\u00a0")
    moved = srt(*cues).replace("Two", "Speaker 2: Two").replace("Three", "Speaker 1: Three")
    assert written(renamed(transcript, {"Two.": "Speaker 2"})) == moved
    assert written(earmark.convert(save("x", written(transcript, "vtt")))) == srt(*cues)
    plain = renamed(earmark.convert(save("x", "WEBVTT\n\n00:01.000 --> 00:02.000\nOne.\n")), {"One.": "Zoé"})
    assert written(plain, "vtt").endswith("\n<v Zoé>One.\n\n")


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        (["Anna Roy: Hi.", "Luc: Yes.", "Note: so.", "Anna Roy: No."], ["Anna Roy", "Luc", "Luc", "Anna Roy"]),
        (["Anna : Oui.", "Locuteur 2 : Non.", "Voilà : tout."], ["Anna", "Locuteur 2", "Locuteur 2"]),
        (["<b>Anna:</b> Hi.", "<b>Luc:</b> Yes.", "<b>Anna:</b> No."], ["Anna", "Luc", "Anna"]),
        (["ANNA: Hi.", "LUC: Yes.", "ANNA: No."], [None] * 3),
        (["Rome: 1944.", "Paris: 1945."], [None] * 2),
    ],
)
def test_names_typed_into_srt_are_speakers(save, texts, speakers):
    text = srt(*((2 * n, 2 * n + 1, text) for n, text in enumerate(texts)))
    transcript = earmark.convert(save("x", text))
    assert [segment.speaker for segment in transcript.segments] == speakers
    assert earmark.render(transcript, "srt") == text


def test_marks_are_added_and_removed(save):
    text = srt((1, 3, "It is an <i>egret</i>, <u>I</u> think."))
    transcript = earmark.convert(save("x", text), "en")
    assert earmark.render(transcript, "srt", Style("none")) == text.replace("<u>I</u>", "I")
    judged = earmark.mark_errors(transcript, save("said.txt", "It is an ibis, I think."))
    assert "an <i><u>egret</u></i>, I think." in earmark.render(judged, "srt", Style("oracle"))
    doubted = transcript.map_words(lambda word: replace(word, doubtful=word.text == "egret,"))
    assert re.search(r"an <i><u>/ee_g_r\w+/</u></i>, I think", earmark.render(doubted, "srt", Style("phonetic")))


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize(("doubt", "colon"), [("?", ":"), ("\u00a0?", "\u00a0:")])
def test_no_marks_leaves_no_doubtful_name_and_no_gap(save, kind, doubt, colon):
    def cues(*texts):
        return srt(*((2 * n, 2 * n + 1, text.replace("?", doubt).replace(":", colon)) for n, text in texts))

    marked = ["Speaker 1: One.\nSpeaker 1?: Two.", "Speaker 1: […] Three […] four.", "Speaker 2?: […]", "Five."]
    marked += ["Six.\nSpeaker 1?: […]", "Seven.", "Speaker 2?: Eight."]
    plain = ["Speaker 1: One.\nTwo.", "Three four.", "", "Speaker 2: Five.", "Six.", "Speaker 1: Seven."]
    plain += ["Speaker 2: Eight."]
    language = "en" if colon == ":" else "fr"
    transcript = earmark.convert(save("x", cues(*enumerate(marked))), language)
    expected = cues(*((n, text) for n, text in enumerate(plain) if text))
    text = earmark.render(transcript, kind, Style("none"))
    assert earmark.render(earmark.convert(save("x", text), language), "srt") == expected
    assert "?" not in earmark.render(renamed(transcript, {"Speaker 2": "Zoé"}), kind, Style("none"))
    assert earmark.render(replace(transcript, origin="earmark/live"), kind, Style("none")).count("[…]") == 4


def test_a_label_outlives_its_cue_and_a_whole_name_has_one_style(save, written):
    cues = [(1, 2, "Speaker 1: Ask <i>Tom</i>, please."), (3, 4, "Speaker 2: Hm."), (5, 6, "No.")]
    transcript = corrected(earmark.convert(save("x", srt(*cues))), "Hm.", "")
    transcript = corrected(transcript, "Ask Tom, please.", "Ask Tom Hanks, please.")
    assert written(transcript) == srt((1, 2, "Speaker 1: Ask <i>Tom Hanks</i>, please."), (5, 6, "Speaker 2: No."))


def test_a_page_claims_no_check_of_words_that_have_no_confidence(save):
    transcript = corrected(earmark.convert(save("x", srt((1, 3, "It is an egret."))), "en"), "egret.", "ibis.")
    assert "4 words, without confidences" in earmark.render(transcript, "html")
    checked = transcript.map_words(lambda word: replace(word, confidence=1.0))
    assert "4 words, 0 of them doubtful" in earmark.render(checked, "html")


def test_a_layout_option_new_times_or_rolling_captions_give_new_cues(save):
    transcript = earmark.convert(save("x", srt((1, 2, "<i>It is</i>"), (2, 3, "far."))))
    for style in (Style(line_length=42), Style(reading_speed=17), Style(shortest_cue=1)):
        assert earmark.render(transcript, "srt", style).endswith("\nIt is far.\n\n")
    shifted = transcript.map_words(lambda word: Word(word.text, word.start + 0.3, word.end + 0.3))
    assert earmark.render(shifted, "srt").startswith("1\n00:00:01,300 --> ")
    for texts in (["It", "It is", "It is far."], ["<u>It</u> is far.", "It <u>is</u> far."], ["It", "is", "far", "."]):
        transcript = earmark.convert(save("x", srt(*((n, n + 1, text) for n, text in enumerate(texts)))))
        assert earmark.render(transcript, "srt").split("\n")[2:] == ["It is far.", "", ""]


@pytest.mark.parametrize("cues", [3, {"format": "ass"}, {"format": "srt", "cues": [{"start": 2, "end": 1}]}])
def test_damaged_cues_in_json_are_refused(save, cues):
    document = json.loads(earmark.render(earmark.convert(save("x", SRT)), "json")) | {"subtitles": cues}
    with pytest.raises(EarmarkError, match="subtitles"):
        earmark.convert(save("x.json", json.dumps(document)))


@pytest.mark.parametrize("seed", range(60))
def test_any_correction_reads_back_and_moves_no_cue(save, seed):
    rng, serial = random.Random(seed), iter(range(1000))
    kind = rng.choice(["srt", "vtt"])

    def word():
        return rng.choice(["{}", "{}", "{},", "{}.", '"{}"', "l'{}"]).format(f"w{next(serial)}é")

    def line():
        text = " ".join(rng.choice(["{}", "{}", "<b>{}</b>"]).format(word()) for _ in range(rng.randint(1, 5)))
        return rng.choice(["{}", "<i>{}</i>"]).format(text)

    cues = [
        (3 * n, 3 * n + rng.choice([2.5, 3]), "\n".join(line() for _ in range(rng.randint(1, 2)))) for n in range(6)
    ]
    text = earmark.render(earmark.convert(save("x", srt(*cues)), "en"), kind)
    transcript = earmark.convert(save("x", text), "en")
    at = rng.randrange(len(transcript.words))
    old = [word.text for word in transcript.words[at : at + rng.randint(1, 4)]]
    odd = ["<i>", "</b>", "&amp;", "{\\b1}", "-->", "\\N", "a<b", *old]
    new = [rng.choice([word(), word(), rng.choice(odd)]) for _ in range(rng.randint(0, 3))]
    transcript = corrected(transcript, " ".join(old), " ".join(new))
    result = earmark.render(transcript, kind)
    assert earmark.convert(save("x", result), "en").text == transcript.text
    times = [set(re.findall(r"^[\d:.,]+ --> .*", side, re.MULTILINE)) for side in (text, result)]
    assert times[1] <= times[0] and "  " not in result and not re.search(r" $|^ |<(\w)></\1>", result, re.MULTILINE)
    assert all(result.count(f"<{name}>") == result.count(f"</{name}>") for name in "ib")
    words = [word.text for word in transcript.words]
    untouched = [cue for _, _, cue in cues if set(re.sub("<.*?>", "", cue).split()).isdisjoint(old)]
    assert words and all(f"\n{cue}\n\n" in result for cue in untouched)


def test_ffmpeg_shows_the_same_cues_after_conversion(program, save):
    def shown(path):
        command = [program("ffmpeg"), "-v", "error", "-i", path, "-f", "ass", "-"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        return re.findall(r"^Dialogue:.*", done.stdout, re.MULTILINE)

    source = save("x.srt", srt(*CUES[:2], *CUES[4:6], *CUES[7:]))
    assert len(shown(source)) == 7
    assert shown(save("x.vtt", earmark.render(earmark.convert(source), "vtt"))) == shown(source)
