"""Writing a live stream's events as JSON lines, and building a transcript from such events."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from earmark.formats.fields import FormatError
from earmark.formats.json_tree import Node, read_span
from earmark.formats.native import read_word, word_fields
from earmark.formats.segmenting import cut_into_segments
from earmark.text.words import closes_sentence, printable
from earmark.transcript import (
    LIVE_ORIGIN,
    MOST_WORDS_LATE,
    Event,
    Gap,
    Language,
    Partial,
    SpeakerChange,
    Transcript,
    Word,
    in_main_language,
    speaker_name,
)

_LINE_START = b'{"type": "'


class EventLines:
    """Formats words, partials and gaps as lines.

    A word's line states its language, any origin but the default and, once the voice has changed, its speaker.
    The first word after a change that was noticed late says how late.
    """

    def __init__(self, origin: str = LIVE_ORIGIN) -> None:
        self._spoken: dict[str, object] = {"language": None} | ({} if origin == LIVE_ORIGIN else {"origin": origin})
        self._late = 0

    def __call__(self, event: Event) -> str:
        match event:
            case Word():
                late, self._late = {"words_late": self._late} if self._late else {}, 0
                return _line("word", **word_fields(event), **self._spoken, **late)
            case Partial(text):
                return _line("partial", text=text)
            case Gap(start, end):
                return _line("gap", start=start, end=end)
            case Language(code):
                self._spoken["language"] = code
            case SpeakerChange(number, words_late):
                self._spoken["speaker"], self._late = number, words_late
        return ""


def _line(kind: str, **fields: object) -> str:
    return json.dumps({"type": kind} | fields, ensure_ascii=False) + "\n"


def is_journal(content: bytes) -> bool:
    """Whether the content starts with a whole event on a line of its own."""
    first, newline, _ = content.removeprefix(BOM_UTF8).lstrip().partition(b"\n")
    try:
        return bool(newline) and first.startswith(_LINE_START) and is_events(Node(json.loads(first)))
    except (ValueError, RecursionError):
        return False


def mended(journal: bytes) -> bytes:
    """Return a journal without a last event that a power cut left half written, or filled with zeros."""
    whole, newline, last = journal.rstrip(b"\0").rpartition(b"\n")
    if not _LINE_START.startswith(last.partition(b"\0")[0][: len(_LINE_START)]):
        return journal
    try:
        json.loads(last.decode(errors="replace"))
    except (ValueError, RecursionError):
        return whole + newline
    return whole + newline + last + b"\n"


def transcript_of(events: Iterable[Event], origin: str = LIVE_ORIGIN) -> Transcript:
    """Build a transcript, with a segment for each sentence of one voice. Its language is that of most of its words."""
    language, voice, words, gaps = None, 1, list[tuple[str | None, int, Word]](), []
    for event in events:
        match event:
            case Word():
                words.append((language, voice, event))
            case Gap():
                gaps.append(event)
            case Language(code):
                language = code
            case SpeakerChange(number, words_late):
                voice, first = number, max(0, len(words) - words_late)
                words[first:] = [(spoken, voice, word) for spoken, _, word in words[first:]]
    segments, voices = [], list[int]()
    for (language, voice), run in groupby(words, lambda spoken: spoken[:2]):
        for sentence in _sentences([word for *_, word in run], language):
            segments += (parts := cut_into_segments(sentence, language=language))
            voices += [voice] * len(parts)
    transcript = replace(in_main_language(segments, gaps), origin=origin)
    if len(set(voices)) < 2:
        return transcript
    named = zip(transcript.segments, (speaker_name(voice, transcript.language) for voice in voices), strict=True)
    return replace(transcript, segments=tuple(replace(segment, speaker=name) for segment, name in named))


def _sentences(words: Sequence[Word], language: str | None) -> list[list[Word]]:
    pairs = enumerate(pairwise(words), 1)
    starts = [index for index, (before, word) in pairs if closes_sentence(before.text, word.text, language)]
    return [list(words[first:last]) for first, last in pairwise([0, *starts, len(words)])]


def is_events(document: Node) -> bool:
    return document.get("type", "0.type") in ("word", "partial", "gap")


def events_in(document: Node, language: str | None = None) -> Iterator[Event]:
    """Yield the final words and the gaps of JSON lines, with each change of language or of voice."""
    spoken, voice = None, 1
    for node in document.objects():
        if node.get("type") == "gap":
            yield Gap(*read_span(node))
        elif node.get("type") == "word" and (word := read_word(node)).text:
            if (code := language or node.text("language")) and code != spoken:
                yield Language(spoken := code)
            if (number := _whole_number(node, "speaker", 1)) != voice:
                yield SpeakerChange(voice := number, _whole_number(node, "words_late", 0, MOST_WORDS_LATE))
            yield word


def _whole_number(node: Node, field: str, least: int, most: int | None = None) -> int:
    if (number := node.get(field)) is None:
        return least
    if type(number) is not int or not least <= number <= (most or number):
        raise FormatError(f"{node.place}: '{field}' should be a whole number from {least}" + f" to {most}" * bool(most))
    return number


def read_events(document: Node, language: str | None) -> Transcript:
    return transcript_of(events_in(document, language), printable(document.text("origin", "*.origin") or LIVE_ORIGIN))
