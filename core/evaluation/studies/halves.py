"""Woodard's split of the tokens into a training half and a test half, analysed by the paper's front end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.splits import make_split
from ...dataset.token import Token, class_names
from ...dsp.lpc import Lpc
from ...methods.features import token_features
from ...methods.front_ends.lpc import joined
from ...methods.registry import make_method
from ...methods.training_set import require_classes, settle_front_end
from ..checks import check_split, require_two_classes

CHOSEN_ON_TEST = "Each best was chosen on the test half, as in the paper, so it is optimistic."


@dataclass(frozen=True, eq=False)
class Half:
    """The tokens on one side of the split."""

    tokens: list[Token]
    features: list[np.ndarray]
    """The autocorrelations of each token's sounding frames, shaped (frames, order + 1)."""
    labels: np.ndarray
    """Each token's class, as an index into `Halves.classes`."""

    def of_class(self, label: int) -> "Half":
        """Return only the tokens of one class."""
        indices = np.flatnonzero(self.labels == label).tolist()
        return Half(
            tokens=[self.tokens[index] for index in indices],
            features=[self.features[index] for index in indices],
            labels=self.labels[indices],
        )

    def frames(self) -> tuple[Lpc, np.ndarray]:
        """Return the LPC models of all tokens' frames end to end, and the row at which each token starts."""
        return joined(self.features)


@dataclass(frozen=True, eq=False)
class Halves:
    """A training half and a test half, which share no group."""

    train: Half
    test: Half
    classes: tuple[str, ...]
    rate: int
    """The sample rate of the analysis, in Hz."""
    notes: list[str]
    """Warnings about the tokens and their split."""

    def error(self, scores: np.ndarray) -> float:
        """Return the percentage of test tokens whose highest score is wrong. Scores are shaped (tokens, classes)."""
        is_wrong = scores.argmax(axis=1) != self.test.labels
        return round(100 * float(np.mean(is_wrong)), 2)


def halve(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Halves:
    """Analyse the usable tokens and split them in two. A class with no token in the training half is left out."""
    method, tokens = settle_front_end(make_method("vq"), tokens, cache, problems, progress)
    split = make_split(tokens, "holdout", seed)
    [fold] = split.folds
    features = token_features(method.front_end, tokens, cache, problems)
    training = [tokens[index] for index in fold.train]
    classes = require_classes(training)
    require_two_classes(training, problems)

    notes = check_split(tokens, split)
    for name in class_names(tokens):
        if name not in classes:
            notes.append(f"'{name}' has too few tokens to take part.")

    def half(indices: np.ndarray) -> Half:
        kept = [index for index in indices.tolist() if tokens[index].label in classes]
        return Half(
            tokens=[tokens[index] for index in kept],
            features=[features[index] for index in kept],
            labels=np.array([classes.index(tokens[index].label) for index in kept]),
        )

    return Halves(train=half(fold.train), test=half(fold.test), classes=classes, rate=method.rate, notes=notes)
