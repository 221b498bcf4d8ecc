"""The log-mel spectrogram that the model was trained on."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.units import SAMPLE_RATE, Floats

HOP_SAMPLES = 160
WINDOW_SAMPLES = 400
BANDS = 128

_FFT_SAMPLES = 512
_PREEMPHASIS = np.float32(0.97)


def log_mel(samples: Floats) -> Floats:
    """Return a row for every 10 ms, with each band normalised to zero mean and unit variance."""
    mel = logarithm(band_powers(np.pad(emphasised(samples), WINDOW_SAMPLES // 2))[: len(samples) // HOP_SAMPLES])
    return np.asarray((mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + np.float32(1e-5)))


def emphasised(samples: Floats) -> Floats:
    return np.concatenate([samples[:1], samples[1:] - _PREEMPHASIS * samples[:-1]])


def band_powers(samples: Floats) -> Floats:
    """Return a row for each whole window of the emphasised samples."""
    frames = sliding_window_view(samples, WINDOW_SAMPLES)[::HOP_SAMPLES]
    spectrum = np.fft.rfft(frames * np.hanning(WINDOW_SAMPLES).astype(np.float32), _FFT_SAMPLES)
    return np.asarray((spectrum.real**2 + spectrum.imag**2) @ _filters())


def logarithm(powers: Floats) -> Floats:
    return np.asarray(np.log(powers + np.float32(2**-24)))


@cache
def _filters() -> Floats:
    """Return triangular filters of equal area on Slaney's scale: linear up to 1 kHz (15 mels), logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE)[:, None]
    triangles = np.maximum(0, np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)))
    return np.asarray(triangles * 2 / (high - low), np.float32)
