"""Filtering through one A(z) a frame. The filter's memory carries over from frame to frame."""

import numpy as np
from numba import njit

from ..common.arrays import kernel_input


def frame_edges(frames: int, length: int, hop: int, samples: int) -> np.ndarray:
    """Each frame's filter serves the `hop` samples at its middle; the first and last reach the ends."""
    return np.r_[0, np.minimum(np.arange(1, frames) * hop + (length - hop) // 2, samples), samples].astype(
        np.int64
    )


def residual(samples: np.ndarray, filters: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """e(n) = Σ aₖx(n − k)."""
    own, result = np.repeat(np.arange(len(filters)), np.diff(edges)), samples.astype(np.float64)
    for lag in range(1, min(filters.shape[1], len(samples))):
        result[lag:] += filters[own[lag:], lag] * samples[:-lag]
    return result


def synthesise(
    excitation: np.ndarray, filters: np.ndarray, edges: np.ndarray, powers: np.ndarray | None = None
) -> np.ndarray:
    """The excitation through 1/A(z). With `powers`, it is scaled so that each frame comes out at that mean power."""
    output = np.zeros(len(excitation) + filters.shape[1])
    wanted = np.full(len(filters), -1.0) if powers is None else powers
    excitation, filters, wanted = (kernel_input(array, np.float64) for array in (excitation, filters, wanted))
    _synthesise(excitation, filters, wanted, kernel_input(edges, np.int64), output)
    return output[filters.shape[1] :]


def reflection_coefficients(filters: np.ndarray) -> np.ndarray:
    """By the step-down recursion, which undoes Levinson's."""
    a, reflection = filters[:, 1:], np.empty((len(filters), filters.shape[1] - 1))
    for order in range(a.shape[1], 0, -1):
        reflection[:, order - 1] = k = a[:, -1].clip(-1 + 1e-12, 1 - 1e-12)
        a = (a[:, :-1] - k[:, None] * a[:, :-1][:, ::-1]) / (1 - k**2)[:, None]
    return reflection


def power_gains(filters: np.ndarray) -> np.ndarray:
    """The power that 1/A(z) gives for white noise of unit power."""
    return 1 / np.prod(1 - reflection_coefficients(filters) ** 2, axis=1)


@njit(nogil=True, cache=True)
def _synthesise(
    excitation: np.ndarray, filters: np.ndarray, powers: np.ndarray, edges: np.ndarray, output: np.ndarray
) -> None:
    """A frame is the ringing of the last plus a gain times its own response, so its power is quadratic in that gain."""
    taps = filters.shape[1]
    driven = np.zeros(taps + (edges[1:] - edges[:-1]).max())
    for frame in range(len(filters)):
        first, count = edges[frame], edges[frame + 1] - edges[frame]
        own = cross = ringing = 0.0
        for n in range(count):
            fresh, carried = excitation[first + n], 0.0
            for lag in range(1, taps):
                fresh -= filters[frame, lag] * driven[taps + n - lag]
                carried -= filters[frame, lag] * output[taps + first + n - lag]
            driven[taps + n], output[taps + first + n] = fresh, carried
            own, cross, ringing = own + fresh * fresh, cross + fresh * carried, ringing + carried * carried
        gain, kept = 1.0, 1.0
        if powers[frame] >= 0 and own > 0:
            wanted = powers[frame] * count
            if ringing > 4 * wanted:  # a loud frame must not ring on through a quiet one
                kept = np.sqrt(4 * wanted / ringing)
                cross, ringing = kept * cross, 4 * wanted
            gain = (np.sqrt(cross * cross + own * max(wanted - ringing, 0.0)) - cross) / own
        for n in range(count):
            output[taps + first + n] = kept * output[taps + first + n] + gain * driven[taps + n]
