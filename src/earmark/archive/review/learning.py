"""The names that an archive has learned from its corrections, for the recordings that are transcribed next."""

from collections import Counter
from collections.abc import Iterator

from earmark.archive.storage.store import Store
from earmark.text.affixes import split_name
from earmark.text.vocabulary import MOST_TERMS, Term, Vocabulary

_MOST_PLACES_READ = 20  # Find and replace may have written the same words in thousands of places.


def learned_terms(store: Store) -> list[Term]:
    """Return the names and rare terms that corrections brought in and that still stand, the latest first."""
    spellings: dict[str, Term] = {}
    for term in _corrected_terms(store):
        spellings.setdefault(term.written.casefold(), term)
        if len(spellings) == MOST_TERMS:
            break
    return list(spellings.values())


def with_learned_terms(given: Vocabulary, store: Store) -> Vocabulary:
    """The given terms come first, so they decide on spelling, and the oldest learned ones are dropped for room."""
    known = {term.written.casefold() for term in given.terms}
    new = [term for term in learned_terms(store) if term.written.casefold() not in known]
    return given.plus(new[: MOST_TERMS - len(given)])


def _corrected_terms(store: Store) -> Iterator[Term]:
    """Terms are drawn from the segment as it now stands, so a name that was corrected again has gone.

    A name of several words is learned only if all of them were typed, since its other words may be misheard too.
    """
    read = Counter[frozenset[str]]()
    for segment, before, after in store.corrections.standing_changes():
        typed = frozenset(_bare_words(after) - _bare_words(before))
        if typed and read[typed] < _MOST_PLACES_READ and (entry := store.segments.find(segment)):
            from earmark.formats.terms.drawing import draw_terms

            read[typed] += typed <= _bare_words(entry.text)
            sentence = f"{entry.text.rstrip('.')}."  # Without a full stop, a few words with capitals are a title.
            yield from (term for term in draw_terms(sentence, entry.language) if _bare_words(term.written) <= typed)


def _bare_words(text: str) -> set[str]:
    return {split_name(word)[1] for word in text.split()}
