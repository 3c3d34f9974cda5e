"""Filtering of whole clips.

These filters avoid scipy.signal, which takes about a second to import.
"""

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .spectra import fast_fft_size

_MOST_RINGING_SECONDS = 1.0
_LEAST_HZ = 1e-3  # stands in for 0 Hz, by which the high-pass would divide


def band_pass(clip: Clip, low: float | None, high: float | None, order: int = 8) -> Clip:
    """Apply the magnitude of a Butterworth filter with zero phase, 3 dB down at each edge that is given (Hz)."""
    if high and high >= clip.rate / 2:
        high = None
    lowest_edge = low or high
    if not lowest_edge:
        return clip
    # The clip is padded so that the filter's ringing does not wrap round to the other end.
    ringing_seconds = min(2 * order / lowest_edge, _MOST_RINGING_SECONDS)
    padded_length = len(clip.samples) + int(ringing_seconds * clip.rate)
    size = fast_fft_size(max(padded_length, 1))
    frequencies = np.maximum(fft.rfftfreq(size, 1 / clip.rate), _LEAST_HZ)
    power_loss = np.ones(len(frequencies))
    if low:
        power_loss *= 1 + (low / frequencies) ** (2 * order)
    if high:
        power_loss *= 1 + (frequencies / high) ** (2 * order)
    spectrum = np.asarray(fft.rfft(clip.samples, size)) / np.sqrt(power_loss)
    filtered = np.asarray(fft.irfft(spectrum, size))
    return Clip(filtered[: len(clip.samples)], clip.rate)


def pre_emphasise(clip: Clip, coefficient: float) -> Clip:
    """Return y(n) = x(n) − coefficient · x(n − 1), which tilts the spectrum towards high frequencies."""
    if not coefficient:
        return clip
    samples = clip.samples.copy()
    samples[1:] -= np.float32(coefficient) * clip.samples[:-1]
    return Clip(samples, clip.rate)
