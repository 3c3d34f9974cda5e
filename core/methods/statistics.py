"""Long-term statistics under shrinkage LDA: the nearest class mean, once the classes' own spread is whitened."""

from collections.abc import Mapping

import numpy as np

from ..common.progress import Progress
from .interface import Examples, Fit
from .vector_method import NearestPrototype, VectorMethod, VectorSettings, class_means


class Statistics(VectorMethod[VectorSettings]):
    name = "statistics"
    title = "Long-term statistics"
    summary = (
        "The mean and variance of a sound's cepstra, against each class's. Quick, and blind to order in time."
    )
    settings_type = VectorSettings

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        space, points = self.space(examples)
        return Fit(NearestPrototype(space, class_means(points, examples.labels)[:, None]))

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> NearestPrototype:
        return NearestPrototype.from_arrays(arrays, classes)
