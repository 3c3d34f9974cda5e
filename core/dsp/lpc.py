"""Linear prediction by the autocorrelation method.

The inverse filter of order M is A(z) = 1 + Σ aₖz⁻ᵏ and the model is σ/A(z), where σ² is the least residual energy
α_M. The m-th reflection coefficient is the last coefficient of the order-m filter, so k₁ = −r(1)/r(0).
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ..common.arrays import kernel_input
from .frames import frame_count

SILENCE = 1e-12
"""The least r(0): digital silence becomes very faint white noise, and every logarithm stays finite."""
_LEAST_RESIDUAL = 1e-12  # of r(0); a pure tone would otherwise put poles on the unit circle
_LEAST_RESPONSE = 1e-30  # of |A|², so that a model's spectrum stays finite
_FLATNESS_OVERSAMPLING = 16  # FFT points for each sample, so that the mean over bins is near the integral
_LAGS_PER_SWEEP = 5  # lags that share each load of a sample; `_autocorrelate` has one sum for each
_TILE = 64  # frames worked side by side, so that the inner loops run on vector registers


@dataclass(frozen=True, eq=False)
class Lpc:
    """The all-pole models of some frames, with a row for each frame."""

    autocorrelation: np.ndarray
    """r(0)…r(M), shaped (frames, order + 1)."""
    filters: np.ndarray
    """The inverse filters 1, a₁…a_M, shaped (frames, order + 1)."""
    reflection: np.ndarray
    """The reflection coefficients k₁…k_M, shaped (frames, order)."""
    residual: np.ndarray
    """The residual energies α_M = σ², shaped (frames,)."""

    def __len__(self) -> int:
        return len(self.residual)

    def __getitem__(self, rows: slice | np.ndarray) -> "Lpc":
        return Lpc(self.autocorrelation[rows], self.filters[rows], self.reflection[rows], self.residual[rows])

    def normalised_residuals(self) -> np.ndarray:
        """Return α_m / r(0) for each order m = 1…M, shaped (frames, order)."""
        return np.cumprod(1 - self.reflection**2, axis=1)


def autocorrelate(samples: np.ndarray, window: np.ndarray, hop: int, order: int) -> np.ndarray:
    """Return r(n) = Σₖ x(k)x(k + n), n = 0…order, of each windowed frame, shaped (frames, order + 1)."""
    if hop < 1 or order < 0:
        raise ValueError("the hop must be positive and the order not negative")
    result = np.empty((frame_count(len(samples), len(window), hop), order + 1))
    _autocorrelate(kernel_input(samples, np.float32), kernel_input(window, np.float64), hop, result)
    return result


def levinson(autocorrelation: np.ndarray) -> Lpc:
    """Return the all-pole model of each row of `autocorrelation`, which is shaped (frames, order + 1)."""
    autocorrelation = kernel_input(autocorrelation, np.float64)
    frames, taps = autocorrelation.shape
    order = taps - 1
    # One block, because numpy gives a large one huge pages, and page faults cost as much as the recursion.
    block = np.empty(frames * (taps + order + 1))
    filters_end = frames * taps
    reflection_end = filters_end + frames * order
    filters = block[:filters_end].reshape(frames, taps)
    reflection = block[filters_end:reflection_end].reshape(frames, order)
    residual = block[reflection_end:]
    _levinson(autocorrelation, filters, reflection, residual)
    return Lpc(autocorrelation, filters, reflection, residual)


def model_spectrum(filters: np.ndarray, residual: np.ndarray, points: int) -> np.ndarray:
    """Return 20 log σ − 20 log|A| in dB, at the frequencies of a real FFT of `points`.

    `filters` is shaped (..., order + 1), `residual` (...), and the result (..., points / 2 + 1).
    """
    response = np.abs(np.fft.rfft(filters, points)) ** 2
    return 10 * np.log10(np.asarray(residual)[..., None] / np.maximum(response, _LEAST_RESPONSE))


def frame_spectrum(windowed: np.ndarray, points: int) -> np.ndarray:
    """Return the power spectrum in dB along the last axis, on the same scale as `model_spectrum`."""
    return 10 * np.log10(np.abs(np.fft.rfft(windowed, points)) ** 2 + SILENCE)


def flatness(windowed: np.ndarray) -> np.ndarray:
    """Return the spectral flatness 10 log(α_∞ / r(0)) in dB, of each windowed frame along the last axis.

    α_∞ is the geometric mean of the power spectrum. The prediction gain in dB is the negative of the flatness.
    """
    spectrum_db = frame_spectrum(windowed, _FLATNESS_OVERSAMPLING * windowed.shape[-1])
    mean_db = np.trapezoid(spectrum_db, axis=-1) / (spectrum_db.shape[-1] - 1)
    energy_db = 10 * np.log10((windowed**2).sum(axis=-1) + SILENCE)
    return mean_db - energy_db


@njit(nogil=True, cache=True, fastmath=True)
def _autocorrelate(samples: np.ndarray, window: np.ndarray, hop: int, result: np.ndarray) -> None:
    """Compute the short-time autocorrelation. Frame n starts at sample n · hop, and zeros complete the last.

    samples: (samples,).
    window: (frame length,).
    result: (frames, order + 1), written with r(0)…r(M); r(0) is at least SILENCE.
    """
    length = len(window)
    lags = result.shape[1]
    frame = np.zeros(length + lags + _LAGS_PER_SWEEP)  # the zeros at its end let every lag sum `length` terms
    sums = np.empty(lags + _LAGS_PER_SWEEP)
    for row in range(len(result)):
        source = samples[row * hop : row * hop + length]
        for k in range(len(source)):
            frame[k] = source[k] * window[k]
        for k in range(len(source), length):
            frame[k] = 0.0
        for lag in range(0, lags, _LAGS_PER_SWEEP):
            shifted = frame[lag:]
            sum0 = sum1 = sum2 = sum3 = sum4 = 0.0
            for k in range(length):
                sum0 += frame[k] * shifted[k]
                sum1 += frame[k] * shifted[k + 1]
                sum2 += frame[k] * shifted[k + 2]
                sum3 += frame[k] * shifted[k + 3]
                sum4 += frame[k] * shifted[k + 4]
            sums[lag] = sum0
            sums[lag + 1] = sum1
            sums[lag + 2] = sum2
            sums[lag + 3] = sum3
            sums[lag + 4] = sum4
        sums[0] = max(sums[0], SILENCE)
        for lag in range(lags):
            result[row, lag] = sums[lag]


@njit(nogil=True, cache=True, error_model="numpy")
def _levinson(
    autocorrelation: np.ndarray, filters: np.ndarray, reflection: np.ndarray, residual: np.ndarray
) -> None:
    """Solve each frame's normal equations by the Levinson-Durbin recursion.

    A step that would leave almost no residual gets a reflection coefficient of 0, so every filter is stable.

    autocorrelation: (frames, order + 1).
    filters: (frames, order + 1), written with 1, a₁…a_M.
    reflection: (frames, order), written with k₁…k_M.
    residual: (frames,), written with α_M.
    """
    order = autocorrelation.shape[1] - 1
    # r, a and k are the module docstring's, for one tile of frames. They are indexed [lag or order, frame].
    r = np.ones((order + 1, _TILE))
    a = np.ones((order + 1, _TILE))
    previous_a = np.ones((order + 1, _TILE))
    k = np.empty((order + 1, _TILE))
    error = np.empty(_TILE)
    for first in range(0, len(autocorrelation), _TILE):
        count = min(_TILE, len(autocorrelation) - first)
        for frame in range(count):
            for lag in range(order + 1):
                r[lag, frame] = autocorrelation[first + frame, lag]
            error[frame] = max(r[0, frame], SILENCE)

        for m in range(1, order + 1):
            # kₘ = −(r(m) + Σⱼ aⱼr(m − j)) / αₘ₋₁. The sum is gathered in k[m].
            for frame in range(count):
                k[m, frame] = r[m, frame]
            for j in range(1, m):
                for frame in range(count):
                    k[m, frame] += a[j, frame] * r[m - j, frame]
                    previous_a[j, frame] = a[j, frame]
            for frame in range(count):
                coefficient = -k[m, frame] / error[frame]
                next_error = error[frame] * (1 - coefficient * coefficient)
                stable = next_error > _LEAST_RESIDUAL * r[0, frame]
                k[m, frame] = coefficient if stable else 0.0
                a[m, frame] = k[m, frame]
                error[frame] = next_error if stable else error[frame]
            for j in range(1, m):
                for frame in range(count):
                    a[j, frame] += k[m, frame] * previous_a[m - j, frame]

        for frame in range(count):
            residual[first + frame] = error[frame]
            filters[first + frame, 0] = 1.0
            for m in range(order):
                filters[first + frame, m + 1] = a[m + 1, frame]
                reflection[first + frame, m] = k[m + 1, frame]
