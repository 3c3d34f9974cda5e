import numpy as np
from earmark.core.dsp.mel import mel_bank, mel_power
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support.sounds import noise


@given(st.integers(800, 90_000), st.sampled_from([(192, 64), (768, 128), (135, 45)]))
def test_mel_power_matches_scipys_spectrogram(count, framing):
    window, hop = framing
    samples = noise(seconds=6)[:count]
    bank = mel_bank(16_000, window, bands=40, low=30, high=7_600, knee=250)
    dense = np.zeros((bank.bands, window // 2 + 1))
    for tile in bank.tiles:
        dense[tile.bands, tile.bins] = tile.weights
    np.testing.assert_allclose(dense.sum(axis=1), 1, rtol=1e-5)

    transform = signal.ShortTimeFFT(signal.get_window("hann", window), hop, 16_000, scale_to="magnitude")
    spectra = transform.spectrogram(samples, p0=0)[:, : count // hop + 1]
    expected = 4 * dense @ spectra  # scipy gives a sine half of its amplitude in each side of the spectrum
    np.testing.assert_allclose(mel_power(samples, window, hop, bank), expected, rtol=1e-2, atol=1e-9)
