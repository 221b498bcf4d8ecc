"""Reading a transcript in any format, recognised from its content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.confidence.thresholds import Threshold
from earmark.errors import EarmarkError
from earmark.files import read_bytes, text_of
from earmark.formats import events, native, nist, subtitles
from earmark.formats.imported import FormatError
from earmark.formats.json_tree import parse_json
from earmark.formats.lattices import julius, kaldi, slf
from earmark.formats.lattices.reading import check_size, transcribe_lattice
from earmark.formats.recognizers import read_recognizer_json
from earmark.formats.trs import read_trs
from earmark.options import Confidence, Lattices
from earmark.transcript import Transcript

LOCAL = Confidence("local")

_IMPORTED_THRESHOLD = 0.5
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_EMPTY_ENDINGS = (".srt", ".ctm")


def load(path: Path) -> str:
    content = read_bytes(path)
    if b'"systeminfo"' in content[:100]:  # whisper.cpp's tokens may hold half of a character
        return content.decode("utf-8-sig", "surrogateescape")
    return text_of(content, path)


def format_of(text: str) -> str | None:
    """The name of the format, or None for any other text."""
    for name, matches in (
        ("json", _JSON.match),
        ("trs", lambda text: text.lstrip().startswith("<") and "<Trans" in text[:5000]),
        ("subtitles", subtitles.looks_like_subtitles),
        ("julius", julius.looks_like_julius),
        ("slf", slf.looks_like_slf),
        ("kaldi", kaldi.looks_like_kaldi),
    ):
        if matches(text):
            return name
    return nist.nist_kind(text)


@dataclass(frozen=True, slots=True)
class Parsed:
    transcripts: dict[str, Transcript]
    """By their recording's name, which is empty where the file gives none."""
    native: bool = False
    segmented: bool = False
    """Whether its segments were made to be documents, where others are cues or sentences."""


def read_transcripts(
    path: Path,
    language: str | None = None,
    threshold: str | float | None = None,
    confidence: Confidence = LOCAL,
    options: Lattices | None = None,
) -> Parsed:
    """Words under 0.5 are doubtful unless `threshold` says otherwise; earmark's own JSON keeps its marks."""
    limit = Threshold.parse(_IMPORTED_THRESHOLD if threshold is None else threshold)
    parsed, tradeoff = parse_transcripts(load(path), path, language, confidence, options), None
    if parsed.native and threshold is None:
        return parsed
    if parsed.native:
        from earmark.confidence.estimator import load_estimator

        tradeoff = load_estimator().tradeoffs["boosted"]
    return replace(parsed, transcripts={name: limit.mark(t, tradeoff) for name, t in parsed.transcripts.items()})


def parse_transcripts(
    text: str, path: Path, language: str | None = None, confidence: Confidence = LOCAL, options: Lattices | None = None
) -> Parsed:
    kind, options = format_of(text), options or Lattices()
    with naming(path):
        if kind == "json":
            document = parse_json(text)
            if native.is_native(document):
                return Parsed(native.read_native(document, language), native=True, segmented=True)
            if events.is_events(document):
                return Parsed({"": events.read_events(document, language)}, native=True)
            return Parsed({"": read_recognizer_json(document, language)})
        if kind in ("subtitles", "trs"):
            return Parsed({"": (read_trs if kind == "trs" else subtitles.read_subtitles)(text, language)})
        if kind in ("ctm", "stm"):
            return Parsed((nist.read_ctm if kind == "ctm" else nist.read_stm)(text, language), segmented=True)
        if kind in ("slf", "kaldi", "julius"):
            check_size(text)
            if kind == "slf":
                lattices = {"": slf.read_slf(text, options)}
            else:
                lattices = (
                    kaldi.read_kaldi(text, path, options) if kind == "kaldi" else julius.read_julius(text, options)
                )
            return Parsed(
                {name: transcribe_lattice(lattice, confidence, language) for name, lattice in lattices.items()}
            )
        if not text.strip():
            if path.suffix.lower() in _EMPTY_ENDINGS:  # how those formats say that nobody spoke
                return Parsed({"": Transcript(language, ())})
            raise FormatError("is empty")
        raise FormatError(
            "is not a timed transcript that earmark reads: a recogniser's JSON, CTM, STM, Transcriber, SRT, WebVTT, "
            "or an HTK, Kaldi or Julius lattice"
        )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any fault found in it."""
    try:
        yield
    except FormatError as error:
        raise EarmarkError(f"{path}: {error}") from error
