"""earmark's own JSON, which keeps everything in a transcript."""

import json
from typing import Any

from earmark.formats.fields import FormatError, number
from earmark.formats.json_tree import Node, read_span
from earmark.formats.subtitles.fitting import fitted_subtitles
from earmark.formats.subtitles.stored import read_subtitles_fields, subtitles_fields
from earmark.text.words import printable
from earmark.transcript import FILE_ORIGIN, Alternative, Gap, Segment, Transcript, Word

FORMAT = "earmark/1"


def write_json(transcript: Transcript, name: str) -> str:
    """Write the transcript on one line, so that several transcripts in a row form a JSON Lines file."""
    document = {
        "format": FORMAT,
        "recording": name,
        "language": transcript.language,
        **_without_none(origin=transcript.origin, tracks=transcript.tracks or None),
        "segments": [
            {"start": s.start, "end": s.end, "text": s.text}
            | _speaker_fields(s)
            | _without_none(language=s.language, indexability=s.indexability)
            | _without_none(checked=[{"start": start, "end": end} for start, end in s.checked] or None)
            | {"words": [word_fields(word) for word in s.words]}
            for s in transcript.segments
        ],
        "gaps": [{"start": gap.start, "end": gap.end} for gap in transcript.gaps],
    }
    if subtitles := fitted_subtitles(transcript):
        document["subtitles"] = subtitles_fields(subtitles)
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"


def _speaker_fields(segment: Segment) -> dict[str, Any]:
    doubtful = None if segment.speaker_confidence is None else segment.speaker_doubtful
    return _without_none(
        speaker=segment.speaker, speaker_confidence=segment.speaker_confidence, speaker_doubtful=doubtful
    )


def word_fields(word: Word) -> dict[str, Any]:
    alternatives = [{"text": other.text, "probability": other.probability} for other in word.alternatives]
    timed = {"text": word.text, "start": word.start, "end": word.end}
    scored = {"confidence": word.confidence, "doubtful": word.doubtful}
    return timed | scored | _without_none(alternatives=alternatives or None, wrong=word.wrong)


def _without_none(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def is_native(document: Node) -> bool:
    return str(document.get("format", "0.format")).startswith("earmark/")


def read_native(document: Node, language: str | None) -> dict[str, Transcript]:
    documents = list(document.objects())
    names = [printable(node.text("recording") or "") for node in documents]
    if len(set(names)) < len(names):
        names = [f"{name}-{index}" for index, name in enumerate(names, 1)]
    return {name: _transcript(node, language) for name, node in zip(names, documents, strict=True)}


def _transcript(document: Node, language: str | None) -> Transcript:
    if (found := document.text("format")) != FORMAT:
        raise FormatError(f"it is in the format {found!r}, and this release reads {FORMAT}; upgrade earmark")
    if document.get("segments") is None:
        raise FormatError("it has no 'segments'")
    segments = tuple(map(_segment, document.each("segments")))
    gaps = tuple(Gap(*read_span(node)) for node in document.each("gaps"))
    tracks = document.get("tracks") or []
    if not (isinstance(tracks, list) and all(isinstance(track, int) for track in tracks)):
        raise FormatError("its 'tracks' should be a list of whole numbers")
    origin = _label(document, "origin")
    if origin is None and (gaps or any(word.alternatives for segment in segments for word in segment.words)):
        origin = FILE_ORIGIN  # releases up to 0.2.0 wrote no origin; gaps or alternatives suggest their recogniser
    cues = document.get("subtitles")
    subtitles = None if cues is None else read_subtitles_fields(Node(cues, "subtitles"))
    return Transcript(language or _label(document, "language"), segments, gaps, origin, tuple(tracks), subtitles)


def _segment(node: Node) -> Segment:
    words = tuple(word for item in node.each("words") if (word := read_word(item)).text)
    written = "".join(printable(node.text("text") or "").split())
    if written and written != "".join(part for word in words for part in word.text.split()):
        raise FormatError(f"{node.place}: its 'text' differs from its 'words'; edit the words, and remove the text")
    checked = tuple(map(read_span, node.each("checked")))
    speaker, language = _label(node, "speaker"), _label(node, "language")
    sure = None if node.get("speaker_confidence") is None else _probability(node, "speaker_confidence")
    return Segment(*read_span(node), words, speaker, language, checked=checked, speaker_confidence=sure)


def read_word(node: Node) -> Word:
    if (text := node.text("text")) is None:
        raise FormatError(f"{node.place}: has no 'text'")
    confidence = None if node.get("confidence") is None else _probability(node, "confidence")
    others = tuple(
        Alternative(_label(other, "text") or "", _probability(other, "probability"))
        for other in node.each("alternatives")
    )
    wrong = None if node.get("wrong") is None else node.get("wrong") is True
    return Word(printable(text), *read_span(node), confidence, node.get("doubtful") is True, others, wrong)


def _label(node: Node, key: str) -> str | None:
    return printable(node.text(key) or "") or None


def _probability(node: Node, key: str) -> float:
    if not 0 <= (value := number(node.get(key), node.place, f"'{key}'")) <= 1:
        raise FormatError(f"{node.place}: '{key}' should be from 0 to 1, not {value:g}")
    return value
