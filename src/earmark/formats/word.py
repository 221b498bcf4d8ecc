"""A Word document, with a paragraph for each turn in the form `[00:01:02] Name: words`.

Programs for qualitative analysis take the time and the name from the start of a paragraph. So every paragraph has
both, a doubtful name is highlighted and not respelled, and the lines above the first turn have no colon.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.text.run import CT_R
from docx.shared import Mm, Pt, RGBColor

from earmark.captions.marks import Span
from earmark.captions.paragraphs import ShownParagraph, shown_paragraphs
from earmark.formats.text import time_stamp
from earmark.formats.xml import xml_safe
from earmark.options import Style
from earmark.text.languages import LANGUAGES
from earmark.text.words import printable
from earmark.transcript import GAP, Transcript

_Look = Literal["plain", "time", "name", "doubtful name", "marked", "sounds", "gap"]

_GREY = RGBColor(0x59, 0x59, 0x59)
_TIME_WIDTH = Pt(42.5)
"""The width of a time and its space, so that a paragraph's later lines start under the name."""
_LONGEST_TITLE = 255
_REGIONS = {"cs": "CZ", "da": "DK", "el": "GR", "en": "US", "et": "EE", "sl": "SI", "sv": "SE", "uk": "UA"}
"""Word chooses a dictionary by language and country. The other languages share their country's code."""
_KEYS: dict[str, dict[str, tuple[str, str]]] = {
    "en": {
        "marked": ("Highlighted words", " are doubtful, and should be checked against the recording."),
        "live": ("Highlighted words", " are doubtful, and may have been misheard."),
        "wrong": ("Highlighted words", " differ from the reference transcript."),
        "sounds": ("/Sounds/", " between slashes show how doubtful words were heard."),
        "doubtful name": ("A highlighted name", " may be the wrong speaker."),
        "gap": (GAP, " stands for speech that was not transcribed."),
    },
    "fr": {
        "marked": ("Les mots surlignés", " sont douteux, et sont à vérifier sur l’enregistrement."),
        "live": ("Les mots surlignés", " sont douteux, et ont pu être mal entendus."),
        "wrong": ("Les mots surlignés", " diffèrent de la transcription de référence."),
        "sounds": ("/Les sons/", " entre barres obliques montrent comment des mots douteux ont été entendus."),
        "doubtful name": ("Un nom surligné", " signale un locuteur incertain."),
        "gap": (GAP, " remplace des paroles qui n’ont pas été transcrites."),
    },
}


@dataclass(frozen=True, slots=True)
class _Piece:
    text: str
    look: _Look = "plain"
    language: str | None = None
    """The language, where it differs from the document's."""


def write_docx(transcript: Transcript, style: Style, name: str) -> bytes:
    document = docx.Document(BytesIO(_blank_document(_locale(transcript.language))))
    title = xml_safe(printable(name))[:_LONGEST_TITLE]
    document.core_properties.title = title
    document.add_paragraph(title, "Title")
    document.sections[0].footer.paragraphs[0].runs[0].text = f"{title}  ·  "
    turns = [list(_pieces(paragraph, style)) for paragraph in shown_paragraphs(transcript, style)]
    key = list(_key({piece.look for turn in turns for piece in turn}, style, transcript))
    _append(document, [key] if key else [], "Key")
    _append(document, turns, "Timed Speech" if style.times else "Normal")
    return _saved(document)


def _pieces(paragraph: ShownParagraph, style: Style) -> Iterator[_Piece]:
    if style.times:
        yield _Piece(f"[{time_stamp(paragraph.start)}] ", "time")
    if voice := paragraph.voice:
        yield _Piece(voice.shown_name, "doubtful name" if voice.doubtful else "name")
        yield _Piece(voice.colon, "name")
        yield _Piece(" ")
    for index, (span, language) in enumerate(zip(paragraph.spans, paragraph.languages, strict=True)):
        yield from _span_pieces(span, " " * bool(index), language)


def _span_pieces(span: Span, space: str, language: str | None) -> Iterator[_Piece]:
    if span.kind in ("marked", "sounds", "gap"):
        yield _Piece(space + span.opening, "plain", language)
        yield _Piece(span.body, span.kind, language)
        yield _Piece(span.closing, "plain", language)
    else:
        yield _Piece(space + span.text, "plain", language)


def _key(used: set[_Look], style: Style, transcript: Transcript) -> Iterator[_Piece]:
    """Explain the marks that the document has, and no others. Live captions leave no recording to check."""
    interface = "fr" if transcript.language == "fr" else "en"
    marked = "wrong" if style.marks == "oracle" else "live" if transcript.is_live else "marked"
    looks: tuple[_Look, ...] = ("marked", "sounds", "doubtful name", "gap")
    for index, look in enumerate(look for look in looks if look in used):
        sample, meaning = _KEYS[interface][marked if look == "marked" else look]
        yield from (_Piece(" " * bool(index)), _Piece(sample, look, interface), _Piece(meaning, "plain", interface))


def _append(document: Document, paragraphs: Iterable[Sequence[_Piece]], style: str) -> None:
    """Add paragraphs by copying a model of each kind of run, since python-docx searches the body at each addition."""
    model = document.add_paragraph(style=style)

    @cache
    def model_run(look: _Look, language: str | None) -> CT_R:
        run = model.add_run(" ", {"time": "Time", "name": "Speaker", "doubtful name": "Speaker"}.get(look))
        if look in ("marked", "sounds", "doubtful name"):  # not through a style, so that Word's Find sees it
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
        if look == "sounds":
            run.font.italic = run.font.no_proof = True
        if locale := _locale(language):
            run.element.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): locale}))
        model._p.remove(run.element)
        return run.element

    for pieces in paragraphs:
        model._p.addprevious(paragraph := deepcopy(model._p))
        for kind, alike in groupby((p for p in pieces if p.text), lambda piece: (piece.look, piece.language)):
            paragraph.append(run := deepcopy(model_run(*kind)))
            run[-1].text = xml_safe("".join(piece.text for piece in alike))
    document.element.body.remove(model._p)


def _locale(language: str | None) -> str | None:
    return f"{language}-{_REGIONS.get(language, language.upper())}" if language and language in LANGUAGES else None


@cache
def _blank_document(locale: str | None) -> bytes:
    """Return an A4 document with our styles and page numbers, and without the library's sample content."""
    document = docx.Document()
    _clear_template(document)
    _add_styles(document)
    language = document.styles.element.xpath("w:docDefaults//w:lang")[0]
    language.set(qn("w:val"), locale or "x-none")
    document.core_properties.language = locale or ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)
    footer = page.footer.paragraphs[0]
    footer.style = "Footer"
    footer.add_run()
    footer._p.append(number := OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    number.append(footer.add_run("1").element)
    return _saved(document)


def _clear_template(document: Document) -> None:
    """Remove the template's properties, picture, state and unused styles, and keep Word out of compatibility mode."""
    document.core_properties._element.clear()
    for style in list(document.styles):
        if style.name not in ("Normal", "Default Paragraph Font", "Normal Table", "No List"):
            style.delete()
    for relations in (document.part.rels, document.part.package.rels):
        for key, relation in list(relations.items()):
            if relation.reltype.endswith(
                ("thumbnail", "stylesWithEffects", "numbering", "customXml", "extended-properties")
            ):
                del relations[key]
    for stale in document.settings.element.xpath("w:zoom | w:proofState | w:savePreviewPicture | w:themeFontLang"):
        document.settings.element.remove(stale)
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")


def _add_styles(document: Document) -> None:
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Arial", Pt(11)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(8), 1.15
    normal.paragraph_format.widow_control = True
    title, key, timed, footer = (
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name in ("Title", "Footer"))
        for name in ("Title", "Key", "Timed Speech", "Footer")
    )
    title.base_style = key.base_style = timed.base_style = footer.base_style = normal
    time, speaker = (document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER) for name in ("Time", "Speaker"))
    title.font.size, title.font.bold, speaker.font.bold = Pt(20), True, True
    for small in (key, footer, time):
        small.font.size, small.font.color.rgb = Pt(9), _GREY
    key.paragraph_format.space_after = Pt(16)
    timed.paragraph_format.left_indent, timed.paragraph_format.first_line_indent = _TIME_WIDTH, -_TIME_WIDTH
    footer.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _saved(document: Document) -> bytes:
    """Leave the time of day out of the ZIP file, so that the same transcript always gives the same bytes."""
    document.save(dated := BytesIO())
    with ZipFile(dated) as source, ZipFile(undated := BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
