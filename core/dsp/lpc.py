"""Linear prediction by the autocorrelation method.

The inverse filter is A(z) = 1 + Σ aₖz⁻ᵏ and the model is σ/A(z), with σ² the least residual α_M.
The m-th reflection coefficient is the last coefficient of the order-m filter, so k₁ = −r(1)/r(0).
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ..common.arrays import kernel_input
from .frames import frame_count

SILENCE = 1e-12
"""The least r(0): digital silence becomes very faint white noise, and every logarithm stays finite."""
_LEAST_RESIDUAL = 1e-12  # of r(0); a pure tone would otherwise put poles on the unit circle
_TILE = 64  # frames worked side by side, so that the inner loops run on vector registers


@dataclass(frozen=True, eq=False)
class Lpc:
    """The all-pole models of some frames, a row each."""

    autocorrelation: np.ndarray
    """r(0)…r(M)."""
    filters: np.ndarray
    """1, a₁…a_M."""
    reflection: np.ndarray
    """k₁…k_M."""
    residual: np.ndarray
    """α_M = σ²."""

    def __len__(self) -> int:
        return len(self.residual)

    def __getitem__(self, rows: slice | np.ndarray) -> "Lpc":
        return Lpc(self.autocorrelation[rows], self.filters[rows], self.reflection[rows], self.residual[rows])

    def normalised_residuals(self) -> np.ndarray:
        """α_m / r(0) for each order m = 1…M."""
        return np.cumprod(1 - self.reflection**2, axis=1)


def autocorrelate(samples: np.ndarray, window: np.ndarray, hop: int, order: int) -> np.ndarray:
    """r(n) = Σₖ x(k)x(k+n), n = 0…order, of each windowed frame."""
    if hop < 1 or order < 0:
        raise ValueError("the hop must be positive and the order not negative")
    result = np.empty((frame_count(len(samples), len(window), hop), order + 1))
    _autocorrelate(kernel_input(samples, np.float32), kernel_input(window, np.float64), hop, result)
    return result


def levinson(autocorrelation: np.ndarray) -> Lpc:
    """Solve the normal equations of each row."""
    r = kernel_input(autocorrelation, np.float64)
    # One block, because numpy gives a large one huge pages, and page faults cost as much as the recursion.
    filters, reflection, residual = np.split(np.empty(2 * r.size), [r.size, 2 * r.size - len(r)])
    filters, reflection = filters.reshape(r.shape), reflection.reshape(len(r), r.shape[1] - 1)
    _levinson(r, filters, reflection, residual)
    return Lpc(r, filters, reflection, residual)


def model_spectrum(filters: np.ndarray, residual: np.ndarray, points: int) -> np.ndarray:
    """20 log σ − 20 log|A| in dB, at the frequencies of a real FFT of `points`."""
    response = np.abs(np.fft.rfft(filters, points)) ** 2
    return 10 * np.log10(np.asarray(residual)[..., None] / np.maximum(response, 1e-30))


def frame_spectrum(windowed: np.ndarray, points: int) -> np.ndarray:
    """The power spectrum in dB, on the same scale as `model_spectrum`."""
    return 10 * np.log10(np.abs(np.fft.rfft(windowed, points)) ** 2 + SILENCE)


def flatness(windowed: np.ndarray) -> np.ndarray:
    """10 log(α_∞ / r(0)) in dB, α_∞ being the geometric mean of the power spectrum.

    The prediction gain in dB is its negative.
    """
    decibels = frame_spectrum(windowed, 16 * windowed.shape[-1])
    mean = np.trapezoid(decibels, axis=-1) / (decibels.shape[-1] - 1)
    return mean - 10 * np.log10((windowed**2).sum(axis=-1) + SILENCE)


@njit(nogil=True, cache=True, fastmath=True)
def _autocorrelate(samples: np.ndarray, window: np.ndarray, hop: int, result: np.ndarray) -> None:
    length, lags = len(window), result.shape[1]
    frame = np.zeros(length + lags + 5)
    sums = np.empty(lags + 5)
    for row in range(len(result)):
        source = samples[row * hop : row * hop + length]
        for k in range(len(source)):
            frame[k] = source[k] * window[k]
        for k in range(len(source), length):
            frame[k] = 0.0
        for lag in range(0, lags, 5):  # five lags share each load
            later = frame[lag:]
            r0 = r1 = r2 = r3 = r4 = 0.0
            for k in range(length):
                r0 += frame[k] * later[k]
                r1 += frame[k] * later[k + 1]
                r2 += frame[k] * later[k + 2]
                r3 += frame[k] * later[k + 3]
                r4 += frame[k] * later[k + 4]
            sums[lag], sums[lag + 1], sums[lag + 2], sums[lag + 3], sums[lag + 4] = r0, r1, r2, r3, r4
        sums[0] = max(sums[0], SILENCE)
        for lag in range(lags):
            result[row, lag] = sums[lag]


@njit(nogil=True, cache=True, error_model="numpy")
def _levinson(r: np.ndarray, filters: np.ndarray, reflection: np.ndarray, residual: np.ndarray) -> None:
    order = r.shape[1] - 1
    lags, a, before = np.ones((order + 1, _TILE)), np.ones((order + 1, _TILE)), np.ones((order + 1, _TILE))
    k, error = np.empty((order + 1, _TILE)), np.empty(_TILE)
    for first in range(0, len(r), _TILE):
        count = min(_TILE, len(r) - first)
        for f in range(count):
            for m in range(order + 1):
                lags[m, f] = r[first + f, m]
            error[f] = max(lags[0, f], SILENCE)
        for m in range(1, order + 1):
            for f in range(count):
                k[m, f] = lags[m, f]
            for j in range(1, m):
                for f in range(count):
                    k[m, f] += a[j, f] * lags[m - j, f]
                    before[j, f] = a[j, f]
            for f in range(count):
                step = -k[m, f] / error[f]
                left = error[f] * (1 - step * step)
                stable = left > _LEAST_RESIDUAL * lags[0, f]
                k[m, f] = a[m, f] = step if stable else 0.0
                error[f] = left if stable else error[f]
            for j in range(1, m):
                for f in range(count):
                    a[j, f] += k[m, f] * before[m - j, f]
        for f in range(count):
            residual[first + f], filters[first + f, 0] = error[f], 1.0
            for m in range(order):
                filters[first + f, m + 1], reflection[first + f, m] = a[m + 1, f], k[m + 1, f]
