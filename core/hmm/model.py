"""A discrete hidden Markov model, and its first estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from ..common.arrays import require_shape
from .sequences import Sequences

Constraint = Literal["SC2", "SC1", "ergodic"]
"""A model's topology. SC2 and SC1 are left-to-right, from the first state to the last: SC2 moves on by at most one
state a step, and SC1 by at most two. An ergodic model can start, move and end anywhere."""

_PSEUDOCOUNT = 0.5  # added to every symbol's count in the first estimate, so that none is impossible
_MOST_LEAVING = 0.5  # the first estimate of the probability of leaving a state is at most this


@dataclass(frozen=True, eq=False)
class Hmm:
    """A hidden Markov model that emits one symbol of a finite alphabet at each step."""

    initial: np.ndarray
    """P(first state), shaped (states,)."""
    transitions: np.ndarray
    """P(to | from), shaped (states, states) and indexed [from, to]."""
    emissions: np.ndarray
    """P(symbol | state), shaped (states, alphabet)."""
    final: np.ndarray
    """1 for each state in which a path may end and 0 for the others, shaped (states,)."""

    def __post_init__(self) -> None:
        require_shape(self.initial, None)
        require_shape(self.transitions, self.states, self.states)
        require_shape(self.emissions, self.states, None)
        require_shape(self.final, self.states)

    @property
    def states(self) -> int:
        return len(self.initial)

    def check_alphabet(self, sequences: Sequences) -> None:
        """Raise ValueError if a sequence has a symbol that the model lacks. The kernels check no bounds."""
        if sequences.alphabet > self.emissions.shape[1]:
            raise ValueError(f"symbol {sequences.alphabet - 1} is outside this model's alphabet")

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the source and target states of the transitions that can happen, each uint64 shaped (edges,)."""
        sources, targets = np.nonzero(self.transitions)
        return sources.astype(np.uint64), targets.astype(np.uint64)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays to save, under names that start with `prefix`."""
        return {f"{prefix}.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Hmm":
        """Rebuild a model from what `arrays` returned."""
        parameters = {field.name: arrays[f"{prefix}.{field.name}"].astype(np.float64) for field in fields(cls)}
        return cls(**parameters)


def first_estimate(sequences: Sequences, states: int, alphabet: int, constraint: Constraint) -> Hmm:
    """Return a model from which to start Baum-Welch, by uniform segmentation of the sequences."""
    emissions = normalised(_uniform_segment_counts(sequences, states, alphabet) + _PSEUDOCOUNT)
    leaving = min(states / sequences.lengths.mean(), _MOST_LEAVING)
    identity = np.eye(states)
    transitions = (1 - leaving) * identity
    if constraint == "ergodic":
        transitions += leaving / states
        initial = np.full(states, 1 / states)
        final = np.ones(states)
    else:
        transitions += leaving * np.eye(states, k=1)
        if constraint == "SC1":
            transitions += leaving / 2 * np.eye(states, k=2)
        initial = identity[0].copy()
        final = identity[-1].copy()
    return Hmm(initial, normalised(transitions), emissions, final)


def normalised(counts: np.ndarray) -> np.ndarray:
    """Return the counts scaled to sum to 1 along the last axis."""
    return counts / counts.sum(axis=-1, keepdims=True)


def _uniform_segment_counts(sequences: Sequences, states: int, alphabet: int) -> np.ndarray:
    """Cut each sequence into one equal stretch for each state, and count the symbols, shaped (states, alphabet)."""
    lengths = sequences.lengths
    first_positions = np.cumsum(lengths) - lengths
    # These have one value for each symbol of the joined sequences.
    steps = np.arange(len(sequences.joined)) - np.repeat(first_positions, lengths)
    state_of_symbol = steps * states // np.repeat(lengths, lengths)
    counts = np.bincount(state_of_symbol * alphabet + sequences.joined, minlength=states * alphabet)
    return counts.reshape(states, alphabet)
