"""Many symbol sequences laid out by time, so that a recursion steps through all of them at once."""

from collections.abc import Sequence

import numpy as np
from numba import njit


class Sequences:
    """Step t of the sequence ranked k (the longest first) is `symbols[starts[t] + k]`."""

    def __init__(self, sequences: Sequence[np.ndarray]) -> None:
        self.lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        if len(self.lengths) == 0 or self.lengths.min() == 0:
            raise ValueError("there must be at least one sequence, and none may be empty")
        self.joined = np.concatenate(sequences, dtype=np.int64)
        if self.joined.min() < 0:
            raise ValueError("symbols cannot be negative")
        self.alphabet = int(self.joined.max()) + 1
        self.ranks = np.argsort(np.argsort(-self.lengths, kind="stable"))
        ended = np.cumsum(np.bincount(self.lengths))[:-1]
        self.starts = np.concatenate([[0], np.cumsum(len(self.lengths) - ended)]).astype(np.uint64)
        self.symbols = _interleave(self.joined, self.lengths, self.ranks, self.starts)

    def __len__(self) -> int:
        return len(self.lengths)


def stretched(sequence: np.ndarray, least: int) -> np.ndarray:
    """The sequence with symbols repeated evenly, if it is too short to pass through `least` states."""
    return sequence if len(sequence) >= least else sequence[np.arange(least) * len(sequence) // least]


@njit(nogil=True, cache=True)
def _interleave(joined: np.ndarray, lengths: np.ndarray, ranks: np.ndarray, starts: np.ndarray) -> np.ndarray:
    symbols = np.empty(len(joined), np.uint32)
    position = 0
    for index in range(len(lengths)):
        for step in range(lengths[index]):
            symbols[np.int64(starts[step]) + ranks[index]] = joined[position]
            position += 1
    return symbols
