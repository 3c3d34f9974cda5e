"""Kohonen's LVQ1: the nearest prototype moves towards a token of its class, and away from any other."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numba import njit

from ..common.progress import Progress
from ..common.settings import setting
from .interface import Examples, Fit
from .vector_method import NearestPrototype, VectorMethod, VectorSettings

_HALVING = 10  # epochs after which the learning rate has halved


class LvqSettings(VectorSettings):
    prototypes: int = setting(1, "Prototypes", "How many stand for each class.", 1, 64)
    epochs: int = setting(150, "Epochs", "Passes through the training tokens.", 1, 5_000)
    learning_rate: float = setting(
        0.05, "Learning rate", "How far a prototype moves at first.", 0.001, 0.5, advanced=True
    )


class Lvq(VectorMethod[LvqSettings]):
    name = "lvq"
    title = "Learning vector quantiser"
    summary = "Cowling and Sitte's LVQ: a few prototypes for each class, and the nearest wins."
    settings_type = LvqSettings
    presets = {"paper": {"front_end": "fft", "epochs": 450, "prototypes": 3}}

    def stages(self, examples: Examples, epochs: Sequence[int], progress: Progress) -> Iterator[NearestPrototype]:
        """The classifier after each of these numbers of epochs, from one run."""
        (space, points), random, each = self.space(examples), np.random.default_rng(0), self.settings.prototypes
        own = [points[examples.labels == label] for label in range(len(examples.classes))]
        prototypes = np.concatenate(
            [
                (np.resize(random.permutation(some), (each, points.shape[1])) + some.mean(axis=0)) / 2
                for some in own
            ]
        )
        for epoch in progress.each(range(1, max(epochs) + 1)):
            rate = self.settings.learning_rate / (1 + epoch / _HALVING)
            lvq1_pass(points, examples.labels, random.permutation(len(points)), rate, each, prototypes)
            if epoch in epochs:
                yield NearestPrototype(space, prototypes.reshape(len(own), each, -1).copy())

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        return Fit(next(self.stages(examples, [self.settings.epochs], progress)))

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> NearestPrototype:
        return NearestPrototype.from_arrays(arrays, classes)


@njit(nogil=True, cache=True, fastmath=True)
def lvq1_pass(
    points: np.ndarray, labels: np.ndarray, order: np.ndarray, rate: float, each: int, prototypes: np.ndarray
) -> None:
    """Prototype p belongs to class p // each."""
    for index in order:
        point, best, least = points[index], 0, 1e300
        for candidate in range(len(prototypes)):
            squared = 0.0
            for d in range(len(point)):
                squared += (point[d] - prototypes[candidate, d]) ** 2
            if squared < least:
                best, least = candidate, squared
        step = rate if best // each == labels[index] else -rate
        for d in range(len(point)):
            prototypes[best, d] += step * (point[d] - prototypes[best, d])
