"""The front end that Woodard's two methods share."""

from collections.abc import Sequence
from typing import Self, TypeVar

import numpy as np

from ..audio.clip import Clip
from ..dataset.survey import Survey
from ..dsp.lpc import Lpc, levinson
from ..dsp.lpc_front_end import LpcSettings, sounding_frames
from .interface import Method

S = TypeVar("S", bound=LpcSettings)


class LpcMethod(Method[S]):
    """Features are the autocorrelations of a token's sounding frames, shaped (frames, order + 1)."""

    presets = {"wideband": {"rate": 22_050, "cutoff": 0.47, "order": 8, "frame": 128}}

    def adapted(self, survey: Survey) -> Self:
        return type(self)(self.settings.for_rate(survey.rate))

    def front_end(self) -> str:
        return f"lpc {self.revision} {self.settings.model_dump_json(include=set(LpcSettings.model_fields))}"

    def features(self, clip: Clip) -> np.ndarray:
        return sounding_frames(clip, self.settings).autocorrelation.copy()


def joined(features: Sequence[np.ndarray]) -> tuple[Lpc, np.ndarray]:
    """The frames of several tokens end to end, and the row at which each token starts."""
    lengths = np.array([len(token) for token in features])
    return levinson(np.concatenate(features)), np.cumsum(lengths) - lengths
