"""What was really said in each segment of an archive, and which of its words and pauses cause its search damage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from earmark.archive.documents import search_language, tokens_in
from earmark.archive.prediction.positions import Positions
from earmark.archive.search.ranking import Query, parse_query
from earmark.evaluation.indexability.retrieval import Outcome, Retrieval, known_item_queries
from earmark.text.terms import SearchToken, analyse, terms_of
from earmark.transcript import Transcript, Word
from earmark.units import Floats

_QUERIES_PER_SEGMENT = 63_000 / 8_120  # the paper's number of queries, over the segments of the Earnings-21 corpus


class _Fault(NamedTuple):
    """A search term that a segment has too few times (`missing`) or too many, and the positions that are at fault."""

    missing: bool
    positions: list[int]


@dataclass(frozen=True)
class Checked:
    """A recording's automatic transcript together with its reference, which is what was really said."""

    name: str
    transcript: Transcript
    positions: Positions
    said: list[list[Word]]
    """Each segment's true words. A word's time is an instant: the middle of the word heard for it, or in a pause."""

    @cached_property
    def references(self) -> list[list[SearchToken]]:
        return [tokens_in(words, language) for words, language in zip(self.said, self.positions.languages, strict=True)]

    @classmethod
    def of(cls, name: str, transcript: Transcript, reference: Sequence[str]) -> "Checked":
        """Align the reference with the transcript, to give each true word a segment and a time."""
        positions = Positions.of(transcript)
        heard = [
            (token.text, number, segment.words[token.first], segment.words[token.last])
            for number, segment in enumerate(transcript.segments)
            for token in positions.tokens[number]
        ]
        expected = analyse(reference, search_language(transcript.language))
        places: dict[int, tuple[int, float]] = {}
        starts, done = [segment.start for segment in transcript.segments], (0, 0)
        texts = [token.text for token in expected], [text for text, *_ in heard]
        for a, b, size in Indel.opcodes(*texts).as_matching_blocks():
            missed, instead = a - done[0], b - done[1]
            opens = heard[done[1] - 1][3].end if done[1] else starts[0]
            closes = heard[b][2].start if b < len(heard) else transcript.segments[-1].end
            for step, token in enumerate(expected[done[0] : a + size]):
                if step >= missed or 2 * instead >= missed:
                    counterpart = (
                        b + step - missed if step >= missed else done[1] + (2 * step + 1) * instead // (2 * missed)
                    )
                    place = heard[counterpart][1], heard[counterpart][2].middle
                else:
                    instant = opens + (closes - opens) * (step + 0.5) / missed
                    place = max(int(np.searchsorted(starts, instant)) - 1, 0), instant
                for word in range(token.first, token.last + 1):
                    places.setdefault(word, place)
            done = a + size, b + size
        said: list[list[Word]] = [[] for _ in starts]
        for word, (number, instant) in places.items():
            own = slice(*positions.bounds[number : number + 2])
            instant = min(max(instant, positions.start[own][0] + 1e-3), positions.end[own][-1] - 1e-3)
            said[number].append(Word(reference[word], float(instant), float(instant)))
        return cls(name, transcript, positions, said)

    def faults(self, number: int) -> dict[str, _Fault]:
        """Return the faults of one segment, by search term."""
        first, last = self.positions.bounds[number : number + 2]
        wanted, found = (Counter(terms_of(tokens[number])) for tokens in (self.references, self.positions.tokens))
        said, words = self.said[number], [at for at in range(first, last) if self.positions.words[at].text]
        nearest = np.searchsorted(self.positions.start[first:last], [word.start for word in said], "right") - 1
        true, heard = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for token in self.references[number]:
            true[token.term].add(int(first + max(nearest[token.first], 0)))
        for token in self.positions.tokens[number]:
            heard[token.term].add(words[token.first])
        missing = {term: _Fault(True, sorted(true[term] - heard[term] or true[term])) for term in wanted - found}
        extra = {term: _Fault(False, sorted(heard[term] - true[term] or heard[term])) for term in found - wanted}
        return missing | extra


class Truth:
    """What a set of queries finds in recordings as they were said, and as they were recognised."""

    def __init__(
        self, recordings: Sequence[Checked], log: Sequence[str] | None = None, density: float = _QUERIES_PER_SEGMENT
    ) -> None:
        """The queries are those of the `log` or, without one, `density` sampled queries for each segment."""
        self.recordings = recordings
        references = [tokens for recording in recordings for tokens in recording.references]
        self.heard = [tokens for recording in recordings for tokens in recording.positions.tokens]
        if log is None:
            queries = known_item_queries(references, round(density * len(references)))
        else:
            languages = sorted({language for recording in recordings for language in recording.positions.languages})
            queries = [_parse_in_every_language(text, languages) for text in log]
        self.retrieval = Retrieval(references, queries)

    @cached_property
    def outcome(self) -> Outcome:
        return self.retrieval.compare(self.heard)

    def blame(self, found_anyway: Callable[[int, str], bool] = lambda *_: False) -> tuple[Floats, Floats]:
        """Return whether each position (a word or a pause) has a wrong or missing term, and the damage that it does.

        A query that is lost or gained is charged to the positions of its terms. If the segment has those terms right,
        its length made the difference, and all its faults share the charge. A missing term is not charged if it is
        `found_anyway` in the segment of that number, which leaves the lasting damage.
        """
        offsets = np.cumsum([0, *(len(recording.positions.words) for recording in self.recordings)]).tolist()
        faults = [recording.faults(n) for recording in self.recordings for n in range(len(recording.said))]
        segment_offsets = np.repeat(offsets[:-1], [len(recording.said) for recording in self.recordings]).tolist()
        count, retrieval = len(faults), self.retrieval
        pairs = retrieval.found(), retrieval.changes(self.heard, np.arange(count))[:2]
        before, after = (queries.astype(np.int64) * count + segments for queries, segments in pairs)
        charges: list[defaultdict[str, float]] = [defaultdict(float) for _ in faults]
        weights = retrieval.weights.tolist()
        for lost, cells in ((True, np.setdiff1d(before, after, True)), (False, np.setdiff1d(after, before, True))):
            for query, segment in zip((cells // count).tolist(), (cells % count).tolist(), strict=True):
                own = faults[segment]
                terms = [t for t in retrieval.queries[query].terms if t in own and own[t].missing == lost] or [""]
                for term in terms:
                    charges[segment][term] += weights[query] / len(terms)
        wrong, damage = np.zeros(offsets[-1]), np.zeros(offsets[-1])
        for segment, (own, offset, charged) in enumerate(zip(faults, segment_offsets, charges, strict=True)):
            for term, (missing, positions) in own.items():
                own_charge = 0 if missing and charged[term] and found_anyway(segment, term) else charged[term]
                for position in positions:
                    wrong[offset + position] = 1
                    damage[offset + position] += (own_charge + charged[""] / len(own)) / len(positions)
        return wrong, damage


def _parse_in_every_language(text: str, languages: Sequence[str]) -> Query:
    parsed = [parse_query(text, language) for language in languages]
    return Query(tuple(term for query in parsed for term in query.terms), parsed[0].phrases)
