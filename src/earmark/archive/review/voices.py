"""Who says each word of a recording, as changes of speaker are applied one after another to its file's labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

from earmark.archive.storage.relabellings import RelabellingRow
from earmark.archive.storage.utterances import Document, Utterance
from earmark.transcript import Seconds, Word


@dataclass(slots=True, eq=False)
class Spoken:
    """An original word with its speaker or, without a `word`, a stretch that holds typed words only."""

    segment: int
    sentence: Utterance
    word: Word | None
    start: Seconds
    end: Seconds
    speaker: str | None
    confidence: float | None

    @property
    def middle(self) -> Seconds:
        return (self.start + self.end) / 2


class Voices:
    def __init__(self, documents: Mapping[int, Document]) -> None:
        self.documents, self._is_changed = documents, False
        self._spoken = {number: list(_spoken_in(number, document)) for number, document in documents.items()}

    def all(self) -> list[Spoken]:
        return [spoken for own in self._spoken.values() for spoken in own]

    def names(self) -> set[str]:
        return {spoken.speaker for spoken in self.all() if spoken.speaker}

    def affected(self, change: RelabellingRow) -> list[Spoken]:
        if change.segment is None:
            return [spoken for spoken in self.all() if spoken.speaker == change.before]
        return [spoken for spoken in self._spoken[change.segment] if change.start <= spoken.middle <= change.end]

    def apply(self, changes: Iterable[RelabellingRow]) -> None:
        """Make one correction's changes, unless it is undone. Each acts on the speakers as they were before any."""
        for change, affected in [(change, self.affected(change)) for change in changes if not change.undone]:
            self._give(change, affected)
            self._is_changed = True

    def settle(self) -> None:
        """If the corrections have left one speaker who says everything, no word can be anyone else's."""
        if self._is_changed and len({spoken.speaker for spoken in self.all()}) == 1:
            for spoken in self.all():
                spoken.confidence = 1.0

    def _give(self, change: RelabellingRow, affected: list[Spoken]) -> None:
        """A speaker whom someone chose for certain words is no longer doubtful there."""
        if change.segment is not None and not affected:
            own, typed = self._spoken[change.segment], Utterance(change.start, change.end, 0, None, None)
            affected = [Spoken(change.segment, typed, None, change.start, change.end, None, None)]
            own.insert(sum(spoken.middle < change.start for spoken in own), affected[0])
        for spoken in affected:
            spoken.speaker, spoken.confidence = change.after, spoken.confidence if change.segment is None else 1.0

    def utterances(self, segment: int) -> tuple[Utterance, ...]:
        """Return the segment's utterances. A sentence is cut in two where its speaker now changes."""
        found = []
        for (sentence, *voice), group in groupby(self._spoken[segment], _voice_in_sentence):
            run = list(group)
            size = sum(spoken.word is not None for spoken in run)
            span = sentence[:2] if size == sentence.size else (run[0].start, max(spoken.end for spoken in run))
            found.append(Utterance._make((*span, size, *voice)))
        return tuple(found) if found[1:] or found[0].speaker else ()


def _voice_in_sentence(spoken: Spoken) -> tuple[Utterance, str | None, float | None]:
    return spoken.sentence, spoken.speaker, spoken.confidence


def _spoken_in(number: int, document: Document) -> Iterator[Spoken]:
    for sentence, (first, last) in zip(document.sentences, pairwise(document.bounds(document.words)), strict=True):
        voice = sentence.speaker, sentence.speaker_confidence
        yield from (Spoken(number, sentence, word, word.start, word.end, *voice) for word in document.words[first:last])
        if first == last:
            yield Spoken(number, sentence, None, sentence.start, sentence.end, *voice)
