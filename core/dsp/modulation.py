"""Spectro-temporal modulation energies: how fast, and along which slopes, a spectrogram changes.

The filters are separable Gaussians in the image's 2-D Fourier domain. Along time they are applied by FFT, and only
the occupied band is inverted, which decimates for free. Along frequency they are one small matrix.
"""

from functools import cache, lru_cache

import numpy as np
from numba import njit
from scipy import fft

_TOP = 0.35  # the highest centre, in cycles a frame or a band; the others are octaves below it
_WIDTH = 0.35  # σ over the centre
_RATES, _SCALES = 8, 5
_SLOWEST, _BROADEST = 0.004, 0.012  # σ of the two low-passes
_PADDING = 160  # frames of silence, so that a sound's end does not wrap round to its start
GROUPS = 8


def modulation_energies(image: np.ndarray, rates: int = _RATES + 1) -> np.ndarray:
    """For an image (bands, frames) that is 0 in silence: the mean and the greatest modulus over time.

    Shaped (2, the fastest `rates` time filters, 2 directions, frequency filters, groups of bands).
    """
    bands, frames = image.shape
    size = _padded(frames)
    spectrum = np.asarray(fft.rfft(image, size))
    across, counts = _frequency_filters(bands)
    energies = np.empty((2, rates, 2, len(counts), GROUPS), np.float32)
    for rate, (first, gains, length) in enumerate(_time_filters(size)[:rates]):
        narrow = np.asarray(fft.ifft(spectrum[:, first : first + len(gains)] * gains, length, overwrite_x=True))
        _pool(
            across @ narrow.view(np.float32), counts, size / length / frames, energies[0, rate], energies[1, rate]
        )
    return energies


def _padded(frames: int) -> int:
    """One of four sizes an octave, so that few sets of filters are ever made."""
    step = 1 << ((frames + _PADDING).bit_length() - 3)
    return -(-(frames + _PADDING) // step) * step


@lru_cache(64)
def _time_filters(size: int) -> list[tuple[int, np.ndarray, int]]:
    """Each filter's first bin, its gains, and the length of its decimated output."""
    filters = []
    for centre, width in [*((_TOP / 2**j, _WIDTH * _TOP / 2**j) for j in range(_RATES)), (0, _SLOWEST)]:
        first, last = (
            max(int((centre - 2.2 * width) * size), int(centre > 0)),
            min(int((centre + 2.2 * width) * size) + 2, size // 2),
        )
        length = fft.next_fast_len(max(last - first, 8)) or 0
        gains = np.exp(-0.5 * ((np.arange(first, last) / size - centre) / width) ** 2) * length / size
        filters.append((first, gains.astype(np.float32), length))
    return filters


@cache
def _frequency_filters(bands: int) -> tuple[np.ndarray, np.ndarray]:
    """A cosine and a sine row for each place at which each filter is sampled, and its places in a group."""
    rows, counts = [], []
    folded = np.pad(np.eye(bands), ((bands, bands), (0, 0)), "symmetric")
    for centre, width in [*((_TOP / 2**j, _WIDTH * _TOP / 2**j) for j in range(_SCALES)), (0, _BROADEST)]:
        counts.append(max(1, round(bands / GROUPS * centre / _TOP / 2)))
        places = (np.arange(counts[-1] * GROUPS) + 0.5) * bands / (counts[-1] * GROUPS) - 0.5
        offsets = np.arange(-bands, 2 * bands) - places[:, None]
        envelope = np.exp(-2 * (np.pi * width * offsets) ** 2)
        kernels = (envelope / envelope.sum(axis=1, keepdims=True) * np.exp(2j * np.pi * centre * offsets)) @ folded
        rows.append(np.stack([kernels.real, kernels.imag], axis=1).reshape(-1, bands))
    return np.concatenate(rows, dtype=np.float32), np.array(counts)


@njit(nogil=True, cache=True, fastmath=True)
def _pool(parts: np.ndarray, counts: np.ndarray, scale: float, means: np.ndarray, peaks: np.ndarray) -> None:
    """Rows are cosine and sine parts in turn; columns are real and imaginary parts in turn."""
    length, row = parts.shape[1] // 2, 0
    rising, falling = np.empty(length, np.float32), np.empty(length, np.float32)
    for which in range(len(counts)):
        for group in range(GROUPS):
            rising[:], falling[:] = 0, 0
            for _ in range(counts[which]):
                cosine, sine = parts[row], parts[row + 1]
                for t in range(length):
                    a, b, c, d = cosine[2 * t], cosine[2 * t + 1], sine[2 * t], sine[2 * t + 1]
                    rising[t] += np.sqrt((a - d) * (a - d) + (b + c) * (b + c))
                    falling[t] += np.sqrt((a + d) * (a + d) + (b - c) * (b - c))
                row += 2
            for direction, moduli in enumerate((rising, falling)):
                total = peak = np.float32(0)
                for t in range(length):
                    total += moduli[t]
                    peak = max(peak, moduli[t])
                means[direction, which, group] = total * scale / counts[which]
                peaks[direction, which, group] = peak / counts[which]
