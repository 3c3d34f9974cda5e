"""The direction of a sound, from the delay between two channels (GCC-PHAT)."""

from typing import Literal

import numpy as np
from scipy import fft

from ..common.settings import Settings, setting
from .frames import cut_frames
from .spectra import hann

SECTORS = 7
_SOUND_SPEEDS = {"air": 343.0, "water": 1_482.0}  # m/s
_LEAST_SAMPLES = 64
_TINY = 1e-300  # keeps divisions finite

# The length of the frames over which the cross-spectrum is averaged.
_WINDOWS_PER_SOUND = 16
_WINDOWS_PER_SECOND = 50  # a long sound has windows of about 20 ms
_DELAYS_PER_WINDOW = 8  # a window is at least this many times the greatest possible delay
_SHORTEST_WINDOW = 32  # samples

# The search for the delay.
_OVERSAMPLING = 16  # lags tried for each sample
_MOST_COHERENCE = 0.98  # limits the weight of any one frequency
_DELAY_TOLERANCE = 1.05  # lags are searched up to this multiple of the greatest possible delay, plus the margin
_DELAY_MARGIN = 0.1  # samples

# When there is no bearing. The correlation is 1 if every frequency agrees on the delay.
_COPY_CORRELATION = 0.99999  # channels more alike than this are copies
_LEAST_COHERENCE = 0.3  # at the most coherent frequency
_LEAST_PEAK = 0.4
_CHANCE_MULTIPLE = 4  # the peak must be this many times the correlation of random phases
_SURE_PEAK = 0.9  # a peak this high is enough, whatever random phases would give
_LEAST_SHARE_OF_HIGHEST = 0.98  # the peak against the highest at any lag, possible or not


class ArraySettings(Settings):
    """The geometry of a pair of microphones or hydrophones."""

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
    """Return the direction of a sound, shaped (samples, channels), in degrees from straight ahead.

    −90 is in line beyond channel 1, and +90 beyond channel 2. The result is None if the channels are copies,
    share no sound, or differ by more than their spacing allows.
    """
    if frames.shape[1] < 2 or not array.spacing or len(frames) < _LEAST_SAMPLES:
        return None
    most_delay = array.spacing / _SOUND_SPEEDS[array.medium] * rate  # samples
    window = _window_length(len(frames), rate, most_delay)
    first = _short_time_spectra(frames[:, 0], window)
    second = _short_time_spectra(frames[:, 1], window)
    cross_spectrum = (first * second.conj()).sum(axis=0, dtype=np.complex128)
    first_power = (np.abs(first) ** 2).sum(axis=0, dtype=np.float64)
    second_power = (np.abs(second) ** 2).sum(axis=0, dtype=np.float64)
    if first_power.sum() <= 0 or second_power.sum() <= 0:
        return None
    if abs(cross_spectrum.real.sum()) > _COPY_CORRELATION * np.sqrt(first_power.sum() * second_power.sum()):
        return None
    coherence = np.abs(cross_spectrum) ** 2 / (first_power * second_power + _TINY)
    if coherence.max() < _LEAST_COHERENCE:
        return None
    delay = _estimate_delay(cross_spectrum, coherence, window, most_delay)
    if delay is None:
        return None
    sine = np.clip(delay / most_delay, -1, 1)
    return float(np.degrees(np.arcsin(sine)))


def sector(degrees: float) -> int:
    """Return the sector in which a bearing lies, from 1 on channel 1's side to `SECTORS`."""
    return min(int((degrees + 90) * SECTORS / 180) + 1, SECTORS)


def _window_length(samples: int, rate: int, most_delay: float) -> int:
    """Return the FFT length, a power of two, for a sound of this many samples."""
    preferred = min(samples / _WINDOWS_PER_SOUND, rate / _WINDOWS_PER_SECOND)
    least = max(preferred, _DELAYS_PER_WINDOW * most_delay, _SHORTEST_WINDOW)
    return 2 ** int(np.ceil(np.log2(least)))


def _short_time_spectra(samples: np.ndarray, window: int) -> np.ndarray:
    """Return the complex spectra of half-overlapping Hann frames, shaped (frames, window / 2 + 1)."""
    hop = window // 2
    frames = cut_frames(np.pad(samples, hop), window, hop)
    return np.asarray(fft.rfft(frames * hann(window)))


def _estimate_delay(
    cross_spectrum: np.ndarray, coherence: np.ndarray, window: int, most_delay: float
) -> float | None:
    """Return the lag in samples at which the generalised cross-correlation peaks, or None if no peak is clear.

    `cross_spectrum` and its magnitude-squared `coherence` are shaped (window / 2 + 1,).
    """
    # Each frequency's phase counts by its coherence, so that bands with only noise do not blur the peak.
    coherence = np.minimum(coherence, _MOST_COHERENCE)
    weights = coherence**2 / (1 - coherence)
    weights[[0, -1]] = 0
    total_weight = weights.sum() + _TINY
    phases = np.exp(1j * np.angle(cross_spectrum))
    correlation = np.asarray(fft.irfft(weights * phases, window * _OVERSAMPLING))
    correlation *= len(correlation) / 2 / total_weight

    lags = fft.fftfreq(len(correlation), 1 / window)
    possible = np.abs(lags) <= _DELAY_TOLERANCE * most_delay + _DELAY_MARGIN
    peak = int(np.where(possible, correlation, -1).argmax())

    chance = np.sqrt((weights**2).sum()) / total_weight
    above_chance = min(_CHANCE_MULTIPLE * chance, _SURE_PEAK)
    if correlation[peak] < max(_LEAST_PEAK, above_chance, _LEAST_SHARE_OF_HIGHEST * correlation.max()):
        return None
    return float(lags[peak])
