"""What NIST's formats share: comment lines, names, alternative wordings, and how to tell the formats apart."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from earmark.captions.voices import NUMBERED
from earmark.formats.fields import FormatError

T = TypeVar("T")

NUMBER = r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_STM_LINE = re.compile(rf"\S+\s+\S+\s+\S+\s+{NUMBER}\s+{NUMBER}(?:\s+(?!{NUMBER}\s*$).*)?")
_CTM_LINE = re.compile(rf"\S+\s+\S+\s+(?:{NUMBER}\s+{NUMBER}|\*\s+\*)\s+\S+(?:\s+\S+){{0,3}}")
TRN_LINE = re.compile(r"(.*)\(([^\s()]+)\)")
_UTTERANCE_NAME = re.compile(r"\((?=\S*[^\W\d])\S*[\d_-]\S*\)$")  # unlike a remark such as (laughs) or (1999)
_CHANNEL = re.compile(r"[A-Z]|\d{1,2}")
_TAGS = re.compile(r"(?<=.)(?<!\\);.+")
_SAMPLE_LINES = 50
UNSET = ("NA", "<NA>", "-", "null")


@dataclass(frozen=True, slots=True)
class Choice(Generic[T]):
    """A point in a text where any of several sequences of words is acceptable. A sequence may be empty."""

    options: tuple[tuple[T, ...], ...]


ChoiceText = Sequence[str | Choice[str]]
Channel = tuple[str, str]
"""A recording's name and one of its channels."""


def numbered_lines(text: str) -> Iterator[tuple[str, str]]:
    for index, line in enumerate(text.split("\n"), 1):
        if (line := line.strip()) and not line.startswith((";;", "#")):
            yield f"line {index}", line


def first_lines(text: str) -> list[str]:
    return [line[:5000] for _, line in numbered_lines(text[:200_000])][:_SAMPLE_LINES]


def as_field(name: str) -> str:
    """Return the name as one field of a line: without spaces, and without the signs that start a comment."""
    return re.sub(r"^[;#]|\s|(?<=;);", "_", name) or "_"


def speaker_fields(speakers: Iterable[str]) -> dict[str, str]:
    """Return a different field for each speaker's name."""
    fields, taken = {}, set(UNSET)
    for speaker in dict.fromkeys(speakers):
        field = as_field(speaker)
        while field in taken:
            field += "_"
        taken.add(field)
        fields[speaker] = field
    return fields


def speaker_of(field: str) -> str:
    """Return the speaker's name, with its space back if it is one that earmark gives, such as `Speaker_1`."""
    return name if re.fullmatch(NUMBERED, name := field.replace("_", " ")) else field


def nist_kind(text: str, ending: str) -> str | None:
    """Return `ctm`, `stm` or `trn`, according to the shape of most of the first lines, or None.

    A sentence such as "the fee is 2 500 euros" has such a shape too. Unless the file's `ending` names a NIST format,
    the lines must therefore show one further sign of the format, or two in a `.txt` file.
    """
    lines = first_lines(text)
    ctm, stm, trn = ([line for line in lines if shape.fullmatch(line)] for shape in (_CTM_LINE, _STM_LINE, TRN_LINE))
    needed = 0 if ending in ("ctm", "stm", "trn") else 2 if ending == "txt" else 1
    if _count_signs(ctm, slice(2, 4)) < needed:
        ctm = []
    if _count_signs(stm, slice(3, 5)) < needed:
        stm = []
    if ending != "trn" and (len(trn) < len(lines) or (needed and not all(map(_UTTERANCE_NAME.search, trn)))):
        trn = []
    if len(ctm) == len(stm) > 0:  # numbered speakers make a short STM line look like CTM
        return ending if ending in ("ctm", "stm") else "stm" if all(len(line.split()) > 5 for line in lines) else "ctm"
    count, kind = max((len(ctm), "ctm"), (len(stm), "stm"), (len(trn), "trn"))
    return kind if count and 2 * count >= len(lines) else None


def _count_signs(lines: Sequence[str], times: slice) -> int:
    """Count these signs: channels named like `A` or `1`, times with decimals, and a channel with several lines."""
    rows = [line.split() for line in lines]
    return (
        all(_CHANNEL.fullmatch(row[1]) for row in rows)
        + any(not any(time.isdigit() for time in row[times]) for row in rows)
        + (len({tuple(row[:2]) for row in rows}) < len(rows) - 1)
    )


def parse_words(words: list[str], place: str) -> ChoiceText:
    """Read `{ one / other / @ }` as a choice, in which `@` means no word, and drop the tags from `word;tag`."""
    text: list[str | Choice[str]] = []
    options: list[list[str]] | None = None
    for word in words:
        if word == "{" and options is None:
            options = [[]]
        elif word == "}" and options is not None:
            text.append(Choice(tuple(map(tuple, options))))
            options = None
        elif options is None:
            text.append(untagged_word(word))
        elif word == "{":
            raise FormatError(f"{place}: alternatives inside alternatives are not supported")
        elif word == "/":
            options.append([])
        elif word != "@":
            options[-1].append(untagged_word(word))
    if options is not None:
        raise FormatError(f"{place}: a '{{' is never closed")
    return text


def untagged_word(word: str) -> str:
    return _TAGS.sub("", word).replace("\\;", ";") if ";" in word else word


def first_choice(items: Sequence[T | Choice[T]]) -> list[T]:
    return [word for item in items for word in (item.options[0] if isinstance(item, Choice) else [item])]
