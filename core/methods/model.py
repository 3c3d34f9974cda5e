"""A trained model. It owns its front end, so it needs only a clip."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from .confidence import Confidence
from .interface import Classifier, Method

_BATCH = 128


class Prediction(NamedTuple):
    label: str
    """`best`, or empty if the sound was rejected as unknown."""
    best: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Model:
    method: Method[Any]
    classes: tuple[str, ...]
    classifier: Classifier
    confidence: Confidence = field(default_factory=Confidence)
    threshold: float = 0.0
    class_thresholds: Mapping[str, float] = field(default_factory=dict)
    tokens: int = 0
    """How many it was trained on."""
    synthetic: bool = False
    """Whether any of them was synthetic."""

    def scores(self, features: Sequence[np.ndarray], progress: Progress = SILENT) -> np.ndarray:
        return batched_scores(self.classifier, features, progress).reshape(len(features), len(self.classes))

    def decide(self, scores: np.ndarray) -> Iterator[Prediction]:
        for index, confidence in zip(scores.argmax(axis=1), self.confidence.of(scores), strict=True):
            best = self.classes[index]
            known = confidence >= self.class_thresholds.get(best, self.threshold)
            yield Prediction(best if known else "", best, float(confidence))

    def classify(self, clip: Clip) -> Prediction:
        return next(self.decide(self.scores([self.method.features(clip)])))


def batched_scores(classifier: Classifier, features: Sequence[np.ndarray], progress: Progress) -> np.ndarray:
    """Scoring in batches bounds its memory, and lets it be cancelled."""
    batches = [features[first : first + _BATCH] for first in range(0, len(features), _BATCH)]
    return np.concatenate(list(parallel_map(classifier.scores, batches, progress)) or [np.empty(0)])
