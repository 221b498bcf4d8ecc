"""Finding the audio that a transcript is the text of. A shared name is enough only where it leaves no doubt."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from earmark.archive.ingest.inputs import audio_in, by_name, is_typed, stem_key, text_stem
from earmark.archive.ingest.matching import ngrams
from earmark.audio.endings import is_audio
from earmark.errors import EarmarkError
from earmark.system.files import name_key
from earmark.text.languages import LANGUAGES, language_code
from earmark.text.terms import written_text
from earmark.text.words import fold
from earmark.transcript import Seconds, Transcript, Word

Transcribe = Callable[[Sequence[Path], int | None], Iterator[Transcript | EarmarkError]]
"""Transcribes audio files, or the given track of each, locally or on a cluster, and yields the results in order."""

_GENERIC_FOLDER = re.compile(
    r"(?:(?:audio|video|media|sound|son|recording|enregistrement|tape|text|texte|txt|transcript|transcription|subtitle"
    r"|sub|soustitre|caption|file|fichier|wav|mp3|mp4|flac|srt|vtt|json|ctm|stm|trs)s?)+"
)
"""Names of folders that sort files by their kind, and say nothing of which recordings they hold."""
_MOST_CANDIDATES = 5
_SAMPLE_SECONDS, _LEEWAY_SECONDS = 20.0, 60.0
_LEAST_SHARED_BIGRAMS = 0.25


@dataclass(frozen=True, slots=True)
class Candidates:
    """The audio files that have a transcript's name, the best for listening first."""

    files: Sequence[Path] = ()
    in_place: bool = True
    """Whether they are beside the transcript, or in a parallel folder, as `audio` is to `transcripts`."""

    def certain_audio(self) -> Sequence[Path] | None:
        """Return the audio and then its copies in other formats, or None if only recognising a sample can tell."""
        files = self.files
        return files if self.in_place and (len(files) < 2 or copies(files[0], files) == list(files)) else None


class Pairing:
    def __init__(self, transcripts: Sequence[Path], recordings: Sequence[Path]) -> None:
        """`recordings` are the audio files that are being added, and those that the archive has transcribed."""
        self._beside = cache(audio_in)
        near = {audio for path in transcripts for audio in self.beside(path.parent, *_audio_names(path)).files}
        self._elsewhere = by_name([path for path in dict.fromkeys(recordings) if path not in near])

    def beside(self, folder: Path, *names: str) -> Candidates:
        return Candidates(next(filter(None, (self._beside(folder).get(name_key(name)) for name in names)), ()))

    def candidates(self, transcript: Path) -> Candidates:
        """Look beside the transcript and then, failing that, among audio files that have no transcript beside them."""
        if (near := self.beside(transcript.parent, *_audio_names(transcript))).files:
            named = [path for path in near.files if name_key(path.name) == stem_key(transcript)]  # talk.mp3.srt
            return Candidates(named) if named else near
        if suffixed := self.beside(transcript.parent, stem_key(transcript).rpartition(".")[0]).files:  # talk.bis.srt
            return Candidates(suffixed, in_place=False)
        far = next(filter(None, map(self._elsewhere.get, _audio_names(transcript))), [])
        if in_place := [path for path in far if in_parallel_folders(path, transcript)]:
            return Candidates(in_place)
        nearest = sorted(far, key=lambda path: len(_folders_apart(path, transcript)))
        return Candidates(nearest[:_MOST_CANDIDATES], in_place=not far)


def audio_matches(audio: Path, words: Sequence[Word], transcribe: Transcribe) -> bool:
    """Whether a sample of the audio, from the middle of these words, is recognised as enough of their bigrams."""
    start = max(words[len(words) // 2].start - _SAMPLE_SECONDS / 2, 0) if words else 0
    near = [w.text for w in words if start - _LEEWAY_SECONDS <= w.start <= start + _SAMPLE_SECONDS + _LEEWAY_SECONDS]
    written = set(ngrams(written_text(near).split(), 2))
    heard = list(ngrams(written_text(_recognise_sample(audio, start, transcribe) if written else []).split(), 2))
    return sum(pair in written for pair in heard) > _LEAST_SHARED_BIGRAMS * min(len(heard), len(written))


def _recognise_sample(audio: Path, start: Seconds, transcribe: Transcribe) -> list[str]:
    from earmark.audio.encode import encode
    from earmark.audio.given import as_file
    from earmark.audio.seekable import SeekableAudio

    try:
        sample = encode([SeekableAudio(audio).excerpt(start, _SAMPLE_SECONDS)], "pcm_s16le", "wav", 0)
    except EarmarkError:
        return []
    with as_file(sample, name="sample.wav") as file:
        (result,) = transcribe([file], None)
    return [] if isinstance(result, EarmarkError) else [word.text for word in result.words]


def copies(audio: Path, files: Sequence[Path]) -> list[Path]:
    """Return `audio`, followed by those of the other files that hold the same sound."""
    if not (others := [path for path in files if path != audio]):
        return [audio]
    from earmark.audio.likeness import same_recording

    return [audio, *(path for path in others if same_recording(audio, path))]


def _audio_names(transcript: Path) -> tuple[str, ...]:
    return stem_key(transcript), untagged(stem_key(transcript)), *[text_stem(transcript)] * is_typed(transcript)


def untagged(name: str) -> str:
    """Remove a language or an audio format from the end of a name: `talk.fr` and `talk.mp3` both give `talk`."""
    bare, dot, tag = name.rpartition(".")
    return bare if dot and (is_audio(Path(name)) or language_code(tag) in LANGUAGES) else name


def in_parallel_folders(first: Path, second: Path) -> bool:
    """Whether two files' folders differ only in names such as `audio` and `transcripts`."""
    return all(map(is_generic, _folders_apart(first, second)))


def is_generic(folder: str) -> bool:
    """Whether a folder's name says only what kind of files it holds."""
    return bool(_GENERIC_FOLDER.fullmatch(re.sub(r"[\W_]", "", fold(folder))))


def _folders_apart(first: Path, second: Path) -> set[str]:
    return set(first.parent.parts) ^ set(second.parent.parts)
