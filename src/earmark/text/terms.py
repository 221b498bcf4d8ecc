"""What a search sees of a text: its tokens, for phrases, and its terms, the lemmas of its content words."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from earmark.text.digits import JOINERS, number_words, respelled, spoken_number, written_number
from earmark.text.lemmas import lemma
from earmark.text.normalize import as_said, spoken_tokens
from earmark.text.numbers import split_numbers
from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import fold

_PLAIN, _NUMBER, _JOINER, _LETTER = range(4)
_WORD_LETTERS = ("a", "i", "y")
_RUN_TOGETHER = {"gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of"}
_LONGEST_RUN = 24
_CLOSED = re.compile(r"(?:[,;:?!…]|\w\w\.)\W*$")


class Token(NamedTuple):
    text: str
    term: str
    """Its language and lemma, as in `en:quarter`; empty for a stop word."""
    first: int
    last: int
    """The words that it stands for, from `first` to `last` inclusive."""


def analyse(words: Sequence[str], language: str) -> list[Token]:
    """Case, accents and elisions go; "twenty twenty" becomes `2020`, and "N. F. L." becomes `nfl`."""
    tokens: list[Token] = []
    run: list[Token] = []
    running = _PLAIN
    for place, word in enumerate(words):
        pieces, closed = _pieces(word, language)
        for text, term, kind in pieces:
            kind = (_NUMBER if running == _NUMBER else _PLAIN) if kind == _JOINER else kind
            if run and (kind != running or len(run) == _LONGEST_RUN):
                tokens += _joined(run, language)
                run = []
            (run if kind else tokens).append(Token(text, term, place, place))
            running = kind
        if closed:
            running = _PLAIN
    return [*tokens, *_joined(run, language)]


def terms_of(tokens: Sequence[Token]) -> list[str]:
    return [token.term for token in tokens if token.term]


def _joined(run: list[Token], language: str) -> Iterator[Token]:
    texts: tuple[str, ...]
    if run and len(run[0].text) == 1:
        spelled = sum(token.text not in _WORD_LETTERS for token in run) > 1
        body, texts = (run, ("".join(token.text for token in run),)) if spelled else ([], ())
    else:
        body = run[:]
        while body and body[-1].text in JOINERS[language]:
            body.pop()
        texts = spoken_number(tuple(token.text for token in body), language) if body else ()
    for text in texts:
        yield Token(text, _term(text, language), body[0].first, body[-1].last)
    yield from run[len(body) :]


@lru_cache(maxsize=1 << 18)
def _pieces(word: str, language: str) -> tuple[tuple[tuple[str, str, int], ...], bool]:
    """A word's tokens, each with its term and the kind of run that it may join, and whether punctuation closes it."""
    pieces = []
    for part in (parts := list(split_numbers(as_said(word, language), language))):
        if not isinstance(part, str):
            pieces += [(text, _PLAIN) for text in written_number(*part, language)]
            continue
        for token in spoken_tokens(part, language):
            texts = respelled(fold(_RUN_TOGETHER.get(token, token))).replace("'", " ").split()
            if language == "en" and token.endswith("n't"):
                texts = ["will" if texts[0] == "won" else texts[0], "t"]
            pieces += [(text, _PLAIN if "'" in token or len(parts) > 1 else _kind(text, language)) for text in texts]
    return tuple((text, _term(text, language), kind) for text, kind in pieces), bool(_CLOSED.search(word[-20:]))


def _kind(text: str, language: str) -> int:
    if text in number_words(language):
        return _NUMBER
    if text in JOINERS.get(language, ()):
        return _JOINER
    return _LETTER if len(text) == 1 and text.isascii() and text.isalpha() else _PLAIN


@lru_cache(maxsize=1 << 16)
def _term(text: str, language: str) -> str:
    return "" if text in STOP_WORDS.get(language, ()) else f"{language}:{lemma(text, language)}"
