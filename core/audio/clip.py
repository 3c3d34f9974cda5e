"""One channel of sound in memory. Samples always travel with their rate."""

import math
from dataclasses import dataclass

import numpy as np
import soxr

from ..common.errors import EarmarkError

DITHER_DB = 66
"""Samples at a clip's ends that are this far below its peak are dithered padding, not sound."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One channel of sound.

    Parameters
    ----------
    samples : ndarray, shape (frames,)
        With full scale at ±1. They are stored as float32. Integers of up to 32 bits are scaled as PCM.
    rate : int
        The sample rate in Hz.

    Examples
    --------
    >>> clip = em.Clip(np.ones(8_000), 16_000)
    >>> clip.duration, len(clip.resampled(8_000).samples)
    (0.5, 4000)
    """

    samples: np.ndarray
    rate: int

    def __post_init__(self) -> None:
        samples = np.ascontiguousarray(at_full_scale(np.asarray(self.samples)))
        if samples.ndim != 1:
            raise EarmarkError(f"a clip is one channel of samples, not an array of shape {samples.shape}")
        object.__setattr__(self, "samples", samples)
        object.__setattr__(self, "rate", whole_rate(self.rate))

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> "Clip":
        """Return the same sound at another sample rate, in Hz."""
        if rate == self.rate:
            return self
        samples = self.samples
        # A few samples at a high rate would otherwise become none.
        least_samples = math.ceil(self.rate / rate)
        if len(samples) < least_samples:
            samples = np.pad(samples, (0, least_samples - len(samples)))
        return Clip(soxr.resample(samples, self.rate, rate), rate)

    def without_padding(self, below_peak_db: float = np.inf) -> "Clip":
        """Return the clip without the samples at its ends that are zero, or `below_peak_db` under its peak."""
        magnitudes = np.abs(self.samples)
        is_sounding = magnitudes > magnitudes.max(initial=0) * 10 ** (-below_peak_db / 20)
        if not is_sounding.any():
            raise EarmarkError("is digital silence: every sample is zero")
        start = is_sounding.argmax()
        stop = len(is_sounding) - is_sounding[::-1].argmax()
        return Clip(self.samples[start:stop], self.rate)


def at_full_scale(frames: np.ndarray) -> np.ndarray:
    """Return samples as float32. Integers of up to 32 bits are scaled as PCM, which `scipy.io.wavfile` gives."""
    if frames.dtype.kind not in "iu" or frames.dtype.itemsize > 4:
        return frames.astype(np.float32, copy=False)
    extremes = np.iinfo(frames.dtype)
    full_scale = (extremes.max - extremes.min + 1) / 2
    silence = extremes.min + full_scale  # 0 if signed; 128 in an 8-bit WAV
    return ((frames - silence) / full_scale).astype(np.float32)


def whole_rate(rate: float) -> int:
    """Return a sample rate as an integer. This catches one that was given in kHz."""
    if not (rate >= 1 and float(rate).is_integer()):
        raise EarmarkError(f"a sample rate is a whole number of Hz, and not {rate}")
    return int(rate)
