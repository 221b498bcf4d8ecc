"""Making a vocabulary from what a user gives: files, terms, or a vocabulary."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from earmark.system.files import read_text
from earmark.text.vocabulary import NO_VOCABULARY, Term, Vocabulary

GivenVocabulary = str | PathLike[str] | Iterable[str | Term | PathLike[str]] | Vocabulary | None
"""A file's path, or several terms and `Path`s. A string is a path when alone, and a term when among others."""


def vocabulary_of(given: GivenVocabulary, language: str | None = None) -> Vocabulary:
    """Return the vocabulary that a command or the API was given. `language` is that of the speech, if known."""
    if given is None or isinstance(given, Vocabulary):
        return given or NO_VOCABULARY
    terms: list[Term] = []
    for item in [Path(given)] if isinstance(given, str | PathLike) else given:
        if isinstance(item, Term):
            terms.append(item)
        else:
            lines = [item] if isinstance(item, str) else read_text(Path(item)).splitlines()
            terms += [Term(*line.split("=", 1)) for line in lines if line.strip()]
    return NO_VOCABULARY.plus(terms)
