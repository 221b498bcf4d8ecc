"""The forms in which a vocabulary's terms may be heard in one language, and how much each deserves to be favoured.

A term's bonus is a log-probability. It stands for how much likelier the term has become by being listed, so a rare
word gets much and a common one nothing, and every term gets less from a long list.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import log
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.text.affixes import split_name
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.phones import pronunciation
from earmark.text.stopwords import STOP_WORDS
from earmark.text.vocabulary import MOST_TERMS, Term, Vocabulary
from earmark.text.words import fold, is_hesitation, is_written_as_name, split_punctuation
from earmark.units import Floats

RARE = 11.0
"""The rarity from which a word is taken for the term that it spells, whatever its capitals and accents."""

COMMON = 7.0
"""The rarity up to which a word gains nothing by being listed."""

_BONUS_A_NAT, _MOST_BONUS, _BONUS_A_LETTER = 0.75, 9.0, 1.5
_USUAL_TERMS, _BONUS_A_TENFOLD = 1000, 1.5
_INFLECTION_COST = 2.5
_MOST_ALIKE, _LEAST_ALIKE = 2, 0.55
_RARITY_A_LETTER, _MOST_RARITY = 2.0, 18.0
_PARTS = re.compile(r"[^\W_]+")
_ENDINGS = {
    "en": "ies>y y>ies s>ses x>xes h>hes e>ed e>ing s> >s >ed >ing",
    "fr": "aux>al al>aux u>ux er>é er>ée er>és er>e er>ent s> >s >e >es",
}
"""Each rule replaces a term's ending. A name, which has a capital, takes only a plural."""

_latest_rarities: dict[str, dict[str, float]] = {}
_building = threading.Lock()


class Form(NamedTuple):
    heard: str
    """The text that the recogniser may write."""
    written: str
    """What the user wants in its place."""
    inflected: bool = False


def parts_of(text: str) -> tuple[str, ...]:
    """Return the runs of letters and digits, in small letters."""
    lower = text.lower()
    return (lower,) if lower.isalnum() else tuple(_PARTS.findall(lower))


def letters_of(text: str) -> str:
    return "".join(parts_of(fold(text)))


def rarities(texts: Sequence[str], language: str) -> Floats:
    """Return each text's negative log-probability. Without n-grams for the language, that goes by its length."""
    if texts and (ngrams := shipped_ngrams(language)):
        padded = [["", "", *([token for token in tokenize(text) if token != "."] or ["?"])] for text in texts]
        in_context, _, _ = ngrams.score([run[at : at + 3] for run in padded for at in range(len(run) - 2)])
        found = -np.add.reduceat(in_context, np.cumsum([0] + [len(run) - 2 for run in padded[:-1]]))
    else:
        found = np.array([sum(min(_MOST_RARITY, _RARITY_A_LETTER * len(w)) for w in text.split()) for text in texts])
    spoken = [_is_small_talk(text, language) for text in texts]  # the n-grams know only writing, where it is rare
    return np.where(spoken, np.minimum(found, COMMON), found)


@lru_cache(maxsize=4096)
def rarity_of(text: str, language: str) -> float:
    return float(rarities([text], language)[0])


def _remembered_rarities(texts: set[str], language: str) -> dict[str, float]:
    """A term added in class makes a new lexicon while the captions wait, so the last one's rarities are used again."""
    known = _latest_rarities.get(language, {})
    new = [text for text in texts if text not in known]
    known = known | dict(zip(new, rarities(new, language).tolist(), strict=True))
    found = _latest_rarities[language] = {text: known[text] for text in texts}
    return found


def _is_small_talk(text: str, language: str) -> bool:
    return all(part in STOP_WORDS.get(language, ()) or is_hesitation(part, language) for part in parts_of(fold(text)))


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self.language = language
        self.crowding = log(max(len(vocabulary), _USUAL_TERMS / 10) / _USUAL_TERMS, 10)
        """The tenfolds by which the list is longer than usual. Every list of up to a hundred terms has -1."""
        self._own = [
            Form(text, term.written) for term in vocabulary.terms for text in (term.written, term.sound) if text
        ]
        self._own += _rare_words(vocabulary.terms, language)
        self._terms = vocabulary.terms
        self._forms: dict[str, Form] = {}
        self._by_letters: dict[str, Form] = {}
        inflected = [other for form in self._own for other in _inflections(form, language)]
        for form in self._own + inflected:
            self._forms.setdefault(form.heard.lower(), form)
            self._by_letters.setdefault(letters_of(form.heard), form)
        bare = {fold(text): form for text, form in reversed(self._forms.items()) if not text.isascii()}
        for (text, form), rarity in zip(bare.items(), rarities([*bare], language), strict=True):
            if rarity >= RARE:  # without its accent, "Saïs" is a common word
                self._forms.setdefault(text, form)
        self.bonuses = dict(self._bonuses())
        """Each spelling that the search should favour, as its parts."""
        phrases = (parts_of(fold(text)) for text in self._forms)
        self._beginnings = {"".join(parts[:count]) for parts in phrases for count in range(1, len(parts))}

    def __len__(self) -> int:
        return len(self._forms)

    def _bonuses(self) -> Iterator[tuple[tuple[str, ...], float]]:
        """The search does not insist on a term's spaces, so "a part" gets no more than "apart" deserves."""
        spellings = [parts_of(text) for text in self._forms]
        joined = ["".join(parts) for parts in spellings]
        found = _remembered_rarities({*self._forms, *joined}, self.language)
        for (text, form), parts, letters in zip(self._forms.items(), spellings, joined, strict=True):
            rarity = min(found[text], found[letters] * len(parts))
            bonus = min(_BONUS_A_NAT * (rarity - COMMON), _MOST_BONUS, _BONUS_A_LETTER * len(letters))
            bonus -= _BONUS_A_TENFOLD * (self.crowding if rarity >= RARE else max(self.crowding, 0))
            if (bonus := bonus - _INFLECTION_COST * form.inflected) > 0:
                yield parts, bonus

    def bonus_of(self, text: str) -> float:
        return self.bonuses.get(parts_of(text), 0.0)

    def spelled_by(self, text: str) -> Form | None:
        """Return the form that has these letters. The text may lack the form's spaces, but must have no others."""
        form = self._forms.get(text.lower()) or self._by_letters.get(letters_of(text))
        return form if form and _joints(text) <= _joints(form.heard) else None

    def is_begun_by(self, text: str) -> bool:
        """Whether the text is the first words of a longer term."""
        return letters_of(text) in self._beginnings

    def sounding_like(self, texts: Sequence[str]) -> Iterator[list[tuple[Form, float, float]]]:
        """Yield the rare terms that sound most like each text, each with its likeness from 0 to 1 and its rarity."""
        phones, terms = self._sounds
        heard = ["".join(pronunciation(word, self.language) for word in text.lower().split()) for text in texts]
        scorer = Levenshtein.normalized_similarity  # RapidFuzz compares many texts with a term in one instruction
        for own, row in zip(heard, cdist(heard, phones, scorer=scorer, dtype=np.float64), strict=True):
            alike = np.flatnonzero(row >= _LEAST_ALIKE)
            nearest = alike[np.argsort(-row[alike], kind="stable")[:_MOST_ALIKE]]
            yield [(terms[place][0], float(row[place]), terms[place][1]) for place in nearest if own]

    def has_word(self, word: str) -> bool:
        return letters_of(word) in self._names

    def homophone_of(self, word: str) -> str | None:
        """Return the one listed name that sounds exactly like this word, unless the word is listed too."""
        if self.has_word(word) or not self._names_by_phones:
            return None
        names = self._names_by_phones.get(pronunciation(word, self.language), [])
        return names[0] if len(names) == 1 else None

    @cached_property
    def _names(self) -> dict[str, str | None]:
        """Each word of the terms, by its letters. Only a name that is said as it is spelled has a value."""
        words = ((split_name(word)[1], term) for term in reversed(self._terms) for word in term.written.split())
        return {letters_of(word): word if is_written_as_name(word) and not term.sound else None for word, term in words}

    @cached_property
    def _names_by_phones(self) -> dict[str, list[str]]:
        """Without n-grams, nothing tells how usual another spelling is, so no name has a homophone."""
        found = defaultdict(list)
        for name in filter(None, self._names.values() if shipped_ngrams(self.language) else ()):
            found[_term_phones(name, self.language)].append(name)
        return found

    @cached_property
    def _sounds(self) -> tuple[list[str], list[tuple[Form, float]]]:
        """A term's given sound stands for it, and is left out if it is a common word, as in `Nguyen = win`."""
        respelt = {form.written for form in self._own if form.heard != form.written}
        firsts = (form for form in self._own if self._forms[form.heard.lower()] is form)
        forms = [form for form in firsts if (form.written in respelt) == (form.heard != form.written)]
        found = zip(forms, rarities([form.heard for form in forms], self.language).tolist(), strict=True)
        rare = [(form, rarity) for form, rarity in found if rarity >= RARE]
        return [_term_phones(form.heard, self.language) for form, _ in rare], rare


_term_phones = lru_cache(maxsize=2 * MOST_TERMS)(pronunciation)  # a term added in class makes a new lexicon
_cached_lexicon = lru_cache(maxsize=4)(Lexicon)


def lexicon_of(vocabulary: Vocabulary, language: str) -> Lexicon:
    with _building:  # or every core would build its own
        return _cached_lexicon(vocabulary, language)


def _joints(text: str) -> set[int]:
    return set(accumulate(map(len, parts_of(fold(text)))))


def _rare_words(terms: Sequence[Term], language: str) -> list[Form]:
    """A rare word of a phrase, such as a surname, is also said alone."""
    words = [split_punctuation(word)[1] for term in terms if " " in term.written for word in term.written.split()]
    return [Form(w, w) for w, rarity in zip(words, rarities(words, language), strict=True) if rarity >= RARE and w[2:]]


def _inflections(form: Form, language: str) -> Iterator[Form]:
    last = form.written.rpartition(" ")[2]
    if form.heard == form.written and last[-3:].isalpha() and last[3:]:
        for rule in _ENDINGS.get(language, "").split() if last.islower() else [">s"]:
            old, new = rule.split(">")
            if last.endswith(old) and not (last.endswith("s") and not old):
                yield Form(text := form.written.removesuffix(old) + new, text, inflected=True)
