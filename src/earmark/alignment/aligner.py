"""Making the timed transcript of a typed text, from what the recogniser heard in its recording."""

import logging
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, pairwise
from statistics import fmean, mode

from earmark.alignment.comparison import Comparison
from earmark.alignment.doubts import chances_said
from earmark.alignment.listening import Answers
from earmark.alignment.script import Script
from earmark.alignment.timing import timed
from earmark.confidence.thresholds import marked
from earmark.formats.segmenting import cut_on_silences
from earmark.formats.typed.labels import possible_label
from earmark.transcript import GAP, OUR_ORIGIN, Gap, Segment, Transcript, Word

_log = logging.getLogger(__name__)

ORIGIN = f"{OUR_ORIGIN}aligned"
THRESHOLD = 0.5

_AGREED, _OFFER_UNDER = 0.999, 0.9
_HEARD_TITLE, _HEARD_PREFACE, _TITLE_WORDS = 0.5, 0.3, 16
_FEWEST_DOUBTS, _DRAFT_SHARE = 10, 0.9
_FEWEST_TURN_WORDS, _MOST_LABEL_WORDS = 4, 8


def compare(script: Script, heard: Transcript) -> Comparison:
    return Comparison(script, heard.words, heard.language or "", sorted(heard.gaps, key=lambda gap: gap.start))


def aligned(comparison: Comparison, heard: Transcript, answers: Answers, name: object) -> Transcript:
    """Return the typed words with their times, confidences and speakers. Notes for the user begin with `name`."""
    if named := _with_only_speaker(comparison):
        comparison = compare(named, heard)
    if left_out := _unheard_headings(comparison):
        words = [word.text for word in comparison.script if word.heading in left_out]
        shown = " ".join([*words[:6], "…", *words[-4:]] if words[11:] else words)
        _log.info("%s: left out titles and the like, which nobody says (%d words): %s", name, len(words), shown)
        comparison = compare([word for word in comparison.script if word.heading not in left_out], heard)
    times, gaps = timed(comparison)
    typed = [Word(word.text, *own) for word, own in zip(comparison.script, times, strict=True)]
    segments = _segments(comparison, _judged(comparison, typed, answers), _gap_signs(typed, gaps), heard)
    return Transcript(heard.language, tuple(segments), tuple(gaps), ORIGIN, heard.tracks)


def _with_only_speaker(comparison: Comparison) -> Script | None:
    """A text of one turn cannot show that its opening `Marie:` is a name. It is one if it was not heard."""
    script = comparison.script
    if any(word.speaker for word in script):
        return None
    speech = next((n for n, word in enumerate(script) if word.heading is None), 0)
    alone = next((n for n in reversed(range(speech)) if script[n].opens), 0)  # on its own line, it is like a title
    for first in (speech, alone):
        texts = [word.text for word in script[first : first + _MOST_LABEL_WORDS]]
        stop = next((first + n + 1 for n, text in enumerate(texts) if text.endswith(":")), -1)
        label = possible_label(" ".join(texts[: stop - first])) if speech <= stop < len(script) else None
        if label and label.name[0].isupper() and not label.text and not comparison.agreed[first:stop].any():
            said = [replace(word, speaker=label.name) for word in script[stop:]]
            return [*script[:first], replace(said[0], opens=True), *said[1:]]
    return None


def _unheard_headings(comparison: Comparison) -> set[int | None]:
    """Return the headings to leave out. Once one is heard, those that follow it stay if anything was said there."""
    left_out, follows_speech = set[int | None](), False
    for heading, group in groupby(range(len(comparison.script)), lambda place: comparison.script[place].heading):
        places = list(group)
        least = _HEARD_TITLE if len(places) <= _TITLE_WORDS else _HEARD_PREFACE
        is_heard = comparison.agreed[places].mean() >= least
        is_spoken = is_heard or (follows_speech and all(comparison.spans[place] for place in places))
        follows_speech = heading is not None and is_spoken
        if heading is not None and not is_spoken:
            left_out.add(heading)
    kept = (word.heading not in left_out for word in comparison.script)
    return left_out if any(compress(comparison.agreed, kept)) else set()


def _judged(comparison: Comparison, words: Sequence[Word], answers: Answers) -> list[Word]:
    """A note or a filler that was not heard gets no confidence, nor does a word where the recogniser gave up."""
    judged, is_draft = list(words), _is_draft(comparison)
    for place in comparison.agreed.nonzero()[0].tolist():
        judged[place] = replace(words[place], confidence=_AGREED)
        if is_draft and (span := comparison.spans[place]):
            own = comparison.words[comparison.heard.owners[span[0]]]
            judged[place] = replace(words[place], confidence=own.confidence, alternatives=own.alternatives)
    for place, chance, heard in chances_said(comparison, answers):
        judged[place] = replace(words[place], confidence=chance, alternatives=(heard,) * (chance < _OFFER_UNDER))
    return [marked(word, THRESHOLD) for word in judged]


def _is_draft(comparison: Comparison) -> bool:
    """Whether the text is earmark's own, hardly corrected. Its agreement with the recogniser then proves nothing.

    A person types only about half of the recogniser's doubtful words, since the rest are wrong.
    """
    agreed = set(comparison.heard.owners[comparison.partners[comparison.same]].tolist())
    kept = [n in agreed for n, word in enumerate(comparison.words) if word.doubtful and comparison.accounted[n]]
    return len(kept) >= _FEWEST_DOUBTS and fmean(kept) >= _DRAFT_SHARE


def _segments(comparison: Comparison, words: Sequence[Word], signs: set[int], heard: Transcript) -> Iterator[Segment]:
    """Yield a segment for each sentence. If the text names nobody, the speakers are those that were heard."""
    script, sources = comparison.script, _sources(comparison, heard)
    is_named = any(word.speaker for word in script)
    cuts = [n for n, word in enumerate(script) if not n or word.opens or words[n].start < words[n - 1].start]
    for first, stop in pairwise([*cuts, len(script)]):
        sentence = [place for place in range(first, stop) if place not in signs]
        for turn in filter(None, [sentence] if is_named else _turns(sentence, sources)):
            own = [sources[place] for place in turn]
            speaker, confidence = (script[first].speaker, None) if is_named else _heard_speaker(own)
            language = mode(segment.language for segment in own)
            for part in cut_on_silences([words[place] for place in turn]):
                end = max(word.end for word in part)
                yield Segment(part[0].start, end, tuple(part), speaker, language, speaker_confidence=confidence)


def _heard_speaker(sources: Sequence[Segment]) -> tuple[str | None, float | None]:
    """Return the speaker of most of the words, and the recogniser's mean confidence in that speaker."""
    speaker = mode(segment.speaker for segment in sources)
    sure = [s.speaker_confidence for s in sources if s.speaker == speaker and s.speaker_confidence is not None]
    return speaker, round(fmean(sure), 3) if sure else None


def _gap_signs(words: Sequence[Word], gaps: Sequence[Gap]) -> set[int]:
    """Return the places of each typed `[…]` that lies at a gap. It is that gap, and would otherwise be shown twice."""
    starts, signs = [gap.start for gap in gaps], set()
    for place in (place for place, word in enumerate(words) if word.text == GAP):
        low = words[place - 1].start if place else 0
        high = words[place + 1].end if place + 1 < len(words) else float("inf")
        if bisect_left(starts, low) < bisect_left(starts, high):
            signs.add(place)
    return signs


def _sources(comparison: Comparison, heard: Transcript) -> list[Segment]:
    """Return the heard segment of each typed word. A word that was not heard goes with the one before."""
    segments = [segment for segment in heard.segments for _ in segment.words]
    own = [segments[comparison.heard.owners[span[0]]] if span else None for span in comparison.spans]
    last = next(filter(None, own))
    return [last := segment or last for segment in own]


def _turns(sentence: list[int], sources: Sequence[Segment]) -> list[list[int]]:
    """Cut a sentence where the voice changes, but not for a word or two, which a typist's sentence overrules."""
    voices = [sources[place].speaker for place in sentence]
    runs = [list(run) for _, run in groupby(range(len(voices)), voices.__getitem__)]
    long = [run[0] for run in runs if len(run) >= _FEWEST_TURN_WORDS]
    cuts = [after for before, after in pairwise(long) if voices[before] != voices[after]]
    return [sentence[first:stop] for first, stop in pairwise([0, *cuts, len(sentence)])]
