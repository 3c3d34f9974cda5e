"""Short-time power spectra."""

from functools import cache
from typing import cast

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .frames import cut_frames

_CHUNK_FRAMES = 512  # transformed at a time, which bounds the memory that a long clip needs
# Summed over one side of the spectrum and over frames a quarter of their length apart, `power_spectra` gives
# this many times a signal's energy over the frame length: 4 frames a sample, times half of 6 from `hann`'s scale.
_WELCH_GAIN = 12


def fast_fft_size(least: int, real: bool = True) -> int:
    """Return the first length from `least` up at which a real, or else a complex, FFT is fast."""
    return cast(int, fft.next_fast_len(least, real=real))


@cache
def hann(length: int) -> np.ndarray:
    """Return a periodic Hann window, scaled so that a sine's power in its bin is its amplitude squared."""
    window = np.hanning(length + 1)[:-1]
    return (2 * window / window.sum()).astype(np.float32)


def power_spectra(frames: np.ndarray, points: int | None = None) -> np.ndarray:
    """Return |FFT|² along the last axis, under a Hann window. The FFT has `points`, or else the frames' length."""
    windowed = frames * hann(frames.shape[-1])
    spectra = np.asarray(fft.rfft(windowed, points, overwrite_x=True))
    return np.real(spectra) ** 2 + np.imag(spectra) ** 2


def decibels(power: np.ndarray, floor: float = 1e-20) -> np.ndarray:
    """Return 10 log₁₀ of each power, or of `floor` if that is greater."""
    return 10 * np.log10(np.maximum(power, floor))


def mean_spectrum(clip: Clip, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return frequencies in Hz and the clip's mean power at each, by Welch's method with frames of `length`.

    Both are shaped (length / 2 + 1,), and the powers sum to the clip's mean power. The clip is padded and the
    frames overlap by three quarters, so that every sample counts equally, even the attack at its very start.
    """
    # scipy.signal.welch does not pad, and takes about a second to import.
    hop = length // 4
    frames = cut_frames(np.pad(clip.samples, length - hop), length, hop)
    total = np.zeros(length // 2 + 1)
    for first in range(0, len(frames), _CHUNK_FRAMES):
        total += power_spectra(frames[first : first + _CHUNK_FRAMES]).sum(axis=0, dtype=np.float64)
    power = total * length / _WELCH_GAIN / len(clip.samples)
    power[[0, -1]] /= 2  # 0 Hz and the Nyquist frequency have no mirror image
    return fft.rfftfreq(length, 1 / clip.rate), power


def mel_edges(low: float, high: float, count: int, knee: float = 700.0) -> np.ndarray:
    """Return `count` frequencies from `low` to `high` Hz, evenly spaced below `knee` and in even ratios above it."""
    return np.geomspace(low + knee, high + knee, count) - knee


def convolve(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the full linear convolution of two signals."""
    # scipy.signal.fftconvolve does this, but importing scipy.signal would add a second to training.
    length = len(first) + len(second) - 1
    size = fast_fft_size(length)
    spectrum = np.asarray(fft.rfft(first, size)) * np.asarray(fft.rfft(second, size))
    return np.asarray(fft.irfft(spectrum, size))[:length]
