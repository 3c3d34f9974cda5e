"""Synthetic noise, and mixing at a stated signal-to-noise ratio."""

import numpy as np
from scipy import fft

from ..audio.clip import Clip

_LOWEST = 20.0  # Hz


def shaped_noise(random: np.random.Generator, count: int, rate: int, slope: float = -1.0) -> np.ndarray:
    """Gaussian noise of unit power from 20 Hz up, its density going as fˢˡᵒᵖᵉ: 0 is white, −1 pink, −2 brown."""
    size = fft.next_fast_len(max(count, 256), real=True) or 0
    frequencies = fft.rfftfreq(size, 1 / rate)
    gains = np.where(frequencies >= _LOWEST, np.maximum(frequencies, _LOWEST) ** (slope / 2), 0).astype(np.float32)
    spectrum = random.standard_normal(2 * len(gains), np.float32).view(np.complex64) * gains
    noise = np.asarray(fft.irfft(spectrum, size))[:count]
    return noise / np.sqrt(power(noise))


def power(samples: np.ndarray) -> float:
    return float(np.square(samples, dtype=np.float64).mean())


def in_pink_noise(clip: Clip, snr_db: float, seed: int) -> Clip:
    """The SNR is the clip's mean power, less the digital silence at its ends, against the noise's."""
    clip = clip.without_padding()
    noise = shaped_noise(np.random.default_rng(seed), len(clip.samples), clip.rate)
    return Clip(clip.samples + noise * np.sqrt(power(clip.samples) / 10 ** (snr_db / 10)), clip.rate)
