"""The names and terms that a user expects to hear."""

from collections.abc import Iterable
from dataclasses import dataclass

from earmark.errors import EarmarkError
from earmark.text.words import printable, word_key

MOST_TERMS = 10_000
MOST_TERM_WORDS, MOST_TERM_LETTERS = 8, 100


@dataclass(frozen=True, slots=True)
class Term:
    """A name or phrase as it should be written and, if its spelling misleads, as it sounds, in ordinary letters."""

    written: str
    sound: str = ""

    def __post_init__(self) -> None:
        for name in ("written", "sound"):
            object.__setattr__(self, name, text := " ".join(printable(getattr(self, name)).split()))
            if len(text) > MOST_TERM_LETTERS or len(text.split()) > MOST_TERM_WORDS:
                limit = f"{MOST_TERM_WORDS} words and {MOST_TERM_LETTERS} characters"
                raise EarmarkError(f"'{text[:40]}…' is too long for a term, which has at most {limit}")
        if not word_key(self.written):
            raise EarmarkError(f"the term '{self.written}' has no letter or digit")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Where two terms differ only in their capitals, the first one says how the word is written."""

    terms: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if len(self.terms) > MOST_TERMS:
            raise EarmarkError(f"a vocabulary has at most {MOST_TERMS:,} terms, and this one has {len(self.terms):,}")

    def __len__(self) -> int:
        return len(self.terms)

    def __hash__(self) -> int:
        """Live captions look a vocabulary up at every pass, which is too often to read all its terms."""
        return hash((len(self.terms), self.terms[:1], self.terms[-1:]))

    def plus(self, terms: Iterable[Term]) -> "Vocabulary":
        return Vocabulary(tuple(dict.fromkeys([*self.terms, *terms])))


NO_VOCABULARY = Vocabulary()
