"""The text of Word, PowerPoint and OpenDocument files, which are all ZIP files of XML with paragraphs named `p`."""

import re
import zlib
from io import BytesIO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from earmark.formats.fields import FormatError
from earmark.formats.xml import deeper

_MOST_XML_BYTES = 64 << 20
_WITH_TEXT = re.compile(
    r"word/(?:document\d?|footnotes|endnotes)\.xml|ppt/(?:slides|notesSlides)/\w+\.xml|ppt/diagrams/data\d+\.xml|content\.xml"
)
_BODY = re.compile(r"word/document\d?\.xml|content\.xml")
_UNREAD = frozenset(
    "del moveFrom instrText Fallback fld pPr tracked-changes annotation note-citation binary-data".split()
)
"""Deleted text, fields' codes, comments, settings, and the second copy of a text box."""
_SIGNS = {"tab": " ", "s": " ", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-"}
_HEADING = re.compile(r"(?:Sub)?[Tt]itle|(?:Sous-)?[Tt]itre\d?|Heading\d|Key")
_CELLS, _END_OF_CELL = ("tc", "table-cell"), "\x1f"  # XML cannot hold that character
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "is in an old Office format, or has a password",
    b"{\\rtf": "is rich text (RTF)",
    b"%PDF-": "is a PDF",
}


def is_office(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def refuse_other_documents(content: bytes, remedy: str) -> None:
    """Refuse the documents that would otherwise be taken for text, or be called no text at all."""
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise FormatError(f"{kind}; {remedy}")


def read_office(content: bytes) -> tuple[str, bool]:
    """Return the text, with a line for each paragraph and for each row of a table, and whether it is of slides."""
    text = _read(content, _WITH_TEXT, _Paragraphs(keeps_layout=False))
    return "".join(text.parts), text.is_slides


def read_body(content: bytes) -> str:
    """Return a document's text without its footnotes.

    A tab ends each of a table's cells, and `\\v` each line within one. A heading begins with `# `, as in Markdown.
    """
    return re.sub(f"\v?{_END_OF_CELL}", "\t", "".join(_read(content, _BODY, _Paragraphs(keeps_layout=True)).parts))


def _read(content: bytes, wanted: re.Pattern[str], text: "_Paragraphs") -> "_Paragraphs":
    try:
        with ZipFile(BytesIO(content)) as package:
            parts = [part for part in package.infolist() if wanted.fullmatch(part.filename)]
            if not parts:
                is_workbook = "xl/workbook.xml" in package.namelist()
                raise FormatError("is a workbook; save it as CSV" if is_workbook else "is a ZIP file but no document")
            if sum(part.file_size for part in parts) > _MOST_XML_BYTES:  # no more than a stated size is ever unpacked
                raise FormatError(f"unpacks to over {_MOST_XML_BYTES >> 20} MB, the limit; give a part of it")
            if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):  # these ignore that size
                raise FormatError("is compressed in a way that no word processor uses; save it again")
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
        raise FormatError("is damaged or has a password; save it again, or as plain text") from error
    return text


class _Paragraphs:
    def __init__(self, *, keeps_layout: bool) -> None:
        self._keeps_layout = keeps_layout
        self._skipped = _UNREAD | {"note-body"} if keeps_layout else _UNREAD
        self.parts: list[str] = []
        self.is_slides = False
        self._depth = self._unread = self._cells = 0
        self._in_text = self._all_is_text = False

    def read(self, xml: bytes, *, all_is_text: bool) -> None:
        """Word and PowerPoint keep their text in elements named `t`, and OpenDocument in any."""
        self._all_is_text, parser = all_is_text, expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._characters, self._refuse_doctype
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name, self._depth = tag.rpartition(":")[2], deeper(self._depth)
        self._unread += name in self._skipped
        self._cells += name in _CELLS
        self._in_text = name == "t"
        self.is_slides |= name in ("sld", "presentation")
        if name == "pStyle" and self._keeps_layout and self._unread == 1:  # that is, in the paragraph's own settings
            self.parts.append("# " * bool(_HEADING.fullmatch(attributes.get("w:val", ""))))
        if self._unread:
            return
        if name in _SIGNS and self._keeps_layout:
            sign = "\t" if name == "tab" and not self._cells else _SIGNS[name]
            self.parts.append(self._line_end if sign == "\n" else sign)
        elif name in _SIGNS:
            self.parts.append(" " if self._cells else _SIGNS[name])
        elif name in ("txbxContent", "note-body"):  # paragraphs inside a paragraph
            self.parts.append("\n")

    def _end(self, tag: str) -> None:
        name, self._in_text = tag.rpartition(":")[2], False
        self._depth -= 1
        self._unread -= name in self._skipped
        if name in _CELLS:
            self._cells -= 1
            self.parts.append(_END_OF_CELL if self._keeps_layout else "\t")
        elif name in ("p", "h", "tr", "table-row") and not self._unread:
            self.parts.append(self._line_end)

    @property
    def _line_end(self) -> str:
        return "\n" if not self._cells else "\v" if self._keeps_layout else " "

    def _characters(self, text: str) -> None:
        if (self._in_text or self._all_is_text) and not self._unread:
            self.parts.append(text)

    def _refuse_doctype(self, *_: object) -> None:
        raise FormatError("declares XML entities, which no word processor writes")
