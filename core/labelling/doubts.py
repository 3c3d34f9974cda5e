"""Which labels are probably wrong: those that a model trained on the other tokens disagrees with."""

from typing import NamedTuple

import numpy as np

from .learner import RunningModel


class Doubt(NamedTuple):
    margin: float
    """The held-out score of a token's own label, minus the best other score. Below 0, the model disagrees."""
    rival: str
    """The class with that other score."""


def find_doubts(running_model: RunningModel) -> dict[int, Doubt]:
    """Return a doubt for each labelled token, by its id."""
    scores = running_model.held_out_scores
    labels = running_model.training_set.labels
    rows = np.arange(len(scores))
    other_scores = scores.copy()
    other_scores[rows, labels] = -np.inf
    margins = (scores[rows, labels] - other_scores.max(axis=1)).tolist()
    rivals = other_scores.argmax(axis=1).tolist()
    names = (*running_model.model.classes, "background")
    doubts = {}
    for token, margin, rival in zip(running_model.training_set.tokens, margins, rivals, strict=True):
        if token.label:
            doubts[token.id] = Doubt(margin, names[rival])
    return doubts
