"""Training while the operator labels. Each new label extends the last fit instead of starting another."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.survey import survey
from ..dataset.token import Token
from ..methods.method import Method
from ..methods.model import Model
from ..methods.registry import make_method, will_augment
from ..methods.training import assemble_model, with_confidence
from ..methods.training_set import TrainingSet, make_training_set

_LEAST_CLASSES = 2
_LEAST_TOKENS_OF_A_CLASS = 2


@dataclass(frozen=True, eq=False)
class RunningModel:
    """The model of the labels so far, with what it was trained on."""

    model: Model
    training_set: TrainingSet
    held_out_scores: np.ndarray
    """For each token of the training set, its scores had its group been left out."""

    @property
    def accuracy(self) -> float | None:
        """The share of held-out tokens whose best class is right, or None if none could be held out."""
        held_out = self.model.held_out
        if len(held_out.truth) == 0:
            return None
        return float(np.mean(held_out.truth == held_out.best))


class Learner:
    """Fits one method again and again as the labels change.

    Its front end is settled once, on the first tokens that it is given, so that no later token makes the cached
    features or the last fit useless. To settle it anew, make another learner.
    """

    def __init__(self, settled_method: Method | None = None) -> None:
        """`settled_method` is a trained model's method. Without one, the default method is used."""
        self._method = settled_method or make_method()
        self._is_settled = settled_method is not None
        self._settling = threading.Lock()
        self._trainer = self._method.trainer()

    def method(self, tokens: Sequence[Token]) -> Method:
        """Return its method, first settling the front end on `tokens` if need be. Any thread may call this."""
        with self._settling:
            if not self._is_settled:
                self._method = self._method.settled(survey(tokens))
                self._is_settled = True
            return self._method

    def learn(
        self, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
    ) -> RunningModel | None:
        """Fit the labelled tokens and the background. Return None until two classes have two tokens each.

        Tokens that cannot be read are left out. Only one thread at a time may call this.
        """
        class_sizes = Counter(token.label for token in tokens if token.label)
        large_enough = [size for size in class_sizes.values() if size >= _LEAST_TOKENS_OF_A_CLASS]
        if len(large_enough) < _LEAST_CLASSES:
            return None
        method = self.method(tokens)
        augment = will_augment(method, None)
        # Copies mixed with the background would all change whenever more background was marked.
        training_set = make_training_set(
            method.front_end,
            tokens,
            cache,
            problems=[],
            progress=progress.part(0, 0.8),
            augment=augment,
            mix_background=False,
        )
        classifier = self._trainer.fit(training_set.examples, progress.part(0.8, 1))
        scores = self._trainer.held_out_scores(training_set.own_examples, progress.quiet())
        model = with_confidence(assemble_model(method, training_set, classifier), training_set, scores)
        return RunningModel(replace(model, augmented=augment), training_set, scores)
