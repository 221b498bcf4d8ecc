"""Simulated bad conditions, which make the errors that clean read speech lacks."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO

import av
import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from earmark.audio.decode import resample
from earmark.audio.encode import encode
from earmark.text.espeak import SYNTHESIS_RATE, synthesize
from earmark.units import SAMPLE_RATE, Floats

_CODECS = (("libopus", "ogg", 6000), ("libopus", "ogg", 8000), ("libmp3lame", "mp3", 8000), ("aac", "adts", 10000))


def speak(text: str, voice: str, words_a_minute: int = 160) -> Floats:
    """Return synthetic speech from eSpeak NG."""
    sound = np.frombuffer(synthesize(text, voice, words_a_minute), np.int16) / 32768
    return np.asarray(signal.resample_poly(sound, SAMPLE_RATE, SYNTHESIS_RATE), np.float32)


def mix(speech: Floats, other: Floats, decibels: float) -> Floats:
    """Add `other` at that many decibels below the speech."""
    return np.asarray(speech + other * (speech.std() / (other.std() + 1e-9) / 10 ** (decibels / 20)), np.float32)


def noise(samples: Floats, rng: Generator, decibels: tuple[float, float] = (0, 15)) -> Floats:
    """Add noise of a colour between white and brown, whose level wanders, some `decibels` below the speech."""
    size = fft.next_fast_len(len(samples), real=True)
    slope = np.maximum(np.fft.rfftfreq(size), 0.005) ** rng.uniform(0, 1)
    hiss = np.fft.irfft(np.fft.rfft(rng.standard_normal(size)) / slope, size)[: len(samples)]
    knots = np.exp(rng.normal(0, rng.uniform(0, 0.7), len(samples) // 4000 + 2))
    level = np.interp(np.arange(len(samples)) / 4000, np.arange(len(knots)), knots)
    return mix(samples, hiss * level, rng.uniform(*decibels))


def babble(samples: Floats, rng: Generator, voices: Sequence[Floats]) -> Floats:
    """Add three to six other voices, 4 to 16 dB below the speech."""
    chosen = [voices[index] for index in rng.integers(len(voices), size=rng.integers(3, 7))]
    looped = [np.resize(np.roll(v, rng.integers(len(v))), len(samples)) / (v.std() + 1e-9) for v in chosen]
    return mix(samples, np.sum(looped, axis=0), rng.uniform(4, 16))


def room(samples: Floats, rng: Generator) -> Floats:
    """Simulate a room with a reverberation time of 0.3 to 1 s, and a microphone that is near or far."""
    return reverberated(samples, rng, rng.uniform(0.3, 1.0), rng.uniform(-6, 6))


def reverberated(samples: Floats, rng: Generator, seconds: float, nearness: float) -> Floats:
    """Add a reverberation that lasts some `seconds`, and is `nearness` decibels below the direct sound."""
    length = int(seconds * SAMPLE_RATE)
    response = rng.standard_normal(length) * 1000 ** -np.linspace(0, 1, length)
    response[0] = np.linalg.norm(response) * 10 ** (nearness / 20)
    return np.asarray(signal.oaconvolve(samples, response / np.linalg.norm(response))[: len(samples)], np.float32)


def coloured(samples: Floats, rng: Generator) -> Floats:
    """Simulate a microphone whose response wanders by a few decibels over the spectrum."""
    frequencies = np.linspace(0, 1, 9) ** 2
    response = signal.firwin2(129, frequencies, 10 ** (rng.normal(0, 3.5, len(frequencies)) / 20))
    return np.asarray(signal.oaconvolve(samples, response, "same"), np.float32)


def telephone(samples: Floats, rng: Generator) -> Floats:
    """Add some hiss, and keep only the band from 300 to 3,400 Hz."""
    band = signal.butter(6, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
    hissing = mix(samples, rng.standard_normal(len(samples)), rng.uniform(12, 35))
    return np.asarray(signal.sosfilt(band, hissing), np.float32)


def codec(samples: Floats, rng: Generator) -> Floats:
    """Pass the audio through Opus, MP3 or AAC at 6 to 10 kbit/s."""
    name, container, bit_rate = _CODECS[rng.integers(len(_CODECS))]
    encoded = encode([samples / (2 * np.abs(samples).max() + 1e-9)], name, container, bit_rate)
    with av.open(BytesIO(encoded), "r") as source:
        return np.concatenate(list(resample(source.decode(audio=0), 60)))[:, 0]


def speed(samples: Floats, rng: Generator) -> Floats:
    """Play the audio from 15% slower to 35% faster, which changes its pitch too."""
    return np.asarray(signal.resample_poly(samples, 20, rng.choice([17, 18, 22, 23, 24, 25, 27])), np.float32)


def played_at(samples: Floats, pitch: float, tempo: float) -> Floats:
    """Return the speech `pitch` times as high, which makes another voice of it, and `tempo` times as fast."""
    graph = av.filter.Graph()
    source = graph.add("abuffer", f"sample_rate={SAMPLE_RATE}:sample_fmt=flt:channel_layout=mono")
    graph.link_nodes(source, graph.add("atempo", str(tempo / pitch)), graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(np.pad(samples, (0, SAMPLE_RATE // 8)).astype(np.float32)[None], "flt", "mono")
    frame.sample_rate, parts = SAMPLE_RATE, []
    graph.push(frame)
    graph.push(None)
    with suppress(av.EOFError):
        while isinstance(done := graph.pull(), av.AudioFrame):
            parts.append(done.to_ndarray()[0])
    played = signal.resample_poly(np.concatenate(parts), 50, round(50 * pitch))
    return np.asarray(played[: int(len(samples) / tempo)], np.float32)


def degraded(samples: Floats, rng: Generator, voices: Sequence[Floats]) -> Floats:
    """Apply one or two of the conditions above, in the order in which they would happen to a recording."""
    kinds = speed, room, noise, partial(babble, voices=voices), telephone, codec
    for kind in sorted(rng.choice(len(kinds), rng.integers(1, 3), replace=False)):
        samples = kinds[kind](samples, rng)
    return samples


def trimmed(samples: Floats) -> Floats:
    """Cut the quiet from both ends and even out the level, so that joined clips run on like unscripted speech."""
    first, last = loud_span(samples)
    return np.asarray(samples[first:last] / (levels(samples).max() * 8 + 1e-9))


def levels(samples: Floats) -> Floats:
    """Return the level of each 10 ms."""
    return np.asarray(np.pad(samples, (0, -len(samples) % 160)).reshape(-1, 160).std(axis=1))


def loud_span(samples: Floats) -> tuple[int, int]:
    """Return the first sample after the quiet at the start, and the first of the quiet at the end."""
    loud = np.flatnonzero((found := levels(samples)) >= found.max() / 16)
    return max(0, int(loud[0]) - 3) * 160, min((int(loud[-1]) + 4) * 160, len(samples))
