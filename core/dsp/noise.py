"""Synthetic noise, and mixing at a stated signal-to-noise ratio."""

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .spectra import fast_fft_size

_LOWEST_HZ = 20.0
_LEAST_FFT_SIZE = 256


def shaped_noise(random: np.random.Generator, count: int, rate: int, slope: float = -1.0) -> np.ndarray:
    """Return `count` samples of Gaussian noise of unit power, with nothing below 20 Hz.

    Its power density is proportional to the frequency raised to `slope`: 0 is white, −1 pink and −2 brown.
    """
    size = fast_fft_size(max(count, _LEAST_FFT_SIZE))
    frequencies = fft.rfftfreq(size, 1 / rate)
    gains = (np.maximum(frequencies, _LOWEST_HZ) ** (slope / 2)).astype(np.float32)
    gains[frequencies < _LOWEST_HZ] = 0
    white_spectrum = random.standard_normal(2 * len(gains), np.float32).view(np.complex64)
    noise = np.asarray(fft.irfft(white_spectrum * gains, size))[:count]
    return noise / np.sqrt(power(noise))


def power(samples: np.ndarray) -> float:
    """Return the mean square of the samples."""
    return float(np.square(samples, dtype=np.float64).mean())


def at_unit_power(samples: np.ndarray) -> np.ndarray:
    """Return the samples as float32, scaled to a mean square of 1. Silence stays silent."""
    return (samples / (power(samples) ** 0.5 or 1)).astype(np.float32, copy=False)


def in_pink_noise(clip: Clip, snr_db: float, seed: int) -> Clip:
    """Cut the digital silence from the clip's ends, and add pink noise `snr_db` below the power of the rest."""
    clip = clip.without_padding()
    noise = shaped_noise(np.random.default_rng(seed), len(clip.samples), clip.rate)
    noise_power = power(clip.samples) / 10 ** (snr_db / 10)
    return Clip(clip.samples + noise * np.sqrt(noise_power), clip.rate)
