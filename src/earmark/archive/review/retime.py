"""Giving times to corrected text. A word that stays keeps its times, and new words share those of the words removed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from earmark.formats.imported import NOMINAL_WORD
from earmark.text.words import word_key
from earmark.transcript import Seconds, Word, shared_by_length, to_millisecond

_SILENCE_SECONDS = 0.005


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice, int]]:
    """Yield each slice of old words, the slice that replaces it (either may be empty), and how many equal follow."""
    done = (0, 0)
    for a, b, size in Indel.opcodes(list(map(word_key, old)), list(map(word_key, new))).as_matching_blocks():
        yield slice(done[0], a), slice(done[1], b), size
        done = a + size, b + size


class Step(NamedTuple):
    """From `start` to `end`, the `new` words replace the `old` ones, and the whole segment then has these `words`."""

    start: Seconds
    end: Seconds
    old: Sequence[Word]
    new: Sequence[Word]
    words: Sequence[Word]


def changed_steps(old: Sequence[Word], new: Sequence[Word]) -> Iterator[Step]:
    """Yield a step for each run of words whose text or time differs. The other words keep their doubts."""
    keys = ([(word.text, word.start, word.end) for word in words] for words in (old, new))
    done, first, low = list[Word](), 0, 0
    for last, high, size in Indel.opcodes(*keys).as_matching_blocks():
        if changed := [*old[first:last], *new[low:high]]:
            done += new[low:high]
            start, end = min(word.start for word in changed), max(word.end for word in changed)
            yield Step(start, end, old[first:last], new[low:high], [*done, *old[last:]])
        done += old[last : last + size]
        first, low = last + size, high + size


def only_deletes(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether some words go, and the others change at most in their capitals and punctuation."""
    return len(new) < len(old) and all(come.start == come.stop for _, come, _ in differences(old, new))


def with_doubts_of(old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    """Give each word that is still in its place its earlier confidence, doubt and alternatives."""
    earlier = {_identity(word): word for word in old}
    return [replace(earlier.get(_identity(word), word), text=word.text) for word in new]


def deleted_stretches(step: Step) -> list[tuple[Seconds, Seconds]]:
    kept = set(map(_identity, step.new))
    runs = (list(run) for stays, run in groupby(step.old, lambda word: _identity(word) in kept) if not stays)
    return [(run[0].start, run[-1].end) for run in runs]


def _identity(word: Word) -> tuple[str, Seconds, Seconds]:
    return word_key(word.text), word.start, word.end


def with_passage(words: Sequence[Word], part: slice, texts: Sequence[str], start: Seconds, end: Seconds) -> list[Word]:
    """Return a segment's words with `texts` in the place of that `part`, which was heard from `start` to `end`."""
    before, old, after = words[: part.start], words[part], words[part.stop :]
    start, end = min([start, *(w.start for w in old)]), max([end, *(w.end for w in old)])
    start, end = max([start, *(w.end for w in before[-1:])]), min([end, *(w.start for w in after[:1])])
    return [*before, *retimed(old, texts, start, max(start, end)), *after]


def with_turns(
    words: Sequence[Word], turns: Sequence[slice], lines: Sequence[Sequence[str]], start: Seconds, end: Seconds
) -> list[Word]:
    """Like `with_passage`, with a line of texts for each speaker's turn in the passage.

    Each line may spread into the nearer half of the pauses around it. The middle of each pause stays silent, which is
    how the words' times later tell whose they are.
    """
    middles = [(words[turn.start - 1].end + words[turn.start].start) / 2 for turn in turns[1:]]
    opens = [start, *(to_millisecond(middle + _SILENCE_SECONDS) for middle in middles)]
    closes = [*(to_millisecond(middle - _SILENCE_SECONDS) for middle in middles), end]
    edited = list(words)
    for turn, texts, low, high in reversed(list(zip(turns, lines, opens, closes, strict=True))):
        edited = with_passage(edited, turn, texts, low, high)
    return edited


def with_times_of(
    edited: Sequence[Word],
    earlier: Sequence[Word],
    timed: Mapping[Word, tuple[Seconds, Seconds]],
    start: Seconds,
    end: Seconds,
) -> list[Word]:
    """When an edit is replayed, give its words the times that `timed` has for them as they were `earlier`.

    A run of such words is moved only if it then fits between its neighbours, and from `start` to `end`.
    """
    spans: dict[int, tuple[Seconds, Seconds] | None] = {}
    for gone, come, alike in differences(*([word.text for word in words] for words in (earlier, edited))):
        spans.update(enumerate(map(timed.get, earlier[gone.stop : gone.stop + alike]), come.stop))
    result = list(edited)
    for _, group in groupby(range(len(edited)), lambda place: bool(spans.get(place))):
        if run := {at: span for at in group if (span := spans.get(at))}:
            first, last = min(run), max(run) + 1
            opens = max([start, *(word.end for word in edited[:first][-1:])])
            closes = min([end, *(word.start for word in edited[last:][:1])])
            if all(a <= b for a, b in pairwise([opens, *chain(*run.values()), closes])):
                result[first:last] = (replace(edited[at], start=a, end=b) for at, (a, b) in run.items())
    return result


def retimed(old: Sequence[Word], texts: Sequence[str], start: Seconds, end: Seconds) -> list[Word]:
    """Return `texts` as fully confident words in the place of `old`, all between `start` and `end`."""
    times: list[tuple[Seconds, Seconds]] = []
    for gone, come, alike in differences([word.text for word in old], texts):
        replaced, typed, kept = old[gone], texts[come], [(w.start, w.end) for w in old[gone.stop : gone.stop + alike]]
        if len(replaced) == len(typed):
            times += [(word.start, word.end) for word in replaced]
        elif typed:
            opens, closes = times[-1][1] if times else start, kept[0][0] if kept else end
            if replaced and replaced[-1].end - replaced[0].start >= NOMINAL_WORD / 2 * len(typed):
                opens, closes = replaced[0].start, replaced[-1].end
            elif closes - opens < NOMINAL_WORD / 4 * len(typed):  # There is no room, so a neighbour gives up half.
                if times:
                    opens = sum(times[-1]) / 2
                    times[-1] = times[-1][0], round(opens, 3)
                elif kept:
                    closes = sum(kept[0]) / 2
                    kept[0] = round(closes, 3), kept[0][1]
            times += shared_by_length(typed, opens, max(closes - opens, 0))
        times += kept
    return [Word(text, *span, confidence=1.0) for text, span in zip(texts, times, strict=True)]
