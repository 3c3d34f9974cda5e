"""The image that a finder looks at: how far each mel band stands above its background, and the spectrum's shape.

Neither depends on the sound's level, and a frame depends on no later one, so a stream can be imaged as it arrives.
"""

from typing import Self

import numpy as np
from numba import njit
from pydantic import Field, model_validator

from ..common import limits
from ..common.settings import Settings
from .mel import mel_bank, mel_power
from .spectra import mel_edges

BANDS = 48
IMAGE_CHANNELS = 2
WARM_UP_FRAMES = 128
"""The background starts from a low percentile of so many frames."""

_KNEE_HERTZ = 300
_HOPS_IN_WINDOW = 3
_REACH_HOPS = 2  # whole hops that cover a window on each side of its centre
_LEAST_POWER = 1e-20  # keeps the logarithm of digital silence finite
_WARM_UP_PERCENTILE = 25

# At each frame the background's logarithm moves these shares of the way to the frame's, so it follows the lulls.
_RISE = 0.002
_FALL = 0.03
# It is never further below the recent peak than about 60 dB, or digital silence would make everything after it loud.
_GREATEST_DEPTH = 14.0  # in natural logarithms of power, as is the next
_PEAK_DECAY = 0.02  # at each frame
# And it is never below a band's quietest frame of the last one or two such stretches, so it catches up with a new noise.
_LULL_FRAMES = 150
_SHAPE_RANGE = 1e-5  # 50 dB

# These bring both channels to about zero mean and unit spread.
_CONTRAST_SCALE = 0.4
_CONTRAST_OFFSET = -0.6
_SHAPE_SCALE = 0.3
_SHAPE_OFFSET = 1.0


class Framing(Settings):
    """How sound is cut into frames and mel bands. Frame n is centred on sample n · hop."""

    rate: int = Field(ge=limits.LOWEST_RATE, le=limits.HIGHEST_RATE)
    hop: int = Field(ge=4, le=limits.HIGHEST_RATE)
    low: float = Field(gt=0)
    high: float
    """In Hz."""

    @model_validator(mode="after")
    def _band_is_within_the_rate(self) -> Self:
        if not self.low < self.high <= self.rate / 2:
            raise ValueError("the band must lie below half the rate")
        return self

    @property
    def frame_seconds(self) -> float:
        return self.hop / self.rate

    @property
    def window(self) -> int:
        return _HOPS_IN_WINDOW * self.hop

    def power(self, samples: np.ndarray) -> np.ndarray:
        """Return the mel power of samples at this rate, shaped (frames, BANDS)."""
        bank = mel_bank(self.rate, self.window, BANDS, self.low, self.high, _KNEE_HERTZ)
        return np.ascontiguousarray(mel_power(samples, self.window, self.hop, bank).T) + np.float32(_LEAST_POWER)

    def band_at(self, hertz: float) -> float:
        """Return the number of the band that is centred on a frequency, with a fraction. It runs from −1 to BANDS."""
        return float(np.interp(hertz, self._centres(), np.arange(-1, BANDS + 1)))

    def hertz_at(self, band: float) -> float:
        """Undo `band_at`."""
        return float(np.interp(band, np.arange(-1, BANDS + 1), self._centres()))

    def _centres(self) -> np.ndarray:
        return mel_edges(self.low, self.high, BANDS + 2, _KNEE_HERTZ)


class BackgroundTracker:
    """Follows the background's power in each band."""

    def __init__(self, background: np.ndarray) -> None:
        """`background` is the power to start from, shaped (BANDS,)."""
        self._log_background = np.log(background + np.float32(_LEAST_POWER))
        self._log_peak = np.full(1, self._log_background.max(), np.float32)
        self._lulls = np.full((2, len(background)), np.log(_LEAST_POWER), np.float32)
        self._frames_done = 0

    @classmethod
    def starting_on(cls, power: np.ndarray) -> Self:
        """Return a tracker for a sound whose first frames are these."""
        first = np.sort(power[:WARM_UP_FRAMES], axis=0)
        return cls(first[len(first) * _WARM_UP_PERCENTILE // 100])

    def follow(self, power: np.ndarray) -> np.ndarray:
        """Return the background under each of the next frames. Both are shaped (frames, BANDS)."""
        levels = np.log(power)
        _follow(levels, self._log_background, self._log_peak, self._lulls, self._frames_done)
        self._frames_done += len(power)
        return np.exp(levels, out=levels)


def image_of(power: np.ndarray, background: np.ndarray) -> np.ndarray:
    """From two arrays shaped (…, BANDS), return one shaped (…, BANDS, 2): the contrast, and the shape."""
    total = power + background
    contrast = np.log(total / background)
    shape = np.log(total / total.max(axis=-1, keepdims=True) + _SHAPE_RANGE)
    return np.stack([_CONTRAST_SCALE * contrast + _CONTRAST_OFFSET, _SHAPE_SCALE * shape + _SHAPE_OFFSET], axis=-1)


class ImageStream:
    """Images the channels of a stream. The result does not depend on the sizes of the blocks."""

    def __init__(self, framing: Framing, channels: int) -> None:
        self._framing = framing
        # The samples start this far before the centre of the next frame.
        self._reach = _REACH_HOPS * framing.hop
        self._samples = np.zeros((self._reach, channels), np.float32)
        self._trackers: list[BackgroundTracker] = []

    def push(self, frames: np.ndarray, last: bool) -> np.ndarray:
        """Take samples shaped (samples, channels), and return the new image, shaped (channels, frames, BANDS, 2)."""
        framing = self._framing
        channels = self._samples.shape[1]
        tail = np.zeros((self._reach if last else 0, channels), np.float32)
        self._samples = np.concatenate([self._samples, frames, tail])
        count = (len(self._samples) - 2 * self._reach) // framing.hop + 1
        is_warming_up = not self._trackers and count < WARM_UP_FRAMES and not last
        if count <= 0 or is_warming_up:
            return np.empty((channels, 0, BANDS, IMAGE_CHANNELS), np.float32)

        powers = [framing.power(samples)[_REACH_HOPS : _REACH_HOPS + count] for samples in self._samples.T]
        self._samples = self._samples[count * framing.hop :]
        if not self._trackers:
            self._trackers = [BackgroundTracker.starting_on(power) for power in powers]
        backgrounds = [tracker.follow(power) for tracker, power in zip(self._trackers, powers, strict=True)]
        return image_of(np.array(powers), np.array(backgrounds))


@njit(nogil=True, cache=True, fastmath=True)
def _follow(
    levels: np.ndarray, background: np.ndarray, peak: np.ndarray, lulls: np.ndarray, frames_done: int
) -> None:
    """Replace each frame's log power by that of the background.

    levels: (frames, bands), read and written.
    background: (bands,), and peak: (1,); the state, read and written.
    lulls: (2, bands); more state, which is the least level in the last stretch of frames and in this one.
    """
    for index, frame in enumerate(levels):
        if (frames_done + index) % _LULL_FRAMES == 0:
            lulls[0] = lulls[1]
            lulls[1] = frame
        peak[0] = max(peak[0] - _PEAK_DECAY, frame.max())
        lowest = np.float32(peak[0] - _GREATEST_DEPTH)
        for band in range(len(frame)):
            distance = max(frame[band], lowest) - background[band]
            background[band] += distance * (_RISE if distance > 0 else _FALL)
            lulls[1, band] = min(lulls[1, band], frame[band])
            background[band] = max(background[band], min(lulls[0, band], lulls[1, band]))
            frame[band] = max(background[band], lowest)
