"""Baum-Welch re-estimation over many sequences."""

from typing import NamedTuple

import numpy as np

from ..common.progress import SILENT, Progress
from .forward_backward import ExpectedCounts, ForwardBackward
from .model import Hmm, normalised
from .sequences import Sequences


class Trained(NamedTuple):
    """A re-estimated model, and how its training went."""

    model: Hmm
    log_likelihoods: list[float]
    """The log likelihood of all the sequences, before each pass."""
    converged: bool
    """False if the passes ran out first."""


def baum_welch(
    model: Hmm,
    sequences: Sequences,
    passes: int = 20,
    tolerance: float = 1e-4,
    floor: float = 0.0,
    progress: Progress = SILENT,
) -> Trained:
    """Re-estimate the model until a pass gains less than `tolerance` in log likelihood for each symbol.

    No symbol, and no transition that the model allows, is left less likely than about `floor`, so that
    what training never saw stays possible.
    """
    forward_backward = ForwardBackward(model, sequences)
    transition_floors = np.where(model.transitions > 0, floor, 0.0)
    least_gain = tolerance * len(sequences.symbols)
    history: list[float] = []
    for _ in progress.each(range(passes)):
        log_likelihood, counts = forward_backward.expected_counts(model)
        history.append(log_likelihood)
        model = _re_estimate(model, counts, floor, transition_floors)
        if len(history) > 1 and history[-1] - history[-2] < least_gain:
            return Trained(model, history, converged=True)
    return Trained(model, history, converged=False)


def _re_estimate(model: Hmm, counts: ExpectedCounts, floor: float, transition_floors: np.ndarray) -> Hmm:
    """Run the M-step: return the model whose probabilities are in proportion to the expected counts."""
    initial_floors = np.where(model.initial > 0, floor, 0.0)
    transitions = _keep_unused_rows(counts.transitions, model.transitions)
    emissions = _keep_unused_rows(counts.emissions, model.emissions)
    return Hmm(
        initial=_floored_probabilities(counts.initial, initial_floors),
        transitions=_floored_probabilities(transitions, transition_floors),
        emissions=_floored_probabilities(emissions, floor),
        final=model.final,
    )


def _keep_unused_rows(counts: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """Return the counts, with the `previous` probabilities in the row of any state that no path used."""
    used = counts.sum(axis=1, keepdims=True) > 0
    return np.where(used, counts, previous)


def _floored_probabilities(counts: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
    """Normalise the counts along the last axis, raise them to `floor`, and normalise them again."""
    return normalised(np.maximum(normalised(counts), floor))
