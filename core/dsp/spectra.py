"""Short-time power spectra."""

from functools import cache

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .frames import cut_frames


@cache
def hann(length: int) -> np.ndarray:
    """A periodic Hann window, scaled so that a sine's power in its bin is its amplitude squared."""
    window = np.hanning(length + 1)[:-1]
    return (2 * window / window.sum()).astype(np.float32)


def power_spectra(frames: np.ndarray, points: int | None = None) -> np.ndarray:
    """|FFT|² along the last axis, under a Hann window."""
    spectra = np.asarray(fft.rfft(frames * hann(frames.shape[-1]), points, overwrite_x=True))
    return np.real(spectra) ** 2 + np.imag(spectra) ** 2


def decibels(power: np.ndarray, floor: float = 1e-20) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, floor))


def mean_spectrum(clip: Clip, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the share of the clip's mean power at each, by Welch's method.

    The clip is padded and the frames overlap by three quarters, so that every sample counts equally, even
    the attack at its very start.
    """
    frames = cut_frames(np.pad(clip.samples, length - length // 4), length, length // 4)
    total = sum(
        power_spectra(frames[first : first + 512]).sum(axis=0, dtype=np.float64)
        for first in range(0, len(frames), 512)
    )
    power = np.asarray(total) * length / 12 / len(clip.samples)
    power[[0, -1]] /= 2
    return fft.rfftfreq(length, 1 / clip.rate), power


def mel_edges(low: float, high: float, count: int, knee: float = 700.0) -> np.ndarray:
    """`count` frequencies, evenly spaced below `knee` and in even ratios above it."""
    return np.geomspace(low + knee, high + knee, count) - knee
