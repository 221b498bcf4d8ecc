"""Telling speakers' names from speech in SubRip, which has no markup for them. A line may well open with "Note:".

earmark's own labels are a name such as "Speaker 1", or any name with a no-break space after its colon. A name that
someone typed, as in "Anna: Yes", counts only in a file that names its speakers throughout.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from earmark.captions.voices import NUMBERED
from earmark.text.words import fold

WORD_JOINER = "\u2060"
LABEL = re.compile(rf"({NUMBERED})((?:\s?\?)?\s?:)(?: |$)|([^{WORD_JOINER}].*?)((?:\u00a0?\?)?\u00a0?:)\u00a0")

_TYPED = re.compile(r"([^\W\d_][\w.'’-]{0,29}(?: [\w.'’-]{1,30}){0,3}?)((?:\s?\?)?\s?:) ")
_HEADINGS = frozenset(
    """note nb ps warning caution tip hint example step chapter part source subject title date problem result
    attention remarque exemple etape chapitre partie conseil astuce sujet titre probleme resultat conclusion""".split()
)


class Label(NamedTuple):
    name: str
    closing: str
    size: int
    """How many of the line's characters it takes."""


def label_in(line: str) -> Label | None:
    """Return what may be a label at the start of a line."""
    if found := LABEL.match(line):
        return Label(found[1] or found[3], found[2] or found[4], found.end())
    return typed_label(line)


def typed_label(line: str) -> Label | None:
    """Names all in capitals are left as text, because subtitlers give those only to speakers who are out of sight."""
    if not (found := _TYPED.match(line)):
        return None
    words = found[1].split()
    is_name = words[0][0].isupper() and not words[-1][0].islower() and not found[1].isupper()
    return Label(found[1], found[2], found.end()) if is_name and fold(words[0]) not in _HEADINGS else None


def speaker_names(lines: Sequence[str]) -> frozenset[str]:
    """Return the names that label a file's lines. Labels are written for several speakers, from the first line on."""
    labels = [(label.name, bool(LABEL.match(line))) for line in lines if (label := label_in(line))]
    ours, typed = {name for name, own in labels if own}, Counter(name for name, own in labels if not own)
    if not (lines and label_in(lines[0])):
        names = ours if all(re.fullmatch(NUMBERED, name) for name in ours) else set()
    elif ours:
        names = ours | {name for name, count in typed.items() if count > 1} | {labels[0][0]}
    else:
        names = set(typed) if max(typed.values()) > 1 else set()
    return frozenset(names if len(names) > 1 else ())
