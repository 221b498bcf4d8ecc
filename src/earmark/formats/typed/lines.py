"""Reading a typed transcript into passages: its words, with their speakers and any time stamps."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from earmark.formats.fields import FormatError
from earmark.formats.imported import tokens_of
from earmark.formats.typed.columns import TypedTable, read_table
from earmark.formats.typed.labels import Label, full_names, is_field, possible_label, speakers_labels
from earmark.formats.typed.notices import is_closing, is_furniture, is_notice
from earmark.formats.typed.stamps import STAMP, SURE, Stamp, has_stamp, split_at_stamps, stamp_of
from earmark.text.words import ends_sentence, printable, word_key
from earmark.transcript import GAP, Seconds

MOST_CHARACTERS = 5_000_000

_MOST_TITLE_WORDS, _MOST_TITLE_LINES, _MOST_CLOSING_WORDS = 8, 40, 100
_OPENING_STAMP = re.compile(rf"[*_]{{0,2}}(?:(?P<sure>{SURE})|{STAMP})[*_]{{0,2}}(?: ?[-–—:|](?=\s))?\s*")
_SECOND_STAMP = re.compile(rf"(?:[-–—] ?)?{STAMP}(?:\t\s*|$)|{SURE}\s*")
_HEADING = re.compile(r"\A#{1,6}(?: +|$)")
_LINE_NUMBER = re.compile(r"(\d{1,6})[.)]?(?:\s+|$)")
_OPENING_SIGNS = re.compile(r"[«“‘(\[¿¡]+")
_WRAPPED_AT_A_HYPHEN = re.compile(r".{0,130}[^\W\d]-")


@dataclass(frozen=True, slots=True)
class TypedPassage:
    """A line, or the part of one between two stamps."""

    words: tuple[str, ...]
    speaker: str | None = None
    start: Seconds | None = None
    end: Seconds | None = None
    kind: Literal["speech", "title", "preface", "fragment"] = "speech"
    """Titles, which include page numbers and closing matter, seem not to be speech. A preface is sentences before the
    first turn. A fragment is a few words on their own, which only the audio can tell from a title."""
    is_exact: bool = False
    """Whether it is a table's row whose times hold even where it overlaps another."""


@dataclass(frozen=True, slots=True)
class _Line:
    stamp: Stamp | None
    text: str
    opens: bool
    """Whether the line may open a paragraph, since the one before is blank or ends a sentence."""
    is_heading: bool = False
    is_notice: bool = False


def read_passages(text: str) -> list[TypedPassage]:
    if len(text) > MOST_CHARACTERS:
        raise FormatError(f"has over {MOST_CHARACTERS:,} characters, the limit for a typed transcript")
    if table := read_table(text := unicodedata.normalize("NFC", text)):
        if table.is_exact:
            return [passage for passage in _rows(table) if passage.words]
        text = "\n".join([*table.above, *(row.as_line for row in table.rows)])
    lines = _with_notices(_lines(text))
    fields = _title_fields(lines)
    possible = [None if n < fields or line.is_notice else possible_label(line.text) for n, line in enumerate(lines)]
    named = speakers_labels(possible, [line.opens for line in lines], [line.stamp is not None for line in lines])
    labels = [label if is_name else None for label, is_name in zip(possible, named, strict=True)]
    marked = (n for n, line in enumerate(lines) if n >= fields and (line.stamp or labels[n] or has_stamp(line.text)))
    titles = next((n for n in range(fields, min(len(lines), _MOST_TITLE_LINES)) if not _is_title(lines, n)), fields)
    first_turn = next(marked, titles)
    opening = [
        TypedPassage(tuple(typed_words(line.text)), kind="title" if n < titles or line.is_heading else "preface")
        for n, line in enumerate(lines[:first_turn])
    ]
    return [passage for passage in (*opening, *_turns(lines[first_turn:], labels[first_turn:])) if passage.words]


def _rows(table: TypedTable) -> Iterator[TypedPassage]:
    """Where no column names the speakers, the words may begin with their names."""
    yield from (TypedPassage(tuple(typed_words(_HEADING.sub("", line))), kind="title") for line in table.above)
    is_named, always = table.is_ours or any(row.speaker for row in table.rows), [True] * len(table.rows)
    possible = [None if is_named else possible_label(row.text) for row in table.rows]
    named = speakers_labels([label if label and label.text else None for label in possible], always, always)
    speaker = ""
    for row, label, is_name in zip(table.rows, possible, named, strict=True):
        speaker, text = (
            (label.name, label.text) if label and is_name else (row.speaker if is_named else speaker, row.text)
        )
        is_title = row.end is None and (is_furniture(text) or is_notice(text))
        words, name = tuple(typed_words(text)), printable(speaker) or None
        yield TypedPassage(words, name, row.start, row.end, "title" if is_title else "speech", is_exact=True)


def _lines(text: str) -> list[_Line]:
    """Return the lines that are not blank, without their numbers, and with the stamp that opens each set apart."""
    texts = _unnumbered([line.strip().lstrip("\ufeff\u200e>").strip() for line in text.splitlines()])
    closed = [True, *(not text or ends_sentence(text) or text[-1] in "])#" or text[0] == "#" for text in texts)]
    headings = [bool(_HEADING.match(text)) for text in texts if text]
    kept = [(_HEADING.sub("", text), opens) for text, opens in zip(texts, closed, strict=False) if text]
    found = [_OPENING_STAMP.match(text) for text, _ in kept]
    bare = sum(bool(stamp and not stamp["sure"]) for stamp in found)
    plain = [bool(stamp and _is_plainly_stamp(stamp, opens)) for stamp, (_, opens) in zip(found, kept, strict=True)]
    usual = bare > 1 and bare >= len(kept) / 3 and any(plain) | (bare == len(kept))
    lines: list[_Line] = []
    for (text, opens), stamp, is_plain, is_heading in zip(kept, found, plain, headings, strict=True):
        if stamp and (stamp["sure"] or usual or (is_plain and (bare > 1 or possible_label(text[stamp.end() :])))):
            times, rest = stamp_of(stamp[0]), text[stamp.end() :]
            if second := _SECOND_STAMP.match(rest):
                times, rest = Stamp(times.start, stamp_of(second[0]).start), rest[second.end() :]
            lines.append(_Line(times, rest, True, is_heading))
        elif lines and not opens and _WRAPPED_AT_A_HYPHEN.fullmatch(lines[-1].text) and text[:1].islower():
            broken, *rest_of_line = text.split(maxsplit=1)
            lines[-1] = replace(lines[-1], text=lines[-1].text + broken)
            lines += [_Line(None, rest, False) for rest in rest_of_line]
        else:
            lines.append(_Line(None, text, opens or bool(lines and not lines[-1].text), is_heading))
    return lines


def _is_plainly_stamp(stamp: re.Match[str], opens: bool) -> bool:
    """`10:30` opens a line as a stamp before a capital or a tab, but as a word in "10:30 was too late"."""
    rest = stamp.string[stamp.end() :]
    return "\t" in stamp[0] or not rest or (opens and not rest[0].islower() and not re.match(r"[AP]\.?M\b", rest))


def _unnumbered(texts: list[str]) -> list[str]:
    """Remove the numbers of lines or turns, if most lines begin with one and they count upwards."""
    found = [_LINE_NUMBER.match(text) for text in texts]
    numbers = [int(number[1]) for number in found if number]
    counting = sum(after == before + 1 for before, after in pairwise(numbers))
    if counting < 2 or counting + 1 < 0.7 * sum(map(bool, texts)):
        return texts
    return [text[number.end() :] if number else text for text, number in zip(texts, found, strict=True)]


def _with_notices(lines: Sequence[_Line]) -> list[_Line]:
    """Flag the notices, unless they are part of a wrapped sentence or are all that follows a name."""
    flagged: list[_Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        runs_on = following and not following.opens and following.text[:1].islower()
        stands_alone = line.text.isupper() or ((line.opens or bool(flagged and flagged[-1].is_notice)) and not runs_on)
        flagged.append(replace(line, is_notice=is_furniture(line.text) or (stands_alone and is_notice(line.text))))
    return flagged


def _title_fields(lines: Sequence[_Line]) -> int:
    """Return the number of lines up to the last field of a title block, such as `Date: 3 May 1998`."""
    count = 0
    for place, line in enumerate(lines[:_MOST_TITLE_LINES]):
        if line.stamp:
            break
        if is_field(line.text):
            count = place + 1
        elif (label := possible_label(line.text)) and (label.stamp or ends_sentence(label.text)):
            break
    return count


def _is_title(lines: Sequence[_Line], place: int) -> bool:
    """A title is a few words that neither end a sentence nor run on into the next line."""
    text, following = lines[place].text, lines[place + 1 : place + 2]
    if lines[place].is_heading or lines[place].is_notice:
        return True
    if not following or ends_sentence(text):
        return False
    most = _MOST_TITLE_WORDS * (2 if following[0].opens else not following[0].text[:1].islower())
    return len(text.split()) <= most


def _kinds(lines: Sequence[_Line], labels: Sequence[Label | None]) -> Iterator[Literal["speech", "title", "fragment"]]:
    """Closing matter, after the last turn, is any last fields, and a closing notice with the little that follows."""
    turns = [
        n for n, line in enumerate(lines) if not line.is_notice and (labels[n] or line.stamp or has_stamp(line.text))
    ]
    tail = range(max(max(turns, default=0) + 1, len(lines) - _MOST_TITLE_LINES), len(lines))
    notices = (n for n in tail if lines[n].is_notice and is_closing(lines[n].text))
    late = (n for n in notices if sum(len(line.text.split()) for line in lines[n:]) <= _MOST_CLOSING_WORDS)
    closing = next(late, len(lines))
    while closing - 1 in tail and (lines[closing - 1].is_notice or is_field(lines[closing - 1].text)):
        closing -= 1
    last = closing
    while last - 1 in tail and _is_fragment(lines, last - 1):
        last -= 1
    for place, (line, label) in enumerate(zip(lines, labels, strict=True)):
        if place >= closing or line.is_notice or (line.is_heading and not label and not ends_sentence(line.text)):
            yield "title"
        else:
            stands_out = place >= last or (line.text.isupper() and not label and _is_fragment(lines, place))
            yield "fragment" if stands_out and not line.text.startswith(("[", "(")) else "speech"


def _is_fragment(lines: Sequence[_Line], place: int) -> bool:
    """Whether the line is a few words that open a paragraph, and neither end one nor run on."""
    text, following = lines[place].text, lines[place + 1 : place + 2]
    if not place or not lines[place].opens or ends_sentence(text) or len(text.split()) > _MOST_TITLE_WORDS:
        return False
    return not following or following[0].opens or not following[0].text[:1].islower()


def _turns(lines: Sequence[_Line], labels: Sequence[Label | None]) -> Iterator[TypedPassage]:
    """A stamp holds for the words that follow it, even on a later line. One that ends a line also ends its words."""
    names = full_names([label for label in labels if label])
    speaker, stamp, lead = None, None, ""
    for line, label, kind in zip(lines, labels, _kinds(lines, labels), strict=True):
        stamp = stamp_of(label.stamp) if label and label.stamp and not line.stamp else line.stamp or stamp
        speaker = names[label.key] if label else speaker
        parts = list(split_at_stamps(label.text if label else line.text))
        if kind == "title":
            yield TypedPassage(tuple(typed_words(line.text)), speaker, kind="title")
            continue
        if label and label.aside and not label.aside.isupper() and label.aside[0].islower():
            lead = f"({label.aside}) "  # a note, as in `Marie (laughing):`
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            if isinstance(part, Stamp):
                stamp = part
            elif part.strip() and (words := tuple(typed_words(lead + part))):
                end = following.start if isinstance(following, Stamp) else stamp and stamp.end
                yield TypedPassage(words, speaker, stamp and stamp.start, end, kind)
                stamp, lead = None, ""


def typed_words(text: str) -> list[str]:
    """Split the text at its spaces. Punctuation that stands alone joins a word, after a no-break space."""
    words: list[list[str]] = []
    waiting: list[str] = []
    for token in filter(None, (printable(each.text) for each in tokens_of(text))):
        if word_key(token) or token in (GAP, "&", "+") or (len(token) > 2 and token[0] in "[(" and token[-1] in "])"):
            words.append([*waiting, token])
            waiting = []
        elif waiting or not words or _OPENING_SIGNS.fullmatch(token):
            waiting.append(token)
        else:
            words[-1].append(token)
    return ["\u00a0".join(parts) for parts in (*words, waiting) if parts]
