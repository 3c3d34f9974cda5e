"""Frames of mel or LPC cepstra, their long-term statistics, and Cowling and Sitte's one-second spectrum."""

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .frames import cut_frames, sounding_span
from .lpc import Lpc, autocorrelate, levinson
from .mel import cepstra, mel_bank, mel_power

_FRAME_SECONDS = 0.02
_LEAST_FRAME = 128  # samples
_GREATEST_FRAME = 1_024
_TRIM_DB = 50  # frames this far below the strongest are cut from both ends
_MEL_BANDS = 48
_LEAST_SPREAD = 0.01  # keeps the logarithm of a spread finite


def mel_cepstral_frames(clip: Clip, coefficients: int) -> np.ndarray:
    """Return mel cepstra shaped (frames, coefficients), without the silence at the ends."""
    window = _frame_length(clip.rate)
    # The bands are set as shares of the rate, so that they suit whales as well as bats.
    low = clip.rate / 1_500
    high = 0.48 * clip.rate
    knee = clip.rate / 100
    bank = mel_bank(clip.rate, window, _MEL_BANDS, low, high, knee)
    power = mel_power(clip.samples, window, window // 2, bank)
    sounding = sounding_span(power.sum(axis=0), _TRIM_DB)
    return np.ascontiguousarray(cepstra(power[:, sounding], coefficients))


def lpc_cepstral_frames(clip: Clip, coefficients: int) -> np.ndarray:
    """Return LPC cepstra shaped (frames, coefficients), without the silence at the ends."""
    window = _frame_length(clip.rate)
    order = coefficients - 1
    frames = levinson(autocorrelate(clip.samples, np.hamming(window), window // 2, order))
    sounding = sounding_span(frames.autocorrelation[:, 0], _TRIM_DB)
    return lpc_cepstra(frames[sounding]).astype(np.float32)


def _frame_length(rate: int) -> int:
    """Return a power of two of about 20 ms. Frames overlap by half."""
    nearest_power = 2 ** round(np.log2(_FRAME_SECONDS * rate))
    return int(np.clip(nearest_power, _LEAST_FRAME, _GREATEST_FRAME))


def lpc_cepstra(frames: Lpc) -> np.ndarray:
    """Return the cepstrum of each frame's model σ/A(z): c₀ = ln σ, and cₙ = −aₙ − Σ (k/n) cₖ aₙ₋ₖ for k = 1…n−1."""
    a = frames.filters
    c = np.empty(a.shape)
    c[:, 0] = np.log(frames.residual) / 2
    for n in range(1, a.shape[1]):
        products = c[:, 1:n] * a[:, n - 1 : 0 : -1]
        c[:, n] = -a[:, n] - products @ (np.arange(1, n) / n)
    return c


def frame_changes(frames: np.ndarray) -> np.ndarray:
    """Return each row minus the one before it. The first row's change is zero."""
    return np.diff(frames, axis=0, prepend=frames[:1])


def long_term_statistics(frames: np.ndarray) -> np.ndarray:
    """Return one vector: each coefficient's mean, its log spread, and the log spread of its changes."""
    means = frames.mean(axis=0)
    spreads = np.log(frames.std(axis=0) + _LEAST_SPREAD)
    change_spreads = np.log(frame_changes(frames).std(axis=0) + _LEAST_SPREAD)
    return np.concatenate([means, spreads, change_spreads])


def long_spectrum(clip: Clip) -> np.ndarray:
    """Return the magnitudes of a one-second FFT without its DC term: 22,050 values at 44.1 kHz.

    A shorter sound is padded with zeros. A longer one gives the mean over its seconds.
    """
    seconds = cut_frames(clip.samples, clip.rate, clip.rate)
    spectra = np.asarray(fft.rfft(seconds))
    return np.abs(spectra[:, 1:]).mean(axis=0)
