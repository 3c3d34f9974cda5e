"""Zero-phase filtering of whole clips."""

import numpy as np
from scipy import fft

from ..audio.clip import Clip


def band_pass(clip: Clip, low: float | None, high: float | None, order: int = 8) -> Clip:
    """Apply the magnitude of a Butterworth filter, 3 dB down at each edge that is given (Hz)."""
    high = high if high and high < clip.rate / 2 else None
    if not (low or high):
        return clip
    ringing = int(min(2 * order / (low or high or 1), 1.0) * clip.rate)
    size = fft.next_fast_len(len(clip.samples) + ringing, real=True) or 1
    frequencies = np.maximum(fft.rfftfreq(size, 1 / clip.rate), 1e-3)
    loss = np.ones(len(frequencies))
    if low:
        loss *= 1 + (low / frequencies) ** (2 * order)
    if high:
        loss *= 1 + (frequencies / high) ** (2 * order)
    spectrum = np.asarray(fft.rfft(clip.samples, size)) / np.sqrt(loss)
    return Clip(np.asarray(fft.irfft(spectrum, size))[: len(clip.samples)], clip.rate)


def pre_emphasise(clip: Clip, coefficient: float) -> Clip:
    """y(n) = x(n) − coefficient · x(n − 1)."""
    if not coefficient:
        return clip
    samples = clip.samples.copy()
    samples[1:] -= np.float32(coefficient) * clip.samples[:-1]
    return Clip(samples, clip.rate)
