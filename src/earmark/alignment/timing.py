"""The times of typed words, and the speech that no typed word stands for."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from earmark.alignment.comparison import Comparison
from earmark.alignment.tokens import HESITATION
from earmark.text.stopwords import STOP_WORDS
from earmark.transcript import GAP, Gap, Seconds, shared_by_length, to_millisecond

Times = tuple[Seconds, Seconds]

_USUAL_WORD_SECONDS, _SHORT_WORD_SECONDS, _MOST_BORROWED_SECONDS = 0.3, 0.06, 0.12
_LONGEST_NOTE_SECONDS = 5.0
_REPEAT_REACH, _SMALL_WORD_WORTH, _LEAST_GAP_WORTH = 4, 0.4, 0.85
_FILLERS = {
    "en": "you know|i mean|sort of|kind of|like|well|so|right|okay|yeah|yep|oh|huh|actually|basically",
    "fr": "en fait|du coup|tu vois|tu sais|vous voyez|vous savez|quoi|voila|bon|ben|bah|hein|ouais|ah|oh|donc|enfin",
}
_NEGATIONS = frozenset("no not never pas jamais non".split())


def timed(comparison: Comparison) -> tuple[list[Times], list[Gap]]:
    """Return each typed word's times, and the gaps."""
    times, wordless = _paired_times(comparison), comparison.wordless
    gaps = _merged([*wordless, *_untyped(comparison)])
    starts, missed, filled = [gap.start for gap in gaps], set(wordless), set[Gap]()
    for is_unpaired, group in groupby(range(len(times)), lambda place: comparison.spans[place] is None):
        if is_unpaired:
            places = list(group)
            first, stop = places[0], places[-1] + 1
            low = times[first - 1][1] if first else 0.0
            high = max(times[stop][0], low) if stop < len(times) else float("inf")
            inside = gaps[bisect_left(starts, low) : bisect_left(starts, high)]
            gap = next((gap for gap in inside if _may_fill(comparison, places, gap, gap in missed)), None)
            filled.update([gap] if gap else [])
            start, end = (gap.start, min(gap.end, high)) if gap else _room(comparison, times, first, stop, low, high)
            times[first:stop] = shared_by_length((comparison.script[n].text for n in places), start, end - start)
    return times, [gap for gap in gaps if gap not in filled]


def _paired_times(comparison: Comparison) -> list[Times]:
    """A heard word's tokens share its time. A word that is not paired gets its times later."""
    keys, bounds, tokens = comparison.heard.side.keys, comparison.heard.bounds.tolist(), list[Times]()
    for word, (first, stop) in zip(comparison.words, pairwise(bounds), strict=True):
        tokens += shared_by_length(keys[first:stop], word.start, word.end - word.start)
    times = [(tokens[s[0]][0], max(tokens[s[0]][1], tokens[s[1]][1])) if s else (0.0, 0.0) for s in comparison.spans]
    for typed, heard in comparison.differences:
        if len(typed) == 1 and comparison.agreed[typed.start]:  # "1910" lasts for all of "nineteen hundred and ten"
            start, end = comparison.words[heard.start].start, comparison.words[heard.stop - 1].end
            times[typed.start] = start, max(start, end)
    return times


def _may_fill(comparison: Comparison, places: Sequence[int], gap: Gap, is_wordless: bool) -> bool:
    """A note such as `(inaudible)` stands for a little speech, and words for speech that the recogniser missed."""
    words = [comparison.script[place] for place in places]
    if any(word.text == GAP for word in words):
        return False
    if all(word.in_note for word in words):
        return gap.end - gap.start <= _LONGEST_NOTE_SECONDS and (is_wordless or _is_unclear(words[0].text))
    return is_wordless and gap.end - gap.start <= _LONGEST_NOTE_SECONDS + len(words)


def _is_unclear(note: str) -> bool:
    return bool(re.search(r"(?i)inaudib|unintellig|unclear|indistinct|incompr|crosstalk|\?\?|xx", note))


def _room(comparison: Comparison, times: list[Times], first: int, stop: int, low: Seconds, high: Seconds) -> Times:
    """Return the time for words that were not heard: the pause beside their sentence, and a little of their neighbours.

    No neighbour moves by more than that, so a long passage that was never said gets almost no time.
    """
    script, usual = comparison.script, _USUAL_WORD_SECONDS * (stop - first)
    if stop == len(times):
        high = low  # the audio may end here
    if high - low >= usual:
        leads_on = not first or (script[first].opens and not script[stop].opens)
        return (high - usual, high) if leads_on else (low, low + usual)
    lacking = max(_SHORT_WORD_SECONDS * (stop - first) - (high - low), 0)
    if first:
        start, end = times[first - 1]
        low = to_millisecond(end - min(lacking, _MOST_BORROWED_SECONDS, (end - start) / 2))
        times[first - 1] = start, low
    elif stop < len(times):
        start, end = times[stop]
        high = to_millisecond(start + min(lacking, _MOST_BORROWED_SECONDS, (end - start) / 2))
        times[stop] = high, end
    return low, high


def _untyped(comparison: Comparison) -> Iterator[Gap]:
    """Yield the heard speech that the text lacks, unless it is what typists clean away: fillers and repeats."""
    for is_typed, group in groupby(range(len(comparison.words)), comparison.accounted.__getitem__):
        places = list(group)
        if not is_typed and _worth(comparison, places[0], places[-1] + 1) >= _LEAST_GAP_WORTH:
            words = comparison.words[places[0] : places[-1] + 1]
            yield Gap(min(word.start for word in words), max(word.end for word in words))


def _worth(comparison: Comparison, first: int, stop: int) -> float:
    """Return about how many meaningful words were said in these heard words."""
    heard, language = comparison.heard, comparison.language
    keys, own = heard.side.keys, heard.tokens_of(first, stop)
    near = {*keys[max(own.start - _REPEAT_REACH, 0) : own.start], *keys[own.stop : own.stop + _REPEAT_REACH]}
    fillers = rf"(?<!\S)(?:{_FILLERS.get(language, HESITATION)}|{HESITATION})(?!\S)"
    plain = re.sub(fillers, lambda found: " " * found[0].count(" "), " ".join(keys[own])).split(" ")
    worth = 0.0
    for key, owner in zip(plain, heard.owners[own], strict=True):
        if key and not any(other.startswith(key) for other in near):
            is_small = key in STOP_WORDS.get(language, ()) and key not in _NEGATIONS
            sure = comparison.words[owner].confidence
            worth += (_SMALL_WORD_WORTH if is_small else 1) * (1 if sure is None else sure)
    return worth


def _merged(gaps: Sequence[Gap]) -> list[Gap]:
    merged: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: gap.start):
        if merged and gap.start <= merged[-1].end:
            merged[-1] = Gap(merged[-1].start, max(gap.end, merged[-1].end))
        else:
            merged.append(gap)
    return merged
