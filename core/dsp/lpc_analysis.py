"""One sound's LPC analysis, in the units in which it is looked at."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from .lpc import flatness, frame_spectrum, model_spectrum
from .lpc_front_end import LpcSettings, analyse, band_limit, windowed_frames


class FrameView(NamedTuple):
    start: float
    end: float
    frequencies: np.ndarray
    fft: np.ndarray
    lpc: np.ndarray
    """Both spectra are in dB."""
    normalised_residual: float
    flatness: float


class LpcAnalysis:
    def __init__(self, clip: Clip, settings: LpcSettings) -> None:
        self.settings = settings.for_rate(clip.rate)
        self.limited = band_limit(clip, self.settings)
        self.frames = analyse(self.limited, self.settings)
        self.points = max(512, 2 * self.settings.frame)
        self.frequencies = np.fft.rfftfreq(self.points, 1 / self.settings.rate)

    @cached_property
    def times(self) -> np.ndarray:
        """The middle of each frame, in seconds."""
        return (np.arange(len(self.frames)) * self.settings.hop + self.settings.frame / 2) / self.settings.rate

    @property
    def strongest_frame(self) -> int:
        return int(self.frames.autocorrelation[:, 0].argmax())

    def frame_at(self, seconds: float) -> int:
        position = (seconds * self.settings.rate - self.settings.frame / 2) / self.settings.hop
        return int(np.clip(round(position), 0, len(self.frames) - 1))

    def frame(self, index: int) -> FrameView:
        windowed = windowed_frames(self.limited, self.settings, slice(index, index + 1))[0]
        half = self.settings.frame / 2 / self.settings.rate
        return FrameView(
            float(self.times[index] - half),
            float(self.times[index] + half),
            self.frequencies,
            frame_spectrum(windowed, self.points),
            model_spectrum(self.frames.filters[index], self.frames.residual[index], self.points),
            float(self.frames.residual[index] / self.frames.autocorrelation[index, 0]),
            float(flatness(windowed)),
        )
