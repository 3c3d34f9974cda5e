"""One sound's LPC analysis in seconds, hertz and decibels, for plots and reports."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..audio.sound import Sound, as_clip
from .filters import pre_emphasise
from .frames import sounding_span
from .lpc import flatness, frame_spectrum, model_spectrum
from .lpc_front_end import LpcSettings, analyse, band_limit, windowed_frames
from .synthesis import frame_edges, residual

HIGHEST_ORDER = 29
"""The order at which an `OrderCurve` ends."""
_LEAST_SPECTRUM_POINTS = 512
_LEAST_SPECTROGRAM_POINTS = 256
_MOST_AVERAGED_FRAMES = 200


class OrderCurve(NamedTuple):
    """How the prediction error falls as the order of the model rises."""

    residuals: np.ndarray
    """The mean normalised residual α_m / r(0) at each order m from 1."""
    flatness: float
    """The mean normalised residual at infinite order, which the curve approaches."""


class FrameView(NamedTuple):
    """One frame's spectrum and all-pole model."""

    start: float
    """The time at which the frame starts, in seconds."""
    end: float
    """The time at which the frame ends, in seconds."""
    frequencies: np.ndarray
    """The frequencies of both spectra in Hz, shaped (bins,)."""
    fft: np.ndarray
    """The windowed frame's power spectrum in dB, shaped (bins,)."""
    lpc: np.ndarray
    """The model's power spectrum in dB, shaped (bins,)."""
    normalised_residual: float
    """The share of the frame's energy that the model does not predict, α_M / r(0)."""
    flatness: float
    """The spectral flatness in dB, which is 0 for a flat spectrum and otherwise negative."""
    poles: np.ndarray
    """The model's poles in the z-plane, shaped (order,)."""
    resonances: list[tuple[float, float]]
    """The frequency and bandwidth in Hz of each pole on or above the real axis, from the lowest frequency."""


class LpcAnalysis:
    """Analyse a sound by linear prediction, with one all-pole model for each frame.

    Parameters
    ----------
    clip : str, Path or Clip
        An audio file or a clip.
    settings : LpcSettings, optional
        The rate, framing and order. A clip at a lower rate than ``settings.rate`` is analysed at its own.

    Attributes
    ----------
    settings : LpcSettings
        The settings, with the rate that was used.
    limited : Clip
        The sound after resampling and low-pass filtering.
    frames : Lpc
        The models: ``autocorrelation`` and ``filters``, shaped (frames, order + 1); ``reflection``, shaped
        (frames, order); and ``residual``, shaped (frames,).
    points : int
        The FFT length of `mean_spectrum`, and of the spectra that `frame` returns.
    frequencies : np.ndarray, shape (points // 2 + 1,)
        The frequencies of those spectra, in Hz.

    Examples
    --------
    >>> analysis = em.LpcAnalysis(em.read_clip("door.wav"), em.LpcSettings(order=8))
    >>> analysis.frames.filters[0].shape
    (9,)
    >>> analysis.mean_spectrum.shape == analysis.frequencies.shape
    True
    """

    def __init__(self, clip: Sound, settings: LpcSettings | None = None) -> None:
        clip = as_clip(clip)
        self.settings = (settings or LpcSettings()).for_rate(clip.rate)
        self.limited = band_limit(clip, self.settings)
        self.frames = analyse(self.limited, self.settings)
        self.points = max(_LEAST_SPECTRUM_POINTS, 2 * self.settings.frame)
        self.frequencies = np.fft.rfftfreq(self.points, 1 / self.settings.rate)

    @cached_property
    def times(self) -> np.ndarray:
        """The middle of each frame in seconds, shaped (frames,)."""
        starts = np.arange(len(self.frames)) * self.settings.hop
        return (starts + self.settings.frame / 2) / self.settings.rate

    @cached_property
    def sounding(self) -> slice:
        """The frames that are left when the quiet ones are trimmed from both ends."""
        return sounding_span(self.frames.autocorrelation[:, 0], self.settings.trim)

    @cached_property
    def residual_signal(self) -> Clip:
        """The prediction error: the sound through each frame's inverse filter."""
        settings = self.settings
        samples = pre_emphasise(self.limited, settings.pre_emphasis).samples
        edges = frame_edges(len(self.frames), settings.frame, settings.hop, len(samples))
        return Clip(residual(samples, self.frames.filters, edges), settings.rate)

    def spectrograms(self, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the FFT's and the models' spectrograms in dB, each shaped (at most `columns` frames, bins)."""
        rows = _thinned_slice(slice(0, len(self.frames)), columns)
        points = max(_LEAST_SPECTROGRAM_POINTS, self.settings.frame)
        windowed = windowed_frames(self.limited, self.settings, rows)
        models = self.frames[rows]
        return frame_spectrum(windowed, points), model_spectrum(models.filters, models.residual, points)

    @cached_property
    def mean_spectrum(self) -> np.ndarray:
        """The mean in dB of the sounding frames' model spectra, at `frequencies`."""
        models = self.frames[_thinned_slice(self.sounding, _MOST_AVERAGED_FRAMES)]
        return model_spectrum(models.filters, models.residual, self.points).mean(axis=0)

    @cached_property
    def order_curve(self) -> OrderCurve:
        """The sounding frames' mean normalised residual, at each order up to `HIGHEST_ORDER`."""
        rows = _thinned_slice(self.sounding, _MOST_AVERAGED_FRAMES)
        highest_order = min(HIGHEST_ORDER, self.settings.frame - 1)
        models = analyse(self.limited, self.settings.changed(order=highest_order))[rows]
        flatness_db = flatness(windowed_frames(self.limited, self.settings, rows))
        limits = 10 ** (flatness_db / 10)
        return OrderCurve(models.normalised_residuals().mean(axis=0), float(limits.mean()))

    @property
    def strongest_frame(self) -> int:
        """The index of the frame with most energy."""
        return int(self.frames.autocorrelation[:, 0].argmax())

    def frame_at(self, seconds: float) -> int:
        """Return the index of the frame whose middle is nearest to this time."""
        position = (seconds * self.settings.rate - self.settings.frame / 2) / self.settings.hop
        return int(np.clip(round(position), 0, len(self.frames) - 1))

    def frame(self, index: int) -> FrameView:
        """Return one frame's spectra, poles and resonances.

        Parameters
        ----------
        index : int
            The frame, from 0 to ``len(frames) - 1``. `strongest_frame` and `frame_at` give such indices.

        Returns
        -------
        FrameView
            The frame's ``start`` and ``end`` in seconds; its ``fft`` and ``lpc`` spectra in dB, at ``frequencies``
            in Hz; its ``normalised_residual``; its ``flatness`` in dB; its ``poles``, shaped (order,); and its
            ``resonances``, as pairs of frequency and bandwidth in Hz.

        Raises
        ------
        IndexError
            If the index is beyond the last frame.

        Examples
        --------
        >>> analysis = em.LpcAnalysis(em.read_clip("door.wav"), em.LpcSettings(order=8))
        >>> view = analysis.frame(analysis.strongest_frame)
        >>> len(view.poles)
        8
        >>> frequency, bandwidth = view.resonances[0]
        >>> bandwidth > 0
        True
        """
        windowed = windowed_frames(self.limited, self.settings, slice(index, index + 1))[0]
        inverse_filter = self.frames.filters[index]
        residual_energy = self.frames.residual[index]
        energy = self.frames.autocorrelation[index, 0]
        poles = np.roots(inverse_filter)
        half_seconds = self.settings.frame / 2 / self.settings.rate
        return FrameView(
            start=float(self.times[index] - half_seconds),
            end=float(self.times[index] + half_seconds),
            frequencies=self.frequencies,
            fft=frame_spectrum(windowed, self.points),
            lpc=model_spectrum(inverse_filter, residual_energy, self.points),
            normalised_residual=float(residual_energy / energy),
            flatness=float(flatness(windowed)),
            poles=poles,
            resonances=_resonances(poles, self.settings.rate),
        )


def _resonances(poles: np.ndarray, rate: int) -> list[tuple[float, float]]:
    """Return the frequency and 3 dB bandwidth in Hz of each pole on or above the real axis, in order."""
    upper = poles[(np.imag(poles) >= 0) & (poles != 0)]
    frequencies = np.angle(upper) * rate / 2 / np.pi
    bandwidths = -np.log(np.abs(upper)) * rate / np.pi
    return sorted(zip(frequencies.tolist(), bandwidths.tolist(), strict=True))


def _thinned_slice(rows: slice, most: int) -> slice:
    """Return the slice with the smallest step that leaves it at most `most` rows."""
    step = math.ceil((rows.stop - rows.start) / most)
    return slice(rows.start, rows.stop, step)
