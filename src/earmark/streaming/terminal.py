"""Live captions as text: rolling in a terminal, or final words only in a pipe."""

from dataclasses import replace

from earmark.captions.marks import Span, spans
from earmark.captions.voices import Voice
from earmark.formats.text import FAINT, PLAIN, plain, styled
from earmark.options import Style
from earmark.transcript import GAP, Event, Gap, Language, Partial, SpeakerChange, Word, speaker_name

PARAGRAPH_PAUSE = 2.0
_ERASE_BELOW, _BOLD = "\x1b[J", "\x1b[1m"


class RollingText:
    """Turns each event into the text to write next. Final words are never written over.

    With a `width`, the text is for a terminal: lines wrap, and provisional words appear faintly after the cursor.
    """

    def __init__(self, style: Style, width: int | None = None, *, colour: bool = False) -> None:
        self._style = replace(style, marks=style.marks or ("underline" if width else "none"))
        self._width, self._colour = width, colour
        self._language: str | None = None
        self._new_voice: int | None = None
        self._column = 0
        self._last: Span | None = None
        self._open_run = False

    def __call__(self, event: Event) -> str:
        match event:
            case Language(code):
                self._language = code
            case SpeakerChange(number):
                self._new_voice = number
            case Word():
                return self._final([*self._label(event), *spans([event], self._style, self._language)])
            case Gap(start, end):
                return self._final([Span("gap", start, end, GAP)])
            case Partial(text) if self._width:
                return self._provisional(text, self._width)
        return ""

    def close(self) -> str:
        return self._erase() + "/" * self._open_run + "\n" * bool(self._column)

    def _erase(self) -> str:
        """Remove the provisional words, and the `^C` that a terminal may have echoed before them."""
        return f"\x1b[{self._column + 1}G{_ERASE_BELOW}" if self._width else ""

    def _label(self, word: Word) -> list[Span]:
        """Return the speaker's name if the word is the first of a turn."""
        number, self._new_voice = self._new_voice, None
        if number is None:
            return []
        voice = Voice(speaker_name(number, self._language), doubtful=False, french=self._language == "fr")
        return [Span("label", word.start, word.start, voice.shown_name + voice.colon)]

    def _final(self, found: list[Span]) -> str:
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
        ended = self._last is not None and self._last.text[-1] in ".?!"
        full = self._column + len(span.text) + 2 >= self._width if self._width else ended
        if self._column and (paused or full or span.kind == "label"):
            lead, self._column = lead + "\n", 0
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
