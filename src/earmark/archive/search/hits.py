"""Searching an archive: ranked hits, each with its time and an excerpt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain

from earmark.archive.documents import tokens_in
from earmark.archive.records import Entry, Hit
from earmark.archive.search.guesses import Guess, by_alternative, by_sound
from earmark.archive.search.index import Index
from earmark.archive.search.lookup import Scope, ranked
from earmark.archive.search.names import Name
from earmark.archive.search.ranking import Phrase, Query, names_in, parse_queries
from earmark.archive.storage.speakers import speaker_key
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.text.terms import SearchToken, written_tokens
from earmark.text.words import split_punctuation

MOST_HITS = 10_000

_EXCERPT_WORDS, _LEAD_WORDS = 26, 7  # The lead is the part of an excerpt before the word that the hit plays from.
_MOST_CANDIDATES = 4 * MOST_HITS
_SEGMENTS_READ_FOR_A_HIT, _FEWEST_SEGMENTS_READ, _MOST_SEGMENTS_READ = 2, 50, 400
_FAIR_PROBABILITY = 0.15
"""A guess needs this much if it is for only a part of the query, or is not the reason for its segment's hit."""

_Match = tuple[int, int]
"""The indices of the first and the last word of a match."""


def search(
    store: Store, index: Index, text: str, limit: int, recording: str | None, speaker: str | None, *, exact: bool
) -> list[Hit]:
    """Return the best hits for a query, which is parsed in each of the archive's languages.

    Unless it is `exact`, guesses fill the room that the exact hits leave.
    """
    if not 1 <= limit <= MOST_HITS:
        raise EarmarkError(f"the limit must be from 1 to {MOST_HITS:,}, not {limit}")
    number = None if recording is None else store.recordings.id_of(recording)
    scope = Scope(
        () if number is None else (number,), None if speaker is None else store.speakers.named(speaker, number)
    )
    languages = store.segments.languages()
    hits = _exact_hits(store, index, parse_queries(text, languages), limit, scope)
    if exact or len(hits) == limit:
        return hits
    names = [Name(words, language) for language in languages for words in names_in(text, language)]
    guesses = _guesses(store, index, names, scope, limit, Counter(hit.recording for hit in hits))
    return _with_guesses(store, hits, guesses, scope.speaker)[:limit]


def _exact_hits(store: Store, index: Index, queries: Sequence[Query], limit: int, scope: Scope) -> list[Hit]:
    hits, seen, wanted = list[Hit](), set[int](), 2 * limit if any(query.phrases for query in queries) else limit
    while True:
        candidates = ranked(index, queries, wanted, scope)
        with store.reading():  # A segment that has just been removed may still be in the index, but has no row.
            for segment, score in candidates:
                if len(hits) < limit and segment not in seen:
                    seen.add(segment)
                    entry = store.segments.find(segment)
                    if entry and (hit := _hit(_Text(store, entry, scope.speaker), score, queries)):
                        hits.append(hit)
        if len(hits) == limit or len(candidates) < wanted or wanted >= _MOST_CANDIDATES:
            return hits
        wanted *= 4


def _guesses(
    store: Store, index: Index, names: Sequence[Name], scope: Scope, limit: int, exact: Counter[str]
) -> Iterator[Guess]:
    """The names share the reading, which is most of a search's time."""
    segments = min(max(_SEGMENTS_READ_FOR_A_HIT * limit, _FEWEST_SEGMENTS_READ), _MOST_SEGMENTS_READ)
    for name in names:
        share = segments // sum(other.language == name.language for other in names)
        found = chain(
            by_alternative(store, index, name, scope, share), by_sound(store, index, name, scope, share, exact)
        )
        is_part = len(name.words) < len(names[0].words)
        yield from (guess for guess in found if not is_part or guess.probability >= _FAIR_PROBABILITY)


def _with_guesses(store: Store, exact: Sequence[Hit], guesses: Iterator[Guess], speaker: str | None) -> list[Hit]:
    """Add a hit for each other segment that has guesses. An exact hit keeps its place, and only gains their edits."""
    hits = {hit.segment: hit for hit in exact}
    by_segment: dict[int, tuple[_Text, list[Guess]]] = {}
    for guess in sorted(guesses, key=lambda g: (g.match, -g.probability, g.entry.segment, g.first)):
        text, kept = by_segment.get(guess.entry.segment) or (_Text(store, guess.entry, speaker), [])
        clear = all(guess.edit.end <= other.edit.start or other.edit.end <= guess.edit.start for other in kept)
        leads = not kept and guess.entry.segment not in hits
        if clear and (leads or guess.probability >= _FAIR_PROBABILITY) and text.counts(guess.first, guess.stop - 1):
            by_segment[guess.entry.segment] = text, [*kept, guess]
    edits = {n: tuple(g.edit for g in sorted(own, key=lambda g: g.first)) for n, (_, own) in by_segment.items()}
    for segment, (text, own) in by_segment.items():
        if segment not in hits:
            matches = [(guess.first, guess.stop - 1) for guess in own]
            hits[segment] = replace(_hit_at(text, own[0].probability, matches[0], matches), match=own[0].match)
    return [replace(hit, edits=edits.get(segment, ())) for segment, hit in hits.items()]


def occurrences(tokens: Sequence[SearchToken], phrase: Sequence[str]) -> list[_Match]:
    texts, size = [token.text for token in tokens], len(phrase)
    return [
        (tokens[at].first, tokens[at + size - 1].last)
        for at, text in enumerate(texts)
        if text == phrase[0] and texts[at : at + size] == list(phrase)
    ]


class _Text:
    """A segment's words and tokens, followed by as many of the next segments' as a phrase needs."""

    def __init__(self, store: Store, entry: Entry, speaker: str | None) -> None:
        self.entry, self.words = entry, list(entry.words)
        self.tokens = tokens_in(entry.words, entry.language)
        self.utterances = [utterance for utterance in entry.utterances for _ in utterance.words]
        """The utterance that each word is in."""
        self._store, self._last, self._speaker = store, entry.segment, speaker

    def counts(self, first: int, last: int) -> bool:
        """Whether a match starts in this segment, and is all said by the wanted speaker if there is one."""
        if first >= len(self.entry.words) or self._speaker is None:
            return first < len(self.entry.words)
        names = {utterance.speaker for utterance in self.utterances[first : last + 1]}
        return all(name and speaker_key(name) == speaker_key(self._speaker) for name in names)

    def shown(self, length: int) -> list[str]:
        """Return the texts of the first words, with a dash wherever another person starts to speak."""
        speakers = [utterance.speaker for utterance in self.utterances]
        changes = (place > 0 and speakers[place - 1] != speakers[place] for place in range(length))
        return ["– " * changed + word.text for changed, word in zip(changes, self.words, strict=False)]

    @cached_property
    def written(self) -> list[SearchToken]:
        return written_tokens([word.text for word in self.words])

    def starting_here(self, phrase: Phrase) -> list[_Match]:
        """Return the phrase's matches that start in this segment. Exact spellings, if any, exclude the others."""
        for tokens, wanted in ((self.written, phrase.written), (self.tokens, phrase.analysed)):
            while wanted and self._may_run_on(tokens, wanted) and self._extend():
                pass
            if wanted and (found := [m for m in occurrences(tokens, wanted) if self.counts(*m)]):
                return found
        return []

    def _may_run_on(self, tokens: Sequence[SearchToken], wanted: Sequence[str]) -> bool:
        """Whether the tokens end with a beginning of the phrase that starts in this segment."""
        return any(
            tokens[-size].first < len(self.entry.words) and all(t.text == w for t, w in zip(tokens[-size:], wanted))  # noqa: B905
            for size in range(1, min(len(wanted), len(tokens) + 1))
        )

    def _extend(self) -> bool:
        if (following := self._store.segments.following(self._last)) is None:
            return False
        more_written = written_tokens([word.text for word in following.words])
        more_tokens = tokens_in(following.words, following.language)
        for tokens, more in ((self.written, more_written), (self.tokens, more_tokens)):
            tokens += [t._replace(first=t.first + len(self.words), last=t.last + len(self.words)) for t in more]
        self.words += following.words
        self.utterances += [utterance for utterance in following.utterances for _ in utterance.words]
        self._last = following.segment
        return True


def _hit(text: _Text, score: float, queries: Sequence[Query]) -> Hit | None:
    """Return the segment's hit, if any. It plays from the longest phrase, or else where most query terms show."""
    phrases, terms = list[_Match](), set[str]()
    for query in queries:
        if all(found := [text.starting_here(phrase) for phrase in query.phrases]):
            phrases += [match for matches in found for match in matches]
            terms.update(term for family in query.unquoted for term in family)
    words = [token for token in text.tokens if token.term in terms and text.counts(token.first, token.first)]
    if phrases:
        anchor = min(phrases, key=lambda match: (match[0] - match[1], match[0]))
    elif words:
        shown = ({t.term for t in words if 0 <= t.first - w.first < _EXCERPT_WORDS - _LEAD_WORDS} for w in words)
        best = min((-len(within), word.first, word.last) for within, word in zip(shown, words, strict=True))
        anchor = best[1:]
    else:
        return None
    return _hit_at(text, score, anchor, phrases + [(token.first, token.last) for token in words])


def _hit_at(text: _Text, score: float, anchor: _Match, matches: Sequence[_Match]) -> Hit:
    entry, (first, last) = text.entry, anchor
    length = max(len(entry.words), *(end + 1 for _, end in matches))
    excerpt, highlights = _excerpt(text.shown(length), first, matches)
    time, said = entry.words[first].start, text.utterances[first]
    return Hit(
        *(entry.recording, entry.segment, entry.start, entry.end, time, round(score, 4), excerpt, highlights),
        speaker=said.speaker,
        speaker_confidence=said.speaker_confidence,
        speaker_doubtful=said.speaker_doubtful,
        written=split_punctuation(" ".join(word.text for word in text.words[first : last + 1]))[1],
    )


def _excerpt(words: Sequence[str], anchor: int, matches: Sequence[_Match]) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Return the text around the word at index `anchor`, and the slices of that text to highlight."""
    first = max(min(anchor - _LEAD_WORDS, len(words) - _EXCERPT_WORDS), 0)
    texts = ["…"] * (first > 0) + list(words[first : first + _EXCERPT_WORDS])
    places = range(first - (first > 0), first + _EXCERPT_WORDS)
    marked, highlights = {place for low, high in matches for place in range(low, high + 1)}, list[tuple[int, int]]()
    for place, text, offset in zip(places, texts, accumulate((len(t) + 1 for t in texts), initial=0), strict=False):
        if place in marked and place >= first:
            opening, body, _ = split_punctuation(text)
            start = highlights.pop()[0] if highlights and highlights[-1][1] == offset - 1 else offset + len(opening)
            highlights.append((start, offset + len(opening) + len(body)))
    return " ".join(texts + ["…"] * (first + _EXCERPT_WORDS < len(words))), tuple(highlights)
