"""Finding a name among the alternatives that the recogniser gave for a word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earmark.archive.documents import tokens_in
from earmark.text.affixes import split_name
from earmark.text.terms import analyse, terms_of
from earmark.text.words import fold, split_punctuation
from earmark.transcript import Alternative, Word

_LEAST_PROBABILITY = 0.01


class Substitution(NamedTuple):
    """With one alternative in its word's place, the words from `first` up to `stop` hold the name."""

    first: int
    stop: int
    probability: float
    texts: list[str]
    """What those words then are, with the name spelled as it was asked for."""


def alternative_entry(term: str) -> str:
    return f"={term}"


def alternative_entries(words: Sequence[Word], language: str) -> set[str]:
    """Return the index's entries for the terms that the words' alternatives have and the words themselves lack."""
    return {
        alternative_entry(term)
        for word in words
        for other in _likely(word)
        for term in set(terms_of(analyse(other.text.split(), language))) - set(terms_of(tokens_in([word], language)))
    }


def _likely(word: Word) -> list[Alternative]:
    return [other for other in word.alternatives if other.probability >= _LEAST_PROBABILITY]


def substitutions(words: Sequence[Word], name: Sequence[str], language: str) -> Iterator[Substitution]:
    """Yield each way in which one alternative completes the name. Inflections count, as in an exact search."""
    wanted = [token.term or token.text for token in analyse(name, language)]
    for place, word in enumerate(words):
        for other in _likely(word):
            put = other.text.split()
            gained = set(terms_of(analyse(put, language))) - set(terms_of(tokens_in([word], language)))
            if gained.isdisjoint(wanted):
                continue
            texts = [*(w.text for w in words[:place]), *put, *(w.text for w in words[place + 1 :])]
            tokens, stop = analyse(texts, language), place + len(put)
            for run in (tokens[at : at + len(wanted)] for at in range(len(tokens))):
                low, high = run[0].first, run[-1].last + 1
                if low < stop and high > place and [token.term or token.text for token in run] == wanted:
                    first, last = min(low, place), max(high, stop)
                    respelled = _respelled(texts[first:last], name)
                    yield Substitution(first, last - len(put) + 1, other.probability, respelled)


def _respelled(texts: Sequence[str], name: Sequence[str]) -> list[str]:
    """A name that was typed all in small letters says nothing of its capitals, so the recogniser's are kept."""
    asked = {fold(word): word for word in name if not word.islower()}
    parts = map(split_name, split_punctuation(" ".join(texts))[1].split())
    return [prefix + asked.get(fold(bare), bare) + suffix for prefix, bare, suffix in parts]
