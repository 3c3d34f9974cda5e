"""Mel spectrograms and their cepstra."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import fft

from .spectra import hann, mel_edges

_FFT_BATCH_SAMPLES = 2**15  # windowed at a time; more would leave the processor's cache
_LEAST_FFT_BATCH = 16  # frames
_FFT_BATCHES_PER_BLOCK = 8  # a block of power spectra goes through the filter bank at once
_TILE_BANDS = 16  # bands that share one matrix product, over just the bins that they reach
_LEAST_PEAK_POWER = 1e-25  # keeps the logarithm of silence finite


class MelTile(NamedTuple):
    """A block of a filter bank's matrix. The other weights of its bands are zero."""

    bands: slice
    bins: slice
    weights: np.ndarray
    """The block, shaped (bands, bins)."""


class MelBank(NamedTuple):
    """A mel filter bank, stored as the blocks of its (bands, bins) matrix that are not zero."""

    bands: int
    tiles: list[MelTile]


@lru_cache(32)
def mel_bank(rate: int, window: int, bands: int, low: float, high: float, knee: float) -> MelBank:
    """Return triangular filters from `low` to `high` Hz, for an FFT of `window` samples.

    Each filter's weights sum to 1, and it reaches at least one bin to each side. For `knee`, see `mel_edges`.
    """
    edges = mel_edges(low, high, bands + 2, knee)[:, None]
    frequencies = fft.rfftfreq(window, 1 / rate)
    bin_hz = rate / window
    centre = edges[1:-1]
    left = np.minimum(edges[:-2], centre - bin_hz)
    right = np.maximum(edges[2:], centre + bin_hz)
    rising = (frequencies - left) / (centre - left)
    falling = (right - frequencies) / (right - centre)
    triangles = np.maximum(0, np.minimum(rising, falling))
    weights = (triangles / triangles.sum(axis=1, keepdims=True)).astype(np.float32)

    tiles = []
    for first in range(0, bands, _TILE_BANDS):
        rows = slice(first, first + _TILE_BANDS)
        reached = np.flatnonzero(weights[rows].any(axis=0))
        columns = slice(reached[0], reached[-1] + 1)
        tiles.append(MelTile(rows, columns, weights[rows, columns].copy()))
    return MelBank(bands, tiles)


def mel_power(samples: np.ndarray, window: int, hop: int, bank: MelBank) -> np.ndarray:
    """Return the mel power spectrogram, shaped (bands, frames). Frame n is centred on sample n · hop."""
    frame_total = len(samples) // hop + 1
    padded = np.zeros(len(samples) + window, np.float32)
    padded[window // 2 : window // 2 + len(samples)] = samples

    batch_size = max(_FFT_BATCH_SAMPLES // window, _LEAST_FFT_BATCH)
    block_size = _FFT_BATCHES_PER_BLOCK * batch_size
    batch = np.empty((batch_size, window), np.float32)
    power = np.empty((block_size, window // 2 + 1), np.float32)
    mel = np.empty((bank.bands, frame_total), np.float32)
    for first in range(0, frame_total, block_size):
        count = min(block_size, frame_total - first)
        for done in range(0, count, batch_size):
            frames = batch[: count - done]
            _window_frames(padded[(first + done) * hop :], hann(window), hop, frames)
            spectra = np.asarray(fft.rfft(frames, overwrite_x=True))
            _squared_magnitudes(spectra.view(np.float32), power[done:])
        for tile in bank.tiles:
            mel[tile.bands, first : first + count] = tile.weights @ power[:count, tile.bins].T
    return mel


def cepstra(power: np.ndarray, count: int, range_db: float = 80) -> np.ndarray:
    """Return the first `count` cosine coefficients of each frame's log spectrum, shaped (frames, count).

    `power` is shaped (bands, frames). A floor `range_db` below its peak is added before the logarithm.
    """
    floor = max(float(power.max()), _LEAST_PEAK_POWER) * 10 ** (-range_db / 10)
    log_spectra = np.log(power.T + floor)
    return np.asarray(fft.dct(log_spectra, norm="ortho"))[:, :count]


@njit(nogil=True, cache=True)
def _window_frames(samples: np.ndarray, taper: np.ndarray, hop: int, frames: np.ndarray) -> None:
    """Cut frames `hop` samples apart, and multiply each by the taper.

    samples: (at least (frames − 1) · hop + window,).
    taper: (window,).
    frames: (frames, window), written.
    """
    for frame in range(len(frames)):
        source = samples[frame * hop :]
        target = frames[frame]
        for index in range(len(taper)):
            target[index] = source[index] * taper[index]


@njit(nogil=True, cache=True, fastmath=True)
def _squared_magnitudes(spectra: np.ndarray, power: np.ndarray) -> None:
    """Compute |X(k)|² of each spectrum.

    spectra: (frames, 2 · bins), real and imaginary parts interleaved.
    power: (at least frames, bins), whose first rows are written.
    """
    for frame in range(len(spectra)):
        source = spectra[frame]
        target = power[frame]
        for index in range(len(target)):
            real = source[2 * index]
            imaginary = source[2 * index + 1]
            target[index] = real * real + imaginary * imaginary
