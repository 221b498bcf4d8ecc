"""The edit that writes a name in the place of the words that were heard for it."""

from collections.abc import Sequence

from earmark.archive.records import Edit, Entry
from earmark.text.affixes import renamed, split_name, with_elision


def rewritten(entry: Entry, first: int, stop: int, name: Sequence[str], *, elided: bool = True) -> Edit:
    """Return the edit that puts the name in the place of those words. It may take in the French word before them."""
    text = " ".join(word.text for word in entry.words[first:stop])
    prefix, new, suffix = renamed(text, " ".join(name), entry.language, elided=elided)
    if entry.language == "fr" and first and not prefix:
        joined = with_elision(entry.words[first - 1].text, split_name(text)[1], new)
        first, prefix = (first - 1, joined) if joined else (first, prefix)
    words = entry.words[first:stop]
    text = " ".join(word.text for word in words)
    return Edit(
        entry.recording, entry.segment, entry.version, words[0].start, words[-1].end, text, prefix + new + suffix
    )
