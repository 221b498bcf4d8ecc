"""The text of any file that a vocabulary can come from."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Literal

from earmark.formats.fields import FormatError
from earmark.formats.office import is_office, read_office, refuse_other_documents
from earmark.formats.read import decoded, format_of, parse_transcripts
from earmark.formats.terms.pdf import read_pdf
from earmark.formats.xml import without_huge_references
from earmark.system.files import encoding_of, ending_of, read_bytes
from earmark.transcript import Transcript

_log = logging.getLogger(__name__)

MOST_CHARACTERS = 5_000_000

_SAMPLE_BYTES = 1 << 16
_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE)
_INLINE = frozenset("a abbr b bdi cite dfn em i mark q s small span strong sub sup u wbr".split())
_UNREAD = frozenset("code kbd math nav pre samp script style svg".split())
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]+`|\$[^$\n]+\$|(?<=\])\([^()\s]+\)|</?\w[^<>\n]*>", re.M | re.S)


@dataclass(frozen=True, slots=True)
class FileText:
    text: str
    kind: Literal["prose", "notes", "plain", "table"]
    """What the file's format says of its text. Notes are seldom a list, and plain text often is."""
    is_markdown: bool = False

    def __post_init__(self) -> None:
        if len(self.text) > MOST_CHARACTERS:
            raise FormatError(f"has over {MOST_CHARACTERS:,} characters, the limit; give a part of it")

    @property
    def prose(self) -> str:
        """The text without Markdown's code, formulas and addresses."""
        return _CODE.sub(" | ", self.text) if self.is_markdown else self.text


def read_document(path: Path, language: str | None) -> FileText:
    content, ending = read_bytes(path), ending_of(path)
    if is_office(content):
        text, is_slides = read_office(content)
        return FileText(text, "prose" if is_slides else "notes")
    if b"%PDF-" in content[:1024]:
        return FileText(read_pdf(content, MOST_CHARACTERS), "prose")
    refuse_other_documents(content, "save it as .docx, .pptx, PDF, CSV or plain text")
    text = decoded(content, path, language or "en")  # a few names are too little to tell code pages apart by
    if not (language or (encoding := encoding_of(content[:_SAMPLE_BYTES])).startswith("utf") or encoding == "cp1252"):
        _log.warning("%s: is not in UTF-8; if its letters come out wrong, give --language or save it as UTF-8", path)
    if ending in ("csv", "tsv"):
        return FileText(text, "table")
    if ending in ("html", "htm") or _HTML.match(text):
        (page := _Page()).feed(without_huge_references(text).replace("<![", "<!"))  # Python fails on unknown sections
        return FileText("".join(page.parts), "prose")
    if ending in ("md", "markdown"):
        return FileText(text, "notes", is_markdown=True)
    if format_of(text, path) not in (None, "trn"):
        return FileText(_sure_words(parse_transcripts(text, path, language).transcripts.values()), "prose")
    return FileText(text, "plain")


def _sure_words(transcripts: Iterable[Transcript]) -> str:
    """Return a line for each segment. A word that its recogniser doubted is likely wrong, so a bar stands for it."""
    return "\n".join(
        " ".join("|" if word.doubtful or (word.confidence or 1) < 0.5 else word.text for word in segment.words)
        for transcript in transcripts
        for segment in transcript.segments
    )


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unread = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread += tag in _UNREAD
        self.parts.append("" if tag in _INLINE else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._unread = max(self._unread - (tag in _UNREAD), 0)
        self.parts.append("" if tag in _INLINE else "\n")

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self.parts.append(data.replace("\n", " "))
