"""The text of Word, PowerPoint and OpenDocument files, which are all ZIP files of XML with paragraphs named `p`."""

import re
import zlib
from io import BytesIO
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from earmark.formats.fields import FormatError

_MOST_XML_BYTES = 64 << 20
_WITH_TEXT = re.compile(
    r"word/(?:document\d?|footnotes|endnotes)\.xml|ppt/(?:slides|notesSlides)/\w+\.xml|ppt/diagrams/data\d+\.xml|content\.xml"
)
_UNREAD = frozenset(
    "del moveFrom instrText Fallback fld pPr tracked-changes annotation note-citation binary-data".split()
)
"""Deleted text, fields' codes, comments, settings, and the second copy of a text box."""
_SIGNS = {"tab": " ", "s": " ", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-"}


def read_office(content: bytes) -> tuple[str, bool]:
    """Return the text, with a line for each paragraph and for each row of a table, and whether it is of slides."""
    try:
        with ZipFile(BytesIO(content)) as package:
            parts = [part for part in package.infolist() if _WITH_TEXT.fullmatch(part.filename)]
            if not parts:
                is_workbook = "xl/workbook.xml" in package.namelist()
                raise FormatError("is a workbook; save it as CSV" if is_workbook else "is a ZIP file but no document")
            if sum(part.file_size for part in parts) > _MOST_XML_BYTES:  # no more than a stated size is ever unpacked
                raise FormatError(f"unpacks to over {_MOST_XML_BYTES >> 20} MB, the limit; give a part of it")
            text = _Paragraphs()
            for part in sorted(parts, key=lambda part: (len(part.filename), part.filename)):
                with package.open(part) as file:
                    text.read(file.read(part.file_size), all_is_text=part.filename == "content.xml")
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        LookupError,
        RuntimeError,
        expat.ExpatError,
    ) as error:
        raise FormatError("is damaged or has a password; save it again, or as PDF") from error
    return "".join(text.parts), text.is_slides


class _Paragraphs:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.is_slides = False
        self._unread = self._cells = 0
        self._in_text = self._all_is_text = False

    def read(self, xml: bytes, *, all_is_text: bool) -> None:
        """Word and PowerPoint keep their text in elements named `t`, and OpenDocument in any."""
        self._all_is_text, parser = all_is_text, expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._characters, self._refuse_doctype
        parser.Parse(xml, True)

    def _start(self, tag: str, _: object) -> None:
        name = tag.rpartition(":")[2]
        self._unread += name in _UNREAD
        self._cells += name in ("tc", "table-cell")
        self._in_text = name == "t"
        self.is_slides |= name in ("sld", "presentation")
        if name in _SIGNS and not self._unread:
            self.parts.append(" " if self._cells else _SIGNS[name])
        elif name in ("txbxContent", "note-body"):  # paragraphs inside a paragraph
            self.parts.append("\n")

    def _end(self, tag: str) -> None:
        name, self._in_text = tag.rpartition(":")[2], False
        self._unread -= name in _UNREAD
        if name in ("tc", "table-cell"):
            self._cells -= 1
            self.parts.append("\t")
        elif name in ("p", "h", "tr", "table-row") and not self._unread:
            self.parts.append(" " if self._cells else "\n")

    def _characters(self, text: str) -> None:
        if (self._in_text or self._all_is_text) and not self._unread:
            self.parts.append(text)

    def _refuse_doctype(self, *_: object) -> None:
        raise FormatError("declares XML entities, which no word processor writes")
