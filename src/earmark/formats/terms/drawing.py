"""Drawing terms from running text: its rare words, and its names with the capitals that the text gives them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from earmark.formats.terms.entries import PARTICLES, is_too_long
from earmark.formats.terms.rarity import Rarity
from earmark.text.elision import ELIDED
from earmark.text.languages import guess_language
from earmark.text.lemmas import in_dictionary
from earmark.text.stopwords import STOP_WORDS
from earmark.text.vocabulary import Term
from earmark.text.words import closes_sentence, fold

# These are natural log-probabilities: -11.5 is ten times in a million words, and -13.8 is once.
_RARE_NAME, _RARE_REPEATED, _COMMON, _RARE = -11.0, -11.5, -12.0, -13.0
_RARER_IF_LISTED = {"en": 0.5, "fr": 1.5}  # the French n-grams come from less varied text, and miss more plain words
_RARER_IF_VERB = 3.0
_REPEATED, _LONGEST_NAME, _LONGEST_WORD = 3, 5, 40
_KNOWN_SHARE, _ENOUGH_WORDS = 0.6, 30

_TOKEN = re.compile(
    rf"(?P<before>[^\w\\/@.]*_*)(?P<elided>(?i:{ELIDED})['’])?(?P<word>[^\W\d_][^\W_]*(?:[-'’\xad][^\W_]+)*?)"
    r"(?P<after>(?:['’]s)?_*(?:[^\w\\/@(=]+\d{0,3}\W*)?)"
)
_BREAKS = re.compile(r"[—–|\t]|--+|\.\.\.|\]\[|(?<=\s)/(?=\s)")
_OPENING = re.compile(r"[\"“«‘\[•*]")
_NOT_SAID = re.compile(
    r"[IVXLC]+(?:e|er|ème)?|.*\d{4}.*|.*['’](?:t|re|ve|ll|d|m)|[^aeiouyà-ÿA-Z]+|[a-z]+\d.*|[a-z]{2,}[A-Z].*|.*(.)\1\1.*"
)
_PARTS = re.compile(r"[-'’]")
_BEFORE_A_NAME = frozenset(
    """
    ask call cf compare consider dear hello hi imagine later like meet next note read recall remember see soon thanks
    today tomorrow tonight unlike use using yesterday aujourd'hui bonjour cher chère demain hier lire merci voir
    """.split()
)
"""Words that often open a sentence just before a name, as a first name would."""
_SPOKEN = frozenset(
    """
    anybody anyway basically bye everybody gonna guess guys hello hey hmm homework hopefully maybe nice obviously okay
    please pretty somebody sorry stuff thank thanks tomorrow tonight wanna yesterday allô bonjour bonsoir euh merci truc
    """.split()
)
"""Words that are rare only in the written text that the n-grams come from."""


@dataclass(slots=True)
class _Word:
    text: str
    joined: bool
    """Whether only a space parts it from the word before."""
    opens: bool
    """Whether it opens a line, a sentence or a quotation, so that its capital says nothing."""
    in_title: bool = False
    """Whether all the words of its line have capitals, so that its own says nothing."""

    @property
    def key(self) -> str:
        return _key(self.text)


def draw_terms(text: str, language: str | None = None) -> list[Term]:
    """Return the text's names and rare words, the most frequent first. `language` is used if the text's is unclear."""
    text = unicodedata.normalize("NFKC", text).replace("\u2010", "-")
    words = [word for line in text.splitlines() for word in _words(line)]
    if not words:
        return []
    found = guess_language(word.text for word in words) or language
    drawing = _Drawing(words, [found] if found in ("en", "fr") else ["en", "fr"])
    return [Term(term) for term in drawing.terms() if not is_too_long(term)]


def _key(text: str) -> str:
    return text.lower().replace("’", "'")


def _words(line: str) -> list[_Word]:
    """Return a line's words, without their elisions and possessives. Numbers, addresses and code are no words."""
    words, joined, opens = [], False, True
    for token in _BREAKS.sub(" | ", line).split():
        if found := len(token) <= _LONGEST_WORD and not token.endswith("-") and _TOKEN.fullmatch(token):
            before, elided, after = found["before"], found["elided"], found["after"]
            opens = (opens or bool(_OPENING.search(before))) and not elided
            words.append(_Word(found["word"], joined and not (before or elided), opens))
            joined, opens = not after, ":" in after or closes_sentence(token.rstrip("*_"), "A")
        else:
            joined, opens = False, opens or not token[-1].isalnum()
    long = [word.text for word in words if len(word.text) > 4 or word.text.isupper()]
    is_running = (line.rstrip().endswith(".") or line.count(",") > 2) and not line.isupper()
    if not is_running and all(text[0].isupper() for text in long):
        for word in words:
            word.in_title = True
    return words


class _Drawing:
    def __init__(self, words: Sequence[_Word], languages: Sequence[str]) -> None:
        self._words, self._rarer_if_listed = words, max(_RARER_IF_LISTED[language] for language in languages)
        keys = {word.key for word in words}
        whole = {key.replace("\xad", "") for key in keys}
        parts = {part for key in keys for part in _PARTS.split(key.replace("\xad", "-"))}
        self._rarity = Rarity([*whole | parts | {part for key in whole for part in _PARTS.split(key)}], languages)
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """How each word is written where its capitals were the writer's choice."""
        for word in words:
            if "\xad" in word.text:
                word.text = self._unbroken(word.text, keys)
            if word.text[0].islower() or not (word.opens or word.in_title):
                self._spellings[word.key][word.text] += 1
        self._counts = Counter(word.key for word in words)
        self._frequency = cache(self._find_frequency)
        known = sum(count for key, count in self._counts.items() if self._frequency(key) > _RARE)
        self._is_foreign = len(words) >= _ENOUGH_WORDS and known < _KNOWN_SHARE * len(words)
        """In another language nearly every word looks rare, so only names are taken."""

    def _unbroken(self, text: str, keys: set[str]) -> str:
        """Mend a word that a line's end broke. It keeps the hyphen if it is made of two words and is not one itself."""
        whole, hyphened = text.replace("\xad", ""), text.replace("\xad", "-")
        if _key(whole) in keys or self._rarity.is_listed(_key(whole)):
            return whole
        rarest = min(self._rarity.as_lemma[part] for part in _PARTS.split(_key(hyphened)))
        is_compound = (
            rarest > max(_COMMON, self._rarity.as_lemma[_key(whole)] + 4) or not text.partition("\xad")[2].islower()
        )
        return hyphened if _key(hyphened) in keys or is_compound else whole

    def _find_frequency(self, key: str, *, is_name: bool = False) -> float:
        """A compound is as rare as its rarest part. A name has no dictionary form."""
        table = self._rarity.as_written if is_name else self._rarity.as_lemma
        return max(table.get(key, -99), min(table[part] for part in _PARTS.split(key)))

    def terms(self) -> list[str]:
        counts = Counter[str]()
        for run in self._runs():
            rare = [text for text in run if self._is_rare(text)]
            if rare and 1 < len(run) <= _LONGEST_NAME:
                counts[" ".join(run)] += 1
            counts.update(text for text in rare if self._stands_alone(text, in_name=len(run) > 1))
        spellings = {_key(term): term for term, _ in reversed(counts.most_common())}
        return [
            term
            for term, _ in counts.most_common()
            if spellings[key := _key(term)] == term and not (term.endswith("s") and key[:-1] in spellings)
        ]

    def _runs(self) -> Iterator[list[str]]:
        """Yield the words of each name together, and each other word alone, with the capitals that they should have."""
        name: list[str] = []
        particles: list[str] = []
        for word, following in zip(self._words, [*self._words[1:], None], strict=True):
            text = self._spelling(word, following)
            is_name = text[0].isupper() and len(text) > 1 and not (text[1:].islower() and self._is_filler(word))
            if name and word.joined and text in PARTICLES and len(particles) < 2:
                particles.append(text)
                continue
            if name and not (is_name and word.joined):
                yield name
                name = []
            if is_name:
                name += [*particles, text] if name else [text]
            else:
                yield [text]
            particles = []
        if name:
            yield name

    def _is_filler(self, word: _Word) -> bool:
        return word.key not in PARTICLES and (self._rarity.is_stop_word(word.key) or word.key.startswith("i'"))

    def _spelling(self, word: _Word, following: _Word | None) -> str:
        """Return a word as it would be written inside a sentence."""
        text, key = word.text, word.key
        if text[0].islower() or not (word.opens or word.in_title):
            return text
        if spellings := self._spellings.get(key):
            return spellings.most_common(1)[0][0]
        if text.isupper():
            is_word = len(text) > 5 or self._frequency(key) > _COMMON or self._rarity.is_listed(key)
            if not (is_word and text.replace("-", "").isalpha()):
                return text
            text = text.title()
        elif any(part[1:] != part[1:].lower() for part in _PARTS.split(text)):
            return text
        if key in _BEFORE_A_NAME or self._rarity.is_stop_word(key) or self._rarity.is_verb_or_adverb(key):
            return text.lower()
        if following and following.joined and following.text[0].isupper() and not word.in_title:
            return text  # a first name, or a title
        is_ordinary = self._rarity.is_ordinary(key) or all(map(self._rarity.is_ordinary, _PARTS.split(key)))
        return text.lower() if is_ordinary else text

    def _stands_alone(self, text: str, *, in_name: bool) -> bool:
        """Whether a word can be a term by itself. `Spring` in `Silent Spring` would give every spring a capital."""
        if in_name and any(in_dictionary(fold(text), language) for language in ("en", "fr")):
            return False
        return text.islower() or text.lower() not in self._spellings.get(_key(text), ())

    def _is_rare(self, text: str) -> bool:
        key = _key(text)
        if len(text) < 3 or _NOT_SAID.fullmatch(text) or key in _SPOKEN or self._rarity.is_stop_word(key):
            return False
        if not _is_latin(text[0]):
            return self._is_foreign and text.istitle()
        if not text.islower():
            is_stressed = text.isupper() and self._rarity.is_listed(key)
            return self._frequency(key, is_name=not is_stressed) < (_RARE if is_stressed else _RARE_NAME)
        if self._is_foreign or len(text) < 4 or fold(key) in STOP_WORDS["en"]:
            return False
        limit = _RARE_REPEATED if self._counts[key] >= _REPEATED else _RARE
        limit -= self._rarer_if_listed * self._rarity.is_listed(key) + _RARER_IF_VERB * self._rarity.is_verb_or_adverb(
            key
        )
        return self._frequency(key) < limit


def _is_latin(letter: str) -> bool:
    return letter < "\u0250"
