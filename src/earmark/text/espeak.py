"""eSpeak NG through its C interface: pronunciations, and synthetic speech."""

import ctypes
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import espeakng_loader

from earmark.errors import EarmarkError

SYNTHESIS_RATE = 22_050

_SYNCHRONOUS, _DONT_EXIT, _UTF8, _RATE = 2, 0x8000, 1, 1
_IPA_WITH_UNDERSCORES = 2 | ord("_") << 8
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
_VOICE = re.compile(r"[\w+-]{2,30}")
_NOT_SOUNDS = re.compile(r"\([\w-]+\)|[ˈˌ\u200d-]")  # a switch of language, stress, ties
_lock = threading.Lock()  # the library has one global state


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    if library.espeak_Initialize(_SYNCHRONOUS, 0, os.fsencode(espeakng_loader.get_data_path()), _DONT_EXIT) <= 0:
        raise EarmarkError("eSpeak NG cannot find its data; reinstall earmark in a folder with a shorter path")
    return library


@lru_cache(maxsize=1)
def _select(voice: str) -> bool:
    return not _library().espeak_SetVoiceByName(voice.encode())


@contextmanager
def _speaking(voice: str) -> Iterator[ctypes.CDLL]:
    with _lock:
        if not (_VOICE.fullmatch(voice) and _select(voice)):
            raise EarmarkError(f"eSpeak NG has no voice for the language '{voice}'")
        yield _library()


def pronounce(text: str, language: str) -> list[list[str]]:
    """Each spoken word's sounds in IPA, without stress. Words in a row get their liaisons."""
    buffer = ctypes.create_string_buffer(text.encode(errors="ignore"))
    position = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with _speaking("en-us" if language == "en" else language) as library:
        while position.value:
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA_WITH_UNDERSCORES) or b"")
    words = _NOT_SOUNDS.sub("", b" ".join(clauses).decode(errors="ignore")).split()
    return [sounds for word in words if (sounds := [sound for sound in word.split("_") if sound])]


def synthesize(text: str, voice: str, words_a_minute: int = 160) -> bytes:
    """16-bit mono speech at `SYNTHESIS_RATE`."""
    chunks = []

    def collect(samples: int | None, count: int, _events: int | None) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count) if samples else b"")
        return 0

    callback, data = _Callback(collect), text.encode() + b"\0"
    with _speaking(voice) as library:
        library.espeak_SetSynthCallback(callback)
        library.espeak_SetParameter(_RATE, words_a_minute, 0)
        library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, 1, 0, _UTF8, None, None)
    return b"".join(chunks)
