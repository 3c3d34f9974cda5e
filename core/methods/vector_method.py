"""What the methods that reduce a sound to one vector share: their front end, and a linear map to a smaller space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeVar

import numpy as np

from ..audio.clip import Clip
from ..common.arrays import require_shape
from ..common.settings import setting
from ..dataset.survey import Survey
from ..dsp.cepstral_front_end import CepstralSettings, cepstral_frames, long_spectrum, long_term_statistics
from .interface import Examples, Method

_SPAN = 400  # training tokens whose span the long FFT is projected onto
_SHRINKAGE = 0.15


class VectorSettings(CepstralSettings):
    front_end: Literal["mel", "lpc", "fft"] = setting(  # pyright: ignore[reportIncompatibleVariableOverride]
        "mel", "Front end", "Long-term statistics of mel or LPC cepstra; or the paper's one-second FFT."
    )
    scaling: Literal["root", "raw"] = setting(
        "root",
        "Scaling",
        "The FFT's magnitudes as they are, or their square roots at unit length.",
        when={"front_end": ("fft",)},
    )


S = TypeVar("S", bound=VectorSettings)


@dataclass(frozen=True, eq=False)
class Space:
    mean: np.ndarray
    axes: np.ndarray

    def __call__(self, features: Sequence[np.ndarray]) -> np.ndarray:
        return ((np.array(features, np.float32) - self.mean) @ self.axes).astype(np.float64)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"mean": self.mean, "axes": self.axes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Space":
        require_shape(arrays["mean"], None)
        require_shape(arrays["axes"], len(arrays["mean"]), None)
        return cls(arrays["mean"], arrays["axes"])


class VectorMethod(Method[S]):
    def adapted(self, survey: Survey) -> Self:
        return type(self)(self.settings.for_rate(survey.rate))

    def front_end(self) -> str:
        return f"vector {self.revision} {self.settings.model_dump_json(include=set(VectorSettings.model_fields))}"

    def features(self, clip: Clip) -> np.ndarray:
        if self.settings.front_end != "fft":
            return long_term_statistics(cepstral_frames(clip, self.settings))
        spectrum = long_spectrum(clip, self.settings.rate)
        return spectrum if self.settings.scaling == "raw" else np.sqrt(spectrum / (spectrum.sum() + 1e-30))

    def space(self, examples: Examples) -> tuple[Space, np.ndarray]:
        """The map, and the examples under it.

        The FFT is only rotated onto the span of the training tokens, which keeps their distances. Statistics are
        whitened within classes, with shrinkage towards their plain spreads.
        """
        if self.settings.front_end == "fft":
            rows = np.array(examples.features[:: -(-len(examples.features) // _SPAN)], np.float32)
            rows -= (mean := rows.mean(axis=0))
            values, vectors = np.linalg.eigh((rows @ rows.T).astype(np.float64))
            kept = values >= 1e-5 * values[-1]
            axes = rows.T @ (
                vectors[:, kept] / np.sqrt((values[kept] + 1e-20) * (values.sum() / len(rows) / 16 + 1e-20))
            ).astype(np.float32)
        else:
            rows = np.array(examples.features, np.float64)
            mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.01
            within = (rows - class_means(rows, examples.labels)[examples.labels]) / spread
            shrinkage = max(_SHRINKAGE, len(mean) / (len(mean) + 4 * len(rows)))
            values, vectors = np.linalg.eigh(
                (1 - shrinkage) * within.T @ within / len(rows) + shrinkage * np.eye(len(mean))
            )
            axes = vectors / np.sqrt(values) / spread[:, None]
        space = Space(mean.astype(np.float32), axes.astype(np.float32))
        return space, np.concatenate(
            [space(examples.features[first : first + 512]) for first in range(0, len(examples.features), 512)]
        )


def class_means(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([rows[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


@dataclass(frozen=True, eq=False)
class NearestPrototype:
    space: Space
    prototypes: np.ndarray
    """Shaped (classes, prototypes of each, dimensions)."""

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        points = self.space(features)
        squared = (
            (points**2).sum(axis=1)
            - 2 * self.prototypes @ points.T
            + (self.prototypes**2).sum(axis=2, keepdims=True)
        )
        return -np.log(np.maximum(squared.min(axis=1).T, 0) + 0.1)

    def arrays(self) -> dict[str, np.ndarray]:
        return self.space.arrays() | {"prototypes": self.prototypes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], classes: int) -> "NearestPrototype":
        space = Space.from_arrays(arrays)
        require_shape(arrays["prototypes"], classes, None, space.axes.shape[1])
        return cls(space, arrays["prototypes"])
