"""One sound's LPC analysis, in the units in which it is looked at."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from .filters import pre_emphasise
from .frames import sounding_span
from .lpc import flatness, frame_spectrum, model_spectrum
from .lpc_front_end import LpcSettings, analyse, band_limit, windowed_frames
from .synthesis import frame_edges, residual

HIGHEST_ORDER = 29


class OrderCurve(NamedTuple):
    residuals: np.ndarray
    """The mean normalised residual at each order from 1."""
    flatness: float
    """The mean of the same at infinite order, which the curve approaches."""


class FrameView(NamedTuple):
    start: float
    end: float
    frequencies: np.ndarray
    fft: np.ndarray
    lpc: np.ndarray
    """Both spectra are in dB."""
    normalised_residual: float
    flatness: float
    poles: np.ndarray
    resonances: list[tuple[float, float]]
    """The frequency and bandwidth in Hz of each pole on or above the real axis."""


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

    @cached_property
    def sounding(self) -> slice:
        return sounding_span(self.frames.autocorrelation[:, 0], self.settings.trim)

    @cached_property
    def residual_signal(self) -> Clip:
        samples, settings = pre_emphasise(self.limited, self.settings.pre_emphasis).samples, self.settings
        edges = frame_edges(len(self.frames), settings.frame, settings.hop, len(samples))
        return Clip(residual(samples, self.frames.filters, edges), settings.rate)

    def spectrograms(self, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """The FFT's and the model's levels in dB, of at most `columns` frames."""
        rows, points = slice(None, None, -(-len(self.frames) // columns)), max(256, self.settings.frame)
        frames = self.frames[rows]
        return frame_spectrum(windowed_frames(self.limited, self.settings, rows), points), model_spectrum(
            frames.filters, frames.residual, points
        )

    @cached_property
    def mean_spectrum(self) -> np.ndarray:
        """The mean in dB of the sounding frames' models."""
        frames = self.frames[_thinned(self.sounding)]
        return model_spectrum(frames.filters, frames.residual, self.points).mean(axis=0)

    @cached_property
    def order_curve(self) -> OrderCurve:
        rows, deep = (
            _thinned(self.sounding),
            self.settings.changed(order=min(HIGHEST_ORDER, self.settings.frame - 1)),
        )
        limit = 10 ** (flatness(windowed_frames(self.limited, self.settings, rows)) / 10)
        return OrderCurve(
            analyse(self.limited, deep)[rows].normalised_residuals().mean(axis=0), float(limit.mean())
        )

    @property
    def strongest_frame(self) -> int:
        return int(self.frames.autocorrelation[:, 0].argmax())

    def frame_at(self, seconds: float) -> int:
        position = (seconds * self.settings.rate - self.settings.frame / 2) / self.settings.hop
        return int(np.clip(round(position), 0, len(self.frames) - 1))

    def frame(self, index: int) -> FrameView:
        windowed = windowed_frames(self.limited, self.settings, slice(index, index + 1))[0]
        poles, rate = np.roots(self.frames.filters[index]), self.settings.rate
        upper = poles[(np.imag(poles) >= 0) & (poles != 0)]
        resonances = zip(
            (np.angle(upper) * rate / 2 / np.pi).tolist(),
            (-np.log(np.abs(upper)) * rate / np.pi).tolist(),
            strict=True,
        )
        half = self.settings.frame / 2 / self.settings.rate
        return FrameView(
            float(self.times[index] - half),
            float(self.times[index] + half),
            self.frequencies,
            frame_spectrum(windowed, self.points),
            model_spectrum(self.frames.filters[index], self.frames.residual[index], self.points),
            float(self.frames.residual[index] / self.frames.autocorrelation[index, 0]),
            float(flatness(windowed)),
            poles,
            sorted(resonances),
        )


def _thinned(rows: slice, most: int = 200) -> slice:
    return slice(rows.start, rows.stop, -(-(rows.stop - rows.start) // most))
