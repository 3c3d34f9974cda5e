"""What a threshold costs in precision and recall."""

from typing import NamedTuple

import numpy as np

from ..methods.model import Model


class OperatingPoint(NamedTuple):
    """Figures on held-out tokens, where one that is called unknown counts as missed. NaN has nothing to count."""

    precision: np.ndarray
    recall: np.ndarray
    """These two have a value for each class."""
    overall_precision: float
    overall_recall: float
    rejected: float
    """The share of tokens that are called unknown."""


def operating_point(model: Model, threshold: float | None = None) -> OperatingPoint:
    """Return the figures at the model's own thresholds, or with one `threshold` for every class."""
    held_out = model.held_out
    classes = len(model.classes)
    if threshold is None:
        thresholds = np.array([model.threshold_of(label) for label in model.classes])
    else:
        thresholds = np.full(classes, threshold)
    is_named = held_out.confidence >= thresholds[held_out.best]
    is_right = is_named & (held_out.best == held_out.truth)
    right = np.bincount(held_out.best[is_right], minlength=classes)
    named = np.bincount(held_out.best[is_named], minlength=classes)
    present = np.bincount(held_out.truth, minlength=classes)
    with np.errstate(invalid="ignore", divide="ignore"):
        return OperatingPoint(
            precision=right / named,
            recall=right / present,
            overall_precision=right.sum() / named.sum(),
            overall_recall=right.sum() / present.sum(),
            rejected=1 - named.sum() / present.sum(),
        )
