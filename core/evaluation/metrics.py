"""Figures computed from true and predicted classes."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np


class ClassFigures(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    support: np.ndarray


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts, indexed [true class, predicted class]."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_figures(confusion: np.ndarray) -> ClassFigures:
    """A figure with nothing to divide by is 0."""
    right, support, chosen = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = 2 * right / np.maximum(support + chosen, 1)
    return ClassFigures(right / np.maximum(chosen, 1), right / np.maximum(support, 1), f1, support)


def wilson_interval(right: int, total: int, level: float = 0.95) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (right + z * z / 2) / (total + z * z)
    spread = z * (right * (total - right) / total + z * z / 4) ** 0.5 / (total + z * z)
    return max(centre - spread, 0.0), min(centre + spread, 1.0)


def mcnemar_p(right: np.ndarray, other_right: np.ndarray) -> float:
    """Exact and two-sided: of the tokens on which two methods disagree, could so uneven a share be chance?"""
    from scipy.special import bdtr

    one, other = int((right & ~other_right).sum()), int((~right & other_right).sum())
    return min(2 * float(bdtr(min(one, other), one + other, 0.5)), 1.0)
