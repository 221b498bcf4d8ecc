"""Reading a list of terms as people type it, telling it from running text, and writing one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice, pairwise

from earmark.formats.fields import FormatError
from earmark.formats.terms.documents import FileText
from earmark.formats.terms.entries import bare, has_letters, is_name, is_sentence, masked, on_line, terms_in
from earmark.formats.terms.tables import Sheet, role_of
from earmark.text.vocabulary import MOST_TERMS, Term

_BRACKETS = re.compile(r"\([^()]*\)")
_SEPARATOR = re.compile(r"[\t;|]|(?:(?<!\d),|,(?!\d))(?!\s*(?:Inc|Ltd|LLC|Jr|Sr)\b)")
_LABEL = re.compile(r"[^:=,;]{1,60}:\s")
_SOUNDED = re.compile(r"[^\W\d]{2}\W{0,2}=\W{0,2}[^\W\d][^=+*/()\d]*$")  # unlike most formulas
_LAST_LINK = re.compile(r"^(?:and|et)\s|^etc\W*$")
_LAST_PAIR = re.compile(r"([\w'’-]+) (?:and|et) ([\w'’-]+)\.?")
_SAMPLE_LINES, _SAMPLE_ENTRIES = 2000, 20_000
_MOST_IN_SENTENCES, _SOUNDED_SHARE = {"plain": 0.4, "notes": 0.1}, 0.2


def listed_terms(document: FileText) -> list[Term] | None:
    """Return the terms of a table or a list, or None for running text. Reading stops just past the limit on terms."""
    if document.kind == "prose":
        return None
    text, exported = document.text, document.kind == "table"
    table = Sheet.find(text, exported=exported)
    if not (table or exported or _is_list(text, _MOST_IN_SENTENCES[document.kind])):
        return None
    terms: dict[Term, None] = {}
    for term in table.terms() if table else read_list(text):
        terms[term] = None
        if len(terms) > MOST_TERMS:
            break
    return list(terms)


def _is_list(text: str, most_in_sentences: float) -> bool:
    """Whether the text is a list: only that share of its words is in sentences, or many of its terms have a sound."""
    entries = [[*islice(_entries(line), _SAMPLE_ENTRIES)] for _, line in islice(_lines(text), _SAMPLE_LINES)]
    words = in_sentences = sounded = 0
    for line in entries:
        words += (count := sum(len(entry.split()) for entry in line))
        sentences = sum(map(is_sentence, line))
        in_sentences += count if 10 * sentences >= len(line) else 0
        sounded += not sentences and any(map(_SOUNDED.search, line))
    return in_sentences <= most_in_sentences * words or sounded > _SOUNDED_SHARE * len(entries)


def read_list(text: str) -> Iterator[Term]:
    lines = list(islice(rest := _lines(text), 2))
    if len(lines) > 1 and role_of(lines[0][1]) in ("term", "person") and masked(lines[0][1]) == lines[0][1]:
        del lines[0]
    for part in (lines, rest):
        for number, line in part:
            with on_line(number):
                before = ""
                for entry in _entries(line):
                    if "=" in before and line.count("=") == 1 and entry[0].islower() and not is_name(entry):
                        raise FormatError(f"'{entry[:40]}' could be a term or a second sound; give each its own line")
                    yield from terms_in(before := entry)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that hold entries, with their numbers. One that ends with a colon is a heading."""
    for number, line in enumerate(StringIO(text), 1):
        if line.strip():
            line = "\t".join(filter(None, map(bare, line.split("\t")))) if bare(line) else ""
            if (has_letters(line) or "=" in line.strip("=")) and not line.rstrip("*_").endswith(":"):
                yield number, line


def _entries(line: str) -> Iterator[str]:
    """Yield the parts of a line between its commas, without a label such as `Students:` before them."""
    hidden = _BRACKETS.sub(lambda found: "x" * len(found[0]), masked(line))
    cuts = [found.start() for found in _SEPARATOR.finditer(hidden)]
    start = 0
    if cuts and (label := _LABEL.match(hidden)):
        is_label = role_of(label[0]) or is_name(line[label.end() : cuts[0]]) or len(cuts) > 2
        start, cuts = (label.end(), cuts) if is_label else (0, [])  # the commas may be those of a definition
    for before, end in pairwise([start - 1, *(cut for cut in cuts if cut >= start), len(line)]):
        entry = line[before + 1 : end].strip()
        yield from filter(None, _last_entries(entry) if cuts and end == len(line) else [entry])


def _last_entries(entry: str) -> list[str]:
    """The end of a line of commas may be `and Noé`, `etc.` or `Maël and Noé`."""
    pair = _LAST_PAIR.fullmatch(entry)
    return [*pair.groups()] if pair and all(map(is_name, pair.groups())) else [_LAST_LINK.sub("", entry)]


def write_list(terms: Iterable[Term]) -> str:
    """Return a list that reads back as the same terms. Quotes protect any that would be taken for something else."""
    return "".join(
        f"{_protected(term.written)} = {_protected(term.sound)}\n" if term.sound else f"{_protected(term.written)}\n"
        for term in terms
    )


def _protected(text: str) -> str:
    with suppress(FormatError):
        plain = not (is_sentence(text) or role_of(text) or set(text) & set(',"“”«»'))
        if plain and [term.written for term in read_list(text)] == [text]:
            return text
    return '"{}"'.format(text.replace('"', '""'))
