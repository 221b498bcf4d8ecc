"""Calling eSpeak NG through its C interface, for pronunciations and synthetic speech."""

import atexit
import ctypes
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

import espeakng_loader

from earmark.errors import EarmarkError

SYNTHESIS_RATE = 22_050

_SYNCHRONOUS, _DONT_EXIT, _UTF8, _RATE_PARAMETER = 2, 0x8000, 1, 1
_IPA_WITH_UNDERSCORES = 2 | ord("_") << 8
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
_VOICE = re.compile(r"[\w+-]{2,30}")
_NOT_SOUNDS = re.compile(r"\([\w-]+\)|[ˈˌ\u200d-]")  # language switches, stress marks and ties
_MAX_PATH_BYTES = 150
_lock = threading.Lock()  # the library has one global state


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data = _readable_path(espeakng_loader.get_data_path())
    if library.espeak_Initialize(_SYNCHRONOUS, 0, os.fsencode(data), _DONT_EXIT) <= 0:
        raise EarmarkError(f"eSpeak NG cannot read its data in {data}; reinstall earmark")
    library.espeak_ng_SetRandSeed(ctypes.c_long(1))  # or the clock seeds the breath of some voices
    return library


def _readable_path(data: str) -> str:
    """Return the data's path or a copy's, as eSpeak NG truncates long paths and, on Windows, misreads non-ASCII."""
    shared_folders = (os.environ.get(name, "") for name in ("PROGRAMDATA", "PUBLIC"))  # these hold no user's name
    for folder in [] if _is_readable(data) else filter(_is_readable, (tempfile.gettempdir(), *shared_folders)):
        with suppress(OSError):
            atexit.register(shutil.rmtree, copy := tempfile.mkdtemp(dir=folder), ignore_errors=True)
            return str(shutil.copytree(data, Path(copy, Path(data).name), copy_function=shutil.copyfile))
    return data


def _is_readable(path: str) -> bool:
    return 0 < len(os.fsencode(path)) <= _MAX_PATH_BYTES and (path.isascii() or sys.platform != "win32")


@lru_cache(maxsize=1)
def _select_voice(voice: str) -> bool:
    return not _library().espeak_SetVoiceByName(voice.encode())


@contextmanager
def _library_with_voice(voice: str) -> Iterator[ctypes.CDLL]:
    with _lock:
        if not (_VOICE.fullmatch(voice) and _select_voice(voice)):
            raise EarmarkError(f"eSpeak NG has no voice for the language '{voice}'")
        yield _library()


def pronounce(text: str, language: str) -> list[list[str]]:
    """Return each spoken word's sounds in IPA, without stress. Consecutive French words get their liaisons."""
    buffer = ctypes.create_string_buffer(text.encode(errors="ignore"))
    position = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with _library_with_voice("en-us" if language == "en" else language) as library:
        while position.value:
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA_WITH_UNDERSCORES) or b"")
    words = _NOT_SOUNDS.sub("", b" ".join(clauses).decode(errors="ignore")).split()
    return [sounds for word in words if (sounds := [sound for sound in word.split("_") if sound])]


def synthesize(text: str, voice: str, words_a_minute: int = 160) -> bytes:
    """Return synthetic speech as 16-bit mono samples at `SYNTHESIS_RATE`.

    The sound varies a little with what the process has synthesised before, and eSpeak NG has no way to reset that.
    """
    chunks = []

    def collect(samples: int | None, count: int, _events: int | None) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count) if samples else b"")
        return 0

    callback, data = _Callback(collect), text.encode() + b"\0"
    with _library_with_voice(voice) as library:
        library.espeak_SetSynthCallback(callback)
        library.espeak_SetParameter(_RATE_PARAMETER, words_a_minute, 0)
        library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, 1, 0, _UTF8, None, None)
    return b"".join(chunks)
