"""The markup inside a cue, in SubRip and in WebVTT. Both are parsed into pieces, and written from them."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, Protocol

from earmark.captions.voices import NUMBERED
from earmark.formats.subtitles.labels import LABEL, WORD_JOINER, label_in, typed_label
from earmark.formats.xml import without_huge_references


class Piece(NamedTuple):
    """A part of a cue. A label is a speaker's name on the screen, and a voice is WebVTT's hidden one."""

    kind: Literal["text", "break", "tag", "label", "voice"]
    text: str = ""
    """What a viewer reads or, for a label or a voice, the name. The end of a voice has no name."""
    raw: str = ""
    """The piece as the file has it. It is empty for new text, which is escaped when it is written."""
    closing: str = ""
    """What follows the name in a label, such as `?:`."""


NEW_LINE, END_OF_VOICE = Piece("break", "\n", "\n"), Piece("voice", "", "</v>")

_TAG_NAME = re.compile(r"<(/?)([a-zA-Z]+)|\{(\\[biu])(?:1|(0))\}")


def tag(raw: str) -> Piece:
    return Piece("tag", raw=raw)


def lines_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Split the pieces after each break."""
    lines: list[list[Piece]] = [[]]
    for piece in pieces:
        lines[-1].append(piece)
        if piece.kind == "break":
            lines.append([])
    return lines


def shown(pieces: Sequence[Piece]) -> str:
    """Return the words that a viewer reads, without the speakers' names."""
    return "".join(piece.text for piece in pieces if piece.kind in ("text", "break"))


def tag_pairs(pieces: Sequence[Piece]) -> dict[int, int]:
    """Return the index of each opening tag that is closed, with the index of its closing tag."""
    pairs, unclosed = {}, dict[str, list[int]]()
    for index, piece in enumerate(pieces):
        if piece.kind == "tag" and (found := _TAG_NAME.match(piece.raw)):
            waiting = unclosed.setdefault(found[3] or found[2].lower(), [])
            if not (found[1] or found[4]):
                waiting.append(index)
            elif waiting:
                pairs[waiting.pop()] = index
    return pairs


class Markup(Protocol):
    mark: tuple[Piece, ...]
    """The tags that open the mark on a doubtful word. `end_of_mark` closes it."""
    end_of_mark: tuple[Piece, ...]

    def parse(self, text: str) -> list[Piece]: ...

    def write(self, pieces: Sequence[Piece]) -> str: ...


class SrtMarkup:
    """SubRip has no escapes. An invisible word joiner keeps players from seeing markup, but nothing keeps them from
    hiding text between braces, so braces are written in their full-width forms."""

    mark: tuple[Piece, ...] = (tag("<u>"),)
    end_of_mark: tuple[Piece, ...] = (tag("</u>"),)

    _PIECE = re.compile(
        r"(\n|(?i:<br ?/?>)|\\[Nn])|(\\h)|((?i:</?(?:[bius]|font|br)(?:[ /][^<>]*)?>)|\{(?:\\|[a-zA-Z]:)[^{}]*\})"
    )
    _SYNTAX = re.compile(r"<(?=\S)|\\(?=[Nnh])|&(?=#?\w+;)|-(?=>)")
    _WIDE_BRACES, _NARROW_BRACES = str.maketrans("{}", "｛｝"), str.maketrans("｛｝", "{}")

    def __init__(self, names: frozenset[str] = frozenset()) -> None:
        self._names = names
        """The speakers' names that open lines in this file."""

    def parse(self, text: str) -> list[Piece]:
        pieces = []
        for found, between in _scanned(self._PIECE, text):
            if not found:
                pieces.append(Piece("text", between.translate(self._NARROW_BRACES), between))
            elif found[3]:
                pieces.append(tag(found[0]))
            else:
                pieces.append(Piece("break", "\n", found[0]) if found[1] else Piece("text", " ", found[0]))
        return [piece for line in lines_of(pieces) for piece in self._labelled(line)] if self._names else pieces

    def _labelled(self, line: list[Piece]) -> list[Piece]:
        """Turn the line's first characters into a label, if they are one. Tags inside the label come after it."""
        label = label_in(shown(line).rstrip("\n"))
        if not label or label.name not in self._names:
            return line
        first = next(index for index, piece in enumerate(line) if piece.kind == "text")
        rest, raw, left = [], "", label.size
        for piece in line[first:]:
            if piece.kind == "text" and left:
                cut = len(piece.raw) if left >= len(piece.text) else left
                raw, left = raw + piece.raw[:cut], max(left - len(piece.text), 0)
                rest += [Piece("text", piece.text[cut:], piece.raw[cut:])] * bool(piece.raw[cut:])
            else:
                rest.append(piece)
        return [*line[:first], Piece("label", label.name.replace(WORD_JOINER, ""), raw, label.closing), *rest]

    def write(self, pieces: Sequence[Piece]) -> str:
        return "".join(map(self._line, lines_of(pieces)))

    def _line(self, line: Sequence[Piece]) -> str:
        first = next((piece for piece in line if piece.kind in ("text", "label")), NEW_LINE)
        words = shown(line).rstrip("\n")
        mistakable = (
            first.kind == "text" and not first.raw and (LABEL.match(words) or (self._names and typed_label(words)))
        )
        return WORD_JOINER * bool(mistakable) + "".join(p.raw or self._new(p) for p in _new_text_joined(line))

    def _new(self, piece: Piece) -> str:
        text = self._SYNTAX.sub(rf"\g<0>{WORD_JOINER}", piece.text).translate(self._WIDE_BRACES)
        if piece.kind != "label":
            return text
        if re.fullmatch(NUMBERED, text):
            return f"{text}{piece.closing} "
        name = re.sub(r"[?:]", rf"\g<0>{WORD_JOINER}", text)  # these are part of the name, not its end
        return f"{name}{piece.closing}\u00a0"


class VttMarkup:
    """Players do not show the name in a `<v>` tag, so earmark repeats it in a label where the speaker changes."""

    mark: tuple[Piece, ...] = (tag("<c.doubt>"), tag("<u>"))
    end_of_mark: tuple[Piece, ...] = (tag("</u>"), tag("</c>"))

    _PIECE = re.compile(
        r"<c\.speaker-label>(?P<label>[^<>]*?)(?P<closing>\u00a0?\??\u00a0?:?)</c> ?"
        r"|<v(?:\.[^\s<>]*)?[ \t](?P<voice>[^<>\n]*)>|</v>|(?P<tag><rt>[^<>]*</rt>|</?[a-zA-Z\d][^<>\n]*>)"
        r"|(?P<entity>&#?\w{1,32};?)|\n"
    )

    def parse(self, text: str) -> list[Piece]:
        pieces = []
        for found, between in _scanned(self._PIECE, without_huge_references(text)):
            if not found:
                pieces.append(Piece("text", between, between))
            elif found["label"] is not None:
                pieces.append(Piece("label", html.unescape(found["label"]), found[0], found["closing"]))
            elif found["entity"]:
                pieces.append(Piece("text", html.unescape(found[0]).replace("\n", " "), found[0]))
            elif found["tag"]:
                pieces.append(tag(found[0]))
            else:
                voice = Piece("voice", html.unescape(found["voice"] or ""), found[0])
                pieces.append(NEW_LINE if found[0] == "\n" else voice)
        return pieces

    def write(self, pieces: Sequence[Piece]) -> str:
        return "".join(piece.raw or self._new(piece) for piece in _new_text_joined(pieces))

    def _new(self, piece: Piece) -> str:
        text = self.escape(piece.text)
        if piece.kind == "label":
            return f"<c.speaker-label>{text}{piece.closing}</c> "
        return f"<v {text}>" if piece.kind == "voice" else text

    @staticmethod
    def escape(text: str) -> str:
        return re.sub(r"\\(?=[Nnh])", rf"\\{WORD_JOINER}", html.escape(text, quote=False))


def as_new(piece: Piece) -> Piece:
    """Return text or a label without its written form, so that it is escaped afresh."""
    return (
        piece._replace(text=piece.text.replace(WORD_JOINER, ""), raw="") if piece.kind in ("text", "label") else piece
    )


def safely_written(pieces: Sequence[Piece], markup: Markup) -> str:
    """Write the pieces. Where old and new text would form markup between them, all of the text is escaped."""
    text = markup.write(pieces)
    wanted, got = (shown(side).replace(WORD_JOINER, "") for side in (pieces, markup.parse(text)))
    return text if wanted == got and "-->" not in text else markup.write([*map(as_new, pieces)])


def _scanned(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Yield each match, and the text between matches."""
    done = 0
    for found in pattern.finditer(text):
        if found.start() > done:
            yield None, text[done : found.start()]
        yield found, ""
        done = found.end()
    if done < len(text):
        yield None, text[done:]


def _new_text_joined(pieces: Sequence[Piece]) -> Iterator[Piece]:
    for is_new_text, run in groupby(pieces, lambda piece: piece.kind == "text" and not piece.raw):
        own = list(run)
        yield from [Piece("text", shown(own))] if is_new_text else own
