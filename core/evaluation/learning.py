"""Whether more labels would help, and for which class."""

import math
from typing import NamedTuple

import numpy as np

from ..common.progress import SILENT, Progress
from ..common.words import listed
from ..labelling.learner import RunningModel
from .checks import require_two_classes

_ENOUGH_TOKENS = 10
_GOOD_RECALL = 0.95

_CURVE_SHARES = [1 / 16, 1 / 8, 1 / 4, 1 / 2]  # of the labels
_LEAST_TOKENS_OF_A_CLASS = 2
_ENOUGH_TOKENS_FOR_ONE_DRAW = 600  # with more labels than this, one random draw for each share is steady enough


class ClassNeed(NamedTuple):
    label: str
    tokens: int
    recall: float
    """On held-out tokens. It is NaN if none of the class's tokens can be tested."""
    single_take: bool


def class_needs(running_model: RunningModel) -> list[ClassNeed]:
    """Return each class's figures, from the class that most needs labels."""
    held_out = running_model.model.held_out
    training_set = running_model.training_set
    sizes = np.bincount(training_set.labels)
    needs = []
    for number, label in enumerate(running_model.model.classes):
        answers = held_out.best[held_out.truth == number]
        recall = float(np.mean(answers == number)) if len(answers) else math.nan
        needs.append(ClassNeed(label, int(sizes[number]), recall, label in training_set.single_take))
    return sorted(needs, key=_smoothed_recall)


def _smoothed_recall(need: ClassNeed) -> float:
    """Return the recall by Laplace's rule, so that a class with few tokens counts as needy even if all were right."""
    right = 0 if math.isnan(need.recall) else need.recall * need.tokens
    return (right + 1) / (need.tokens + 2)


def advice(running_model: RunningModel) -> str:
    """Return one sentence on what to label or record next."""
    single_take = running_model.training_set.single_take
    if single_take:
        return f"Optimistic: record a second take of {listed(single_take, 2)}."
    neediest = class_needs(running_model)[0]
    if neediest.tokens >= _ENOUGH_TOKENS and neediest.recall >= _GOOD_RECALL:
        return "Every class is doing well."
    return f"More '{neediest.label}' would help most."


def learning_curve(running_model: RunningModel, progress: Progress = SILENT) -> list[tuple[int, float]]:
    """Return pairs of a number of labels and the held-out accuracy with that many, from random shares of each class."""
    require_two_classes(running_model.training_set.tokens)
    model = running_model.model
    tokens_with_background = len(running_model.training_set.tokens)
    points = []
    for share in progress.each(_CURVE_SHARES):
        if tokens_with_background * share < _LEAST_TOKENS_OF_A_CLASS * len(model.classes):
            continue
        # One small share gives a noisy accuracy, so several draws are pooled unless the set is large.
        draws = min(round(1 / share), _ENOUGH_TOKENS_FOR_ONE_DRAW // tokens_with_background + 1)
        is_right = []
        for seed in range(draws):
            is_right += _test_one_draw(running_model, share, seed, progress.quiet())
        if is_right:
            points.append((round(model.tokens * share), float(np.mean(is_right))))
    if running_model.accuracy is not None:
        points.append((model.tokens, running_model.accuracy))
    return points


def _test_one_draw(running_model: RunningModel, share: float, seed: int, progress: Progress) -> list[bool]:
    """Train on a random share of each class. Return, for each testable token drawn, whether it is right when held out."""
    labels = running_model.training_set.labels
    random = np.random.default_rng(seed)
    chosen = []
    for label in range(labels.max() + 1):
        shuffled = random.permutation(np.flatnonzero(labels == label))
        count = max(_LEAST_TOKENS_OF_A_CLASS, round(len(shuffled) * share))
        chosen.append(shuffled[:count])
    drawn = running_model.training_set.subset(np.concatenate(chosen))
    trainer = running_model.model.method.trainer()
    trainer.fit(drawn.examples, progress)
    scores = trainer.held_out_scores(drawn.own_examples, progress)
    is_right = scores[:, : len(drawn.classes)].argmax(axis=1) == drawn.labels
    is_testable = np.array([token.is_testable for token in drawn.tokens])
    return is_right[is_testable].tolist()
