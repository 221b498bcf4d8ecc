"""What the index keeps of a segment so that a search can guess at what was said in it."""

from collections.abc import Sequence

from earmark.archive.search.alternatives import alternative_entries
from earmark.archive.search.sounds import sound_entries
from earmark.transcript import Word


def guess_entries(words: Sequence[Word], wrong: Sequence[float], language: str) -> str:
    """`wrong` is each word's error probability."""
    sounds = sound_entries([word.text for word in words], wrong, language)
    return " ".join(sorted(sounds | alternative_entries(words, language)))
