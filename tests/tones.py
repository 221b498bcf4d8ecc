"""A stand-in for the live recogniser, which hears a word in each steady level of sound.

Run as a program, this is the `earmark` command with that recogniser.
"""

import os
import re
import struct
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np

from earmark import Captions, Language, Partial, SpeakerChange, Vocabulary, Word
from earmark.streaming.control import Switch
from earmark.streaming.pace import caption
from earmark.streaming.sources import open_source

RATE, STEP = 16_000, 512
WORDS = ["", "one", "two", "three", "four", "five", "private", "Question?"]
STREAM_HEADER = b".snd" + struct.pack(">5I", 24, 0xFFFFFFFF, 3, RATE, 1)  # Sun audio of unknown length


def sound(word, steps=16):
    return np.full(steps * STEP, WORDS.index(word) / 10, np.float32)


class Levels:
    """A word is provisional until the next one begins, however long that takes. A second voice says `Question?`."""

    speaking, vocabulary = True, Vocabulary()

    def __init__(self):
        self.word, self.voice, self.heard = None, 1, []

    def hear(self, piece):
        for step, level in enumerate(piece.samples[::STEP]):
            text, start = WORDS[min(round(abs(level) * 10), 7)], (piece.start + step * STEP) / RATE
            self.heard.append(text)
            text = next((term.written for term in self.vocabulary.terms if text and term.sound == text), text)
            if text and (not self.word or text != self.word.text):
                yield from self.finish()
                self.word = Word(text, start, start + 0.03, 0.99)
                yield Partial(text)

    def finish(self):
        word, self.word = self.word, None
        if word:
            yield Language("en")
            if (voice := 1 + (word.text == "Question?")) != self.voice:
                self.voice = voice
                yield SpeakerChange(voice)
            yield word
            yield Partial("")

    def stall(self):
        return self.finish()

    pause = stall


class Stuck(Levels):
    def finish(self):
        if self.word and self.word.text == "five":
            yield Partial("stuck")
            time.sleep(600)
        yield from super().finish()


def captions_of(source, window=None):
    return Captions(caption(source, window := window or Levels(), switch := Switch()), switch, window)


@contextmanager
def running(folder, *arguments, within=(), **environment):
    """The command, once it listens. Its `links` are the speaker's, the readers' and the overlay's."""
    command = [*within, sys.executable, __file__, "live", "-f", "jsonl", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, bufsize=0, **pipes) as process:
        try:
            lines = [process.stderr.readline().decode() for _ in range(4 if "--serve" in arguments else 2)]
            process.saving = lines[-1]
            process.first_line, process.links = lines[0], re.findall(r"http\S+", "".join(lines))
            if "error" not in lines[0]:
                process.stdin.write(STREAM_HEADER)
            yield process
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()


def speak(process, text):
    """Send words, and wait until the last is provisional."""
    samples = np.concatenate([sound(word, 32) for word in text.split()])
    process.stdin.write((samples * 32767).astype(">i2").tobytes())
    printed(process, f'"partial", "text": "{text.split()[-1]}"')


def printed(process, text):
    assert any(text.encode() in line for line in iter(process.stdout.readline, b""))


if __name__ == "__main__":
    from earmark.cli.main import main
    from earmark.streaming import live, pace

    def caption_source(_pipeline, source, _language, _track, _speakers, vocabulary):
        window = Stuck() if os.environ.get("STUCK") else Levels()
        window.vocabulary = vocabulary
        return captions_of(open_source(source) if isinstance(source, str) else source, window)

    pace._STALL_SECONDS = pace._SKIP_LAG = 3600  # so that no result depends on the machine's speed
    live.caption_source = caption_source
    main()
