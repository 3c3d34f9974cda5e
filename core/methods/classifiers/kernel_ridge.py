"""Kernel ridge regression onto the classes. It is incremental, and its held-out scores are exact."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from ...common.arrays import require_shape
from ...common.progress import SILENT, Progress
from ...common.settings import Settings
from ...ridge.exact import ExactRidge
from ...ridge.kernel import Scaler, distances, kernel, squared_norms
from ...ridge.sketch import SketchedRidge
from .base import Classifier, Examples, Trainer

MOST_EXACT_EXAMPLES = 6_000
"""The exact solution takes cubic time, so more examples than this are fitted over a sample of centres."""
_CENTRES = 3_000

_DISTANCE_PENALTY = 0.15  # what a score loses for each factor e in the squared distance to the nearest example
_PENALISED_DISTANCES = (0.05, 1e3)  # the penalty is constant outside this range of squared distances
_RARITY_POWER = 0.5  # a rare class's targets are raised by this power of its rarity

# New examples are scaled as the first ones were, until the scaling has too few examples behind it.
_MOST_GROWTH = 1.5
_FEW_EXAMPLES = 160  # up to this many, every new example renews the scaling


@dataclass(frozen=True, eq=False)
class KernelRidge(Classifier):
    """A class's score is a weighted sum of Gaussian kernels, one around each centre."""

    needs = "vector"

    scaler: Scaler
    centres: np.ndarray
    """Scaled examples, shaped (centres, features)."""
    weights: np.ndarray
    """Shaped (centres, classes)."""

    @classmethod
    def trainer(cls, settings: Settings) -> "RidgeTrainer":
        return RidgeTrainer(cls, settings)

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, progress: Progress) -> Self:
        return cast(Self, cls.trainer(settings).fit(examples, progress))

    @cached_property
    def _centre_norms(self) -> np.ndarray:
        return squared_norms(self.centres)

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        squared = distances(self.scaler(features), self.centres, self._centre_norms)
        return _penalised(kernel(squared) @ self.weights, squared.min(axis=1))

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "mean": self.scaler.mean,
            "scale": self.scaler.scale,
            "centres": self.centres,
            "weights": self.weights,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: Settings, classes: int) -> Self:
        mean = arrays["mean"].astype(np.float32, copy=False)
        scale = arrays["scale"].astype(np.float32, copy=False)
        centres = arrays["centres"].astype(np.float32, copy=False)
        require_shape(mean, None)
        require_shape(scale, len(mean))
        require_shape(centres, None, len(mean))
        require_shape(arrays["weights"], len(centres), classes)
        return cls(Scaler(mean, scale), centres, arrays["weights"])


class _Solution(NamedTuple):
    """The last fit. Its arrays follow the regression's rows, which may be in another order than the examples."""

    ridge: ExactRidge | SketchedRidge
    targets: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    row_of_example: np.ndarray


class RidgeTrainer(Trainer):
    """Keeps the inverse of the kernel matrix between fits.

    The inverse depends on the features and not on their labels. So a changed label costs one matrix product, and
    a new example only extends the inverse.
    """

    _solution: _Solution
    _exact: "_GrowingRidge | None" = None

    def fit(self, examples: Examples, progress: Progress = SILENT) -> KernelRidge:
        feature_weights = examples.front_end.feature_weights
        if len(examples.features) > MOST_EXACT_EXAMPLES:
            self._exact = None
            scaler = Scaler.of(examples.features, feature_weights)
            ridge = SketchedRidge(examples.features, scaler, _choose_centres(examples.labels), progress)
            example_of_row = np.arange(len(examples.features))
        else:
            if self._exact is None or not self._exact.can_grow_to(examples.features):
                scaler = Scaler.of(examples.features, feature_weights)
                self._exact = _GrowingRidge(scaler, len(examples.features))
            scaler = self._exact.scaler
            ridge = self._exact.ridge
            example_of_row = self._exact.grow_to(examples.features, progress)

        targets = _targets(examples.labels[example_of_row])
        weights = ridge.solve(targets)
        groups = examples.groups[example_of_row]
        self._solution = _Solution(ridge, targets, weights, groups, np.argsort(example_of_row))
        return KernelRidge(scaler, ridge.centres, weights)

    def held_out_scores(self, wanted: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """Ridge regression has a closed form for leaving a group out, so nothing is refitted."""
        solution = self._solution
        rows = solution.row_of_example[wanted]
        predictions, nearest = solution.ridge.held_out(solution.targets, solution.weights, solution.groups, rows)
        return _penalised(predictions, nearest)


class _GrowingRidge:
    """An exact regression, and the feature arrays that are in it.

    An example is recognised by being the very same array as before, which the feature cache hands out again. So
    features from another front end can never be taken for these.
    """

    def __init__(self, scaler: Scaler, first_count: int) -> None:
        self.scaler = scaler
        self.ridge = ExactRidge(len(scaler.mean))
        self._features: list[np.ndarray] = []
        self._most_examples = _MOST_GROWTH * first_count if first_count > _FEW_EXAMPLES else first_count

    def can_grow_to(self, features: Sequence[np.ndarray]) -> bool:
        """Whether `features` holds all that is here, and not too many more."""
        was_interrupted = self.ridge.size != len(self._features)
        if was_interrupted or len(features) > self._most_examples:
            return False
        return len(self._find_in(features)) == len(self._features)

    def grow_to(self, features: Sequence[np.ndarray], progress: Progress) -> np.ndarray:
        """Add the features that are new. Return the index in `features` of each of the regression's rows."""
        known = self._find_in(features)
        new = sorted(set(range(len(features))) - set(known))
        if new:
            new_features = [features[index] for index in new]
            self.ridge.extend(self.scaler(new_features), progress)
            self._features += new_features
        return np.array(known + new)

    def _find_in(self, features: Sequence[np.ndarray]) -> list[int]:
        """Return the index in `features` of each array here, passing over any that is no longer there."""
        indices: dict[int, list[int]] = defaultdict(list)  # the same audio may be there under two labels
        for index, array in enumerate(features):
            indices[id(array)].append(index)
        return [indices[id(array)].pop(0) for array in self._features if indices[id(array)]]


def _targets(labels: np.ndarray) -> np.ndarray:
    """Return one-hot rows shaped (examples, classes), raised for rare classes so that they are not outvoted."""
    sizes = np.bincount(labels)
    heights = (np.median(sizes) / sizes) ** _RARITY_POWER
    return np.diag(heights)[labels]


def _penalised(predictions: np.ndarray, nearest_squared: np.ndarray) -> np.ndarray:
    """Lower all of a sound's scores by its distance from the nearest example, so that a strange one is unknown."""
    penalties = _DISTANCE_PENALTY * np.log(np.clip(nearest_squared, *_PENALISED_DISTANCES))
    return predictions - penalties[:, None]


def _choose_centres(labels: np.ndarray) -> np.ndarray:
    """Return the indices of random examples to serve as centres, taken from each class in turn."""
    turns = np.empty(len(labels), np.int64)
    for label in range(labels.max() + 1):
        is_in_class = labels == label
        turns[is_in_class] = np.random.default_rng(label).permutation(is_in_class.sum())
    return np.sort(np.argsort(turns, kind="stable")[:_CENTRES])
