"""Scoring a set of recordings: their words where both sides have words, and their speakers where both have times."""

import logging
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.archive.ingest.inputs import audio_in
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.score import RecordingSpeakers, Score, Speakers, score_trials, speaker_figures
from earmark.evaluation.scoring.trials import Hypothesis, Reference, Trial, language_of, named_as, trials_of
from earmark.options import Normalization
from earmark.transcript import Seconds

_log = logging.getLogger(__name__)

_Pairs = Mapping[str, tuple[Reference, Hypothesis]]


def require_collar(collar: Seconds) -> None:
    if not 0 <= collar < math.inf:
        raise EarmarkError(f"the collar must be 0 or more seconds, not {collar:g}")


def audio_beside(path: Path, references: Mapping[str, Reference]) -> dict[str, Path]:
    """Return each recording's audio file, from the folder that `path` is or is in."""
    found = named_as(references, audio_in(path if path.is_dir() else path.parent))
    if missing := [name for name in references if name not in found]:
        raise EarmarkError(f"{path}: has no audio file named '{missing[0]}' beside it; add one, or give a hypothesis")
    return {name: found[name][0] for name in references}


def score_recordings(
    references: Mapping[str, Reference],
    hypotheses: Mapping[str, Hypothesis],
    language: str | None,
    normalization: Normalization,
    collar: Seconds,
) -> Score:
    has_markup = any(reference.written_for_sclite for reference in references.values())
    literal = normalization == "literal" or (normalization == "auto" and has_markup)
    if _look_swapped(references, hypotheses):
        _log.warning("the reference has confidences and the hypothesis has none; give what was really said first")
    pairs = _paired(references, hypotheses)
    worded = {name: pair for name, pair in pairs.items() if pair[0].channels and pair[1].channels}
    timed = {name: pair for name, pair in pairs.items() if pair[0].diarization and pair[1].turns is not None}
    if unscored := [name for name in pairs if name not in worded and name not in timed]:
        needs = "words on both sides, or else speakers in the reference and times in the hypothesis"
        raise EarmarkError(f"there is nothing to compare for '{unscored[0]}'; scoring needs {needs}")
    if timed and not any(reference.words for reference, _ in worded.values()):
        score = Score("literal" if literal else "spoken", 0, 0, 0, 0, {}, np.zeros(0), np.zeros(0, bool))
    else:
        score = score_trials(_trials(worded, language, literal=literal))
    return _with_speakers(score, timed, collar) if timed else score


def _look_swapped(references: Mapping[str, Reference], hypotheses: Mapping[str, Hypothesis]) -> bool:
    heard = (word for hypothesis in hypotheses.values() for _, word in hypothesis.spoken)
    return any(r.has_confidences for r in references.values()) and all(word.confidence is None for word in heard)


def _paired(references: Mapping[str, Reference], hypotheses: Mapping[str, Hypothesis]) -> _Pairs:
    if len(references) == len(hypotheses) == 1:
        hypotheses = dict(zip(references, hypotheses.values(), strict=True))
    hypotheses = named_as(references, hypotheses)
    if strays := [name for name in hypotheses if name not in references]:
        raise EarmarkError(f"the reference has no recording '{strays[0]}'; its first is '{next(iter(references), '')}'")
    if missing := [name for name in references if name not in hypotheses]:
        message = "%d recordings, such as '%s', have no hypothesis; all that was said in them counts as missed"
        _log.warning(message, len(missing), missing[0])
    given = hypotheses.values()
    has_words, has_times = any(h.channels for h in given), any(h.turns is not None for h in given)
    silence = Hypothesis({"": ()} if has_words or not given else {}, (), () if has_times or not given else None)
    return {name: (reference, hypotheses.get(name, silence)) for name, reference in references.items()}


def _trials(pairs: _Pairs, language: str | None, *, literal: bool) -> Iterator[Trial]:
    overall = language_of(reference for reference, _ in pairs.values())
    for reference, hypothesis in pairs.values():
        rules = None if literal else language or reference.language or language_of([reference]) or overall or ""
        yield from trials_of(reference, hypothesis.channels, rules)


def _with_speakers(score: Score, pairs: _Pairs, collar: Seconds) -> Score:
    from earmark.evaluation.scoring.diarization import time_errors, word_errors  # SciPy is slow to load

    times, words, recordings = [], [], {}
    for name, (reference, hypothesis) in pairs.items():
        said, heard = reference.diarization, hypothesis.turns
        assert said and heard is not None
        segments = [s for s in reference.segments if reference.names_speakers and s.text and not s.ignored]
        times.append(time_errors(said, heard, collar).blocks())
        words.append(word_errors(said, segments, hypothesis.spoken).blocks())
        speech, *errors = times[-1].sum(axis=0).tolist()
        true, found = (len({turn.speaker for turn in turns}) for turns in (said.turns, heard))
        recordings[name] = RecordingSpeakers(true, found, sum(errors) / speech if speech else None)
    seconds, counts = np.concatenate(times), np.concatenate(words)
    if not (score.words or seconds[:, 0].any()):
        raise EarmarkError("the reference has no speech to score, so there is no error rate")
    speakers = Speakers(collar, round(float(seconds[:, 0].sum()), 3), int(counts[:, 0].sum()), recordings)
    return replace(score, figures=score.figures | speaker_figures(seconds, counts), speakers=speakers)
