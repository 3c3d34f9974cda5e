"""Mel spectrograms."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import fft

from .spectra import hann, mel_edges

_CHUNK_SAMPLES = 1 << 15  # windowed at a time; more would leave the processor's cache
_TILE = 16  # bands that share one matrix product, over just the bins that they reach


class MelBank(NamedTuple):
    bands: int
    tiles: list[tuple[slice, slice, np.ndarray]]


@lru_cache(32)
def mel_bank(rate: int, window: int, bands: int, low: float, high: float, knee: float) -> MelBank:
    """Triangles of unit area. None is narrower than a bin."""
    edges, bins, step = (
        mel_edges(low, high, bands + 2, knee)[:, None],
        fft.rfftfreq(window, 1 / rate),
        rate / window,
    )
    centre = edges[1:-1]
    left, right = np.minimum(edges[:-2], centre - step), np.maximum(edges[2:], centre + step)
    weights = np.maximum(0, np.minimum((bins - left) / (centre - left), (right - bins) / (right - centre)))
    weights, tiles = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32), []
    for rows in (slice(first, first + _TILE) for first in range(0, bands, _TILE)):
        reached = np.flatnonzero(weights[rows].any(axis=0))
        tiles.append((rows, columns := slice(reached[0], reached[-1] + 1), weights[rows, columns].copy()))
    return MelBank(bands, tiles)


def mel_power(samples: np.ndarray, window: int, hop: int, bank: MelBank) -> np.ndarray:
    """Shaped (bands, frames). Frame n is centred on sample n · hop."""
    count, step = len(samples) // hop + 1, max(_CHUNK_SAMPLES // window, 16)
    padded = np.zeros(len(samples) + window, np.float32)
    padded[window // 2 : window // 2 + len(samples)] = samples
    mel, frames = np.empty((bank.bands, count), np.float32), np.empty((step, window), np.float32)
    power = np.empty((8 * step, window // 2 + 1), np.float32)
    for first in range(0, count, len(power)):
        size = min(len(power), count - first)
        for at in range(0, size, step):
            _window(padded[(first + at) * hop :], hann(window), hop, frames[: size - at])
            _square(np.asarray(fft.rfft(frames[: size - at], overwrite_x=True)).view(np.float32), power[at:])
        for rows, columns, weights in bank.tiles:
            mel[rows, first : first + size] = weights @ power[:size, columns].T
    return mel


def cepstra(power: np.ndarray, count: int, range_db: float = 80) -> np.ndarray:
    """The first `count` cosine coefficients of each frame's log spectrum, shaped (frames, count)."""
    floor = max(float(power.max()), 1e-25) * 10 ** (-range_db / 10)
    return np.asarray(fft.dct(np.log(power.T + floor), norm="ortho"))[:, :count]


@njit(nogil=True, cache=True)
def _window(samples: np.ndarray, taper: np.ndarray, hop: int, frames: np.ndarray) -> None:
    for frame in range(len(frames)):
        source, target = samples[frame * hop :], frames[frame]
        for index in range(len(taper)):
            target[index] = source[index] * taper[index]


@njit(nogil=True, cache=True, fastmath=True)
def _square(parts: np.ndarray, power: np.ndarray) -> None:
    for frame in range(len(parts)):
        source, target = parts[frame], power[frame]
        for index in range(len(target)):
            target[index] = source[2 * index] * source[2 * index] + source[2 * index + 1] * source[2 * index + 1]
