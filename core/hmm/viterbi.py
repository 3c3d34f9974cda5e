"""The Viterbi algorithm: the likeliest state path of each sequence, and its probability."""

import numpy as np
from numba import njit

from .model import Hmm
from .sequences import Sequences


def viterbi_scores(model: Hmm, sequences: Sequences) -> np.ndarray:
    """Return log P(symbols, best path) of each sequence, shaped (sequences,); −∞ if no path can produce it."""
    scores_by_rank, _ = _decode(model, sequences, kept_steps=2)
    return scores_by_rank[sequences.ranks]


def viterbi_path(model: Hmm, symbols: np.ndarray) -> tuple[float, np.ndarray]:
    """Return log P(symbols, best path), and that path's states, counted from 0 and shaped like `symbols`."""
    scores, lattice = _decode(model, Sequences([symbols]), kept_steps=len(symbols))
    path = _backtrack(lattice.reshape(len(symbols), model.states), model.transitions, model.final)
    return float(scores[0]), path


def _decode(model: Hmm, sequences: Sequences, kept_steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sequences' scores in order of rank, and a lattice that holds the latest `kept_steps` steps."""
    model.check_alphabet(sequences)
    sources, targets = model.edges()
    scores = np.empty(len(sequences))
    lattice = np.empty(kept_steps * model.states * len(sequences))
    _viterbi(
        symbols=sequences.symbols,
        starts=sequences.starts,
        sources=sources,
        targets=targets,
        initial=model.initial,
        transitions=model.transitions,
        emissions=model.emissions,
        final=model.final,
        lattice=lattice,
        scores=scores,
    )
    return scores, lattice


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
    """Run the Viterbi recursion δₜ(j) = maxᵢ(δₜ₋₁(i) + log aᵢⱼ) + log bⱼ(oₜ) on all the sequences at once.

    The innermost loops run across sequences, on vector registers. Indices are unsigned, because the check for a
    negative index would stop them being vectorised.

    symbols: (all symbols,), and starts: (steps + 1,), as in `Sequences`.
    sources, targets: (edges,), as from `Hmm.edges`.
    initial, final: (states,); transitions: (states, states); emissions: (states, alphabet); as in `Hmm`.
    lattice: (kept steps · states · sequences,), written with δ as a ring of (states, sequences) blocks.
    scores: (sequences,), written in order of rank with the greatest δ of a final state at the last step.
    """
    states = np.uint64(len(initial))
    sequences = np.uint64(len(scores))
    steps = len(starts) - 1
    log_transitions = np.log(transitions)
    log_emissions = np.log(emissions)
    best_arrival = np.empty(states * sequences)  # δ before the step's symbol is emitted
    for state in range(states):
        row = state * sequences
        best_arrival[row : row + sequences] = np.log(initial[state])
    block = np.uint64(0)
    for step in range(steps):
        start = starts[step]
        running = starts[step + 1] - start
        continuing = np.uint64(0)
        if step + 1 < steps:
            continuing = starts[step + 2] - starts[step + 1]

        for state in range(states):
            row = state * sequences
            for rank in range(running):
                emission = log_emissions[state, symbols[start + rank]]
                lattice[block + row + rank] = best_arrival[row + rank] + emission

        # Score the sequences that end at this step.
        for rank in range(continuing, running):
            scores[rank] = -np.inf
            for state in range(states):
                if final[state]:
                    scores[rank] = max(scores[rank], lattice[block + state * sequences + rank])

        # Take the others through the transitions.
        best_arrival[:] = -np.inf
        for edge in range(len(sources)):
            source_row = block + sources[edge] * sequences
            target_row = targets[edge] * sequences
            transition = log_transitions[sources[edge], targets[edge]]
            for rank in range(continuing):
                arrival = lattice[source_row + rank] + transition
                best_so_far = best_arrival[target_row + rank]
                best_arrival[target_row + rank] = arrival if arrival > best_so_far else best_so_far
        block = (block + states * sequences) % np.uint64(len(lattice))


@njit(nogil=True, cache=True)
def _backtrack(lattice: np.ndarray, transitions: np.ndarray, final: np.ndarray) -> np.ndarray:
    """Return the best path's states, shaped (steps,), by tracing back from the best final state.

    lattice: (steps, states), one sequence's δ.
    transitions: (states, states).
    final: (states,).
    """
    log_transitions = np.log(transitions)
    path = np.empty(len(lattice), np.int64)
    path[-1] = np.argmax(lattice[-1] + np.log(final))
    for step in range(len(lattice) - 2, -1, -1):
        path[step] = np.argmax(lattice[step] + log_transitions[:, path[step + 1]])
    return path
