import dataclasses
from itertools import product

import numpy as np
import pytest
from earmark.core.hmm.baum_welch import baum_welch
from earmark.core.hmm.model import first_estimate, normalised
from earmark.core.hmm.sequences import Sequences, stretched
from earmark.core.hmm.viterbi import viterbi_path, viterbi_scores
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

constraints = st.sampled_from(["SC1", "SC2"])


def problem(seed, states, constraint, lengths):
    """Return a random model of four symbols, and random sequences of these lengths."""
    random = np.random.default_rng(seed)
    symbols = [random.integers(0, 4, length) for length in lengths]
    model = first_estimate(Sequences(symbols), states, 4, constraint)
    moves = normalised(model.transitions * random.uniform(0.5, 1, model.transitions.shape))
    return dataclasses.replace(model, transitions=moves, emissions=random.dirichlet(np.ones(4), states)), symbols


def every_path(model, symbols):
    """Yield each state path, with the joint probability of it and the symbols."""
    for path in map(list, product(range(model.states), repeat=len(symbols))):
        steps = model.transitions[path[:-1], path[1:]].prod() * model.emissions[path, symbols].prod()
        yield path, model.initial[path[0]] * steps * model.final[path[-1]]


@given(st.integers(0, 999), constraints)
def test_one_pass_and_viterbi_match_brute_force_over_all_paths(seed, constraint):
    model, sequences = problem(seed, 3, constraint, [4, 5, 3, 5])
    moved = np.zeros((3, 3))
    emitted = np.zeros((3, 4))
    likelihood = 0
    for symbols, score in zip(sequences, viterbi_scores(model, Sequences(sequences)), strict=True):
        paths = list(every_path(model, symbols))
        total = sum(chance for _, chance in paths)
        best = max(chance for _, chance in paths)
        likelihood += np.log(total)
        for path, chance in paths:
            np.add.at(moved, (path[:-1], path[1:]), chance / total)
            np.add.at(emitted, (path, symbols), chance / total)
        found, path = viterbi_path(model, symbols)
        assert score == pytest.approx(np.log(best)) == found
        assert next(chance for other, chance in paths if other == path.tolist()) == pytest.approx(best)
    trained = baum_welch(model, Sequences(sequences), passes=1)
    assert trained.log_likelihoods == [pytest.approx(likelihood)]
    assert not trained.converged
    np.testing.assert_allclose(trained.model.transitions, normalised(moved), atol=1e-12)
    np.testing.assert_allclose(trained.model.emissions, normalised(emitted), atol=1e-12)


@given(st.integers(0, 999), st.integers(3, 7), constraints)
def test_many_passes_and_viterbi_match_hmmlearn(seed, states, constraint):
    lengths = [60, 300, 41, 60, *range(20, 40)]
    model, sequences = problem(seed, states, constraint, lengths)
    model = dataclasses.replace(model, final=np.ones(states))  # hmmlearn lets a path end anywhere
    peer = CategoricalHMM(states, n_iter=4, tol=-np.inf, init_params="", n_features=4, implementation="scaling")
    peer.startprob_ = model.initial
    peer.transmat_ = model.transitions
    peer.emissionprob_ = model.emissions
    assert viterbi_path(model, sequences[1])[0] == pytest.approx(peer.decode(sequences[1][:, None])[0])
    peer.fit(np.concatenate(sequences)[:, None], lengths)
    trained = baum_welch(model, Sequences(sequences), passes=4, tolerance=-np.inf)
    np.testing.assert_allclose(trained.log_likelihoods, list(peer.monitor_.history))
    np.testing.assert_allclose(trained.model.transitions, peer.transmat_, atol=1e-8)
    np.testing.assert_allclose(trained.model.emissions, peer.emissionprob_, atol=1e-8)


def test_a_long_sequence_does_not_underflow_and_ends_in_the_last_state():
    symbols = np.repeat([2, 0, 1, 0], 10_000)
    trained = baum_welch(first_estimate(Sequences([symbols]), 5, 4, "SC2"), Sequences([symbols]), floor=1e-4)
    assert np.isfinite(trained.log_likelihoods).all()
    assert trained.log_likelihoods[-1] > trained.log_likelihoods[0]
    score, path = viterbi_path(trained.model, np.full(50, 3))  # a symbol that training never saw
    assert np.isfinite(score)
    assert (path[0], path[-1]) == (0, 4)
    assert set(np.diff(path)) == {0, 1}


def test_a_short_sequence_is_impossible_until_it_is_stretched():
    model, _ = problem(0, 5, "SC2", [9])
    short = np.array([1, 2])
    assert np.isfinite(viterbi_scores(model, Sequences([short, stretched(short, 5)]))).tolist() == [False, True]
