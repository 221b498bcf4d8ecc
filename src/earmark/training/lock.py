"""Building the language lock from real speech. Its detector also learns from synthetic speech in all 25 languages."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import wordfreq

from earmark.audio.decode import read_audio
from earmark.audio.pieces import SURELY_SPEECH
from earmark.audio.speech import detect_speech
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.manifest import Clip
from earmark.pipeline.engine import Engine
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import encode_lower
from earmark.system.console import tracked
from earmark.text.languages import LANGUAGES
from earmark.training.augment import mix, speak
from earmark.units import SAMPLE_RATE, Floats

Encoded = Mapping[str, Sequence[tuple[Floats, Floats]]]
"""For each language, its clips' frames and their probabilities of speech."""

_REAL_CLIPS, _FEWEST_CLIPS, _SYNTHETIC_CLIPS = 240, 40, 32
_STEERING_STRENGTH = 2.0
_NUISANCE_AXES = 20
_SHRINKAGE = 0.03
_REAL_SHARE, _SHIFT_WEIGHT, _REAL_BIAS = 0.4, 0.25, 3.0
_ENGLISH_ACCENTS = ("en-us", "en-us", "en", "en-gb-scotland", "en-029", "en-gb-x-rp")
_ENGLISH_BIAS = 5.0  # English comes in more accents than any synthesiser has
_VOICE_VARIANTS = ("m1", "m2", "m3", "m7", "f2", "f4", "f5", "klatt")
_WORDS_NOT_IN_WORDFREQ = {
    "et": "ja on ei et see ta mina kui aga oli ka mis siis oma nii või kes seda veel ainult juba väga pärast kõik "
    "midagi aasta inimene aeg päev töö kodu laps naine mees linn keel riik küsimus raha elu suur väike hea uus tulema "
    "minema tegema ütlema teadma nägema täna homme eile praegu sellepärast kuidas koos ilma kaks kolm vesi raamat",
    "mt": "u li ta' fil ma kien huwa hija dan din għal minn biex jew imma wkoll meta fuq kollox xejn ħafna issa illum "
    "għada lbieraħ sena ġurnata xogħol dar tifel mara raġel belt lingwa pajjiż mistoqsija flus ħajja kbir żgħir tajjeb "
    "ġdid jiġi jmur jagħmel jgħid jaf jara għaliex kif flimkien mingħajr tnejn tlieta ilma ktieb nies qiegħed",
}


def train_lock(engine: Engine, clips: Sequence[Clip]) -> Lock:
    """Steering is measured from English, so English clips are needed. Any language with enough clips gets steering."""
    rng = np.random.default_rng(0)
    spoken = {language: [clip for clip in clips if clip.language == language] for language in LANGUAGES}
    spoken = {language: found for language, found in spoken.items() if len(found) >= _FEWEST_CLIPS}
    if "en" not in spoken:
        raise EarmarkError(f"the lock needs at least {_FEWEST_CLIPS} clips whose language is 'en'")

    model = engine.model

    def encode(samples: Floats) -> tuple[Floats, Floats]:
        return encode_lower(model, *next(detect_speech([samples[: 30 * SAMPLE_RATE]])))[:2]

    real, synthetic = {}, {}
    with ThreadPoolExecutor(engine.workers) as pool:
        for language, found in tracked(spoken.items(), "Encoding real speech"):
            encoded = pool.map(lambda clip: encode(read_audio(clip.audio)), balanced(found, rng))
            real[language] = [(frames, speech) for frames, speech in encoded if (speech >= SURELY_SPEECH).any()]
            if 2 * len(real[language]) < _FEWEST_CLIPS:
                raise EarmarkError(f"most of the clips in the language '{language}' hold no speech; check their audio")
        for language in tracked(LANGUAGES, "Encoding synthetic speech"):
            voices = _ENGLISH_ACCENTS * 16 if language == "en" else (language,) * _SYNTHETIC_CLIPS
            synthetic[language] = list(pool.map(encode, [synthetic_clip(language, voice, rng) for voice in voices]))
    return Lock(LANGUAGES, *fit_detector(real, synthetic), fit_directions(real))


def balanced(clips: Sequence[Clip], rng: np.random.Generator) -> list[Clip]:
    """Return a sample of the clips in which each corpus has about the same share."""
    corpora = [clip.corpus for clip in clips]
    _, kinds, sizes = np.unique(corpora, return_inverse=True, return_counts=True)
    return [clips[index] for index in np.argsort(rng.random(len(clips)) * sizes[kinds])[:_REAL_CLIPS]]


def synthetic_clip(language: str, voice: str, rng: np.random.Generator) -> Floats:
    """Return a dozen common words in random order, spoken by one of eSpeak NG's voices."""
    wordfreq_code = {"hr": "sh"}.get(language, language)
    listed = _WORDS_NOT_IN_WORDFREQ.get(language, "").split() or wordfreq.top_n_list(wordfreq_code, 3000)
    words = [word for word in listed if word.isalpha()]
    weights = np.arange(10, len(words) + 10) ** -0.8
    text = " ".join(rng.choice(words, 12, p=weights / weights.sum()))
    samples = speak(text, f"{voice}+{rng.choice(_VOICE_VARIANTS)}", int(rng.integers(135, 175)))
    return mix(samples, rng.standard_normal(len(samples)), 35)


def fit_detector(real: Encoded, synthetic: Encoded) -> tuple[Floats, Floats]:
    """Return the weights and biases of a linear discriminant that tells each frame's language.

    A language's mean lies between those of its synthetic and its real speech. The ways in which the two kinds differ
    count as noise, or else real voices would go to the languages that have real speech, and others to the rest.
    """
    recorded, made = _speech_frames(real), _speech_frames(synthetic)
    shift = {language: frames.mean(axis=0) - made[language].mean(axis=0) for language, frames in recorded.items()}
    shifts = np.array(list(shift.values()), np.float64)
    usual = shifts.mean(axis=0)
    means = np.array([made[code].mean(axis=0) + _REAL_SHARE * shift.get(code, usual) for code in LANGUAGES])
    within = [np.mean([np.cov(frames.T) for frames in kind.values()], axis=0) for kind in (recorded, made)]
    covariance = np.mean(within, axis=0)
    covariance += _SHRINKAGE * np.diag(covariance).mean() * np.eye(len(covariance))
    covariance += _SHIFT_WEIGHT * shifts.T @ shifts / len(shifts)
    means -= (centre := means.mean(axis=0))
    weights = np.linalg.solve(covariance, means.T)
    priors = _ENGLISH_BIAS * np.equal(LANGUAGES, "en") + _REAL_BIAS * np.isin(LANGUAGES, list(shift))
    return weights, priors - ((means / 2 + centre) * weights.T).sum(axis=1)


def _speech_frames(encoded: Encoded) -> dict[str, Floats]:
    spoken = {code: [frames[speech >= SURELY_SPEECH] for frames, speech in clips] for code, clips in encoded.items()}
    return {code: np.concatenate(clips) for code, clips in spoken.items()}


def fit_directions(real: Encoded) -> Floats:
    """Return each language's steering direction: its mean frame minus English's, or zero if it has no real speech.

    Corpora also differ in voices, rooms and microphones, so the main axes along which clips of one language differ
    are taken out. Synthetic speech is no substitute here: a direction made from it does not help real French.
    """
    means = {language: np.array([frames.mean(axis=0) for frames, _ in clips]) for language, clips in real.items()}
    spread = np.concatenate([clips - clips.mean(axis=0) for clips in means.values()])
    conditions = np.linalg.svd(spread, full_matrices=False)[2][:_NUISANCE_AXES]
    english = means["en"]
    differences = np.array([means.get(language, english).mean(axis=0) - english.mean(axis=0) for language in LANGUAGES])
    return np.asarray(_STEERING_STRENGTH * (differences - differences @ conditions.T @ conditions))
