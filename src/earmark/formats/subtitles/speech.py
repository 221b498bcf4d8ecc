"""Reading the words and speakers in a file's cues."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from earmark.captions.voices import UNKNOWN
from earmark.formats.imported import ImportedToken, Run, build_transcript, tokens_of
from earmark.formats.subtitles.labels import speaker_names
from earmark.formats.subtitles.markup import Markup, Piece, SrtMarkup, VttMarkup, lines_of, shown
from earmark.formats.subtitles.repeats import ReadCue, highlights_joined, is_rolling, unrolled
from earmark.text.words import printable
from earmark.transcript import Subtitles, Transcript

_CLOSING = ".,;:!?…»”)]%。、，？！"
_HIGHLIGHTED_SHARE = 0.25


def markup_of(subtitles: Subtitles) -> Markup:
    if subtitles.format == "vtt":
        return VttMarkup()
    plain = SrtMarkup()
    texts = (shown(plain.parse(cue.text)) if ":" in cue.text else "" for cue in subtitles.cues if cue.text)
    return SrtMarkup(speaker_names([line for text in texts for line in text.split("\n")]))


def transcript_of(subtitles: Subtitles, language: str | None) -> Transcript:
    """Return the words with their cues, unless a program made those to roll, to highlight or to hold one token each."""
    cues = list(_read(subtitles, map(markup_of(subtitles).parse, (cue.text for cue in subtitles.cues))))
    joined = highlights_joined(cues)
    word_times = subtitles.format == "vtt" and any("><c>" in cue.text for cue in subtitles.cues)  # these always roll
    kept = None
    if word_times or is_rolling(joined):
        joined = unrolled(joined, across_pauses=word_times)
    elif not any(cue.texts in ([","], ["."]) for cue in cues) and len(joined) >= (1 - _HIGHLIGHTED_SHARE) * len(cues):
        joined, kept = _self_contained(joined), subtitles
    return replace(build_transcript([Run(c.tokens, c.start, c.end) for c in joined], language), subtitles=kept)


def spoken_cues(subtitles: Subtitles, parsed: Iterable[Sequence[Piece]]) -> list[ReadCue]:
    """Return those of the kept cues that have words, as `transcript_of` read them."""
    return _self_contained(highlights_joined(list(_read(subtitles, parsed))))


def _read(subtitles: Subtitles, parsed: Iterable[Sequence[Piece]]) -> Iterator[ReadCue]:
    """Yield the cues that have text. A voice lasts to the end of its cue, and a SubRip label until the next one."""
    vtt, speaker = subtitles.format == "vtt", None
    for place, (cue, pieces) in enumerate(zip(subtitles.cues, parsed, strict=True)):
        lines, speaker = [], None if vtt else speaker
        for line in lines_of(pieces):
            tokens: list[ImportedToken] = []
            for names, run in groupby(line, lambda piece: piece.kind == ("voice" if vtt else "label")):
                if names:
                    speaker = _speaker(list(run)[-1])
                else:
                    tokens += tokens_of(shown(list(run)), speaker)
            lines += [tokens] if tokens else []
        if lines:
            yield ReadCue(cue.start, cue.end, cue.text, lines, (place,))


def _speaker(piece: Piece) -> str | None:
    return None if piece.kind == "label" and piece.text in UNKNOWN.values() else piece.text or None


def _self_contained(cues: Sequence[ReadCue]) -> list[ReadCue]:
    """Join punctuation that opens a cue, such as "...", to its first word, or it would end the previous cue's last."""
    found = []
    for cue in cues:
        tokens = cue.tokens
        first = next((index for index, token in enumerate(tokens) if printable(token.text).strip(_CLOSING)), None)
        if first:
            opening = replace(tokens[first], text="\u00a0".join(token.text for token in tokens[: first + 1]))
            found.append(replace(cue, lines=[[opening, *tokens[first + 1 :]]]))
        elif first == 0:
            found.append(cue)
    return found
