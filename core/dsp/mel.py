"""Mel spectrograms."""

from functools import lru_cache

import numpy as np
from numba import njit
from scipy import fft

from .frames import cut_frames
from .spectra import hann, mel_edges

_CHUNK_SAMPLES = 1 << 16  # windowed at a time; more would leave the processor's cache


@lru_cache(32)
def mel_bank(rate: int, window: int, bands: int, low: float, high: float, knee: float) -> np.ndarray:
    """Triangles of unit area, shaped (bands, bins). None is narrower than a bin."""
    edges, bins, step = (
        mel_edges(low, high, bands + 2, knee)[:, None],
        fft.rfftfreq(window, 1 / rate),
        rate / window,
    )
    centre = edges[1:-1]
    left, right = np.minimum(edges[:-2], centre - step), np.maximum(edges[2:], centre + step)
    weights = np.maximum(0, np.minimum((bins - left) / (centre - left), (right - bins) / (right - centre)))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def mel_power(samples: np.ndarray, window: int, hop: int, bank: np.ndarray) -> np.ndarray:
    """Shaped (bands, frames). Frame n is centred on sample n · hop."""
    frames = cut_frames(np.pad(samples, window // 2), window, hop)
    power, step = np.empty((len(bank), len(frames)), np.float32), max(_CHUNK_SAMPLES // window, 16)
    for first in range(0, len(frames), step):
        spectra = np.asarray(fft.rfft(frames[first : first + step] * hann(window), overwrite_x=True))
        power[:, first : first + step] = bank @ _squared(spectra.view(np.float32)).T
    return power


def cepstra(power: np.ndarray, count: int, range_db: float = 80) -> np.ndarray:
    """The first `count` cosine coefficients of each frame's log spectrum, shaped (frames, count)."""
    floor = max(float(power.max()), 1e-25) * 10 ** (-range_db / 10)
    return np.asarray(fft.dct(np.log(power.T + floor), norm="ortho"))[:, :count]


@njit(nogil=True, cache=True, fastmath=True)
def _squared(parts: np.ndarray) -> np.ndarray:
    power = np.empty((len(parts), parts.shape[1] // 2), np.float32)
    for frame in range(len(parts)):
        for index in range(power.shape[1]):
            power[frame, index] = parts[frame, 2 * index] ** 2 + parts[frame, 2 * index + 1] ** 2
    return power
