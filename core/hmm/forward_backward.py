"""The forward-backward algorithm, on many sequences at once: the E-step of Baum-Welch.

In both kernels the innermost loops run across sequences, on vector registers. Indices are unsigned, because the
check for a negative index would stop those loops being vectorised.

The lattice holds the scaled forward probabilities α̂ₜ(i) = P(state i at step t | symbols up to t). Step t's block
starts at `starts[t] * states` and is shaped (states, sequences still running). The kernels' work arrays are
flattened from (states, all sequences).
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from .model import Hmm
from .sequences import Sequences

_LEAST_FORWARD = 1e-290  # a smaller forward probability becomes 0, which keeps clear of slow subnormal numbers
_LEAST_PRODUCT = 1e-100  # a product of scale factors is moved into the log likelihood before it can underflow
_TINY = 1e-305  # makes 0 / 0 come out as 0, for a state that cannot be reached


class ExpectedCounts(NamedTuple):
    """How often each part of a model is expected to have been used, summed over all the sequences."""

    initial: np.ndarray
    """The starts in each state, shaped (states,)."""
    transitions: np.ndarray
    """The moves, shaped (states, states) and indexed [from, to]."""
    emissions: np.ndarray
    """The symbols emitted in each state, shaped (states, alphabet)."""


class ForwardBackward:
    """Runs the E-step on one set of sequences, for any model with the sizes and allowed transitions of the first."""

    def __init__(self, model: Hmm, sequences: Sequences) -> None:
        model.check_alphabet(sequences)
        self._sequences = sequences
        self._sources, self._targets = model.edges()
        self._lattice = np.empty(len(sequences.symbols) * model.states)

    def expected_counts(self, model: Hmm) -> tuple[float, ExpectedCounts]:
        """Return the sequences' log likelihood and their expected counts. Raise ValueError if one is impossible."""
        edge_probabilities = model.transitions[self._sources, self._targets]
        log_likelihood = _forward(
            symbols=self._sequences.symbols,
            starts=self._sequences.starts,
            sources=self._sources,
            targets=self._targets,
            edge_probabilities=edge_probabilities,
            initial=model.initial,
            emissions=model.emissions,
            final=model.final,
            lattice=self._lattice,
        )
        if not np.isfinite(log_likelihood):
            raise ValueError("a sequence cannot pass through this model")

        initial_counts = np.zeros(model.states)
        edge_counts = np.zeros(len(edge_probabilities))
        emission_counts = np.zeros(model.emissions.shape)
        _backward(
            symbols=self._sequences.symbols,
            starts=self._sequences.starts,
            sources=self._sources,
            targets=self._targets,
            edge_probabilities=edge_probabilities,
            final=model.final,
            lattice=self._lattice,
            initial_counts=initial_counts,
            edge_counts=edge_counts,
            emission_counts=emission_counts,
        )
        transition_counts = np.zeros(model.transitions.shape)
        transition_counts[self._sources, self._targets] = edge_counts
        return log_likelihood, ExpectedCounts(initial_counts, transition_counts, emission_counts)


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def _forward(
    symbols: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    edge_probabilities: np.ndarray,
    initial: np.ndarray,
    emissions: np.ndarray,
    final: np.ndarray,
    lattice: np.ndarray,
) -> float:
    """Run the scaled forward recursion, and return the total log likelihood of paths that end in a final state.

    symbols: (all symbols,), and starts: (steps + 1,), as in `Sequences`.
    sources, targets, edge_probabilities: (edges,), the transitions that can happen.
    initial, final: (states,), and emissions: (states, alphabet), as in `Hmm`.
    lattice: (all symbols · states,), written with α̂.
    """
    states = np.uint64(len(initial))
    sequences = starts[1]
    steps = len(starts) - 1
    unscaled = np.empty(states * sequences)
    scale = np.empty(sequences)
    pending_likelihood = np.ones(sequences)  # the factors whose logarithm has not been taken yet
    log_likelihood = 0.0
    previous_block = np.uint64(0)
    previous_running = sequences
    for step in range(steps):
        start = starts[step]
        running = starts[step + 1] - start
        block = start * states

        # Predict the state from the previous step: Σᵢ α̂ₜ₋₁(i) aᵢⱼ.
        for state in range(states):
            for rank in range(running):
                unscaled[state * sequences + rank] = 0.0 if step > 0 else initial[state]
        if step > 0:
            for edge in range(len(sources)):
                source_row = previous_block + sources[edge] * previous_running
                target_row = targets[edge] * sequences
                probability = edge_probabilities[edge]
                for rank in range(running):
                    unscaled[target_row + rank] += probability * lattice[source_row + rank]

        # Emit the symbol. The sum over states is its probability, given the symbols before it.
        for rank in range(running):
            scale[rank] = 0.0
        for state in range(states):
            for rank in range(running):
                unscaled[state * sequences + rank] *= emissions[state, symbols[start + rank]]
            for rank in range(running):
                scale[rank] += unscaled[state * sequences + rank]

        # Divide by that sum, and store the result.
        for rank in range(running):
            pending_likelihood[rank] *= scale[rank]
            scale[rank] = 1 / scale[rank]
        least_pending = 1.0
        for rank in range(running):
            least_pending = min(least_pending, pending_likelihood[rank])
        for state in range(states):
            for rank in range(running):
                scaled = unscaled[state * sequences + rank] * scale[rank]
                lattice[block + state * running + rank] = scaled if scaled > _LEAST_FORWARD else 0.0
        if least_pending < _LEAST_PRODUCT:  # logarithms are slow, so they are not taken at each step
            for rank in range(running):
                log_likelihood += np.log(pending_likelihood[rank])
                pending_likelihood[rank] = 1.0

        # Finish the sequences that end at this step.
        continuing = np.uint64(0)
        if step + 1 < steps:
            continuing = starts[step + 2] - starts[step + 1]
        for rank in range(continuing, running):
            in_final_state = 0.0
            for state in range(states):
                in_final_state += lattice[block + state * running + rank] * final[state]
            log_likelihood += np.log(pending_likelihood[rank]) + np.log(in_final_state)
        previous_block = block
        previous_running = running
    return log_likelihood


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def _backward(
    symbols: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    edge_probabilities: np.ndarray,
    final: np.ndarray,
    lattice: np.ndarray,
    initial_counts: np.ndarray,
    edge_counts: np.ndarray,
    emission_counts: np.ndarray,
) -> None:
    """Carry the state posteriors γ back in time, and accumulate the expected counts.

    ξₜ(i, j) = α̂ₜ(i) aᵢⱼ γₜ₊₁(j) / Σₖ α̂ₜ(k) aₖⱼ, and γₜ(i) = Σⱼ ξₜ(i, j). Unlike the usual scaled β, the posteriors
    lie between 0 and 1, and cannot overflow.

    symbols, starts, sources, targets, edge_probabilities, final: as for `_forward`.
    lattice: (all symbols · states,), as `_forward` wrote it.
    initial_counts: (states,), written with the sum of γ at the first step.
    edge_counts: (edges,), to which ξ is added.
    emission_counts: (states, alphabet), to which γ is added.
    """
    states = np.uint64(len(final))
    sequences = starts[1]
    steps = len(starts) - 1
    posterior = np.zeros(states * sequences)
    ratio = np.zeros(states * sequences)
    continuing = np.uint64(0)  # the sequences that go on after this step
    for step in range(steps - 1, -1, -1):
        start = starts[step]
        running = starts[step + 1] - start
        block = start * states

        # ratio(j) = γₜ₊₁(j) / Σₖ α̂ₜ(k) aₖⱼ. The denominator is gathered in `ratio` first.
        for edge in range(len(sources)):
            source_row = block + sources[edge] * running
            target_row = targets[edge] * sequences
            probability = edge_probabilities[edge]
            for rank in range(continuing):
                ratio[target_row + rank] += probability * lattice[source_row + rank]
        for state in range(states):
            for rank in range(continuing):
                cell = state * sequences + rank
                ratio[cell] = posterior[cell] / (ratio[cell] + _TINY)
                posterior[cell] = 0.0

        # Each transition's posterior ξ adds to its own count, and to γ of its source.
        for edge in range(len(sources)):
            source_row = block + sources[edge] * running
            target_row = targets[edge] * sequences
            probability = edge_probabilities[edge]
            posterior_row = sources[edge] * sequences
            edge_count = 0.0
            for rank in range(continuing):
                edge_posterior = probability * lattice[source_row + rank] * ratio[target_row + rank]
                posterior[posterior_row + rank] += edge_posterior
                edge_count += edge_posterior
            edge_counts[edge] += edge_count

        # For a sequence that ends at this step, γ is α̂ confined to the final states.
        for rank in range(continuing, running):
            in_final_state = 0.0
            for state in range(states):
                in_final_state += lattice[block + state * running + rank] * final[state]
            for state in range(states):
                ending_here = lattice[block + state * running + rank] * final[state]
                posterior[state * sequences + rank] = ending_here / in_final_state

        for state in range(states):
            for rank in range(running):
                emission_counts[state, symbols[start + rank]] += posterior[state * sequences + rank]
            for rank in range(running):
                ratio[state * sequences + rank] = 0.0
        continuing = running
    for state in range(states):
        row = state * sequences
        initial_counts[state] = posterior[row : row + sequences].sum()
