"""Searching an archive: ranked hits, each with its time and an excerpt."""

from collections.abc import Sequence
from itertools import accumulate

from earmark.archive.index import Index
from earmark.archive.ranking import Query, parse_query
from earmark.archive.records import Entry, Hit
from earmark.archive.segments import tokens_in
from earmark.archive.store import ENTRY, Store, entry_of
from earmark.errors import EarmarkError
from earmark.text.terms import Token
from earmark.text.words import split_punctuation

MOST_HITS = 10_000

_EXCERPT, _LEAD = 26, 7


def search(store: Store, index: Index, text: str, limit: int) -> list[Hit]:
    """The query is read in each of the archive's languages."""
    if not 1 <= limit <= MOST_HITS:
        raise EarmarkError(f"the limit must be from 1 to {MOST_HITS:,}, not {limit}")
    readings = {code: parse_query(text, code) for (code,) in store.rows("SELECT code FROM languages")}
    ranked = index.ranked(list(dict.fromkeys(readings.values())), limit)
    with store.reading():  # a segment that has just been removed gives no row
        rows = [(row, score) for segment, score in ranked for row in store.rows(f"{ENTRY} WHERE s.id = ?", segment)]
    return [_hit(entry_of(row), score, list(readings.values())) for row, score in rows]


def occurrences(tokens: Sequence[Token], phrase: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last word of each place where the tokens spell the phrase."""
    texts, size = [token.text for token in tokens], len(phrase)
    return [
        (tokens[at].first, tokens[at + size - 1].last)
        for at, text in enumerate(texts)
        if text == phrase[0] and texts[at : at + size] == list(phrase)
    ]


def _hit(entry: Entry, score: float, readings: Sequence[Query]) -> Hit:
    """The excerpt is the stretch that shows most of the query."""
    tokens, terms = tokens_in(entry.words, entry.language), {term for query in readings for term in query.terms}
    matches = [(token.first, token.last, token.term, 1) for token in tokens if token.term in terms]
    for phrase in {phrase for query in readings for phrase in query.phrases}:
        matches += [(first, last, " ".join(phrase), 100) for first, last in occurrences(tokens, phrase)]

    def shown(match: tuple[int, int, str, int]) -> tuple[int, int]:
        within = {(what, weight) for first, _, what, weight in matches if 0 <= first - match[0] < _EXCERPT - _LEAD}
        return sum(weight for _, weight in within), -match[0]

    anchor = max(matches, key=shown)[0] if matches else 0
    first = max(min(anchor - _LEAD, len(entry.words) - _EXCERPT), 0)
    texts = ["…"] * (first > 0) + [word.text for word in entry.words[first : first + _EXCERPT]]
    places = range(first - (first > 0), first + _EXCERPT)
    marked, highlights = {place for low, high, *_ in matches for place in range(low, high + 1)}, list[tuple[int, int]]()
    for place, text, offset in zip(places, texts, accumulate((len(t) + 1 for t in texts), initial=0), strict=False):
        if place in marked and place >= first:
            opening, body, _ = split_punctuation(text)
            start = highlights.pop()[0] if highlights and highlights[-1][1] == offset - 1 else offset + len(opening)
            highlights.append((start, offset + len(opening) + len(body)))
    excerpt = " ".join(texts + ["…"] * (first + _EXCERPT < len(entry.words)))
    time = entry.words[anchor].start if entry.words else entry.start
    return Hit(
        entry.recording, entry.segment, entry.start, entry.end, time, round(score, 4), excerpt, tuple(highlights)
    )
