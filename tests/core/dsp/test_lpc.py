import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.dsp.distortion import distortion, residual_weights
from earmark.core.dsp.filters import band_pass
from earmark.core.dsp.frames import cut_frames, sounding_span
from earmark.core.dsp.lpc import autocorrelate, flatness, levinson, model_spectrum
from earmark.core.dsp.lpc_front_end import LpcSettings, sounding_frames
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz
from scipy.signal import freqz, lfilter, unit_impulse
from support.sounds import noise, tone

seeds = st.integers(0, 2**31)


def coloured(seed, length):
    """Return noise through one random resonance, at a random level."""
    random = np.random.default_rng(seed)
    pole = random.uniform(0, 0.9) * np.exp(1j * random.uniform(0, np.pi))
    gain = random.lognormal()
    white = random.standard_normal(length)
    return lfilter([gain], np.poly([pole, pole.conjugate()]), white).astype(np.float32)


def random_model(seed, order):
    return levinson(autocorrelate(coloured(seed, 64), np.hamming(64), 64, order))


def model_power(model):
    """Return the power spectrum of a single frame's model, finely sampled."""
    return 10 ** (model_spectrum(model.filters, model.residual, 2**15)[0] / 10)


@given(seeds, st.integers(1, 30), st.integers(32, 100), st.integers(1, 100), st.integers(1, 3_000))
def test_autocorrelation_and_levinson_match_numpy_and_scipy(seed, order, frame, hop, length):
    samples = coloured(seed, length)
    window = np.hamming(frame)
    hop = min(hop, frame)
    found = levinson(autocorrelate(samples, window, hop, order))
    frames = cut_frames(samples, frame, hop) * window
    assert len(found) == len(frames)
    for row in {0, len(frames) // 2, len(frames) - 1}:
        r = np.correlate(frames[row], frames[row], "full")[frame - 1 : frame + order]
        a = solve_toeplitz(r[:-1], -r[1:])
        np.testing.assert_allclose(found.autocorrelation[row], r, atol=1e-10 * r[0])
        np.testing.assert_allclose(found.filters[row], np.r_[1, a], atol=1e-7)
        assert found.residual[row] == pytest.approx(r[0] + a @ r[1:])
        for m in (1, order):
            lower_order_filter = solve_toeplitz(r[:m], -r[1 : m + 1])
            assert found.reflection[row, m - 1] == pytest.approx(lower_order_filter[-1], abs=1e-7)
        assert found.normalised_residuals()[row, -1] == pytest.approx(found.residual[row] / r[0])


def test_a_known_filter_is_recovered_with_its_spectrum_and_flatness():
    a = [1, -1.2, 0.72]
    samples = lfilter([1], a, noise(seconds=4, level=1))
    found = levinson(autocorrelate(samples, np.ones(len(samples)), 1, 2))
    np.testing.assert_allclose(found.filters[0], a, atol=0.01)
    _, response = freqz([found.residual[0] ** 0.5], found.filters[0], 257, include_nyquist=True)
    np.testing.assert_allclose(model_spectrum(found.filters, found.residual, 512)[0], 20 * np.log10(abs(response)))
    impulse_response = lfilter([1], a, unit_impulse(256))
    assert flatness(impulse_response) == pytest.approx(-10 * np.log10((impulse_response**2).sum()), abs=1e-6)


@pytest.mark.parametrize("samples", [np.zeros(640), np.ones(640), tone(seconds=0.04), unit_impulse(640) * 1e-30])
def test_degenerate_frames_give_stable_finite_models(samples):
    found = levinson(autocorrelate(samples, np.blackman(320), 320, 24))
    assert np.isfinite(found.filters).all()
    assert (found.residual > 0).all()
    assert (abs(found.reflection) < 1).all()


@given(seeds, st.integers(1, 10))
def test_each_measure_is_its_spectral_integral(seed, order):
    frame = random_model(seed, order)
    word = random_model(seed + 1, order)
    ratio = model_power(frame) / model_power(word)

    def mean(values):
        return np.trapezoid(values) / (len(values) - 1)

    def itakura_saito(ratio):
        return mean(ratio - np.log(ratio) - 1)

    alpha = residual_weights(word.filters)[0] @ frame.autocorrelation[0]
    found = {
        name: distortion(name, alpha, frame.residual[0], word.residual[0]) for name in ("IS", "GO", "GN", "G")
    }
    assert found["IS"] == pytest.approx(itakura_saito(ratio))
    assert found["GO"] == pytest.approx(itakura_saito(ratio / mean(ratio)))
    assert found["GN"] == pytest.approx(itakura_saito(ratio / np.exp(mean(np.log(ratio)))))
    assert found["G"] == pytest.approx(itakura_saito(np.full(2, mean(ratio))))
    assert found["IS"] == pytest.approx(found["GO"] + found["G"])


def test_trimming_cuts_only_the_ends():
    assert sounding_span(np.array([1e-5, 1, 1e-9, 2e-4, 1e-5]), 40) == slice(1, 4)
    padded = np.r_[noise(1, level=1e-5), noise(2, seconds=0.64), noise(3, level=1e-5)]
    assert len(sounding_frames(Clip(padded, 16_000), LpcSettings())) in (100, 101, 102)


@pytest.mark.parametrize(("hertz", "gain"), [(100, 0), (500, 0.5**0.5), (1_200, 1), (3_000, 0.5**0.5), (7_000, 0)])
def test_band_pass_is_3_db_down_at_its_edges(hertz, gain):
    passed = band_pass(Clip(tone(hertz, 1), 16_000), 500, 3_000).samples
    np.testing.assert_allclose(passed[4_000:-4_000], gain * tone(hertz, 1)[4_000:-4_000], atol=1e-3)
