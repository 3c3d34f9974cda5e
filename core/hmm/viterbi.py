"""The likeliest state path of each sequence, and its probability."""

import numpy as np
from numba import njit

from .model import Hmm
from .sequences import Sequences


def viterbi_scores(model: Hmm, sequences: Sequences) -> np.ndarray:
    """log P(symbols, best path) of each sequence; −∞ if no path can produce it."""
    return _run(model, sequences, kept_steps=2)[0][sequences.ranks]


def viterbi_path(model: Hmm, symbols: np.ndarray) -> tuple[float, np.ndarray]:
    """log P(symbols, best path), and that path's states, counted from 0."""
    scores, lattice = _run(model, Sequences([symbols]), kept_steps=len(symbols))
    return float(scores[0]), _trace(lattice.reshape(len(symbols), -1), model.transitions, model.final)


def _run(model: Hmm, sequences: Sequences, kept_steps: int) -> tuple[np.ndarray, np.ndarray]:
    sources, targets = model.edges(sequences)
    scores, lattice = np.empty(len(sequences)), np.empty(kept_steps * model.states * len(sequences))
    parts = model.initial, model.transitions, model.emissions, model.final
    _viterbi(sequences.symbols, sequences.starts, sources, targets, *parts, lattice, scores)
    return scores, lattice


_U = np.uint64  # the check for a negative index would stop the loops being vectorised


@njit(nogil=True, cache=True)
def _viterbi(
    symbols: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    initial: np.ndarray,
    transitions: np.ndarray,
    emissions: np.ndarray,
    final: np.ndarray,
    lattice: np.ndarray,
    scores: np.ndarray,
) -> None:
    """The innermost loops run across sequences. The lattice is a ring of (states, sequences) blocks."""
    states, most = _U(len(initial)), _U(len(scores))
    moves, emits = np.log(transitions), np.log(emissions)
    best = np.empty(states * most)
    for state in range(states):
        best[state * most : (state + _U(1)) * most] = np.log(initial[state])
    here = _U(0)
    for t in range(len(starts) - 1):
        start, width = starts[t], starts[t + 1] - starts[t]
        running = starts[t + 2] - starts[t + 1] if t + 2 < len(starts) else _U(0)
        for state in range(states):
            row = state * most
            for s in range(width):
                lattice[here + row + s] = best[row + s] + emits[state, symbols[start + s]]
        for s in range(running, width):
            scores[s] = -np.inf
            for state in range(states):
                if final[state]:
                    scores[s] = max(scores[s], lattice[here + state * most + s])
        best[:] = -np.inf
        for edge in range(len(sources)):
            source, target = here + sources[edge] * most, targets[edge] * most
            move = moves[sources[edge], targets[edge]]
            for s in range(running):
                arriving = lattice[source + s] + move
                best[target + s] = arriving if arriving > best[target + s] else best[target + s]
        here = (here + states * most) % _U(len(lattice))


@njit(nogil=True, cache=True)
def _trace(lattice: np.ndarray, transitions: np.ndarray, final: np.ndarray) -> np.ndarray:
    moves = np.log(transitions)
    path = np.empty(len(lattice), np.int64)
    path[-1] = np.argmax(lattice[-1] + np.log(final))
    for t in range(len(lattice) - 2, -1, -1):
        path[t] = np.argmax(lattice[t] + moves[:, path[t + 1]])
    return path
