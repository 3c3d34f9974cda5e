import numpy as np
import pytest
from dtaidistance import dtw_ndim
from earmark.core.audio.clip import Clip
from earmark.core.dsp.cepstra import long_spectrum, lpc_cepstra
from earmark.core.dsp.lpc import autocorrelate, levinson
from earmark.core.methods.classifiers.dtw import warped_costs
from earmark.core.methods.classifiers.lvq import lvq1_pass
from hypothesis import given
from hypothesis import strategies as st
from support.sounds import noise, tone


@given(st.integers(0, 999), st.lists(st.integers(1, 12), min_size=2, max_size=5))
def test_dtw_matches_dtaidistance(seed, lengths):
    sound, *templates = (
        np.random.default_rng([seed, n]).normal(size=(length, 3)) for n, length in enumerate(lengths)
    )
    expected = [dtw_ndim.distance(sound, template, inner_dist="euclidean") for template in templates]
    np.testing.assert_allclose(
        warped_costs(sound, np.concatenate(templates).T, np.cumsum([0, *lengths[1:]])), expected, rtol=1e-5
    )


def test_lpc_cepstra_are_the_cepstrum_of_the_models_spectrum():
    frames = levinson(autocorrelate(noise() + tone(), np.hamming(256), 256, 8))
    expected = np.fft.irfft(np.log(np.sqrt(frames.residual)[:, None] / abs(np.fft.rfft(frames.filters, 8_192))))[
        :, :9
    ]
    np.testing.assert_allclose(lpc_cepstra(frames)[:, 0], expected[:, 0], atol=1e-6)
    np.testing.assert_allclose(lpc_cepstra(frames)[:, 1:], 2 * expected[:, 1:], atol=1e-6)


@pytest.mark.parametrize(("seconds", "height"), [(0.5, 0.5), (3, 1)])
def test_the_papers_fft_pads_and_averages(seconds, height):
    spectrum = long_spectrum(Clip(tone(441, seconds, 44_100, 1), 44_100))
    assert (len(spectrum), spectrum.argmax() + 1, spectrum.max()) == (
        22_050,
        441,
        pytest.approx(22_050 * height, rel=0.01),
    )


def test_lvq1_attracts_and_repels():
    prototypes = np.array([[0.0], [10.0]])
    lvq1_pass(np.array([[2.0], [8.0]]), np.array([0, 0]), np.array([0, 1]), 0.5, 1, prototypes)
    assert prototypes.tolist() == [[1], [11]]
