"""Audio that a program hands over as bytes, an open file or an array.

It is copied to a temporary file, so that it is read just as a file is: some formats need seeking, and so does telling
tracks and channels apart.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO, TextIOBase
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.system.os_errors import os_errors_reported
from earmark.system.scratch import scratch_folder

COPY_PREFIX = "earmark's copy of "
"""How a temporary file's name begins. Messages show only the rest, which is the name that the user knows."""

_LOWEST_RATE, _HIGHEST_RATE = 4000, 768_000
_MOST_CHANNELS = 32
_MOST_NAME_CHARACTERS = 50


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


class Samples(Protocol):
    """A NumPy array, or anything that converts to one, such as a tensor."""

    def __array__(self) -> NDArray[Any]: ...


GivenAudio = (
    str
    | PathLike[str]
    | bytes
    | bytearray
    | memoryview
    | Readable
    | Samples
    | tuple[Samples, int]
    | tuple[int, Samples]
)
"""A path, a file's content, a file open for reading bytes, or an array, which may be paired with its sample rate."""


@contextmanager
def as_file(audio: GivenAudio, sample_rate: int | None = None, name: str | None = None) -> Iterator[Path]:
    """Yield a path that holds the audio for as long as the block lasts. `name` is what messages call a copy."""
    if isinstance(audio, tuple) and len(audio) == 2:
        audio, sample_rate = _unpaired(audio, sample_rate)
    if hasattr(audio, "__array__"):
        rate, samples = _checked_rate(sample_rate), _as_stored(_in_columns(np.asarray(audio)))
        from scipy.io import wavfile

        with _temporary(name or "the array") as path:
            with _copying(path):
                wavfile.write(path, rate, samples)
            yield path
    elif sample_rate is not None:
        raise EarmarkError("sample_rate is for arrays, since a file states its own; give raw samples as an array")
    elif isinstance(audio, str | PathLike):
        yield Path(audio)
    else:
        source, name = _opened(audio), name or _name_of(audio)
        with _temporary(name) as path:
            with _copying(path), path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            if not path.stat().st_size:
                rewind = "; if it has been read or written, call its seek(0) first" * _has_moved(source)
                raise EarmarkError(f"{path.name.removeprefix(COPY_PREFIX)}: is empty{rewind}")
            yield path


def is_one_recording(audio: object) -> bool:
    """Whether it is one recording, although Python could iterate over it as if it were several."""
    return isinstance(audio, str | PathLike | bytes | bytearray | memoryview) or any(
        hasattr(audio, name) for name in ("read", "__array__")
    )


def _opened(audio: Any) -> Readable:
    if isinstance(audio, bytes | bytearray | memoryview):
        return BytesIO(audio)
    if not hasattr(audio, "read"):
        raise EarmarkError(f"audio is a path, bytes, an open file or an array, and not {type(audio).__name__}")
    if getattr(audio, "closed", False):
        raise EarmarkError(f"{_name_of(audio)}: is closed")
    if isinstance(audio, TextIOBase):
        raise EarmarkError(f"{_name_of(audio)}: is open as text; open it with the mode 'rb'")
    return audio  # type: ignore[no-any-return]


def _name_of(audio: object) -> str:
    name = getattr(audio, "name", None)
    return Path(name).name if isinstance(name, str | PathLike) else "the audio"


def _has_moved(source: Any) -> bool:
    return bool(hasattr(source, "seekable") and source.seekable() and source.tell())


@contextmanager
def _temporary(name: str) -> Iterator[Path]:
    """The file keeps the name's ending, by which FFmpeg knows the formats that have no header."""
    safe = re.sub(r"[^\w .-]", "_", name[-_MOST_NAME_CHARACTERS:]).rstrip(". ")
    with scratch_folder() as folder:
        yield folder / (COPY_PREFIX + safe)


def _copying(path: Path) -> AbstractContextManager[None]:
    return os_errors_reported(f"cannot copy {path.name.removeprefix(COPY_PREFIX)} to the temporary folder")


def _unpaired(pair: tuple[Any, Any], sample_rate: int | None) -> tuple[Samples, int]:
    samples, rate = reversed(pair) if isinstance(pair[0], Real) else pair
    if not (hasattr(samples, "__array__") and isinstance(rate, Real)):
        raise EarmarkError("a pair holds an array and its sample rate")
    if sample_rate not in (None, rate):
        raise EarmarkError(f"the array comes with a sample rate of {rate}, but sample_rate is {sample_rate}")
    return samples, _checked_rate(rate)


def _checked_rate(rate: Any) -> int:
    if rate is None:
        raise EarmarkError("an array does not state its sample rate; give sample_rate, such as sample_rate=16000")
    if not (isinstance(rate, Real) and _LOWEST_RATE <= float(rate) <= _HIGHEST_RATE and not float(rate) % 1):
        limits = f"from {_LOWEST_RATE} to {_HIGHEST_RATE}"
        raise EarmarkError(f"the sample rate must be a whole number of hertz {limits}, not {rate!r}")
    return round(float(rate))


def _in_columns(samples: NDArray[Any]) -> NDArray[Any]:
    """Return the samples with a column for each channel. Libraries differ, so the short side is taken for those."""
    if not samples.size:
        raise EarmarkError("the array is empty")
    if samples.ndim == 1:
        return samples[:, None]
    if samples.ndim != 2 or not min(samples.shape) <= _MOST_CHANNELS < max(samples.shape):
        shapes = f"(samples,), (samples, channels) or (channels, samples), with at most {_MOST_CHANNELS} channels"
        raise EarmarkError(f"the array's shape {samples.shape} does not show which side is time; give {shapes}")
    return samples if len(samples) > _MOST_CHANNELS else samples.T


def _as_stored(samples: NDArray[Any]) -> NDArray[Any]:
    """Return the samples in a type that a WAV file can hold. A wide integer often holds only 16 or 24 bits of sound."""
    kind, size = samples.dtype.kind, samples.dtype.itemsize
    if (kind, size) in (("i", 2), ("u", 1)):
        return samples
    if kind == "f":
        return samples.astype(np.float32, copy=False)
    if kind != "i":
        raise EarmarkError(f"an array's samples are floats, signed integers or uint8, and not {samples.dtype}")
    bits = 8 * -(-(max(int(samples.max()), ~int(samples.min())).bit_length() + 1) // 8)
    return np.asarray(samples * 2.0 ** (1 - bits), np.float32)
