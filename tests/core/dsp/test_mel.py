import numpy as np
from earmark.core.dsp.mel import mel_bank, mel_power
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support.sounds import noise


@given(st.integers(800, 90_000), st.sampled_from([(192, 64), (768, 128), (135, 45)]))
def test_mel_power_matches_scipys_spectrogram(count, framing):
    (window, hop), samples = framing, noise(seconds=6)[:count]
    bank, dense = mel_bank(16_000, window, 40, 30, 7_600, 250), np.zeros((40, window // 2 + 1))
    for rows, columns, weights in bank.tiles:
        dense[rows, columns] = weights
    spectra = signal.ShortTimeFFT(
        signal.get_window("hann", window), hop, 16_000, scale_to="magnitude"
    ).spectrogram(samples, p0=0)
    np.testing.assert_allclose(dense.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(
        mel_power(samples, window, hop, bank), 4 * dense @ spectra[:, : count // hop + 1], rtol=1e-2, atol=1e-9
    )
