"""Fitting a transcript's present words and speakers into the cues of the file that it was read from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from earmark.captions.cues import lay_out
from earmark.captions.marks import shows_gaps, spans
from earmark.captions.voices import Voice
from earmark.formats.imported import Run, build_transcript
from earmark.formats.subtitles.editing import letters_of, locate, marked, reworded, unmarked, unspaced
from earmark.formats.subtitles.markup import NEW_LINE, Markup, Piece, safely_written
from earmark.formats.subtitles.naming import Speakers, relabelled, revoiced, without_doubts
from earmark.formats.subtitles.placing import Said, Slot, all_said, place
from earmark.formats.subtitles.repeats import ReadCue
from earmark.formats.subtitles.speech import markup_of, spoken_cues
from earmark.options import Style
from earmark.transcript import GAP, Segment, Subtitles, Transcript, WrittenCue, to_millisecond


@dataclass(frozen=True, slots=True)
class FittedCue:
    written: WrittenCue
    """The cue with its present text, in its file's format."""
    pieces: Sequence[Piece]
    said: Sequence[Said]


@dataclass(frozen=True, slots=True)
class _Draft:
    cue: WrittenCue
    pieces: Sequence[Piece]
    old: Sequence[Said] = ()
    new: Sequence[Said] = ()
    lost_label: bool = False
    """Whether a cue with a label has gone from just before it."""


def fitted_subtitles(transcript: Transcript) -> Subtitles | None:
    """Return the transcript's cues with its present words, so that nothing is left in them of a word since removed."""
    cues = fit(transcript, Style())
    if cues is None or transcript.subtitles is None:
        return None
    renumbered = transcript.subtitles.format == "srt" and len(cues) != len(transcript.subtitles.cues)
    written = (replace(cue.written, identifier="") if renumbered else cue.written for cue in cues)
    return replace(transcript.subtitles, cues=tuple(written))


def fit(transcript: Transcript, style: Style) -> list[FittedCue] | None:
    """Return the file's cues as they now read, or None if there are none or the words have since been retimed."""
    if (subtitles := transcript.subtitles) is None:
        return None
    markup = markup_of(subtitles)
    if (drafts := _drafts(transcript, subtitles, markup, gaps=shows_gaps(transcript, style))) is None:
        return None
    labelled = any(draft.lost_label or _labels(draft.pieces) for draft in drafts)
    french, edited, before, renamed_before = transcript.language == "fr", [], None, False
    for draft in drafts:
        pieces, texts = list(draft.pieces), _texts(draft.new)
        names = [one.speaker for one in draft.new if one.word.text != GAP]
        renamed = names != [one.speaker for one in draft.old if one.word.text != GAP]
        if draft.old and draft.new != draft.old and [*map(unspaced, texts)] != [*map(unspaced, _texts(draft.old))]:
            pieces = reworded(letters_of(pieces), _texts(draft.old), texts, _retyped(draft.new))
        unnamed = _labels(pieces) < _labels(draft.pieces)
        renamed_before = renamed_before or draft.lost_label or unnamed
        if labelled and (renamed or renamed_before):
            pieces = relabelled(letters := letters_of(pieces), speakers_in(letters, draft.new), before, french=french)
        if renamed and subtitles.format == "vtt":
            pieces = revoiced(letters := letters_of(pieces), speakers_in(letters, draft.new))
        if names:
            before, renamed_before = Voice(names[-1], False, french), renamed or unnamed
        edited.append(_with_marks(pieces, draft.new, style, transcript.language, markup))
    cues = []
    for draft, pieces in zip(drafts, without_doubts(edited) if style.marks == "none" else edited, strict=True):
        text = draft.cue.text if draft.cue.text and pieces == draft.pieces else safely_written(pieces, markup)
        cues.append(FittedCue(replace(draft.cue, text=text), pieces, draft.new))
    return cues


def speakers_in(letters: Sequence[Piece], said: Sequence[Said]) -> Speakers:
    located = zip(locate(letters, _texts(said)), said, strict=True)
    return [(places[0], one.speaker) for places, one in located if one.word.text != GAP]


def _texts(said: Sequence[Said]) -> list[str]:
    return [one.word.text for one in said]


def _retyped(said: Sequence[Said]) -> list[bool]:
    """Subtitles give no confidences, so a word that is certain comes from a correction."""
    return [one.word.confidence == 1 for one in said]


def _labels(pieces: Sequence[Piece]) -> int:
    return sum(piece.kind == "label" for piece in pieces)


def _drafts(transcript: Transcript, subtitles: Subtitles, markup: Markup, *, gaps: bool) -> list[_Draft] | None:
    """Pair each cue with its old and new words. A cue that lost all its words goes, and a pause may gain cues."""
    parsed = [markup.parse(cue.text) for cue in subtitles.cues]
    read = [(cue, slot) for cue in spoken_cues(subtitles, parsed) if (slot := _slot(cue, transcript.language)).said]
    if (placement := place(all_said(transcript), [slot for _, slot in read])) is None:
        return None
    placement = placement if gaps else placement.without_gaps()
    words = {at: (slot.said, new) for (cue, slot), new in zip(read, placement.groups, strict=True) for at in cue.places}
    added = [draft for pause in placement.pauses for draft in _laid_out(pause, transcript.language)]
    added.sort(key=lambda draft: -draft.cue.start)
    drafts, lost_label = list[_Draft](), False
    for index, cue in enumerate(subtitles.cues):
        while added and added[-1].cue.start < cue.start:
            drafts.append(added.pop())
        old, new = words.get(index, ((), ()))
        if new or not old:
            drafts.append(_Draft(cue, parsed[index], old, new, lost_label))
            lost_label = False
            continue
        lost_label = lost_label or bool(_labels(parsed[index]))
        if cue.notes and drafts:
            notes = f"{drafts[-1].cue.notes}\n\n{cue.notes}".strip()
            drafts[-1] = replace(drafts[-1], cue=replace(drafts[-1].cue, notes=notes))
    return drafts + added[::-1]


def _slot(cue: ReadCue, language: str | None) -> Slot:
    alone = build_transcript([Run(cue.tokens, cue.start, cue.end)], language or "en")
    return Slot(cue.start, cue.end, all_said(alone))


def _laid_out(pause: Slot, language: str | None) -> Iterator[_Draft]:
    """Yield new cues for the speech in a pause, squeezed if need be so that the cues around them need not move."""
    words = tuple(one.word for one in pause.said)
    cues = lay_out(Transcript(language, (Segment(words[0].start, words[-1].end, words),)), Style("none"))
    start, end = max(cues[0].start, pause.start), min(cues[-1].end, pause.end)
    scale, said = (end - start) / (cues[-1].end - cues[0].start), iter(pause.said)
    for cue in cues:
        lines = [list(islice(said, len(line.spans))) for line in cue.lines]
        pieces = [piece for line in lines for piece in (NEW_LINE, Piece("text", " ".join(_texts(line))))][1:]
        opens, closes = (to_millisecond(start + scale * (time - cues[0].start)) for time in (cue.start, cue.end))
        yield _Draft(WrittenCue(opens, closes, ""), pieces, (), [one for line in lines for one in line])


def _with_marks(
    pieces: list[Piece], said: Sequence[Said], style: Style, language: str | None, markup: Markup
) -> list[Piece]:
    if style.marks == "none":
        return unmarked(pieces)
    if style.marks is None or not any(one.word.doubtful or one.word.wrong for one in said):
        return pieces
    shown = list(spans([one.word for one in said], style, language))
    return marked(reworded(letters_of(unmarked(pieces)), _texts(said), [span.text for span in shown]), shown, markup)
