"""Many symbol sequences laid out by time, so that a recursion steps through all of them at once."""

from collections.abc import Sequence

import numpy as np
from numba import njit


class Sequences:
    """Symbol sequences, ranked from the longest and packed step by step.

    The symbol at step t of the sequence ranked k is `symbols[starts[t] + k]`. The sequences that are long enough to
    have a step t are therefore those ranked below `starts[t + 1] - starts[t]`.

    Attributes
    ----------
    lengths, ranks : np.ndarray, shape (sequences,)
        Each sequence's length and rank, in the order given.
    joined : np.ndarray, shape (all symbols,)
        The sequences end to end, in the order given.
    symbols : np.ndarray, shape (all symbols,)
        The packed symbols.
    starts : np.ndarray, shape (longest length + 1,)
        Where each step starts in `symbols`, and then where the last one ends.
    alphabet : int
        One more than the highest symbol.
    """

    def __init__(self, sequences: Sequence[np.ndarray]) -> None:
        self.lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        if len(self.lengths) == 0 or self.lengths.min() == 0:
            raise ValueError("there must be at least one sequence, and none may be empty")
        self.joined = np.concatenate(sequences, dtype=np.int64)
        if self.joined.min() < 0:
            raise ValueError("symbols cannot be negative")
        self.alphabet = int(self.joined.max()) + 1
        longest_first = np.argsort(-self.lengths, kind="stable")
        self.ranks = np.argsort(longest_first)
        ended_before_step = np.cumsum(np.bincount(self.lengths))[:-1]
        running_at_step = len(self.lengths) - ended_before_step
        self.starts = np.concatenate([[0], np.cumsum(running_at_step)]).astype(np.uint64)
        self.symbols = _pack(self.joined, self.lengths, self.ranks, self.starts)

    def __len__(self) -> int:
        return len(self.lengths)


def stretched(sequence: np.ndarray, least: int) -> np.ndarray:
    """Return the sequence, with symbols repeated evenly if it is too short to pass through `least` states."""
    if len(sequence) >= least:
        return sequence
    return sequence[np.arange(least) * len(sequence) // least]


@njit(nogil=True, cache=True)
def _pack(joined: np.ndarray, lengths: np.ndarray, ranks: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the symbols reordered by step and then by rank, as uint32 shaped (all symbols,).

    joined: (all symbols,).
    lengths, ranks: (sequences,).
    starts: (longest length + 1,).
    """
    symbols = np.empty(len(joined), np.uint32)
    position = 0
    for sequence in range(len(lengths)):
        for step in range(lengths[sequence]):
            symbols[np.int64(starts[step]) + ranks[sequence]] = joined[position]
            position += 1
    return symbols
