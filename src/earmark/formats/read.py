"""Reading a transcript in any format, recognised from its content."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.confidence.thresholds import Threshold, Tradeoff
from earmark.errors import EarmarkError
from earmark.formats import native
from earmark.formats.fields import FormatError
from earmark.formats.json_lines import is_events, is_journal, mended, read_events
from earmark.formats.json_tree import Node, parse_json
from earmark.formats.lattices import julius, kaldi, slf
from earmark.formats.lattices.reading import Lattice, check_size, transcribe_lattice
from earmark.formats.nist.common import nist_kind
from earmark.formats.nist.ctm import read_ctm
from earmark.formats.nist.rttm import is_rttm
from earmark.formats.nist.stm import read_stm
from earmark.formats.office import is_office, read_body, refuse_other_documents
from earmark.formats.recognizers import read_recognizer_json
from earmark.formats.subtitles.cues import looks_like_subtitles
from earmark.formats.subtitles.srt import read_srt
from earmark.formats.subtitles.vtt import read_vtt
from earmark.formats.tiers.eaf import looks_like_eaf, read_eaf
from earmark.formats.tiers.reading import read_tiers
from earmark.formats.tiers.textgrid import BINARY_TEXTGRID, looks_like_textgrid, read_textgrid
from earmark.formats.trs import read_trs
from earmark.formats.typed.stamps import has_typed_arrows
from earmark.formats.typed.timed import read_stamped
from earmark.options import Confidence, Lattices
from earmark.system.files import ending_of, read_bytes, text_of
from earmark.transcript import FILE_ORIGIN, Transcript

_log = logging.getLogger(__name__)

LOCAL = Confidence("local")

_IMPORTED_THRESHOLD = 0.5
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_EMPTY_ENDINGS = ("srt", "ctm")


def load(path: Path, language: str | None = None) -> str:
    return decoded(read_bytes(path), path, language)


def decoded(content: bytes, path: Path, language: str | None) -> str:
    with naming(path):
        refuse_other_documents(content, "save it as .docx or plain text")
        if is_office(content):
            return read_body(content)
    if b'"systeminfo"' in content[:100]:  # whisper.cpp's tokens may hold half of a character
        return content.decode("utf-8-sig", "surrogateescape")
    if content.startswith(BINARY_TEXTGRID):
        raise EarmarkError(f"{path}: is a binary TextGrid; open it in Praat and choose Save as text file")
    return text_of(mended(content) if is_journal(content) else content, path, language)


def format_of(text: str, path: Path) -> str | None:
    """Return the name of the text's format, or None if it is not a format of words that earmark knows."""
    for name, matches in (
        ("json", _JSON.match),
        ("eaf", looks_like_eaf),
        ("textgrid", looks_like_textgrid),
        ("trs", lambda text: text.lstrip().startswith("<") and "<Trans" in text[:5000]),
        ("subtitles", lambda text: looks_like_subtitles(text) and not has_typed_arrows(text)),
        ("julius", julius.looks_like_julius),
        ("slf", slf.looks_like_slf),
        ("kaldi", kaldi.looks_like_kaldi),
    ):
        if matches(text):
            return name
    return None if is_rttm(text, ending_of(path)) else nist_kind(text, ending_of(path))


@dataclass(frozen=True, slots=True)
class Parsed:
    transcripts: dict[str, Transcript]
    """Each transcript under its recording's name. The name is empty if the file gives none."""
    native: bool = False


def read_transcripts(
    path: Path,
    language: str | None = None,
    threshold: str | float | None = None,
    confidence: Confidence = LOCAL,
    options: Lattices | None = None,
    tiers: Sequence[str] = (),
) -> Parsed:
    """Read a file and mark the words below `threshold`. By default that is 0.5, but earmark's JSON keeps its marks."""
    limit = Threshold.parse(_IMPORTED_THRESHOLD if threshold is None else threshold)
    with as_bad_transcript(path):
        parsed = parse_transcripts(load(path, language), path, language, confidence, options, tiers)
    if parsed.native and threshold is None:
        return parsed
    if limit.is_fitted and not all(transcript.origin for transcript in parsed.transcripts.values()):
        message = "%s: does not say where its confidences come from; '%s' suits earmark's own only"
        _log.warning(message, path, limit.kind)
    return replace(parsed, transcripts={name: limit.mark(t, tradeoff_of(t)) for name, t in parsed.transcripts.items()})


def tradeoff_of(transcript: Transcript) -> Tradeoff | None:
    """Return the shipped thresholds for the transcript's confidences, or None if earmark did not compute those.

    Only earmark's own JSON can lack an origin, and its confidences are then assumed to be earmark's.
    """
    if transcript.origin and not transcript.is_ours:
        return None
    from earmark.confidence.estimator import load_estimator

    tradeoffs = {Confidence(measure).origin: found for measure, found in load_estimator().tradeoffs.items()}
    return tradeoffs.get(transcript.origin or FILE_ORIGIN)


def parse_transcripts(
    text: str,
    path: Path,
    language: str | None = None,
    confidence: Confidence = LOCAL,
    options: Lattices | None = None,
    tiers: Sequence[str] = (),
) -> Parsed:
    kind = format_of(text, path)
    with naming(path):
        if tiers and kind not in ("eaf", "textgrid"):
            raise FormatError("is not an ELAN file or a TextGrid, so it has no tiers to choose from")
        if kind == "json":
            return _from_json(parse_json(text), language)
        if kind == "subtitles":
            found = {"": (read_vtt if text.lstrip().startswith("WEBVTT") else read_srt)(text, language)}
        elif kind == "trs":
            found = {"": read_trs(text, language)}
        elif kind in ("eaf", "textgrid"):
            found = {"": read_tiers((read_eaf if kind == "eaf" else read_textgrid)(text), tiers, language, path)}
        elif kind in ("ctm", "stm"):
            found = (read_ctm if kind == "ctm" else read_stm)(text, language)
        elif kind in ("slf", "kaldi", "julius"):
            lattices, kind = _lattices(kind, text, path, options or Lattices()), f"lattice/{confidence.measure}"
            found = {name: transcribe_lattice(lattice, confidence, language) for name, lattice in lattices.items()}
        elif is_rttm(text, ending_of(path)):
            raise FormatError("is RTTM, which says who spoke when but has no words; only earmark score reads it")
        elif stamped := read_stamped(text, language):
            found, kind = {"": stamped}, "typed"
        elif text.strip():
            raise FormatError(
                "is not a timed transcript that earmark reads: a recogniser's JSON, CTM, STM, Transcriber, ELAN, "
                "TextGrid, CSV, SRT, WebVTT, or an HTK, Kaldi or Julius lattice; for a typed text without time stamps, "
                "use earmark align"
            )
        elif ending_of(path) in _EMPTY_ENDINGS:  # in these formats, an empty file means that nobody spoke
            found = {"": Transcript(language, ())}
        else:
            raise FormatError("is empty")
    return Parsed({name: replace(t, origin=kind) for name, t in found.items()})


def _from_json(document: Node, language: str | None) -> Parsed:
    if native.is_native(document):
        return Parsed(native.read_native(document, language), native=True)
    if is_events(document):
        return Parsed({"": read_events(document, language)}, native=True)
    return Parsed({"": read_recognizer_json(document, language)})


def _lattices(kind: str, text: str, path: Path, options: Lattices) -> dict[str, Lattice]:
    check_size(text)
    if kind == "slf":
        return {"": slf.read_slf(text, options)}
    return kaldi.read_kaldi(text, path, options) if kind == "kaldi" else julius.read_julius(text, options)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of the message of any `FormatError` raised in the block."""
    try:
        yield
    except FormatError as error:
        raise EarmarkError(f"{path}: {error}") from error


@contextmanager
def as_bad_transcript(path: Path) -> Iterator[None]:
    """Give the code `bad-transcript` to any error in the block that has no code of its own."""
    try:
        yield
    except EarmarkError as error:
        if error.code != "refused":
            raise
        raise EarmarkError(str(error), "bad-transcript", name=path.name) from error
