"""Short-time power spectra."""

from functools import cache

import numpy as np
from scipy import fft


@cache
def hann(length: int) -> np.ndarray:
    """A periodic Hann window, scaled so that a sine's power in its bin is its amplitude squared."""
    window = np.hanning(length + 1)[:-1]
    return (2 * window / window.sum()).astype(np.float32)


def power_spectra(frames: np.ndarray, points: int | None = None) -> np.ndarray:
    """|FFT|² along the last axis, under a Hann window."""
    spectra = np.asarray(fft.rfft(frames * hann(frames.shape[-1]), points, overwrite_x=True))
    return spectra.real**2 + spectra.imag**2


def decibels(power: np.ndarray, floor: float = 1e-20) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, floor))
