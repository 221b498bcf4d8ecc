"""The speech to train on: clips that manifests list, and real conversations with STM or RTTM files beside them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.audio.decode import read_audio
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import compare
from earmark.evaluation.scoring.manifest import Clip, read_manifest
from earmark.evaluation.scoring.recordings import audio_beside
from earmark.evaluation.scoring.trials import Reference, language_of, read_references
from earmark.formats.nist.common import first_choice
from earmark.system.os_errors import require_existing
from earmark.text.normalize import split_words
from earmark.training.conversation import Conversation, Phrase, simulate, spread
from earmark.transcript import Transcript, Word


@dataclass(frozen=True, slots=True)
class LabelledRecording:
    audio: Path
    reference: Reference

    @property
    def language(self) -> str | None:
        return self.reference.language or language_of([self.reference])

    def conversation(self) -> Conversation:
        """Read the audio. A turn's words share its time, and a turn that has no text becomes one empty word."""
        assert self.reference.diarization
        turns = [(s.speaker, s.start, s.end, first_choice(s.text)) for s in self.reference.segments if not s.ignored]
        turns = turns or [(turn.speaker, turn.start, turn.end, [""]) for turn in self.reference.diarization.turns]
        names = sorted({speaker for speaker, *_ in turns})
        words = [(word, names.index(name)) for name, start, end, texts in turns for word in spread(texts, start, end)]
        return Conversation(read_audio(self.audio), words)


def phrase_of(clip: Clip, heard: Transcript) -> Phrase:
    """A clip that was recognised without an error can be cut between its words. Any other is kept whole."""
    errors = compare(split_words(clip.text, clip.language), [w.text for w in heard.words], heard.language or "").errors
    return Phrase.of(read_audio(clip.audio), heard.words if heard.words and not errors else [Word(clip.text, 0, 0)])


def conversation_of(heard: Sequence[tuple[Clip, Transcript]], seed: int) -> Conversation:
    """Simulate a conversation between the speakers of some clips, each given with its transcript."""
    voices = defaultdict(list)
    for clip, transcript in heard:
        voices[clip.speaker].append(phrase_of(clip, transcript))
    return simulate(list(voices.values()), np.random.default_rng(seed))


def read_corpus(paths: Sequence[Path]) -> tuple[list[Clip], list[LabelledRecording]]:
    """Each path is a manifest, or a folder of conversations. A missing file is reported before any work is done."""
    clips = [clip for path in paths if not path.is_dir() for clip in read_manifest(path)]
    for clip in clips:
        require_existing(clip.audio)
    recordings = []
    for folder in filter(Path.is_dir, paths):
        references = read_references(folder, None, need_words=False)
        if unlabelled := [name for name, reference in references.items() if not reference.diarization]:
            raise EarmarkError(f"{folder}: '{unlabelled[0]}' does not say who speaks; give an STM or RTTM file for it")
        recordings += [
            LabelledRecording(audio, references[name]) for name, audio in audio_beside(folder, references).items()
        ]
    return clips, recordings
