"""The JSON of other recognisers. They differ in little more than names, which `DIALECTS` lists."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from earmark.formats.imported import FormatError, Run, Token, build_transcript, least_sure, number, seconds, tokens_of
from earmark.formats.json_tree import Node
from earmark.transcript import Seconds, Transcript

Paths = tuple[str, ...]

_CONTROL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>|\[\*\]")


@dataclass(frozen=True)
class Dialect:
    """Where a recogniser keeps each thing: dotted paths, tried in order."""

    signs: Paths
    """Any of these marks a file as this recogniser's."""
    runs: Paths
    """The list of passages; without it, the whole document is one."""
    words: Paths
    text: Paths
    confidence: Paths
    start: Paths = ("start",)
    end: Paths = ("end",)
    run_text: Paths = ("text",)
    speaker: Paths = ("speaker",)
    language: Paths = ("language",)
    unit: Seconds = 1.0
    spaced: bool = False
    """Whether a word's text opens with its space, so that text without one continues the word before."""
    mend: Callable[[Node, list[Run]], list[Run]] = lambda _, runs: runs


def _mend_aws(document: Node, runs: list[Run]) -> list[Run]:
    """Older files name the speakers only in a list of turns beside the words."""
    turns = sorted(
        (seconds(turn.get("start_time"), turn.place, "start_time"), turn.text("speaker_label") or "")
        for turn in document.each("results.speaker_labels.segments")
    )
    for token in (token for run in runs for token in run.tokens):
        if turns and token.speaker is None and token.start is not None:
            token.speaker = turns[max(0, bisect_right(turns, token.start, key=lambda turn: turn[0]) - 1)][1]
    return runs


def _mend_google(_: Node, runs: list[Run]) -> list[Run]:
    """Zero means unset, a time of zero is left out, and with diarisation the last result repeats every word."""
    runs = [run for run in runs if run.tokens]
    for run in runs:
        for token in run.tokens:
            token.confidence = token.confidence or None
            token.speaker = None if token.speaker == "0" else token.speaker
            token.start = 0.0 if token.start is None and token.end is not None else token.start
    repeats = len(runs) > 1 and runs[-1].tokens[0].speaker and runs[-1].tokens[0].start == runs[0].tokens[0].start
    return runs[-1:] if repeats and len(runs[-1].tokens) >= sum(len(run.tokens) for run in runs[:-1]) else runs


def _mend_channels(_: Node, runs: list[Run]) -> list[Run]:
    for channel, run in enumerate(runs if len(runs) > 1 else []):
        for token in run.tokens:
            token.speaker = f"channel {channel}" + (f", {token.speaker}" if token.speaker else "")
    return runs


def _mend_speechmatics(_: Node, runs: list[Run]) -> list[Run]:
    for token in runs[0].tokens:
        token.speaker = None if token.speaker == "UU" else token.speaker
    return runs


_BEST = "alternatives.0"
DIALECTS = {
    "whisper.cpp": Dialect(
        ("transcription.0.offsets", "systeminfo"), ("transcription",), ("tokens",), ("text",), ("p",),
        ("offsets.from",), ("offsets.to",), language=("result.language",), unit=0.001, spaced=True,
    ),
    "Deepgram": Dialect(
        ("results.channels",), ("results.channels",), (f"{_BEST}.words",), ("punctuated_word", "word"), ("confidence",),
        run_text=(f"{_BEST}.transcript",), language=("results.channels.0.detected_language",), mend=_mend_channels,
    ),
    "AWS": Dialect(
        ("results.items",), (), ("results.items",), (f"{_BEST}.content",), (f"{_BEST}.confidence",), ("start_time",),
        ("end_time",), speaker=("speaker_label", "channel_label"), language=("results.language_code",), mend=_mend_aws,
    ),
    "Speechmatics": Dialect(
        (f"results.0.{_BEST}.content", "metadata.transcription_config"), (), ("results",), (f"{_BEST}.content",),
        (f"{_BEST}.confidence",), ("start_time",), ("end_time",), speaker=("channel", f"{_BEST}.speaker"),
        language=(f"results.0.{_BEST}.language", "metadata.transcription_config.language"), mend=_mend_speechmatics,
    ),
    "Google": Dialect(
        ("results.0.alternatives", "response.results"), ("results", "response.results"), (f"{_BEST}.words",), ("word",),
        ("confidence",), ("startTime", "startOffset", "start_time", "start_offset"),
        ("endTime", "endOffset", "end_time", "end_offset", "resultEndTime", "resultEndOffset", "result_end_time"),
        (f"{_BEST}.transcript",), ("speakerLabel", "speakerTag", "speaker_label", "speaker_tag"),
        ("results.0.languageCode", "results.0.language_code", "response.results.0.languageCode"), mend=_mend_google,
    ),
    "Whisper, faster-whisper, WhisperX, whisper-timestamped": Dialect(
        ("segments", "0.start"), ("segments", ""), ("words",), ("word", "text"), ("probability", "score", "confidence"),
        language=("language", "info.language"), spaced=True,
    ),
    "AssemblyAI": Dialect(
        ("audio_url", "words.0.confidence"), (), ("words",), ("text",), ("confidence",), speaker=("speaker", "channel"),
        language=("language_code",), unit=0.001,
    ),
    "Vosk": Dialect(
        ("result", "0.result", "0.partial", "0.text", f"{_BEST}.result", f"0.{_BEST}"), ("",),
        ("result", f"{_BEST}.result"), ("word",), ("conf",), run_text=("text", f"{_BEST}.text"),
    ),
}  # fmt: skip


def read_recognizer_json(document: Node, language: str | None) -> Transcript:
    if failure := document.get("error.message", "error", "err_msg"):
        raise FormatError(f"it holds an error from its recogniser, not a transcript: {str(failure)[:200]!r}")
    dialect = next((d for d in DIALECTS.values() if document.get(*d.signs) is not None), None)
    if dialect is None:
        raise FormatError(f"its JSON is not a transcript from earmark or from any of: {', '.join(DIALECTS)}")
    whole = not dialect.runs or (dialect.runs == ("",) and isinstance(document.value, dict))
    runs = [_run(node, dialect) for node in ([document] if whole else document.each(*dialect.runs))]
    tokens = [token for run in runs for token in run.tokens]
    if dialect.spaced and 2 * sum(token.text.startswith(" ") for token in tokens) >= len(tokens) / 2:
        _glue(runs)
    return build_transcript(dialect.mend(document, runs), language or document.text(*dialect.language))


def _run(node: Node, dialect: Dialect) -> Run:
    speaker = node.text(*dialect.speaker) if dialect.runs else None
    tokens = []
    for word in node.each(*dialect.words):
        if (text := word.text(*dialect.text)) is None:
            raise FormatError(f"{word.place}: has no '{dialect.text[0]}'")
        if not _CONTROL_TOKEN.fullmatch(text.strip()):
            score = _given(word.get(*dialect.confidence))
            confidence = None if score is None else number(score, word.place, "the confidence")
            tokens.append(Token(text, *_times(word, dialect), confidence, word.text(*dialect.speaker) or speaker))
    if not tokens and (text := node.text(*dialect.run_text)):
        tokens = tokens_of(text, speaker)
        for token in tokens[not text[0].isspace() and dialect.unit != 1 :]:
            token.text = f" {token.text}"
    return Run(tokens, *_times(node, dialect))


def _glue(runs: list[Run]) -> None:
    """Join the pieces of each word, and the bytes of a character that whisper.cpp has split between two tokens."""
    previous = None
    for token in (token for run in runs for token in run.tokens):
        token.glued = not token.text[:1].isspace() and not (previous and previous.text[-1:].isspace())
        if previous and re.search("[\udc80-\udcff]", previous.text[-1:]):
            torn = (previous.text + token.text).encode(errors="surrogateescape")
            previous.text, token.text = torn.decode(errors="surrogateescape"), ""
            previous.end, previous.confidence = token.end, least_sure(previous, token)
        else:
            previous = token


def _given(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value


def _times(node: Node, dialect: Dialect) -> tuple[Seconds | None, Seconds | None]:
    """Times come as numbers, as text such as `1.5s`, or as `{"seconds": 1, "nanos": 500000000}`."""
    times = []
    for paths in (dialect.start, dialect.end):
        value = _given(node.get(*paths))
        if isinstance(value, dict):
            value = sum(
                number(value.get(key, 0), node.place, key) * unit for key, unit in (("seconds", 1), ("nanos", 1e-9))
            )
        elif isinstance(value, str):
            value = value.removesuffix("s")
        times.append(
            None if value is None else seconds(value, node.place or "top level", f"'{paths[0]}'", dialect.unit)
        )
    return times[0], times[1]
