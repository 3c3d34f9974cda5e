"""The LPC front end: its settings, and the steps from a clip to the all-pole models of its frames."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ..audio.clip import Clip
from ..common import limits
from ..common.settings import Settings, setting
from .filters import band_pass, pre_emphasise
from .frames import WindowName, cut_frames, sounding_span, window
from .lpc import Lpc, autocorrelate, levinson


class LpcSettings(Settings):
    """The settings of an LPC analysis. They cannot be altered, and the defaults are Woodard's.

    Parameters
    ----------
    rate : int, default 10000
        The rate in Hz to which sound is resampled.
    cutoff : float, default 0.4
        The edge of the low-pass filter as a share of the rate, from 0.05 to 0.5. At 0.5 there is no filter.
    order : int, default 4
        The number of poles in each frame's model, from 1 to 48. It must be less than `frame`.
    frame : int, default 64
        The length of a frame in samples, from 16 to 8192.
    overlap : int, default 0
        The percentage of each frame that is shared with the next, from 0 to 90.
    window : {"hamming", "hann", "blackman", "rectangular"}, default "hamming"
        The taper applied to each frame.
    pre_emphasis : float, default 0
        The coefficient c of the filter 1 − cz⁻¹, from 0 to 0.99.
    trim : float, default 40
        Frames that are this many dB below the strongest are cut from both ends. From 6 to 200.

    Raises
    ------
    ValueError
        If a setting is unknown or out of range, or the order is not less than the frame length.

    Examples
    --------
    >>> settings = em.LpcSettings(order=8, frame=256, overlap=50)
    >>> settings.hop
    128
    >>> settings.changed(overlap=75).hop
    64
    """

    rate: int = setting(
        10_000, "Rate", "Sound is resampled to this rate, or to its own if that is lower.",
        limits.LOWEST_RATE, 384_000, unit="Hz", advanced=True,
    )  # fmt: skip
    cutoff: float = setting(
        0.4, "Low-pass", "The low-pass edge as a share of the rate: 0.4 is 4 kHz at 10 kHz; 0.5 is none.",
        0.05, 0.5, unit="× rate", advanced=True,
    )  # fmt: skip
    order: int = setting(
        4, "Order", "Poles in each frame's model. Two poles describe one resonance.", 1, 48, advanced=True
    )
    frame: int = setting(
        64, "Frame", "Short frames follow fast changes; long ones resolve pitch.",
        16, 8192, unit="samples", advanced=True,
    )  # fmt: skip
    overlap: int = setting(
        0, "Overlap", "How much of each frame is shared with the next.", 0, 90, unit="%", advanced=True
    )
    window: WindowName = setting("hamming", "Window", "The taper applied to each frame.", advanced=True)
    pre_emphasis: float = setting(
        0.0, "Pre-emphasis", "Tilts the spectrum towards high frequencies; 0 is none.", 0, 0.99, advanced=True
    )
    trim: float = setting(
        40.0, "Trim", "Frames this far below the strongest are cut from both ends.",
        6, 200, unit="dB", advanced=True,
    )  # fmt: skip

    @model_validator(mode="after")
    def _order_fits_frame(self) -> Self:
        if self.order >= self.frame:
            raise ValueError(f"order {self.order} needs a frame of more than {self.order} samples")
        return self

    @property
    def hop(self) -> int:
        """The number of samples from the start of one frame to the start of the next."""
        return max(1, round(self.frame * (1 - self.overlap / 100)))

    def taper(self) -> np.ndarray:
        """Return the window's values, shaped (frame,)."""
        return window(self.window, self.frame)

    def for_rate(self, rate: int) -> Self:
        """Return these settings, with their rate lowered to a sound's `rate` if that is less."""
        if rate >= self.rate:
            return self
        return self.changed(rate=rate)  # upsampling would spend every pole on the edge of an empty band


def band_limit(clip: Clip, settings: LpcSettings) -> Clip:
    """Resample the clip to the settings' rate, and apply their low-pass filter."""
    return band_pass(clip.resampled(settings.rate), low=None, high=settings.cutoff * settings.rate)


def analyse(limited: Clip, settings: LpcSettings) -> Lpc:
    """Return the all-pole model of every frame of a clip that has been through `band_limit`."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    autocorrelation = autocorrelate(samples, settings.taper(), settings.hop, settings.order)
    return levinson(autocorrelation)


def windowed_frames(limited: Clip, settings: LpcSettings, rows: slice = slice(None)) -> np.ndarray:
    """Return these rows of the windowed frames that `analyse` models, shaped (rows, frame length)."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    return cut_frames(samples, settings.frame, settings.hop)[rows] * settings.taper()


def sounding_frames(clip: Clip, settings: LpcSettings) -> Lpc:
    """Return the all-pole models of a clip's frames, less the quiet ones at its ends."""
    limited = band_limit(clip.without_padding(), settings)
    frames = analyse(limited, settings)
    energies = frames.autocorrelation[:, 0]
    return frames[sounding_span(energies, settings.trim)]
