"""Live captions as text: rolling in a terminal, or final words only in a pipe."""

from dataclasses import dataclass, replace

from earmark.captions.marks import Span, spans
from earmark.captions.voices import Voice
from earmark.formats.text import FAINT, PLAIN, plain, styled
from earmark.options import Style
from earmark.text.words import closes_sentence
from earmark.transcript import GAP, MOST_WORDS_LATE, Event, Gap, Language, Partial, SpeakerChange, Word, speaker_name

PARAGRAPH_PAUSE = 2.0
_ERASE_BELOW, _BOLD = "\x1b[J", "\x1b[1m"


@dataclass(frozen=True, slots=True)
class _Cursor:
    """How the text ended at some moment."""

    row: int
    column: int
    last: Span | None
    open_run: bool
    voice: int


class RollingText:
    """Turns each event into the text to write next. Final words never change.

    With a `width`, the text is for a terminal: lines wrap, provisional words appear faintly after the cursor, and a
    speaker's name moves back if the change was noticed late.
    """

    def __init__(self, style: Style, width: int | None = None, *, colour: bool = False) -> None:
        self._style = replace(style, marks=style.marks or ("underline" if width else "none"))
        self._width, self._colour = width, colour
        self._language: str | None = None
        self._voice = self._named_voice = 1
        self._row = self._column = 0
        self._recent: list[tuple[_Cursor, Word | Gap]] = []
        """The words and gaps that can be written again, each with the cursor before it."""
        self._last: Span | None = None
        self._open_run = False

    def __call__(self, event: Event) -> str:
        match event:
            case Language(code):
                self._language = code
            case SpeakerChange(number, words_late):
                self._voice = number
                return self._relabelled(words_late) if self._width else ""
            case Gap(end=end) if self._last and self._last.kind == "gap":
                self._last = replace(self._last, end=end)
            case Word() | Gap():
                return self._final(event)
            case Partial(text) if self._width:
                return self._provisional(text, self._width)
        return ""

    def close(self) -> str:
        """End the line. More words may follow, below whatever else is written there."""
        text = self._erase() + "/" * self._open_run + "\n" * bool(self._column)
        self._column, self._open_run, self._recent = 0, False, []
        return text

    def _relabelled(self, words: int) -> str:
        """Go back over the last words, and write them again under the present voice."""
        places = [place for place, (_, said) in enumerate(self._recent) if isinstance(said, Word)]
        if not (words and places):
            return ""
        first = places[-min(words, len(places))]
        self._recent, again = self._recent[:first], self._recent[first:]
        rows = self._row - (cursor := again[0][0]).row
        self._row, self._column, self._last = cursor.row, cursor.column, cursor.last
        self._open_run, self._named_voice = cursor.open_run, cursor.voice
        return f"\x1b[{rows}A" * bool(rows) + "".join(self._final(said) for _, said in again)

    def _erase(self) -> str:
        """Remove the provisional words, and the `^C` that a terminal may have echoed before them."""
        return f"\x1b[{self._column + 1}G{_ERASE_BELOW}" if self._width else ""

    def _label(self, word: Word) -> list[Span]:
        """Return the speaker's name if the word is the first of a turn."""
        if self._voice == self._named_voice:
            return []
        self._named_voice = self._voice
        voice = Voice(speaker_name(self._voice, self._language), doubtful=False, french=self._language == "fr")
        return [Span("label", word.start, word.start, voice.shown_name + voice.colon)]

    def _final(self, said: Word | Gap) -> str:
        cursor = _Cursor(self._row, self._column, self._last, self._open_run, self._named_voice)
        self._recent = [*self._recent[-2 * MOST_WORDS_LATE :], (cursor, said)]
        if isinstance(said, Gap):
            found = [Span("gap", said.start, said.end, GAP)]
        else:
            found = [*self._label(said), *spans([said], self._style, self._language)]
        return self._erase() + "".join(map(self._append, found))

    def _append(self, span: Span) -> str:
        """A phonetic spelling's closing slash waits for a confident word, so that the next doubtful word can join."""
        paused = self._last is not None and span.start - self._last.end >= PARAGRAPH_PAUSE
        sounds = span.kind == "sounds" and not self._style.beside
        joins = sounds and self._open_run and not paused and not span.opening
        lead = "/" * (self._open_run and not joins)
        if joins:
            span = replace(span, body="_" * (self._style.alphabet == "simple") + span.body[1:])
        self._open_run = sounds and not span.closing
        if self._open_run:
            span = replace(span, body=span.body[:-1])
        self._column += len(lead)
        ended = self._last is not None and closes_sentence(self._last.text, span.text, self._language)
        full = self._column + len(span.text) + 2 >= self._width if self._width else ended
        if self._column and (paused or full or span.kind == "label"):
            lead, self._row, self._column = lead + "\n", self._row + 1, 0
        elif self._column and not joins:
            lead, self._column = lead + " ", self._column + 1
        self._column, self._last = self._column + len(span.text), span
        if not self._width:
            return lead + plain(span)
        return lead + (f"{_BOLD}{span.text}{PLAIN}" if span.kind == "label" else styled(span, colour=self._colour))

    def _provisional(self, text: str, width: int) -> str:
        """Write after the final words, on as many lines as it takes, then put the cursor back."""
        written, column, rows = "", self._column, 0
        for word in text.split(" ") if text else []:
            if column + len(word) + 2 >= width:
                written, column, rows = written + "\n", 0, rows + 1
            shown = " " * bool(column) + word[: width - 2]
            written, column = written + shown, column + len(shown)
        return f"{self._erase()}{FAINT}{written}{PLAIN}" + f"\x1b[{rows}A" * bool(rows) + f"\x1b[{self._column + 1}G"
