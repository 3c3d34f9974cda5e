import numpy as np
import pytest
from earmark.core.dsp.distortion import distortion
from earmark.core.dsp.lpc import autocorrelate, levinson
from earmark.core.vq.codebook import gain_frames
from earmark.core.vq.lbg import design, design_product
from earmark.core.vq.usage import entropies, means
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import toeplitz
from scipy.stats import entropy


def frames(seed, count=300, order=4):
    """Return the models of noise frames with random tilts and levels."""
    random = np.random.default_rng(seed)
    white = random.standard_normal((count, 65))
    tilts = random.uniform(-1, 1, (count, 1))
    levels = random.lognormal(0, 2, (count, 1))
    samples = (white[:, 1:] + tilts * white[:, :-1]) * levels
    return levinson(autocorrelate(samples.ravel(), np.hamming(64), 64, order))


@given(st.integers(0, 999), st.sampled_from(["IS", "GO", "GN"]), st.integers(1, 12))
def test_search_finds_what_brute_force_finds(seed, measure, order):
    codebook = design(frames(seed, order=order), "IS", 3).codebooks[-1]
    tested = frames(seed + 1, 270, order)
    alpha = np.array(
        [np.einsum("ci,ij,cj->c", codebook.filters, toeplitz(r), codebook.filters) for r in tested.autocorrelation]
    )
    every = distortion(measure, alpha, tested.residual[:, None], codebook.gains)
    found = codebook.quantise(tested, measure)
    np.testing.assert_array_equal(found.indices, every.argmin(axis=1))
    np.testing.assert_allclose(found.distortion, every.min(axis=1), atol=1e-9)


@given(st.integers(0, 999), st.sampled_from(["IS", "GO", "G"]), st.sampled_from([1, 5, 300]))
def test_lbg_distortion_never_rises(seed, measure, count):
    training = gain_frames(frames(seed, count).residual) if measure == "G" else frames(seed, count)
    codebooks, history = design(training, "GO" if measure == "GO" else "IS", 5)
    by_rate = [codebook.quantise(training, measure).distortion.mean() for codebook in codebooks]
    assert [len(codebook) for codebook in codebooks] == [1, 2, 4, 8, 16, 32]
    assert (np.diff(history) <= 1e-9).all()
    assert (np.diff(by_rate) <= 1e-9).all()
    assert by_rate[-1] < (0.5 * by_rate[0] if count == 300 else 1e-6)


def test_centroids_are_the_closed_forms():
    training = frames(0)
    r = training.autocorrelation
    alpha = training.residual
    standard = design(training, "IS", 0).codebooks[0]
    shape = design(training, "GO", 0).codebooks[0]
    np.testing.assert_allclose(standard.filters, levinson(r.mean(axis=0)[None]).filters)
    np.testing.assert_allclose(shape.filters, levinson((r / alpha[:, None]).mean(axis=0)[None]).filters)
    assert shape.gains[0] == pytest.approx(shape.quantise(training, "GO").residual.mean())
    assert design(gain_frames(alpha), "IS", 0).codebooks[0].gains[0] == pytest.approx(alpha.mean())


def test_a_product_codes_two_distortions_sum_to_itakura_saito():
    training = frames(0)
    codebook = design_product(training, 3, 2)
    shape, gain = codebook.quantise(training)
    whole = distortion("IS", shape.residual, training.residual, codebook.gain.gains[gain.indices])
    np.testing.assert_allclose(shape.distortion + gain.distortion, whole)


def test_usage_is_counted_token_by_token():
    indices = np.random.default_rng(0).integers(0, 8, 100)
    starts = np.array([0, 1, 40])
    tokens = np.split(indices, starts[1:])
    np.testing.assert_allclose(
        entropies(indices, starts), [entropy(np.bincount(token), base=2) for token in tokens]
    )
    np.testing.assert_allclose(means(indices, starts), [token.mean() for token in tokens])
