"""Woodard's front end: an LPC model of each short frame."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...audio.clip import Clip
from ...dataset.survey import Survey
from ...dsp.lpc import Lpc, levinson
from ...dsp.lpc_front_end import LpcSettings, sounding_frames
from .base import FrontEnd


class LpcFrontEnd(FrontEnd[LpcSettings]):
    """Gives the autocorrelations of a sound's frames, shaped (frames, order + 1), without the silence at its ends."""

    name = "lpc"
    gives = "autocorrelations"
    settings_type = LpcSettings

    def settled(self, survey: Survey) -> Self:
        return type(self)(self.settings.for_rate(survey.rate))

    def features(self, clip: Clip) -> np.ndarray:
        # The copy lets the trimmed frames be freed.
        return sounding_frames(clip, self.settings).autocorrelation.copy()


def joined(features: Sequence[np.ndarray]) -> tuple[Lpc, np.ndarray]:
    """Return the LPC frames of several sounds end to end, and the row at which each sound starts."""
    lengths = np.array([len(frames) for frames in features])
    starts = np.cumsum(lengths) - lengths
    return levinson(np.concatenate(features)), starts
