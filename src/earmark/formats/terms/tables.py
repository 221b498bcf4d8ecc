"""Terms in a spreadsheet's export, such as a class roster or a glossary."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import StringIO
from itertools import islice
from typing import Literal

from earmark.formats.fields import FormatError
from earmark.formats.terms.entries import bare, has_letters, is_name, is_sentence, on_line, terms_in, unquoted
from earmark.text.vocabulary import Term
from earmark.text.words import fold

Role = Literal["term", "person", "sound", "other"]

_HEADINGS: dict[Role, re.Pattern[str]] = {
    "person": re.compile(
        r"(?:(?:first|last|given|family|middle|sur|full|preferred|nick|student|pupil|speaker) ?names?|prenoms?"
        r"|students?|pupils?|speakers?|participants?|eleves?|etudiante?s?|intervenante?s?|first|last"
        r"|noms? (?:et )?prenoms?|nom (?:de famille|complet|d usage|de naissance|de l eleve|de l etudiant))"
    ),
    "term": re.compile(
        r"(?:term|terme|word|mot|name|nom|phrase|expression|keyword|acronym|acronyme|sigle)s?|mots? cles?"
        r"|written|spelling|display ?as|vocabulary|vocabulaire|glossary|glossaire|lexique|graphie|orthographe"
    ),
    "sound": re.compile(
        r"sounds?(?: ?like)?|as it sounds|spoken(?: form)?|pronounced|(?:name )?pron[ou]+nciations?|phonetics?"
        r"|phonetic spelling|se prononce|phonetique|son"
    ),
    "other": re.compile(
        r"(?:definition|description|meaning|note|comment|commentaire|remark|remarque|example|exemple|translation"
        r"|traduction|group|groupe|grade|role|categorie|type|pronoun)s?|(?:student )?(?:id|number)|no?|numero"
        r"|(?:adresse )?(?:e ?mail|courriel|mail)(?: address)?|date(?: .+)?|class|classe|section|category|sexe?|gender"
        r"|sens|ipa|weight|boost|phone|telephone"
    ),
}
_DELIMITERS = "\t;|,"
_STATED_DELIMITER = re.compile(r'"?sep=(.)"?\n')
_DATUM = re.compile(
    r"[^\s@]+@\S+|[-+\d.,]+e[-+]\d+|https?://\S+|.*\d{4}.*|\w?\d\w?|\w|#?n/a|null|none|true|false|yes|no|oui|non", re.I
)
_NO_VALUE = re.compile(r"\w\.?|#?[Nn]/[Aa]|NA|NULL|null|NaN")
_STRESSED = re.compile(r"\b[a-z]+-[A-Z]{2,}\b|\b[A-Z]{2,}-[a-z]+\b")
_TOTAL = re.compile(r"(?:total|moyenne|average)\W*", re.IGNORECASE)
_REGULAR_SHARE = 0.6
_NOT_LETTERS = re.compile(r"\(.*?\)|[\W_]+")
_SAMPLE_ROWS, _MOST_TITLE_ROWS, _MOST_COLUMNS = 200, 10, 200


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Sequence[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Sheet:
    text: str
    delimiter: str

    @classmethod
    def find(cls, text: str, *, exported: bool) -> "Sheet | None":
        """Return the table that the text holds, if it has a header or its rows have the same number of cells.

        Unless the file's name says that it was `exported`, a comma with a space after it was typed, and parts terms.
        """
        if stated := _STATED_DELIMITER.match(text):
            return cls("\n" + text[stated.end() :], stated[1])
        tables = [(table := cls(text, delimiter), table._sample()) for delimiter in _DELIMITERS]
        tables = [(table, rows) for table, rows in tables if exported or not _has_prose(rows)]
        for table, rows in tables:
            if (header := _header(rows)) and len(rows[header[0]].cells) > 1:
                body = rows[header[0] :]
                if exported or (len(body) > 1 and 2 * sum(len(row.cells) > 1 for row in body) > len(body)):
                    return table
        for table, rows in tables:
            regular = max(Counter(len(row.cells) for row in rows if len(row.cells) > 1).values(), default=0)
            typed = not exported and table.delimiter in ",;" and text.count(f"{table.delimiter} ") >= regular
            sounded = all(len(row.cells) == 2 and _is_proper(row[0]) and row[1][:1].islower() for row in rows)
            if regular > max(1, _REGULAR_SHARE * len(rows)) and (sounded or not typed):
                return table
        return None

    def _rows(self) -> Iterator[Row]:
        reader, line = csv.reader(StringIO(self.text), delimiter=self.delimiter, skipinitialspace=True), 1
        try:
            for row in reader:
                if reader.line_num > line and self._is_unclosed(line, reader.line_num):
                    raise csv.Error
                cells = [cell.strip() for cell in row[:_MOST_COLUMNS]]
                first = next(filter(None, cells), "")
                if has_letters("".join(cells)) and not (first.startswith(("# ", "//")) or _TOTAL.fullmatch(first)):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise FormatError(f"line {line}: a quote is not closed, or a cell is far too long") from error

    def _is_unclosed(self, first: int, last: int) -> bool:
        """Whether a row runs over these lines only because a stray quote has swallowed the rows after it."""
        try:
            next(
                csv.reader(self._lines[first - 1 : last], delimiter=self.delimiter, skipinitialspace=True, strict=True)
            )
        except csv.Error:
            return True
        return False

    @cached_property
    def _lines(self) -> list[str]:
        return list(StringIO(self.text))

    def _sample(self) -> list[Row]:
        """Return the first rows, up to any fault, which `terms` reports if this is the table's true delimiter."""
        rows: list[Row] = []
        with suppress(FormatError):
            rows.extend(islice(self._rows(), _SAMPLE_ROWS))
        return rows

    def terms(self) -> Iterator[Term]:
        sample = self._sample()
        place, roles = _header(sample) or (_count_title_rows(sample) - 1, {})
        header, columns = sample[place].cells if roles else None, _columns_of(roles, "term", "person")
        if not columns:
            columns = _guess_columns(sample[place + 1 :], roles)
        sounds, people = _columns_of(roles, "sound"), "person" in roles.values()
        for row in islice(self._rows(), place + 1, None):
            if row.cells != header:
                with on_line(row.line):
                    names = [bare(row[column]) for column in columns if not _NO_VALUE.fullmatch(row[column])]
                    terms = [term for name in names for term in (_person(name) if people else terms_in(name))]
                    yield from _with_sound(terms, unquoted(row[sounds[0]]).strip("/[]") if sounds else "")


def role_of(heading: str) -> Role | None:
    key = " ".join(_NOT_LETTERS.sub(" ", fold(heading[:100])).split())
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(key)), None)


def _has_prose(rows: Sequence[Row]) -> bool:
    """Whether rows start with sentences, as paragraphs do that happen to have tabs or commas."""
    return 10 * sum(is_sentence(next(filter(None, row.cells))) for row in rows[1:]) > len(rows)


def _header(rows: Sequence[Row]) -> tuple[int, dict[int, Role]] | None:
    """Return the header's place among the rows, and the role of each column that it names in a known way."""
    titles = _count_title_rows(rows)
    for place, row in enumerate(rows[: titles + 1]):
        roles = {column: role for column, cell in enumerate(row.cells) if (role := role_of(cell))}
        is_prose = len(roles) < 2 and row.filled < 4 and any(map(is_sentence, row.cells))  # as in "First, we see"
        if roles and (row.filled > 1 or place == titles) and not is_prose:
            return place, roles
    return None


def _count_title_rows(rows: Sequence[Row]) -> int:
    """Count the rows above the table, which fill fewer than half as many cells as most rows do, or only one."""
    usual = sorted(row.filled for row in rows)[len(rows) // 2] if rows else 0
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if sum(role_of(cell) is not None for cell in row.cells) > 1:
            return place
    titles = (row.filled < usual and (row.filled == 1 or 2 * row.filled < usual) for row in rows[:_MOST_TITLE_ROWS])
    return next((place for place, is_title in enumerate(titles) if not is_title), 0)


def _columns_of(roles: dict[int, Role], *wanted: Role) -> list[int]:
    return [column for column, role in roles.items() if role in wanted]


def _guess_columns(rows: Sequence[Row], roles: dict[int, Role]) -> list[int]:
    """Return the first column of words, and any others of names. Numbers, addresses and definitions are left out."""
    columns: list[int] = []
    for column in range(max((len(row.cells) for row in rows), default=0)):
        cells = [row[column] for row in rows if row[column]]
        words = [cell for cell in cells if has_letters(cell) and not _DATUM.fullmatch(cell)]
        is_category = len(cells) > 3 and 2 * len(set(cells)) <= len(cells)
        if column in roles or 2 * len(words) <= len(cells):
            continue
        if columns and (is_category or 3 * sum(map(is_sentence, words)) >= len(words)):
            continue
        if columns and "sound" not in roles.values() and 2 * sum(map(_is_proper, words)) <= len(words):
            row = next(row for row in rows if row[column] in words and not _is_proper(row[column]))
            raise FormatError(
                f"line {row.line}: '{row[column][:40]}' could be another term, or how '{row[columns[0]][:40]}' sounds, "
                "or a remark; add a first row that heads each column with 'term', 'sounds like' or 'notes'"
            )
        columns.append(column)
    return columns


def _is_proper(cell: str) -> bool:
    """Whether a cell is a name, unlike a sound with its stress in capitals, such as `shiv-AWN`."""
    return is_name(cell) and not _STRESSED.search(cell)


def _person(name: str) -> Iterator[Term]:
    """Yield a roster's name. `Curie, Marie` and `CURIE Marie` are never said in that order, so they give two terms."""
    words = name.split()
    family = " ".join(word for word in words if word.isupper() and len(word) > 1 and "." not in word)
    parts = [family, name[len(family) :]] if "," not in name and name.startswith(family) else name.split(",")
    for part in parts:
        for term in terms_in(part.strip()):
            words = [word.title() if word.isupper() and "." not in word else word for word in term.written.split()]
            yield replace(term, written=" ".join(words))


def _with_sound(terms: list[Term], sound: str) -> list[Term]:
    """Give a row's sound to its term. Among several, it goes to the name, or the order of names, that it is nearest."""
    if not (terms and has_letters(sound)) or _NO_VALUE.fullmatch(sound):
        return terms
    if len(terms) == 1:
        return [replace(terms[0], sound=sound)]
    from rapidfuzz.distance import Indel

    names = [term.written for term in terms]
    wholes = [" ".join(names), " ".join(reversed(names))] if " " in sound else []
    nearest = max([*names, *wholes], key=lambda name: Indel.normalized_similarity(fold(name), fold(sound)))
    return [Term(nearest, sound), *(term for term in terms if term.written != nearest)]
