"""The nearest prototype wins. With each class's mean as its prototype, this is shrinkage LDA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...common.arrays import require_shape
from ...common.progress import Progress
from ...common.settings import Settings
from .base import Classifier, Examples
from .projection import Projection, class_means

_LEAST_SQUARED_DISTANCE = 0.1  # keeps the logarithm finite for a sound that lies on a prototype


@dataclass(frozen=True, eq=False)
class NearestPrototype(Classifier):
    needs = "vector"

    projection: Projection
    prototypes: np.ndarray
    """Shaped (classes, prototypes of each class, dimensions)."""

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, progress: Progress) -> Self:
        projection = Projection.fit(examples)
        means = class_means(projection.project(examples.features), examples.labels)
        return cls(projection, means[:, None])

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """A class's score is minus the logarithm of the squared distance to its nearest prototype."""
        points = self.projection.project(features)
        point_norms = (points**2).sum(axis=1)
        prototype_norms = (self.prototypes**2).sum(axis=2, keepdims=True)
        squared = point_norms - 2 * self.prototypes @ points.T + prototype_norms  # (classes, prototypes, sounds)
        nearest = np.maximum(squared.min(axis=1).T, 0)
        return -np.log(nearest + _LEAST_SQUARED_DISTANCE)

    def arrays(self) -> dict[str, np.ndarray]:
        return self.projection.arrays() | {"prototypes": self.prototypes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: Settings, classes: int) -> Self:
        projection = Projection.from_arrays(arrays)
        require_shape(arrays["prototypes"], classes, None, projection.dimensions)
        return cls(projection, arrays["prototypes"])
