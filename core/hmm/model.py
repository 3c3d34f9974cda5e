"""A discrete hidden Markov model, and its first estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from ..common.arrays import require_shape
from .sequences import Sequences

Constraint = Literal["SC2", "SC1", "ergodic"]
"""SC2 and SC1 go from the first state to the last, by at most one or two a step. Ergodic goes anywhere."""


@dataclass(frozen=True, eq=False)
class Hmm:
    initial: np.ndarray
    """P(first state)."""
    transitions: np.ndarray
    """P(to | from), indexed [from, to]."""
    emissions: np.ndarray
    """P(symbol | state), indexed [state, symbol]."""
    final: np.ndarray
    """1 for each state in which a path may end, else 0."""

    def __post_init__(self) -> None:
        require_shape(self.initial, None)
        require_shape(self.transitions, self.states, self.states)
        require_shape(self.emissions, self.states, None)
        require_shape(self.final, self.states)

    @property
    def states(self) -> int:
        return len(self.initial)

    def edges(self, sequences: Sequences) -> tuple[np.ndarray, np.ndarray]:
        """The from and to states of the transitions that can happen, once `sequences` are seen to fit."""
        if sequences.alphabet > self.emissions.shape[1]:
            raise ValueError(f"symbol {sequences.alphabet - 1} is outside this model's alphabet")
        sources, targets = np.nonzero(self.transitions)
        return sources.astype(np.uint64), targets.astype(np.uint64)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.{part.name}": getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Hmm":
        return cls(*(arrays[f"{prefix}.{part.name}"].astype(np.float64) for part in fields(cls)))


def first_estimate(sequences: Sequences, states: int, alphabet: int, constraint: Constraint) -> Hmm:
    """Cut each sequence into equal stretches, one for each state, and count their symbols."""
    lengths = np.repeat(sequences.lengths, sequences.lengths)
    steps = np.arange(len(lengths)) - np.repeat(
        np.cumsum(sequences.lengths) - sequences.lengths, sequences.lengths
    )
    cells = steps * states // lengths * alphabet + sequences.joined
    counts = np.bincount(cells, minlength=states * alphabet).reshape(states, alphabet) + 0.5
    leaving = min(states / sequences.lengths.mean(), 0.5)
    if constraint == "ergodic":
        moves = (1 - leaving) * np.eye(states) + leaving / states
        return Hmm(np.full(states, 1 / states), normalised(moves), normalised(counts), np.ones(states))
    moves = (1 - leaving) * np.eye(states) + leaving * np.eye(states, k=1)
    if constraint == "SC1":
        moves += leaving / 2 * np.eye(states, k=2)
    return Hmm(np.eye(states)[0], normalised(moves), normalised(counts), np.eye(states)[-1])


def normalised(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)
