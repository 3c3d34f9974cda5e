"""Baum-Welch re-estimation over many sequences."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..common.progress import SILENT, Progress
from .model import Hmm, normalised
from .sequences import Sequences

_TINY = 1e-290


class Trained(NamedTuple):
    model: Hmm
    log_likelihoods: list[float]
    """Of all the sequences, before each pass."""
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
    """Re-estimate until a pass gains less than `tolerance` in log likelihood for each symbol.

    No symbol, and no transition that the model allows, is left less likely than about `floor`, so that
    what training never saw stays possible.
    """
    sources, targets = model.edges(sequences)
    allowed = model.transitions > 0
    lattice = np.empty(len(sequences.symbols) * model.states)
    history: list[float] = []
    for _ in progress.each(range(passes)):
        initial, flows, emitted = np.zeros(model.states), np.zeros(len(sources)), np.zeros(model.emissions.shape)
        chances = model.transitions[sources, targets]
        steps = sequences.symbols, sequences.starts, sources, targets, chances
        history.append(_forward(*steps, model.initial, model.emissions, model.final, lattice))
        if not np.isfinite(history[-1]):
            raise ValueError("a sequence cannot pass through this model")
        _backward(*steps, model.final, lattice, initial, flows, emitted)
        moved = np.zeros(allowed.shape)
        moved[sources, targets] = flows
        transitions = _estimate(moved, model.transitions, floor * allowed)
        model = Hmm(
            normalised(np.maximum(normalised(initial), floor * (model.initial > 0))),
            transitions,
            _estimate(emitted, model.emissions, floor),
            model.final,
        )
        if len(history) > 1 and history[-1] - history[-2] < tolerance * len(sequences.symbols):
            return Trained(model, history, True)
    return Trained(model, history, False)


def _estimate(counts: np.ndarray, before: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
    """A state that no path used keeps what it had."""
    used = counts.sum(axis=1, keepdims=True) > 0
    return normalised(np.maximum(normalised(np.where(used, counts, before)), floor))


# In both kernels the innermost loops run across sequences, on vector registers. Step t's forward
# probabilities are a (states, width) block of the lattice, `width` being the sequences still running.
# Indices are unsigned, because the check for a negative index would stop the loops being vectorised.
_U = np.uint64


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def _forward(
    symbols: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    initial: np.ndarray,
    emissions: np.ndarray,
    final: np.ndarray,
    lattice: np.ndarray,
) -> float:
    states, most = _U(len(initial)), starts[1]
    predicted, total, product = np.empty(states * most), np.empty(most), np.ones(most)
    log_likelihood = 0.0
    before, wide = _U(0), most
    for t in range(len(starts) - 1):
        start, width = starts[t], starts[t + 1] - starts[t]
        here = start * states
        for state in range(states):
            for s in range(width):
                predicted[state * most + s] = 0.0 if t else initial[state]
        for edge in range(len(sources) if t else 0):
            source, target, chance = before + sources[edge] * wide, targets[edge] * most, chances[edge]
            for s in range(width):
                predicted[target + s] += chance * lattice[source + s]
        for s in range(width):
            total[s] = 0.0
        for state in range(states):
            for s in range(width):
                predicted[state * most + s] *= emissions[state, symbols[start + s]]
            for s in range(width):
                total[s] += predicted[state * most + s]
        least = 1.0
        for s in range(width):
            product[s] *= total[s]
            total[s] = 1 / total[s]
        for s in range(width):
            least = min(least, product[s])
        for state in range(states):
            for s in range(width):
                share = predicted[state * most + s] * total[s]
                lattice[here + state * width + s] = share if share > _TINY else 0.0
        if least < 1e-100:  # logarithms are taken rarely, not at each step
            for s in range(width):
                log_likelihood += np.log(product[s])
                product[s] = 1.0
        for s in range(starts[t + 2] - starts[t + 1] if t + 2 < len(starts) else _U(0), width):
            ending = 0.0
            for state in range(states):
                ending += lattice[here + state * width + s] * final[state]
            log_likelihood += np.log(product[s]) + np.log(ending)
        before, wide = here, width
    return log_likelihood


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def _backward(
    symbols: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    final: np.ndarray,
    lattice: np.ndarray,
    initial: np.ndarray,
    flows: np.ndarray,
    emitted: np.ndarray,
) -> None:
    """Carry the state posteriors back in time. Unlike scaled β they lie in 0…1, and cannot overflow."""
    states, most = _U(len(final)), starts[1]
    posterior, ratio = np.zeros(states * most), np.zeros(states * most)
    running = _U(0)
    for t in range(len(starts) - 2, -1, -1):
        start, width = starts[t], starts[t + 1] - starts[t]
        here = start * states
        for edge in range(len(sources)):
            source, target, chance = here + sources[edge] * width, targets[edge] * most, chances[edge]
            for s in range(running):
                ratio[target + s] += chance * lattice[source + s]
        for state in range(states):
            for s in range(running):
                cell = state * most + s
                ratio[cell], posterior[cell] = posterior[cell] / (ratio[cell] + 1e-305), 0.0
        for edge in range(len(sources)):
            source, target, chance = here + sources[edge] * width, targets[edge] * most, chances[edge]
            row, flow = sources[edge] * most, 0.0
            for s in range(running):
                passing = chance * lattice[source + s] * ratio[target + s]
                posterior[row + s] += passing
                flow += passing
            flows[edge] += flow
        for s in range(running, width):
            ending = 0.0
            for state in range(states):
                ending += lattice[here + state * width + s] * final[state]
            for state in range(states):
                posterior[state * most + s] = lattice[here + state * width + s] * final[state] / ending
        for state in range(states):
            for s in range(width):
                emitted[state, symbols[start + s]] += posterior[state * most + s]
            for s in range(width):
                ratio[state * most + s] = 0.0
        running = width
    for state in range(states):
        initial[state] = posterior[state * most : (state + _U(1)) * most].sum()
