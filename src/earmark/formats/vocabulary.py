"""Making a vocabulary from what a user gives: lists, tables, documents, or the terms themselves."""

import logging
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.fields import FormatError
from earmark.formats.terms.entries import term_of
from earmark.text.vocabulary import MOST_TERMS, NO_VOCABULARY, Term, Vocabulary

_log = logging.getLogger(__name__)

_MOST_NAMED = 12
_MOST_DRAWN = 2000

GivenVocabulary = str | PathLike[str] | Iterable[str | Term | PathLike[str]] | Vocabulary | None
"""A file's path, or several terms and `Path`s. A string is a path when it is alone, and a term when it is in a list."""


def vocabulary_of(given: GivenVocabulary, language: str | None = None) -> Vocabulary:
    """Return the vocabulary that a command or the API was given. `language` is that of the speech, if it is known.

    Listed terms come before those drawn from documents, so that a list decides how a word is written.
    """
    if given is None or isinstance(given, Vocabulary):
        return given or NO_VOCABULARY
    listed: dict[Term, None] = {}
    drawn: dict[Path, list[Term]] = {}
    for item in [Path(given)] if isinstance(given, str | PathLike) else given:
        if isinstance(item, PathLike):
            terms, is_drawn = _read(path := Path(item), language)
            if is_drawn:
                drawn[path] = terms
            else:
                _add(listed, terms, f"{path}: ")
                _report(path, terms, len(terms), "list")
        elif not isinstance(item, str | Term):
            raise EarmarkError(f"a vocabulary holds strings, Terms and paths, and not {type(item).__name__}")
        elif isinstance(item, Term) or item.strip():
            _add(listed, [item if isinstance(item, Term) else term_of(item)])
    for path, terms in drawn.items():
        known = {term.written.casefold() for term in listed}
        new = [term for term in terms if term.written.casefold() not in known]
        _add(listed, taken := new[: min(_MOST_DRAWN, MOST_TERMS - len(listed))])
        _report(path, taken, len(new), "text")
    return Vocabulary(tuple(listed))


def _read(path: Path, language: str | None) -> tuple[list[Term], bool]:
    """Return a file's terms, and whether they were drawn from running text."""
    from earmark.formats.read import naming
    from earmark.formats.terms.documents import read_document
    from earmark.formats.terms.drawing import draw_terms
    from earmark.formats.terms.lists import listed_terms

    with naming(path):
        document = read_document(path, language)
        try:
            if (terms := listed_terms(document)) is not None:
                return terms, False
        except FormatError as error:
            if document.kind != "notes":
                raise
            _log.warning("%s: is read as notes, since it fails as a list: %s", path, error)
    return draw_terms(document.prose, language), True


def _add(listed: dict[Term, None], terms: Iterable[Term], place: str = "") -> None:
    listed.update(dict.fromkeys(terms))
    if len(listed) > MOST_TERMS:
        raise EarmarkError(f"{place}a vocabulary has at most {MOST_TERMS:,} terms; keep those likeliest to be said")


def _report(path: Path, terms: Sequence[Term], found: int, source: str) -> None:
    taken = len(terms)
    named = ", ".join(term.written for term in terms[:_MOST_NAMED])
    if taken > _MOST_NAMED:
        named += "… (`earmark vocabulary FILE` lists them all)"
    if not found:
        _log.warning("%s: adds no terms", path)
    elif taken < found:
        _log.warning("%s", f"{path}: took only the {taken:,} most frequent of the {found:,} terms in its {source}")
    else:
        _log.info("%s", f"{path}: took {taken:,} term{'s' * (taken > 1)} from its {source}: {named}")
