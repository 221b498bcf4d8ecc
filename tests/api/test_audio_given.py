"""Bytes, open files and arrays are heard as the file that they came from."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

import earmark
from earmark import EarmarkError, Segment, Transcript, Word
from earmark.audio.decode import read_audio
from earmark.audio.given import as_file
from earmark.pipeline.engine import Engine

STEREO = np.random.default_rng(0).integers(-20_000, 20_000, (22_050, 2), np.int16)


class Pipe:
    """All that it can do is read, and it gives less than it is asked for."""

    def __init__(self, content):
        self._content = io.BytesIO(content)

    def read(self, size):
        return self._content.read(min(size, 1000))


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.glob("earmark-*"))


@pytest.fixture
def counting(monkeypatch):
    """A transcriber whose only word is the number of samples."""

    def run(_, jobs, seconds):
        for job in jobs:
            try:
                yield Transcript("en", (Segment(0, 1, (Word(str(sum(map(len, job.blocks))), 0, 1, 0.9),)),))
            except EarmarkError as error:
                yield error

    monkeypatch.setattr(Engine, "run", run)
    return earmark.Transcriber(threads=2)


def heard(audio, sample_rate=None):
    with as_file(audio, sample_rate) as path:
        return read_audio(path)


@pytest.mark.parametrize("given", [bytes, bytearray, memoryview, io.BytesIO, Pipe])
def test_a_format_that_needs_seeking_is_read_from_anything(ffmpeg, given):
    path = ffmpeg("index at its end.m4a", "-t", "5")
    assert np.array_equal(heard(given(path.read_bytes())), read_audio(path))


@pytest.mark.parametrize(
    "array",
    [
        STEREO,
        STEREO.T,
        STEREO.astype(">i2"),
        STEREO / 32768,
        (STEREO.T / 32768).astype(np.float32),
        STEREO.astype(np.int64),
        STEREO.astype(np.int32) << 8,
        STEREO.astype(np.int32) << 16,
    ],
)
def test_an_array_of_any_type_and_either_layout_sounds_like_its_file(array, tmp_path):
    wavfile.write(path := tmp_path / "a.wav", 44_100, STEREO)
    for found in (heard(array, 44_100), heard((array, 44_100.0)), heard((np.int64(44_100), array))):
        assert found == pytest.approx(read_audio(path), abs=1e-6)


def test_narrow_integers_keep_their_level():
    wave = np.rint(100 * np.sin(np.arange(8000) / 9))
    for array in (wave.astype(np.int8), (wave + 128).astype(np.uint8)[None]):
        assert heard(array, 16_000) == pytest.approx(wave / 128)


@pytest.mark.parametrize(
    ("audio", "rate", "message"),
    [
        (np.zeros(99), None, "give sample_rate"),
        (np.zeros(99), 16, "whole number of hertz"),
        (np.zeros(99), "16000", "whole number of hertz"),
        (np.zeros(99), float("nan"), "whole number of hertz"),
        ((np.zeros(99), 8000), 16_000, "but sample_rate is 16000"),
        (("a.wav", "fr"), None, "a pair holds an array"),
        (np.zeros((80, 3000)), 16_000, r"shape \(80, 3000\) does not show"),
        (np.zeros((2, 2)), 16_000, "does not show"),
        (np.zeros((3, 2, 99)), 16_000, "does not show"),
        (np.zeros(0), 16_000, "is empty"),
        (np.zeros(99, np.uint16), 16_000, "not uint16"),
        (bytes(9999), 16_000, "give raw samples as an array"),
        (b"", None, "^the audio: is empty$"),
        (b"no sound" * 99, None, "^the audio: is not audio"),
        ([0.0, 0.1], None, "not list"),
        (io.StringIO("a"), None, "mode 'rb'"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(audio, rate, message):
    with pytest.raises(EarmarkError, match=message):
        earmark.transcribe(audio, sample_rate=rate)


@pytest.mark.parametrize(("rate", "channels"), [(2**31 - 1, 1), (8000, 500)])
def test_a_header_that_states_the_impossible_gives_a_message(rate, channels):
    wavfile.write(file := io.BytesIO(), rate, np.ones((4000, channels), np.uint8))
    with pytest.raises(EarmarkError, match=r"^the audio: .* decode"):
        earmark.transcribe(file.getvalue())


def test_an_open_file_is_left_open_and_is_named_in_messages(counting, examples):
    with (examples / "talk.mp3").open("rb") as file:
        assert counting.transcribe(file) == counting.transcribe(examples / "talk.mp3")
        with pytest.raises(EarmarkError, match=r"^talk.mp3: is empty; .* seek\(0\)"):
            counting.transcribe(file)
    with pytest.raises(EarmarkError, match="is closed"):
        counting.transcribe(file)


def test_many_recordings_keep_their_order_and_few_copies_exist_at_once(counting, temporary):
    given = [None, (np.ones(100), 16_000), b"", b"noise", *((np.ones(n), 8000) for n in range(500, 520)), None]
    found = []
    for result in counting.transcribe_all(iter(given)):
        found.append(None if isinstance(result, EarmarkError) else int(result.text))
        assert len(list(temporary.iterdir())) <= 3
    assert found == [None, 100, None, None, *range(1000, 1040, 2), None]
    results = counting.transcribe_all([np.ones(100)] * 9, sample_rate=16_000)
    assert next(results).text == "100" and list(temporary.iterdir())
    results.close()


@pytest.mark.parametrize("one", ["a.wav", Path("a.wav"), b"RIFF", io.BytesIO(), np.zeros((2, 99))])
def test_one_recording_is_not_taken_for_many(counting, one):
    with pytest.raises(EarmarkError, match="call transcribe"):
        counting.transcribe_all(one)


@pytest.mark.model
def test_the_transcript_is_that_of_the_file(transcriber, ffmpeg):
    rate, samples = wavfile.read(path := ffmpeg("a.wav", "-t", "5", "-ar", "22050"))
    given = [path, path.read_bytes(), (samples, rate), (samples.astype(np.float32), rate)]
    expected, as_bytes, as_array, unscaled = transcriber.transcribe_all(given)
    assert as_bytes == as_array == expected and unscaled.text == expected.text != ""


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: earmark.transcribe(STEREO, 44_100), "not 44100; give other arguments by their names"),
        (lambda: earmark.save("talk.srt", Transcript("en", ())), "got Transcript; check the arguments' order"),
        (lambda: earmark.render(Transcript("en", ()), "html", audio=b"RIFF"), "got bytes"),
        (lambda: earmark.convert(io.BytesIO()), "got BytesIO"),
        (lambda: earmark.align(b"RIFF", "Anne: We lived at the mill.\nLéo: Yes."), "got a text"),
    ],
)
def test_a_slip_in_the_arguments_is_named(slip, message):
    with pytest.raises(EarmarkError, match=message):
        slip()
