"""The text to align: its words as they were typed, whatever kind of file holds them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.read import as_bad_transcript, format_of, load, naming, parse_transcripts
from earmark.formats.typed.lines import TypedPassage, read_passages
from earmark.text.words import closes_sentence, word_key
from earmark.transcript import Transcript

_MOST_NOTE_WORDS, _MOST_WORD_CHARACTERS = 60, 1000
_NOTE = re.compile(r"\[[^\[\]]*(?<!\w\?)\]|\([^()]*\)|<[^<>]*>|\{[^{}]*\}|\*[^*\s][^*]*\*")


@dataclass(frozen=True, slots=True)
class ScriptWord:
    text: str
    speaker: str | None = None
    opens: bool = False
    """Whether it opens a sentence or a turn."""
    in_note: bool = False
    """Whether it is in brackets, like `[laughs]`, and so may not have been said."""
    heading: int | None = None
    """A number that the words of one title, or of the preface, share. Those are kept only if they are heard."""


Script = Sequence[ScriptWord]


def read_script(path: Path, language: str | None) -> Script:
    """Read a typed transcript, or a transcript in any other format. The times that it may have play no part."""
    with as_bad_transcript(path):
        script = script_of(_read_passages(path, language))
        if not any(word_key(word.text) for word in script):
            raise EarmarkError(f"{path}: has no words")
        if any(len(word.text) > _MOST_WORD_CHARACTERS for word in script):
            raise EarmarkError(f"{path}: has a word of over {_MOST_WORD_CHARACTERS} characters; is it a transcript?")
    return script


def _read_passages(path: Path, language: str | None) -> Sequence[TypedPassage]:
    text = load(path, language)
    if format_of(text, path) in (None, "trn"):
        with naming(path):
            return read_passages(text)
    found = list(parse_transcripts(text, path, language).transcripts.values())
    if len(found) > 1:
        raise EarmarkError(f"{path}: holds {len(found)} recordings; split it with earmark convert")
    return [passage for transcript in found for passage in _passages_of(transcript)]


def _passages_of(transcript: Transcript) -> Iterator[TypedPassage]:
    return (TypedPassage(tuple(word.text for word in s.words), s.speaker) for s in transcript.segments)


def script_of(passages: Sequence[TypedPassage]) -> Script:
    headings = [{"speech": None, "preface": -1}.get(passage.kind, n) for n, passage in enumerate(passages)]
    owned = [(word, heading, p.speaker) for heading, p in zip(headings, passages, strict=True) for word in p.words]
    notes, script = _in_notes([word for word, *_ in owned]), list[ScriptWord]()
    for (text, heading, speaker), in_note in zip(owned, notes, strict=True):
        last = script[-1] if script else None
        opens = not last or (last.speaker, last.heading) != (speaker, heading) or closes_sentence(last.text, text)
        script.append(ScriptWord(text, speaker, opens, in_note, heading))
    return script


def _in_notes(words: Sequence[str]) -> list[bool]:
    """Return whether each word lies between brackets. A note may run over lines.

    Neither `friend(s)` nor a guess such as `[mill?]` is a note.
    """

    def blanked(note: re.Match[str]) -> str:
        return re.sub(r"[^ ]", "\0", note[0]) if note[0].count(" ") < _MOST_NOTE_WORDS else note[0]

    rest = _NOTE.sub(blanked, " ".join(words)).split(" ") if words else []
    return ["\0" in word and not word_key(word) for word in rest]
