"""The front ends of Cowling and Sitte's methods: one vector for a sound, or a short sequence of frames."""

from typing import Literal, Self, TypeVar

import numpy as np

from ...audio.clip import Clip
from ...common import limits
from ...common.settings import Settings, setting
from ...dataset.survey import Survey
from ...dsp.cepstra import (
    frame_changes,
    long_spectrum,
    long_term_statistics,
    lpc_cepstral_frames,
    mel_cepstral_frames,
)
from .base import FrontEnd

_CHANGE_WEIGHT = 2.0  # how much the changes between frames count, against the cepstra themselves


class CepstralSettings(Settings):
    front_end: Literal["mel", "lpc"] = setting(
        "mel", "Front end", "Cepstra of a mel spectrum, or of an LPC model."
    )
    coefficients: int = setting(
        20, "Cepstra", "Coefficients a frame, counting the level.", 2, 40, when={"front_end": ("mel", "lpc")}
    )
    rate: int = setting(
        44_100,
        "Rate",
        "Sound is resampled to this rate, or to its own if that is lower.",
        limits.LOWEST_RATE,
        384_000,
        unit="Hz",
        advanced=True,
    )


class SummarySettings(CepstralSettings):
    front_end: Literal["mel", "lpc", "fft"] = setting(  # pyright: ignore[reportIncompatibleVariableOverride]
        "mel", "Front end", "Long-term statistics of mel or LPC cepstra; or the paper's one-second FFT."
    )
    scaling: Literal["root", "raw"] = setting(
        "root",
        "Scaling",
        "The FFT's magnitudes as they are, or their square roots at unit length.",
        when={"front_end": ("fft",)},
    )


class SequenceSettings(CepstralSettings):
    coefficients: int = setting(13, "Cepstra", "Coefficients a frame, counting the level.", 2, 40)
    frames: int = setting(
        48, "Frames", "A longer sound's frames are averaged down to this many.", 4, 500, advanced=True
    )


S = TypeVar("S", bound=CepstralSettings)


class _CepstralFrontEnd(FrontEnd[S]):
    def settled(self, survey: Survey) -> Self:
        return type(self)(self.settings.changed(rate=min(self.rate, survey.rate)))

    def _prepared(self, clip: Clip) -> Clip:
        return clip.without_padding().resampled(self.rate)

    def _cepstra(self, clip: Clip) -> np.ndarray:
        if self.settings.front_end == "lpc":
            return lpc_cepstral_frames(self._prepared(clip), self.settings.coefficients)
        return mel_cepstral_frames(self._prepared(clip), self.settings.coefficients)


class SummaryFrontEnd(_CepstralFrontEnd[SummarySettings]):
    """Sums a sound up in one vector: the long-term statistics of its cepstra, or its one-second spectrum."""

    name = "summary"
    gives = "vector"
    settings_type = SummarySettings

    @property
    def is_one_spectrum(self) -> bool:
        return self.settings.front_end == "fft"

    def features(self, clip: Clip) -> np.ndarray:
        if not self.is_one_spectrum:
            return long_term_statistics(self._cepstra(clip))
        spectrum = long_spectrum(self._prepared(clip))
        if self.settings.scaling == "raw":
            return spectrum
        return np.sqrt(spectrum / (spectrum.sum() + 1e-30))


class SequenceFrontEnd(_CepstralFrontEnd[SequenceSettings]):
    """Cuts a sound into at most `frames` equal stretches, and gives each one's mean cepstra.

    Each stretch also has the mean size of the changes between its frames, which averaging would otherwise lose.
    """

    name = "sequence"
    gives = "frames"
    settings_type = SequenceSettings

    def features(self, clip: Clip) -> np.ndarray:
        cepstra = self._cepstra(clip)
        frames = np.hstack([cepstra, _CHANGE_WEIGHT * np.abs(frame_changes(cepstra))])
        stretches = self.settings.frames
        starts = np.unique(np.arange(stretches) * len(frames) // stretches)
        lengths = np.diff(starts, append=len(frames))
        means = np.add.reduceat(frames, starts) / lengths[:, None]
        return means.astype(np.float32)
