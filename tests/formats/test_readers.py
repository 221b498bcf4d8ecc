"""Other recognisers' files, on small fixtures written after each maker's layout."""

import gzip
import json
import random
from itertools import pairwise

import pytest
from helpers import spoken, summary

import earmark
from earmark import Alternative, EarmarkError, Gap
from earmark.formats.json_lines import EventLines
from earmark.system import files

SAID = [("Hello,", 0.5, 0.9, 0.9), ("world.", 1.0, 1.5, 0.25)]
BARE = [("Hello", 0.5, 0.9, 0.9), (",", None, None, 0), ("world", 1.0, 1.5, 0.25), (".", None, None, 0)]


def ms(seconds):
    return round(seconds * 1000)


def whisper(text, score, space=""):
    words = [{text: space + w, "start": s, "end": e, score: c} for w, s, e, c in SAID]
    return {"start": 0.5, "end": 1.5, "text": " Hello, world.", "words": words}


def google(start, end, **more):
    words = [{"word": w, start: f"{s}s", end: f"{e}s", "confidence": c, **more} for w, s, e, c in SAID]
    return {"alternatives": [{"transcript": "Hello, world.", "words": words}], "languageCode": "en-us"}


def item(word, start, end, confidence, kind=str):
    times = {} if start is None else {"start_time": kind(start), "end_time": kind(end)}
    return {"alternatives": [{"content": word, "confidence": kind(confidence), "speaker": "S1"}], **times}


VOSK = {"result": [{"word": w, "start": s, "end": e, "conf": c} for w, s, e, c in SAID], "text": "hello world"}
CPP = [
    ("[_BEG_]", 0, 0, 1),
    (" Hel", 0.5, 0.7, 0.9),
    ("lo", 0.7, 0.9, 0.95),
    (",", 0.9, 1, 0.1),
    (" world", 1, 1.5, 0.25),
    (".", 1.5, 2, 0.1),
]
DOCUMENTS = {
    "whisper": ({"text": "", "segments": [whisper("word", "probability", " ")], "language": "en"}, None),
    "faster-whisper": ([whisper("word", "probability", " ")], None),
    "whisperx": ({"segments": [whisper("word", "score") | {"speaker": "SPEAKER_00"}], "word_segments": []}, "SPEAKER_00"),
    "whisper-timestamped": ({"segments": [whisper("text", "confidence")]}, None),
    "whisper.cpp": ({"systeminfo": "", "transcription": [{"offsets": {"from": 0, "to": 2000}, "tokens": [
        {"text": w, "offsets": {"from": ms(s), "to": ms(e)}, "p": c} for w, s, e, c in CPP]}]}, None),
    "vosk": (VOSK, None),
    "vosk, several": ([{"partial": "hel"}, VOSK, {"text": ""}], None),
    "aws": ({"results": {"items": [item(*word) for word in BARE], "speaker_labels": {"segments": [
        {"start_time": "0.5", "end_time": "1.5", "speaker_label": "spk_0"}]}}}, "spk_0"),
    "google v1": ({"results": [google("startTime", "endTime"), google("startTime", "endTime", speakerTag=2)]}, "2"),
    "google v2": ({"response": {"results": [google("startOffset", "endOffset", speakerLabel="1")]}}, "1"),
    "google, silent at first": ({"results": [{"resultEndOffset": "0.4s"}, google("startOffset", "endOffset")]}, None),
    "vosk-transcriber": ({"monologues": [{"speaker": {"id": "unknown", "name": None}, "terms": [
        {"text": w, "start": s, "end": e, "confidence": c} for w, s, e, c in SAID]}]}, None),
    "rev ai": ({"monologues": [{"speaker": 1, "elements": [
        {"value": w, "ts": s, "end_ts": e, "confidence": c} for w, s, e, c in [*BARE[:2], (" ", None, None, 0), *BARE[2:]]]}]}, "1"),
    "deepgram": ({"results": {"channels": [{"alternatives": [{"words": [
        {"word": "x", "punctuated_word": w, "start": s, "end": e, "confidence": c, "speaker": 0} for w, s, e, c in SAID]}]}]}}, "0"),
    "assemblyai": ({"audio_url": "", "error": None, "words": [
        {"text": w, "start": ms(s), "end": ms(e), "confidence": c, "speaker": "A"} for w, s, e, c in SAID]}, "A"),
    "speechmatics": ({"format": "2.9", "results": [item(*word, float) for word in BARE]}, "S1"),
}  # fmt: skip
TEXTS = {
    "srt": "1\n00:00:01,000 --> 00:00:03,000\n<i>L'été</i> est\ndéjà là !\n\n2\n00:00:04,000 --> 00:00:05,000\n\n3\n00:00:06,000 --> 00:00:07,000\n{\\an8}1984\n",
    "vtt": "WEBVTT\n\nNOTE hello\n\nfirst\n00:01.000 --> 00:03.000 line:0\n<v Zoé>L'été est\ndéjà <b>là</b> !\n\nlast\n00:06.000 --> 00:07.000\n1984\n",
    "ctm": ";; note\nr 1 1 .2 L'\nr 1 1.2 .3 été\nr 1 1.5 .5 est\nr 1 2 .5 déjà\nr 1 2.5 .5 là\nr 1 3 0 !\nr 1 6 1 1984\n",
    "stm": "r 1 Zoé 1 3 <o,f0> L'été { est / @ } déjà là !\nr 1 x 3 6 ignore_time_segment_in_scoring\nr 1 Zoé 6 7 1984\n",
    "trs": '<?xml version="1.0" encoding="ISO-8859-1"?><Trans><Speaker id="s" name="Zoé"/><Turn speaker="s" startTime="1" endTime="7">'
    '<Sync time="1"/>L\'été <Event desc="rire"/> est déjà là !<Sync time="3"/><Sync time="6"/>1984</Turn></Trans>',
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_recognisers_json(save, name):
    document, speaker = DOCUMENTS[name]
    transcript = earmark.convert(save("no-ending", json.dumps(document)))
    assert summary(transcript) == SAID
    assert [word.doubtful for word in transcript.words] == [False, True]
    assert [segment.speaker for segment in transcript.segments] == [speaker]


def test_json_values_printed_one_after_another(save):
    assert summary(earmark.convert(save("vosk.txt", '{"partial": ""}\n' + json.dumps(VOSK, indent=1)))) == SAID


@pytest.mark.parametrize("torn", [b"{", b'{"type": "word", "text": "\xc3', b"\0" * 40, b'{"type": "wo\0\0'])
def test_a_journal_is_read_up_to_its_torn_last_line(save, torn):
    said = spoken("déjà là", "fr")
    journal = "".join(map(EventLines(), said.words)).encode()
    assert summary(earmark.convert(save("class.txt.jsonl", journal + torn))) == summary(said)


def test_a_journal_that_is_torn_before_its_last_line_is_refused(save):
    line = EventLines()(Gap(0, 1))
    with pytest.raises(EarmarkError, match="its JSON is broken"):
        earmark.convert(save("class.txt.jsonl", f"{line}{line[:12]}\n{line}"))


@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(VOSK)}\n{{",
        f'{json.dumps(VOSK)}\n{{"type": "Results", "chan',
        '{"type": "Results", "channel": {"alternatives": [',
        '{"monologues": [{"elements": [\n{"type": "text", "value": "Hel',
        earmark.render(spoken("one"), "json") + "{",
        '{"format": "earmark/1", "segments": [\n{',
    ],
    ids=["stream", "typed stream", "one line", "typed item", "two of ours", "ours"],
)
def test_other_json_that_is_cut_short_is_refused_at_its_last_line(save, text):
    with pytest.raises(
        EarmarkError, match=rf"line {len(text.splitlines())}, column \d+: its JSON is broken"
    ) as refusal:
        earmark.convert(save("cut.json", text))
    assert ", column 1:" not in str(refusal.value)


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_formats_however_they_were_saved(save, kind, encoding, newline):
    transcript = earmark.convert(save("no-ending", TEXTS[kind].replace("\n", newline).encode(encoding)), "fr")
    assert transcript.text == "L'été est déjà là\u00a0! 1984"
    assert [(segment.start, segment.end) for segment in transcript.segments] == [(1, 3), (6, 7)]
    assert {word.confidence for word in transcript.words} == {None}
    assert transcript.segments[0].speaker == (None if kind in ("srt", "ctm") else "Zoé")


def test_a_word_without_times_or_score_gets_the_space_between_its_neighbours_and_no_confidence(save):
    words = [
        {"word": "in", "start": 1, "end": 1.2, "score": 0.8},
        {"word": "1984"},
        {"word": "we", "start": 2, "end": 2.2, "score": 0.7},
    ]
    assert summary(earmark.convert(save("x.json", json.dumps({"segments": [{"words": words}]}))))[1] == (
        "1984",
        1.2,
        2,
        None,
    )


def test_a_segments_score_is_not_passed_off_as_its_words(save):
    segment = {"start": 0, "end": 2, "text": " Two words", "avg_logprob": -0.2, "confidence": 0.8}
    assert [word.confidence for word in earmark.convert(save("x.json", json.dumps({"segments": [segment]}))).words] == [
        None,
        None,
    ]


def test_scores_that_are_not_probabilities_are_dropped(save, caplog):
    assert [w.confidence for w in earmark.convert(save("x.ctm", "r 1 0 1 a -7.5\nr 1 1 1 b 0.5\n")).words] == [
        None,
        None,
    ]
    assert "not probabilities" in caplog.text


@pytest.mark.parametrize("space", [" ", ""])
def test_split_pieces_are_joined_at_their_lowest_confidence(save, space):
    pieces = [f"{space}aujourd", "'hui", f"{space}puis", "-je", f"{space}?"]
    words = [{"word": piece, "start": n, "end": n + 1, "probability": 0.9 - n / 10} for n, piece in enumerate(pieces)]
    found = summary(earmark.convert(save("x.json", json.dumps({"language": "fr", "segments": [{"words": words}]}))))
    assert found == [("aujourd'hui", 0, 2, 0.8), ("puis-je\u00a0?", 2, 4, pytest.approx(0.6))]


def test_a_character_that_whisper_cpp_split_between_tokens(save):
    content = b'{"systeminfo": "", "transcription": [{"text": " \xc3\xa7a va", "tokens": [{"text": " \xc3", "p": 0.9}, {"text": "\xa7a", "p": 0.2}, {"text": " va", "p": 1}]}]}'
    assert [(word.text, word.confidence) for word in earmark.convert(save("x.json", content)).words] == [
        ("ça", 0.2),
        ("va", 1),
    ]


def test_whisper_cpp_with_its_voice_detector_and_translating(save):
    def segment(start, clock):
        tokens = [
            {"text": f" {w}", "offsets": {"from": clock + n * 500, "to": clock + n * 500 + 500}}
            for n, w in enumerate("ab")
        ]
        return {"offsets": {"from": start, "to": start + 1000}, "tokens": tokens}

    document = {
        "params": {"translate": True},
        "result": {"language": "fr"},
        "transcription": [segment(30_000, 0), segment(90_000, 1000)],
    }
    transcript = earmark.convert(save("x.json", json.dumps(document)))
    assert [word.start for word in transcript.words] == [30, 30.5, 90, 90.5] and transcript.language == "en"


@pytest.mark.parametrize("name", ["google", "aws", "old aws", "assemblyai"])
def test_each_channel_is_a_speaker_even_where_they_overlap(save, name):
    words = [("1", "how", 1, 1.6), ("2", "fine", 1.2, 1.5), ("1", "now", 1.6, 2)]
    items = [item(w, s, e, 0.9) | {"channel_label": c, "alternatives": [{"content": w}]} for c, w, s, e in words]
    own = {c: [i for i in items if i["channel_label"] == c] for c in "12"}
    document = {
        "google": {"results": [{"channelTag": int(c), "alternatives": [{"words": [
            {"word": w, "startTime": f"{s}s", "endTime": f"{e}s"} for k, w, s, e in words if k == c]}]} for c in "12"]},
        "aws": {"results": {"items": items}},
        "old aws": {"results": {"items": [i | {"channel_label": None} for i in items],
                                "channel_labels": {"channels": [{"channel_label": c, "items": own[c]} for c in "12"]}}},
        "assemblyai": {"audio_url": "", "words": [{"text": w, "start": ms(s), "end": ms(e), "channel": c} for c, w, s, e in words]},
    }[name]  # fmt: skip
    found = earmark.convert(save("x.json", json.dumps(document))).segments
    assert [(s.speaker, s.text, s.end) for s in found] == [("channel 1", "how now", 2), ("channel 2", "fine", 1.5)]


@pytest.mark.parametrize("pieces", [[" 20", "\u00a0000", "\u00a0€"], ["20\u202f", "000", "\u202f€"]])
def test_a_no_break_space_holds_a_number_together(save, pieces):
    words = [{"word": piece, "start": n, "end": n + 1} for n, piece in enumerate([*pieces, " net"])]
    found = earmark.convert(save("x.json", json.dumps({"segments": [{"words": words}]})))
    assert [word.text for word in found.words] == ["20\u00a0000\u00a0€", "net"]


def test_a_long_ctm_is_cut_on_its_silences(save):
    lines = [f"r 1 {n / 2 + n // 45 * 0.6} 0.5 w{n} 1\n" for n in range(400)]
    segments = earmark.convert(save("x.ctm", "".join(lines))).segments
    assert [segment.words[0].text for segment in segments] == [f"w{n}" for n in range(0, 400, 45)]


def test_our_json_and_ctm_read_back(save):
    from dataclasses import replace

    original = spoken("« L'eau *monte\u00a0! »", "fr", speaker="Zoé")
    original = replace(
        original.map_words(lambda w: replace(w, alternatives=(Alternative("", 0.1),), wrong=False)), gaps=(Gap(5, 6),)
    )
    assert earmark.convert(save("x", earmark.render(original, "json"))) == original
    plain = spoken("a;b *two three")
    assert earmark.convert(save("y", earmark.render(plain, "ctm", name=";my talk")), "en") == plain


def test_the_first_release_of_our_json_still_opens(save):
    word = {"text": "Nous", "start": 0.3, "end": 0.5, "confidence": 0.99, "doubtful": False}
    stored = {
        "format": "earmark/1",
        "language": "fr",
        "segments": [{"start": 0.3, "end": 4.1, "text": "Nous", "words": [word]}],
    }
    assert json.loads(earmark.render(earmark.convert(save("x", json.dumps(stored))), "json")).items() >= stored.items()


def test_escape_codes_never_reach_the_terminal(save):
    segment = {"start": 0, "end": 1, "text": "a\x1b]0;x\x07b \ud800", "speaker": "\x9b2J\nme"}
    document = {"segments": [segment, {"start": 1, "end": 2, "text": "c", "speaker": "you"}]}
    assert earmark.render(earmark.convert(save("x.json", json.dumps(document)))) == "2J me: a]0;xb\n\nyou: c\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Dear reader,\nthis is a letter.", "not a timed transcript"),
        (b"RIFF\x24\x08\0\0WAVEfmt \x10\0\0\0" * 9, "not a text file"),
        (gzip.compress(b"WEBVTT\n" * 99, mtime=0)[:-9], "compressed data is damaged"),
        ('{"segments": [\n{"start": 1,', "line 2, column 13: its JSON is broken"),
        ("[" * 100_000, "nested too deeply"),
        ('{"name": "earmark"}', "not a transcript from earmark or"),
        ('{"error": "no credit"}', "no credit"),
        (
            '{"segments": [{"words": [{"word": "a", "start": "soon"}]}]}',
            r"segments\[0\].words\[0\]: 'start' should be a number",
        ),
        ('{"segments": [{"words": [{"word": "a", "start": 1e99}]}]}', "outside the range"),
        ('{"segments": {"a": 1}}', "segments: should be a list"),
        ('{"format": "earmark/2", "segments": []}', "upgrade earmark"),
        (
            '{"format": "earmark/1", "segments": [{"start": 0, "end": 1, "text": "edited", "words": []}]}',
            "differs from its 'words'",
        ),
        ("r 1 0 1 a\nr 1 1 1 b\nr 1 two 1 c\n", "line 3: the start should be a number"),
        ("r 1 s 0 1 { a / b\n", "line 1: a '{' is never closed"),
        ("1\n00:00:05,000 --> 00:00:01,000\nback\n", "line 2: the cue ends before it starts"),
        ("1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:0x,000 --> 00:00:04,000\nb\n", "line 6: .* is not a timing"),
        ("<Trans><Turn></Trans>", "XML is broken.*line 1"),
        ('<!DOCTYPE Trans [<!ENTITY a "b">]><Trans>&a;</Trans>', "entities"),
        ("r 1 0 1 " + "a" * 2000, "over the limit of 1000 characters"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_wrong_file_is_refused_with_its_name_place_and_cause(save, content, message):
    with pytest.raises(EarmarkError, match=f"wrong.file: .*{message}"):
        earmark.convert(save("wrong.file", content))


def test_a_compression_bomb_is_refused(save, monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 1 << 20)
    with pytest.raises(EarmarkError, match="over the limit of 1 MB"):
        earmark.convert(save("bomb.gz", gzip.compress(b" " * (20 << 20))))


@pytest.mark.parametrize("name", [*DOCUMENTS, *TEXTS, "slf", "kaldi", "julius", "ours"])
def test_a_mangled_file_gives_a_sound_transcript_or_a_clear_error(save, name):
    from test_lattice_files import LATTICES

    samples = TEXTS | LATTICES | {"ours": earmark.render(spoken("a *b c"), "json")}
    original, rng = samples.get(name) or json.dumps(DOCUMENTS[name][0]), random.Random(name)
    splices = [
        "",
        "",
        "0",
        "-1",
        "null",
        "[]",
        "{}",
        '"x"',
        "1e999",
        "NaN",
        "true",
        "\n",
        " ",
        ",",
        "9" * 30,
        "é",
        "²",
        "-->",
    ]
    for _ in range(120):
        starts = [n for n in range(len(original)) if original[n - 1] in ' =\n"']
        start = rng.choice(starts)
        end = rng.choice([start, start + 1, *[n for n in range(start, len(original)) if original[n] in ',}]\n "'][:3]])
        try:
            found = earmark.convert_all(save("mangled", original[:start] + rng.choice(splices) + original[end:]))
        except EarmarkError:
            continue
        for transcript in found.values():
            assert all(word.confidence is None or 0 <= word.confidence <= 1 for word in transcript.words)
            assert name == "ours" or all(
                a.start < a.end <= b.start for s in transcript.segments for a, b in pairwise(s.words)
            )
            for kind in ("json", "vtt", "text"):
                earmark.render(transcript, kind)
