"""The direction of a sound, from the delay between two channels (GCC-PHAT)."""

from typing import Literal

import numpy as np
from scipy import fft

from ..common.settings import Settings, setting
from .frames import cut_frames
from .spectra import hann

SECTORS = 7
_SPEEDS = {"air": 343.0, "water": 1_482.0}  # m/s
_OVERSAMPLING = 16
_LEAST_AGREEMENT = 0.4


class ArraySettings(Settings):
    spacing: float = setting(
        0.0,
        "Spacing",
        "The distance between the first two channels' sensors, for bearings.",
        0,
        50,
        unit="m",
        least_means="no bearings",
    )
    medium: Literal["air", "water"] = setting("air", "Medium", "What the sound travels through.")


def bearing(frames: np.ndarray, rate: int, array: ArraySettings) -> float | None:
    """Degrees from straight ahead: −90 is in line beyond channel 1, and +90 beyond channel 2.

    None if the channels are copies, share no sound, or differ by more than their spacing allows.
    """
    if frames.shape[1] < 2 or not array.spacing or len(frames) < 64:
        return None
    reach = array.spacing / _SPEEDS[array.medium] * rate
    size = 1 << int(np.ceil(np.log2(max(8 * reach, min(len(frames) / 16, rate / 50), 32))))
    first, second = (
        np.asarray(fft.rfft(cut_frames(np.pad(frames[:, c], size // 2), size, size // 2) * hann(size)))
        for c in (0, 1)
    )
    cross = (first * second.conj()).sum(axis=0, dtype=np.complex128)
    powers = [(np.abs(spectra) ** 2).sum(axis=0, dtype=np.float64) for spectra in (first, second)]
    if min(map(np.sum, powers)) <= 0 or abs(cross.real.sum()) > 0.99999 * np.sqrt(
        powers[0].sum() * powers[1].sum()
    ):
        return None
    # Each frequency's phase counts by its coherence, so that bands with only noise do not blur the peak.
    coherence = np.minimum(np.abs(cross) ** 2 / (powers[0] * powers[1] + 1e-300), 0.98)
    weights = coherence**2 / (1 - coherence)
    weights[[0, -1]] = 0
    agreement = np.asarray(fft.irfft(weights * np.exp(1j * np.angle(cross)), size * _OVERSAMPLING))
    agreement *= len(agreement) / 2 / (weights.sum() + 1e-300)
    lags = fft.fftfreq(len(agreement), 1 / size)
    best = int(np.where(np.abs(lags) <= 1.05 * reach + 0.1, agreement, -1).argmax())
    chance = np.sqrt((weights**2).sum()) / (weights.sum() + 1e-300)
    if (
        agreement[best] < max(_LEAST_AGREEMENT, min(4 * chance, 0.9), 0.98 * agreement.max())
        or coherence.max() < 0.3
    ):
        return None
    return float(np.degrees(np.arcsin(np.clip(lags[best] / reach, -1, 1))))


def sector(degrees: float) -> int:
    """From 1, on channel 1's side, to 7."""
    return min(int((degrees + 90) * SECTORS / 180) + 1, SECTORS)
