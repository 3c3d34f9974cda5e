"""A trained model. It owns its front end, so it needs only a clip."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from .confidence import LEAST_THRESHOLD, Confidence
from .interface import Classifier, Method
from .listening import Listening

_BATCH = 128


class Prediction(NamedTuple):
    label: str
    """`best`, or empty if the sound was rejected as unknown."""
    best: str
    confidence: float


class HeldOut(NamedTuple):
    """What the method made of each training token while that token's group was left out."""

    truth: np.ndarray = np.empty(0, np.int64)
    best: np.ndarray = np.empty(0, np.int64)
    confidence: np.ndarray = np.empty(0)


@dataclass(frozen=True, eq=False)
class Model:
    method: Method[Any]
    classes: tuple[str, ...]
    classifier: Classifier
    knows_background: bool = False
    """If so, the classifier scores one more class, which is never reported."""
    confidence: Confidence = field(default_factory=Confidence)
    threshold: float = LEAST_THRESHOLD
    class_thresholds: Mapping[str, float] = field(default_factory=dict)
    held_out: HeldOut = field(default_factory=HeldOut)
    listening: Listening = field(default_factory=Listening)
    tokens: int = 0
    """How many it was trained on."""
    synthetic: bool = False
    """Whether any of them was synthetic."""
    optimistic: bool = False
    """Whether some class was calibrated on the take that it was trained on."""

    def scores(self, features: Sequence[np.ndarray], progress: Progress = SILENT) -> np.ndarray:
        columns = len(self.classes) + self.knows_background
        return batched_scores(self.classifier, features, progress).reshape(len(features), columns)

    def cautions(self) -> list[str]:
        """What to know before trusting it."""
        return [
            *["This model was trained on synthetic sounds."] * self.synthetic,
            *["Too few tokens could be held out to calibrate this model: it calls almost nothing unknown."]
            * (len(self.held_out.truth) == 0),
            *["Some class has one take, so this model's confidence is optimistic. Add a second take."]
            * self.optimistic,
        ]

    def threshold_of(self, label: str) -> float:
        return self.class_thresholds.get(label, self.threshold)

    def decide(self, scores: np.ndarray) -> Iterator[Prediction]:
        confidences = self.confidence.of(scores, len(self.classes)).tolist()
        for index, confidence in zip(scores[:, : len(self.classes)].argmax(axis=1), confidences, strict=True):
            best = self.classes[index]
            yield Prediction(best if confidence >= self.threshold_of(best) else "", best, confidence)

    def classify(self, clip: Clip) -> Prediction:
        return next(self.decide(self.scores([self.method.features(clip)])))


def batched_scores(classifier: Classifier, features: Sequence[np.ndarray], progress: Progress) -> np.ndarray:
    """Scoring in batches bounds its memory, and lets it be cancelled."""
    batches = [features[first : first + _BATCH] for first in range(0, len(features), _BATCH)]
    return np.concatenate(list(parallel_map(classifier.scores, batches, progress)) or [np.empty(0)])
