"""From a method's scores to a confidence between 0 and 1."""

import numpy as np

from ..common.settings import Settings


class Confidence(Settings):
    temperature: float = 1.0

    def of(self, scores: np.ndarray) -> np.ndarray:
        """The best class's share of the softmax of each row."""
        return 1 / np.exp((scores - scores.max(axis=1, keepdims=True)) / self.temperature).sum(axis=1)
