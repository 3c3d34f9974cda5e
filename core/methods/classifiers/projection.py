"""The linear map from feature vectors to the space in which the nearest mean, LVQ and MLP classifiers work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...common.arrays import require_shape, thinned
from .base import Examples

_BATCH = 512  # vectors projected at a time, because a spectrum has 22,050 values

_MOST_SPANNING_EXAMPLES = 400
_LEAST_VARIANCE_SHARE = 1e-5  # of the greatest; directions with less are rounding error
_MEAN_SQUARED_NORM = 16  # of projected spectra, which puts them on about the scale of whitened statistics

_LEAST_SPREAD = 0.01
_LEAST_SHRINKAGE = 0.15
_EXAMPLE_WEIGHT = 4  # shrinkage is features / (features + this × examples), so it grows when examples are few


@dataclass(frozen=True, eq=False)
class Projection:
    mean: np.ndarray
    """Shaped (features,)."""
    axes: np.ndarray
    """Shaped (features, dimensions)."""

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Learn the map that suits the examples' front end."""
        if examples.front_end.is_one_spectrum:
            mean, axes = _span_of_examples(examples)
        else:
            mean, axes = _whitening_within_classes(examples)
        return cls(mean.astype(np.float32), axes.astype(np.float32))

    @property
    def dimensions(self) -> int:
        return self.axes.shape[1]

    def project(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Return the vectors as points, shaped (vectors, dimensions)."""
        batches = []
        for first in range(0, len(features), _BATCH):
            vectors = np.array(features[first : first + _BATCH], np.float32)
            batches.append((vectors - self.mean) @ self.axes)
        return np.concatenate(batches, dtype=np.float64)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"mean": self.mean, "axes": self.axes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        require_shape(arrays["mean"], None)
        require_shape(arrays["axes"], len(arrays["mean"]), None)
        return cls(arrays["mean"], arrays["axes"])


def class_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the mean point of each class, shaped (classes, dimensions)."""
    return np.array([points[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def _span_of_examples(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the principal axes. Every axis has the same scale, so distances keep their proportions."""
    vectors = np.array(thinned(examples.features, _MOST_SPANNING_EXAMPLES), np.float32)
    mean = vectors.mean(axis=0)
    vectors -= mean
    # The Gram matrix is far smaller than the covariance matrix, and has the same eigenvalues.
    variances, directions = np.linalg.eigh((vectors @ vectors.T).astype(np.float64))
    is_kept = variances >= _LEAST_VARIANCE_SHARE * variances[-1]
    squared_scale = variances.sum() / len(vectors) / _MEAN_SQUARED_NORM
    lengths = np.sqrt((variances[is_kept] + 1e-20) * (squared_scale + 1e-20))
    axes = vectors.T @ (directions[:, is_kept] / lengths).astype(np.float32)
    return mean, axes


def _whitening_within_classes(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean, and axes along which each class has unit spread, as in shrinkage LDA."""
    vectors = np.array(examples.features, np.float64)
    count, features = vectors.shape
    spread = vectors.std(axis=0) + _LEAST_SPREAD
    own_means = class_means(vectors, examples.labels)[examples.labels]
    deviations = (vectors - own_means) / spread
    shrinkage = max(_LEAST_SHRINKAGE, features / (features + _EXAMPLE_WEIGHT * count))
    covariance = (1 - shrinkage) * deviations.T @ deviations / count + shrinkage * np.eye(features)
    variances, directions = np.linalg.eigh(covariance)
    return vectors.mean(axis=0), directions / np.sqrt(variances) / spread[:, None]
