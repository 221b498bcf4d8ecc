"""Carrying a recording's changes of speaker over to a new version of its text, where labels and times may differ."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from earmark.archive.ingest.matching import match, pairs_of
from earmark.archive.review.voices import Spoken, Voices
from earmark.archive.storage.relabellings import RelabellingRow
from earmark.archive.storage.utterances import Document
from earmark.captions.voices import NUMBERED
from earmark.transcript import Seconds


def carried_over(
    changes: Sequence[RelabellingRow], old: Mapping[int, Document], new: Mapping[int, Document]
) -> tuple[list[RelabellingRow], list[tuple[Seconds, str, str]]]:
    """Return the changes as they apply to the new segments, and each clash's time, kept name and name in the file.

    A change is left out if its words have all gone, or if it gave a voice the name that the file now gives it.
    """
    versions, carried = _Versions(Voices(old), Voices(new)), list[RelabellingRow]()
    for _, group in groupby(changes, attrgetter("correction")):
        own, made = list(group), list[RelabellingRow]()
        for change in own:
            made += versions.reassigned(change) if change.segment is not None else versions.renamed(change)
        carried += made
        versions.old.apply(own)
        versions.new.apply(made)
    return carried, versions.clashes()


class _Versions:
    def __init__(self, old: Voices, new: Voices) -> None:
        self.old, self.new = old, new
        before, after = ([spoken for spoken in voices.all() if spoken.word] for voices in (old, new))
        order, links = match(*([spoken.word for spoken in side if spoken.word] for side in (before, after)))
        self._now = {before[i]: after[order[j]] for i, j in pairs_of(links)}
        self._kept = set(self._now.values())
        self._named_anew = {now: now.speaker for was, now in self._now.items() if now.speaker != was.speaker}

    def clashes(self) -> list[tuple[Seconds, str, str]]:
        """Return where each name that is new in the file first gives way to a correction. A number is no name."""
        first: dict[tuple[str, str], Seconds] = {}
        for now, name in self._named_anew.items():
            if name and now.speaker and now.speaker != name and not re.fullmatch(NUMBERED, name):
                first.setdefault((now.speaker, name), now.start)
        return [(time, *names) for names, time in first.items()]

    def renamed(self, change: RelabellingRow) -> list[RelabellingRow]:
        """A name follows the voice: it goes to the label that has most of the same words, and mostly those."""
        labels = Counter(now.speaker for was, now in self._now.items() if was.speaker == change.before)
        for label, shared in labels.most_common(1):
            if label == change.after and change.before not in labels:
                return []
            if label and label != change.after and 2 * shared > sum(now.speaker == label for now in self._kept):
                return [change._replace(before=label)]
        return [change]

    def reassigned(self, change: RelabellingRow) -> Iterator[RelabellingRow]:
        """The stretch takes in the words that it had, and new ones in their place or in a sentence of theirs alone."""
        had = self.old.affected(change)
        kept = {self._now[was] for was in had if was in self._now}
        sentences = {now.sentence for now in kept} - {now.sentence for now in self._kept - kept}
        nearest = min(self._now, key=lambda was: abs(was.middle - (change.start + change.end) / 2), default=None)
        shift = self._now[nearest].start - nearest.start if nearest else 0.0
        start, end = change.start + shift, change.end + shift

        def belongs(now: Spoken) -> bool:
            return now in kept if now in self._kept else now.sentence in sentences or start <= now.middle <= end

        for segment, group in groupby(found := list(filter(belongs, self.new.all())), attrgetter("segment")):
            run = list(group)
            yield change._replace(segment=segment, start=run[0].start, end=max(now.end for now in run))
        if not found and not any(was.word for was in had):  # Its words were all typed into a pause.
            begun = [number for number, document in self.new.documents.items() if document.start <= end]
            yield from (change._replace(segment=number, start=start, end=end) for number in begun[-1:])
