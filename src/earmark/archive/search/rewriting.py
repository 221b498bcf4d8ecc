"""The edit that writes a name in the place of the words that were heard for it."""

import re
from collections.abc import Sequence

from earmark.archive.records import Edit, Entry
from earmark.text.affixes import renamed, split_name, with_elision
from earmark.text.words import fold, split_punctuation


def rewritten(
    entry: Entry, first: int, stop: int, name: Sequence[str], *, elided: bool = True, within: Sequence[str] = ()
) -> Edit:
    """Return the edit that puts the name in the place of those words. It may take in the French word before them.

    Neighbours that already spell a part of the name are not written twice. `within` are the wrong words, if they are
    known, so that the rest of a compound such as "monroe-owned" stays.
    """
    texts = [word.text for word in entry.words]
    first, stop = _with_rest_of_name(texts, first, stop, name)
    text, wrong = " ".join(texts[first:stop]), re.escape(" ".join(within))
    if within and (part := re.search(rf"(?<=\w-){wrong}\b|\b{wrong}(?=-\w)", text, re.IGNORECASE)):
        replacement = text[: part.start()] + " ".join(name) + text[part.end() :]
    else:
        prefix, new, suffix = renamed(text, " ".join(name), entry.language, elided=elided)
        if entry.language == "fr" and first and not prefix:
            joined = with_elision(texts[first - 1], split_name(text)[1], new)
            first, prefix = (first - 1, joined) if joined else (first, prefix)
        replacement = prefix + new + suffix
    start, end = entry.words[first].start, entry.words[stop - 1].end
    return Edit(entry.recording, entry.segment, entry.version, start, end, " ".join(texts[first:stop]), replacement)


def _with_rest_of_name(texts: Sequence[str], first: int, stop: int, name: Sequence[str]) -> tuple[int, int]:
    """Widen the run over the words before it that open the name, and those after it that close the name."""

    def spell(words: Sequence[str], part: Sequence[str]) -> bool:
        return fold(split_punctuation(" ".join(words))[1]) == fold(" ".join(part))

    sizes = range(1, len(name))
    opens = not split_punctuation(texts[first - 1])[2] if first else False
    lead = max((n for n in sizes if opens and n <= first and spell(texts[first - n : first], name[:n])), default=0)
    runs_on = not split_punctuation(texts[stop - 1])[2]
    trail = max((n for n in sizes if runs_on and spell(texts[stop : stop + n], name[-n:])), default=0)
    return first - lead, min(stop + trail, len(texts))
