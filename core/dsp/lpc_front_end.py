"""From a clip to its LPC frames. The defaults are Woodard's."""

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
        return max(1, round(self.frame * (1 - self.overlap / 100)))

    def taper(self) -> np.ndarray:
        return window(self.window, self.frame)

    def for_rate(self, rate: int) -> Self:
        """Upsampling would spend every pole on the edge of an empty band."""
        return self if rate >= self.rate else self.changed(rate=rate)


def band_limit(clip: Clip, settings: LpcSettings) -> Clip:
    return band_pass(clip.resampled(settings.rate), None, settings.cutoff * settings.rate)


def analyse(limited: Clip, settings: LpcSettings) -> Lpc:
    """Every frame of a clip that `band_limit` gave."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    return levinson(autocorrelate(samples, settings.taper(), settings.hop, settings.order))


def windowed_frames(limited: Clip, settings: LpcSettings, rows: slice = slice(None)) -> np.ndarray:
    """The frames whose models `analyse` finds."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    return cut_frames(samples, settings.frame, settings.hop)[rows] * settings.taper()


def sounding_frames(clip: Clip, settings: LpcSettings) -> Lpc:
    """The frames of a clip, less the silence at its ends."""
    frames = analyse(band_limit(clip.without_padding(), settings), settings)
    return frames[sounding_span(frames.autocorrelation[:, 0], settings.trim)]
