"""Reading XML safely, and keeping out of it the characters that it forbids."""

import re
from xml.etree import ElementTree

from earmark.formats.fields import FormatError

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HUGE_REFERENCE = re.compile(r"&#\d{100,};?")
_DEEPEST = 1000


def parse_xml(text: str, program: str) -> ElementTree.Element:
    """Return the root of a file that `program` wrote. Entities are refused, since they can expand without limit."""
    if "<!ENTITY" in text:
        raise FormatError(f"it declares XML entities, which {program} never writes")
    try:
        return ElementTree.fromstring(text.lstrip(), ElementTree.XMLParser(target=_ShallowTree()))
    except ElementTree.ParseError as error:
        raise FormatError(f"its XML is broken: {error}") from error


class _ShallowTree(ElementTree.TreeBuilder):
    _depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._depth = deeper(self._depth)
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> ElementTree.Element:
        self._depth -= 1
        return super().end(tag)


def deeper(depth: int) -> int:
    """Return the depth inside one more element. Each that is open takes a hundred times its size in memory."""
    if depth >= _DEEPEST:
        raise FormatError(f"its XML is nested over {_DEEPEST:,} deep, the limit")
    return depth + 1


def without_huge_references(text: str) -> str:
    """Replace each numbered character, as in `&#233;`, whose number is too long for Python's `html` to read."""
    return _HUGE_REFERENCE.sub("\ufffd", text)


def xml_safe(text: str) -> str:
    return _FORBIDDEN.sub("", text)
