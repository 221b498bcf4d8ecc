"""The real recogniser, hop by hop."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import error_rate
from synthetic import speak

from earmark import Confidence, Gap, SpeakerChange, Word
from earmark.audio.decode import read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.formats.json_lines import transcript_of
from earmark.recognizer.lock import Lock
from earmark.speakers.head import SpeakerHead
from earmark.speakers.tracking import VoiceTracker
from earmark.streaming.passes import Pass, StreamDecoder
from earmark.streaming.recognizer import LiveRecognizer, in_hops
from earmark.text.words import word_key
from earmark.training.augment import trimmed

pytestmark = pytest.mark.model


def recognizer_of(model, language, voices=None):
    return LiveRecognizer(model, Lock.load(), ConfidenceJudge(Confidence("live")), language, voices)


@pytest.mark.parametrize(("name", "language"), [("talk", "en"), ("cours", "fr")])
def test_words_are_final_within_the_delay_and_one_voice_gets_no_mark(model, examples, name, language):
    recognizer = recognizer_of(model, language, VoiceTracker(SpeakerHead.load(), None))
    samples = np.pad(read_audio(examples / f"{name}.mp3"), (0, 8000))  # the files stop with their last sound
    timed = [(event, recognizer._now) for event in recognizer.replay(samples)]
    events, delays = [event for event, _ in timed], [now - e.end for e, now in timed if isinstance(e, Word)]
    assert (
        error_rate((examples / f"{name}.txt").read_text(encoding="utf-8"), transcript := transcript_of(events)) < 0.25
    )
    assert 0.4 < np.median(delays) < 0.9 and max(delays) < 1.7
    assert all(word.start < word.end <= following.start for word, following in pairwise(transcript.words))
    assert not any(isinstance(event, SpeakerChange | Gap) for event in events)


def test_numbers_are_in_digits_as_in_a_transcript(model):
    samples = speak("We counted twenty five boats, and then we saw two hundred birds on the river.", "en-us", 150)
    words = [word_key(word.text) for word in transcript_of(recognizer_of(model, "en").replay(samples)).words]
    assert [word for word in words if word.isdigit()] == ["25", "200"]


def test_a_phrase_that_the_model_skips_is_heard_again_alone(model, monkeypatch):
    """The first decoder is made deaf, as the model sometimes is after a pause."""
    recognizer, recognize, decoders = recognizer_of(model, "en"), StreamDecoder.recognize, []

    def deaf_at_first(decoder, final, vocabulary):
        decoders.append(decoder)
        heard = recognize(decoder, final, vocabulary)
        nothing = replace(heard.whole, words=[])
        return Pass(nothing, nothing, heard.offset) if decoder is decoders[0] else heard

    monkeypatch.setattr(StreamDecoder, "recognize", deaf_at_first)
    transcript = transcript_of(recognizer.replay(speak("The river is very cold in the morning.", "en-us", 150)))
    assert error_rate("The river is very cold in the morning", transcript) < 0.2


@pytest.mark.parametrize("seconds", [0.03, 0.1, 2.56, 3.2, 3.84])
def test_audio_that_stops_in_mid_speech_leaves_each_word_once_or_a_gap(model, examples, seconds):
    """Which of the last words the model hears differs between processors."""
    samples = read_audio(examples / "talk.mp3")[8000:][: round(seconds * 16_000)]
    events = [event for event in recognizer_of(model, "en").replay(samples) if isinstance(event, Word | Gap)]
    keys = [word_key(event.text) for event in events if isinstance(event, Word)]
    assert not any(keys[n] in keys[n + 1 : n + 3] for n in range(len(keys)))
    assert seconds < 1 or ("everyone" in keys and events[-1].end > seconds - 0.6)


@pytest.mark.parametrize(
    ("said", "silence", "gaps"),
    [("We then went down to the", 24_000, 1), ("The river is cold.", 24_000, 0), ("The river is cold.", 0, 1)],
)
def test_a_pause_that_interrupts_speech_or_a_sentence_leaves_one_gap(model, said, silence, gaps):
    recognizer, samples = recognizer_of(model, "en"), np.pad(trimmed(speak(said, "en-us", 150)), (0, silence))
    events = [event for hop in in_hops(samples) for event in recognizer.hear(hop)] + list(recognizer.pause())
    shown = [type(event) for event in events if isinstance(event, Word | Gap)]
    assert shown.count(Gap) == gaps and shown[-1] == (Gap if gaps else Word)


def test_audio_that_is_only_held_up_loses_no_word_and_shows_no_gap(model, examples):
    recognizer, events = recognizer_of(model, "en"), []
    for number, hop in enumerate(in_hops(np.pad(read_audio(examples / "talk.mp3"), (0, 8000)))):
        events += recognizer.hear(hop)
        if number % 5 == 4:
            events += [*recognizer.stall(), *recognizer.stall()]
    transcript = transcript_of([*events, *recognizer.finish()])
    assert not transcript.gaps and error_rate((examples / "talk.txt").read_text(encoding="utf-8"), transcript) < 0.25
