"""Woodard's half-and-half split, with the paper's front end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.splits import make_split
from ...dataset.token import Token, class_names
from ...methods.examples import require_classes, usable
from ...methods.features import token_features
from ...methods.interface import Examples, Method
from ...methods.registry import make_method
from ..checks import check_split

CHOSEN_ON_TEST = "Each best was chosen on the test half, as in the paper, so it is optimistic."


@dataclass(frozen=True, eq=False)
class Halves:
    method: Method[Any]
    tokens: list[Token]
    """The training half."""
    train: Examples
    test: list[np.ndarray]
    truth: np.ndarray
    notes: list[str]

    def error(self, scores: np.ndarray) -> float:
        return round(100 * float(np.mean(scores.argmax(axis=1) != self.truth)), 2)


def halve(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Halves:
    method, tokens = usable(tokens, make_method("vq"), cache, problems, progress)
    split = make_split(tokens, "holdout", seed)
    [(train, test)], features = split.folds, token_features(method, tokens, cache, problems)
    training = [tokens[index] for index in train]
    classes = require_classes(training)
    test = [index for index in test.tolist() if tokens[index].label in classes]
    notes = check_split(tokens, split) + [
        f"'{name}' has too few tokens to take part." for name in class_names(tokens) if name not in classes
    ]
    examples = Examples(
        [features[i] for i in train.tolist()], np.array([classes.index(t.label) for t in training]), train, classes
    )
    return Halves(
        method,
        training,
        examples,
        [features[i] for i in test],
        np.array([classes.index(tokens[i].label) for i in test]),
        notes,
    )
