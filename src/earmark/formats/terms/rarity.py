"""How rare a word is in English and French, and whether it is an ordinary word or may be a name."""

import re
from collections.abc import Collection

import numpy as np
from rapidfuzz.distance import Prefix

from earmark.text.lemmas import in_dictionary, lemma
from earmark.text.ngrams import shipped_ngrams
from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import fold

_ORDINARY_ENDING = re.compile(
    r".{3,}(?:[st]ion|[sx]is|ism|isme|ity|ite|ive|ous|ic|ical|ique|ment|ness|[ao]se|yse|log(?:y|ie)|ally|ible|able|oid"
    r"|i[sz]ed|ated|ting|ial|tal|nal|lar|aire|euse|ance|ence|graph(?:y|ie)|metr(?:y|ie)|cyte|some|phile|gene)s?"
)
_DERIVED = {
    "en": re.compile(r".{3,}(?:ly|ing|ed|est)"),
    "fr": re.compile(r".{3,}(?:ée?s?|ez|ant|ent|ait|er|ir)"),
}

_ADVERBS = ("ally", "tly", "ely", "sly", "dly", "gly", "ement")
_ACCENTS = {"a": "â", "c": "ç", "e": "éèê", "i": "îï", "o": "ô", "u": "û"}


class Rarity:
    """Knows some lower-case `words`, in one language or, where a text's language is unknown, in both."""

    def __init__(self, words: Collection[str], languages: Collection[str]) -> None:
        self._languages = languages
        scores = [
            _log_probabilities(forms, language)
            for language in languages
            for forms in (words, [_base(word, language) for word in words])
        ]
        self.as_written: dict[str, float] = dict(zip(words, np.max(scores[::2], axis=0).tolist(), strict=True))
        """Each word's natural log-probability in the shipped n-grams."""
        self.as_lemma: dict[str, float] = dict(zip(words, np.max(scores, axis=0).tolist(), strict=True))
        """The same, or that of the word's dictionary form if that is higher."""

    def is_stop_word(self, word: str) -> bool:
        return any(fold(word) in STOP_WORDS[language] for language in self._languages)

    def is_listed(self, word: str) -> bool:
        return any(in_dictionary(fold(word), language) for language in self._languages)

    def is_ordinary(self, word: str) -> bool:
        """Whether a word is usually written without a capital, judging by the dictionary and by its ending."""
        return self.is_stop_word(word) or self.is_listed(word) or bool(_ORDINARY_ENDING.fullmatch(fold(word)))

    def is_verb_or_adverb(self, word: str) -> bool:
        key = fold(word)
        return any(
            _DERIVED[language].fullmatch(word) and (in_dictionary(key, language) or key.endswith(_ADVERBS))
            for language in self._languages
        )


def _log_probabilities(words: Collection[str], language: str) -> list[float]:
    ngrams = shipped_ngrams(language)
    assert ngrams
    spellings = [[word, *_accented(word)] if language == "fr" else [word] for word in words]
    scores = ngrams.score([(".", ".", each) for group in spellings for each in group])[1]
    return list(np.maximum.reduceat(scores, np.cumsum([0, *map(len, spellings[:-1])])).tolist())


def _accented(word: str) -> list[str]:
    """Return the ways to give a French word an accent that it may lack, so that `chomage` is not taken for rare."""
    if not (word.isascii() and in_dictionary(word, "fr")):
        return []
    accents = [(place, accent) for place, letter in enumerate(word) for accent in _ACCENTS.get(letter, "")]
    return [word.replace("oe", "œ"), *(word[:place] + accent + word[place + 1 :] for place, accent in accents)]


def _base(word: str, language: str) -> str:
    """Return the dictionary form. The tables have no accents, so those of the word's stem are put back."""
    base = lemma(key := fold(word), language)
    stem = Prefix.similarity(key, base)
    return word[:stem] + base[stem:] if len(key) == len(word) else base
