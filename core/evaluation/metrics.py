"""Figures computed from true and predicted classes.

scikit-learn and scipy.stats have these too, but each takes about a second to import, and start-up loads this module.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np


class ClassFigures(NamedTuple):
    """Each class's precision, recall and F1 score, from 0 to 1, and its number of tested tokens."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    support: np.ndarray


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Return the number of tokens with each pair of class indices, indexed [true class, predicted class]."""
    cells = truth * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def class_figures(confusion: np.ndarray) -> ClassFigures:
    """Return each class's figures from a confusion matrix. A figure whose denominator is zero is given as 0."""
    right = np.diag(confusion)
    support = confusion.sum(axis=1)
    predicted = confusion.sum(axis=0)
    return ClassFigures(
        precision=right / np.maximum(predicted, 1),
        recall=right / np.maximum(support, 1),
        f1=2 * right / np.maximum(support + predicted, 1),
        support=support,
    )


def wilson_interval(right: int, total: int, level: float = 0.95) -> tuple[float, float]:
    """Return the ends of Wilson's score interval for the proportion `right / total`, at this confidence level."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    z_squared = z * z
    wrong = total - right
    centre = (right + z_squared / 2) / (total + z_squared)
    half_width = z * (right * wrong / total + z_squared / 4) ** 0.5 / (total + z_squared)
    return max(centre - half_width, 0.0), min(centre + half_width, 1.0)


def mcnemar_p(right: np.ndarray, other_right: np.ndarray) -> float:
    """Return the p-value of McNemar's exact two-sided test that two methods are equally accurate.

    Each boolean array says which of the same tokens one of the methods got right.
    """
    from scipy.special import bdtr as binomial_cdf

    only_first = int((right & ~other_right).sum())
    only_second = int((~right & other_right).sum())
    tail = float(binomial_cdf(min(only_first, only_second), only_first + only_second, 0.5))
    return min(2 * tail, 1.0)
