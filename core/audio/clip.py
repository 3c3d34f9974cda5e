"""One channel of sound in memory. Samples always travel with their rate."""

from dataclasses import dataclass

import numpy as np
import soxr

from ..common.errors import EarmarkError


@dataclass(frozen=True, eq=False)
class Clip:
    samples: np.ndarray
    """One dimension, float32, with full scale at ±1."""
    rate: int

    def __post_init__(self) -> None:
        samples = np.ascontiguousarray(self.samples, np.float32)
        if samples.ndim != 1:
            raise EarmarkError(f"a clip is one channel of samples, not an array of shape {samples.shape}")
        object.__setattr__(self, "samples", samples)

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> "Clip":
        if rate == self.rate:
            return self
        # A few samples at a high rate would otherwise become none.
        missing = -(-self.rate // rate) - len(self.samples)
        samples = np.pad(self.samples, (0, missing)) if missing > 0 else self.samples
        return Clip(soxr.resample(samples, self.rate, rate), rate)

    def without_padding(self, below_peak_db: float = np.inf) -> "Clip":
        """The clip less the digital silence at its ends, and any dither that is this far below its peak."""
        sizes = np.abs(self.samples)
        sounding = sizes > sizes.max(initial=0) * 10 ** (-below_peak_db / 20)
        if not sounding.any():
            raise EarmarkError("is digital silence: every sample is zero")
        return Clip(self.samples[sounding.argmax() : len(sounding) - sounding[::-1].argmax()], self.rate)


def strongest_channel(frames: np.ndarray) -> int:
    """The column with most power about its mean. Averaging would cancel channels in opposite phase."""
    if frames.shape[1] == 1 or len(frames) == 0:
        return 0
    return int(np.argmax([frames[:, channel].var() for channel in range(frames.shape[1])]))
