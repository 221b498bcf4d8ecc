"""Reading XML safely, and keeping out of it the characters that it forbids."""

import re
from xml.etree import ElementTree

from earmark.formats.fields import FormatError

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(text: str, program: str) -> ElementTree.Element:
    """Return the root of a file that `program` wrote. Entities are refused, since they can expand without limit."""
    if "<!ENTITY" in text:
        raise FormatError(f"it declares XML entities, which {program} never writes")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise FormatError(f"its XML is broken: {error}") from error


def xml_safe(text: str) -> str:
    return _FORBIDDEN.sub("", text)
