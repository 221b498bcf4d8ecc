"""Carrying a cue's styling and position from SubRip to WebVTT and back."""

import re
from collections.abc import Iterator, Sequence

from earmark.formats.subtitles.markup import NEW_LINE, Piece, as_new, tag, tag_pairs

_COLOURS = {
    "white": "ffffff", "lime": "00ff00", "cyan": "00ffff", "red": "ff0000",
    "yellow": "ffff00", "magenta": "ff00ff", "blue": "0000ff", "black": "000000",
}  # fmt: skip
"""The colours that WebVTT has a class for."""

_NAMED = _COLOURS | {
    "aqua": "00ffff", "fuchsia": "ff00ff", "green": "008000", "navy": "000080", "teal": "008080", "olive": "808000",
    "maroon": "800000", "purple": "800080", "orange": "ffa500", "silver": "c0c0c0", "gray": "808080", "grey": "808080",
}  # fmt: skip
_EMPHASIS = re.compile(r"<(/?)([biu])(?:[ ./][^<>]*)?>", re.IGNORECASE)
_FONT_COLOUR = re.compile(r"<font\s[^<>]*?\bcolor\s*=\s*[\"']?#?(\w+)", re.IGNORECASE)
_EMPHASIS_CODE, _POSITION_CODE = re.compile(r"\\([biu])([01])(?!\d)"), re.compile(r"\\an([1-9])")
_EXACT_COLOUR = re.compile(r"color-([0-9a-f]{6})")
_LINE, _ALIGN = re.compile(r"\bline:(-?\d{1,9}(?:\.\d+)?)(%?)"), re.compile(r"\balign:(\w+)")
_LINES_ON_SCREEN, _MOST_OPEN_STYLES = 15, 20


def to_vtt(pieces: Sequence[Piece], settings: str, lost: set[str]) -> tuple[list[Piece], str]:
    """Return a SubRip cue's pieces and settings for WebVTT, and add to `lost` what that cannot show."""
    codes = "".join(piece.raw for piece in pieces if piece.kind == "tag" and piece.raw[0] == "{")
    if settings or re.search(r"\\(?:pos|move)", codes):
        lost.add("exact positions")
    if re.search(r"\\(?![biu][01]|an[1-9]|pos|move)|\{[a-zA-Z]:", codes):
        lost.add("some styling")
    position = _POSITION_CODE.search(codes)
    row, column = divmod(int(position[1]) - 1, 3) if position else (0, 1)  # as on a numeric keypad
    placed = ["", "line:50%", "line:0"][row], ["align:left", "", "align:right"][column]
    return list(_well_nested(_vtt_pieces(pieces, lost))), " ".join(filter(None, placed))


def _vtt_pieces(pieces: Sequence[Piece], lost: set[str]) -> Iterator[Piece]:
    closings: list[list[Piece]] = []
    for piece in pieces:
        raw = piece.raw.lower()
        if piece.kind != "tag":
            yield NEW_LINE if piece.kind == "break" else as_new(piece)
        elif raw.startswith("{"):
            yield from (tag(f"<{'/' * (on == '0')}{name}>") for name, on in _EMPHASIS_CODE.findall(raw))
        elif emphasis := _EMPHASIS.fullmatch(raw):
            yield tag(f"<{emphasis[1]}{emphasis[2]}>")
        elif raw.startswith("</font"):
            yield from closings.pop() if closings else []
        elif raw.startswith("<font"):
            classes = _colour_classes(found[1]) if (found := _FONT_COLOUR.match(raw)) else ""
            closings.append([tag("</c>")] if classes else [])
            yield from [tag(f"<c.{classes}>")] if classes else []
            lost.update(["some styling"] if not classes or raw.count("=") > 1 else [])
        else:
            lost.add("some styling")


def _colour_classes(colour: str) -> str:
    """Return WebVTT's class for the nearest colour, and another that records the colour itself if it differs."""
    if not re.fullmatch("[0-9a-f]{6}", exact := _NAMED.get(colour, colour)):
        return ""
    levels = bytes.fromhex(exact)
    nearest = "".join("ff" if 2 * level > max(levels) else "00" for level in levels)
    name = next(name for name, value in _COLOURS.items() if value == nearest)
    return name if nearest == exact else f"{name}.color-{exact}"


def _well_nested(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """WebVTT ignores a closing tag unless it is that of the innermost style, so close and reopen those inside it."""
    opened: list[Piece] = []
    for piece in pieces:
        names = [other.raw[1] for other in opened]
        if piece.kind != "tag":
            yield piece
        elif piece.raw[1] != "/":
            if len(opened) < _MOST_OPEN_STYLES:
                opened.append(piece)
                yield piece
        elif piece.raw[2] in names:
            depth = len(names) - 1 - names[::-1].index(piece.raw[2])
            yield from (tag(f"</{name}>") for name in reversed(names[depth:]))
            del opened[depth]
            yield from opened[depth:]
    yield from (tag(f"</{piece.raw[1]}>") for piece in reversed(opened))


def to_srt(pieces: Sequence[Piece], settings: str, lost: set[str]) -> tuple[list[Piece], str]:
    """Return a WebVTT cue's pieces and settings for SubRip, and add to `lost` what that cannot show."""
    pairs, closings, result = tag_pairs(pieces), set(), list(_position_code(settings, lost))
    for index, piece in enumerate(pieces):
        classes = piece.raw[1:-1].split(".")[1:] if piece.raw.startswith("<c.") else []
        if piece.kind not in ("tag", "voice"):
            result.append(as_new(piece))
        elif emphasis := _EMPHASIS.fullmatch(piece.raw):
            result.append(tag(f"<{emphasis[1]}{emphasis[2]}>"))
        elif colour := _colour_of(classes):
            result.append(tag(f'<font color="#{colour}">'))
            closings.add(pairs.get(index))
        elif index in closings:
            result.append(tag("</font>"))
        elif set(classes) - {"doubt"} or piece.raw.startswith("<rt>"):
            lost.add("some styling")
    return result, ""


def _colour_of(classes: Sequence[str]) -> str | None:
    exact = (found[1] for name in classes if (found := _EXACT_COLOUR.fullmatch(name)))
    return next(exact, None) or next((_NAMED[name] for name in reversed(classes) if name in _NAMED), None)


def _position_code(settings: str, lost: set[str]) -> Iterator[Piece]:
    """Yield the code for the nearest of the nine places that SubRip players know, unless that is the usual one."""
    height = 1.0
    if line := _LINE.search(settings):
        height = float(line[1]) / 100 if line[2] else float(line[1]) / _LINES_ON_SCREEN + line[1].startswith("-")
    align = found[1] if (found := _ALIGN.search(settings)) else ""
    column = {"left": 0, "start": 0, "right": 2, "end": 2}.get(align, 1)
    if set(settings.split()) - {"line:0", "line:50%", f"align:{align}"}:
        lost.add("exact positions")
    if (place := 3 * ((height < 1 / 3) + (height < 2 / 3)) + column + 1) != 2:
        yield tag(f"{{\\an{place}}}")
