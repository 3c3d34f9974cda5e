"""Kohonen's LVQ1: the nearest prototype moves towards an example of its class, and away from any other."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numba import njit

from ...common.progress import Progress
from ...common.settings import Settings, setting
from .base import EpochClassifier, Examples
from .nearest_prototype import NearestPrototype
from .projection import Projection

_HALVING_EPOCHS = 10  # the learning rate has halved after this many


class LvqSettings(Settings):
    prototypes: int = setting(1, "Prototypes", "How many stand for each class.", 1, 64)
    epochs: int = setting(150, "Epochs", "Passes through the training tokens.", 1, 5_000)
    learning_rate: float = setting(
        0.05, "Learning rate", "How far a prototype moves at first.", 0.001, 0.5, advanced=True
    )


class Lvq(EpochClassifier, NearestPrototype):
    settings_type = LvqSettings

    @classmethod
    def stages(
        cls, examples: Examples, settings: LvqSettings, epochs: Sequence[int], progress: Progress
    ) -> Iterator[Self]:
        projection = Projection.fit(examples)
        points = projection.project(examples.features)
        random = np.random.default_rng(0)
        classes = len(examples.classes)
        prototypes = np.concatenate(
            [
                _first_prototypes(points[examples.labels == label], settings.prototypes, random)
                for label in range(classes)
            ]
        )
        for epoch in progress.each(range(1, max(epochs) + 1)):
            learning_rate = settings.learning_rate / (1 + epoch / _HALVING_EPOCHS)
            order = random.permutation(len(points))
            lvq1_pass(points, examples.labels, order, learning_rate, settings.prototypes, prototypes)
            if epoch in epochs:
                yield cls(projection, prototypes.reshape(classes, settings.prototypes, -1).copy())


def _first_prototypes(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Start each of a class's prototypes halfway between a random point of the class and their mean."""
    drawn = np.resize(random.permutation(points), (count, points.shape[1]))
    return (drawn + points.mean(axis=0)) / 2


@njit(nogil=True, cache=True, fastmath=True)
def lvq1_pass(
    points: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    learning_rate: float,
    per_class: int,
    prototypes: np.ndarray,
) -> None:
    """Visit the points in `order`, and move `prototypes` in place. Prototype p belongs to class p // per_class."""
    for index in order:
        point = points[index]
        nearest = 0
        least_squared = 1e300  # fastmath assumes that there is no infinity
        for candidate in range(len(prototypes)):
            squared = 0.0
            for dimension in range(len(point)):
                squared += (point[dimension] - prototypes[candidate, dimension]) ** 2
            if squared < least_squared:
                nearest = candidate
                least_squared = squared
        is_right = nearest // per_class == labels[index]
        step = learning_rate if is_right else -learning_rate
        for dimension in range(len(point)):
            prototypes[nearest, dimension] += step * (point[dimension] - prototypes[nearest, dimension])
