"""Training while the operator labels. Each new label joins the last fit, and does not start another."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common.parallel import on_one_core
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.survey import survey
from ..dataset.token import Token
from .confidence import best_and_rival
from .examples import Prepared, prepare
from .features import token_features
from .interface import Method
from .model import Model, Prediction
from .registry import make_method
from .training import calibrated, held_out_scores

_STEP = 128


class Suggestion(NamedTuple):
    prediction: Prediction
    margin: float
    """Over the runner-up. The tokens with the least teach the most."""


class Doubt(NamedTuple):
    margin: float
    """Of a token's own label over the best other class, held out. The lowest are the likeliest to be wrong."""
    rival: str


@dataclasses.dataclass(frozen=True, eq=False)
class Lesson:
    model: Model
    prepared: Prepared
    scores: np.ndarray
    """Held out, for each prepared token."""

    @property
    def accuracy(self) -> float | None:
        truth, best, _ = self.model.held_out
        return float(np.mean(truth == best)) if len(truth) else None

    def doubts(self) -> dict[int, Doubt]:
        """By token id."""
        rows, labels = np.arange(len(self.scores)), self.prepared.examples.labels
        others, names = self.scores.copy(), (*self.model.classes, "background")
        others[rows, labels] = -np.inf
        margins = (self.scores[rows, labels] - others.max(axis=1)).tolist()
        found = zip(self.prepared.tokens, margins, others.argmax(axis=1).tolist(), strict=True)
        return {token.id: Doubt(margin, names[rival]) for token, margin, rival in found if token.label}

    def suggest(
        self, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
    ) -> dict[int, Suggestion]:
        features = token_features(self.model.method, tokens, cache, [], progress.part(0, 0.9))
        scores = self.model.scores(list(features.values()), progress.part(0.9, 1))
        margins = np.abs(np.subtract(*best_and_rival(scores, len(self.model.classes)))).tolist()
        found = zip(features, self.model.decide(scores), margins, strict=True)
        return {tokens[index].id: Suggestion(prediction, margin) for index, prediction, margin in found}

    def suggest_at_leisure(
        self, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
    ) -> dict[int, Suggestion]:
        """The same in small steps on one core, leaving the others to the operator."""
        found = {}
        with on_one_core():
            for first in progress.each(range(0, len(tokens), _STEP)):
                found |= self.suggest(tokens[first : first + _STEP], cache, progress.quiet())
        return found


class Learner:
    """Its front end is settled once, so that no new token empties the feature cache. Make a new one to resettle it."""

    def __init__(self, method: Method[Any] | None = None) -> None:
        self._method, self._settled = method or make_method(), False
        self._memo: Any = None
        self._settling = threading.Lock()

    def method(self, tokens: Sequence[Token]) -> Method[Any]:
        with self._settling:
            if not self._settled:
                self._method, self._settled = self._method.adapted(survey(tokens)), True
            return self._method

    def learn(self, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT) -> Lesson | None:
        """None until two classes have two tokens each. For one thread at a time."""
        if sum(count >= 2 for count in Counter(token.label for token in tokens if token.label).values()) < 2:
            return None
        prepared = prepare(tokens, self.method(tokens), cache, [], progress.part(0, 0.8), mix_background=False)
        memo, self._memo = self._memo, None
        fit = prepared.method.fit(dataclasses.replace(prepared.examples, memo=memo), progress.part(0.8, 1))
        scores, self._memo = held_out_scores(prepared, fit, progress.quiet()), fit.memo
        return Lesson(calibrated(prepared, fit, scores), prepared, scores)
