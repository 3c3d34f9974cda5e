"""Inverse filtering and synthesis with one A(z) for each frame. The filter's memory carries over between frames.

Throughout, `filters` holds 1, a₁…a_M and is shaped (frames, order + 1), and `edges` comes from `frame_edges`.
"""

import numpy as np
from numba import njit

from ..common.arrays import kernel_input

_MOST_REFLECTION = 1 - 1e-12  # the step-down recursion divides by 1 − k²
_UNSCALED = -1.0  # in place of a frame's power: leave its excitation as it is
_MOST_RINGING = 4  # times a frame's wanted energy; a loud frame must not ring on through a quiet one


def frame_edges(frames: int, length: int, hop: int, samples: int) -> np.ndarray:
    """Return the samples at which the filter changes, from 0 to `samples`, shaped (frames + 1,).

    Each frame's filter serves the `hop` samples at the frame's middle; the first and last reach the ends.
    """
    inner_edges = np.arange(1, frames) * hop + (length - hop) // 2
    return np.concatenate([[0], np.minimum(inner_edges, samples), [samples]]).astype(np.int64)


def residual(samples: np.ndarray, filters: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return the prediction error e(n) = Σ aₖx(n − k), shaped like `samples`."""
    frame_of_sample = np.repeat(np.arange(len(filters)), np.diff(edges))
    error = samples.astype(np.float64)
    for lag in range(1, min(filters.shape[1], len(samples))):
        error[lag:] += filters[frame_of_sample[lag:], lag] * samples[:-lag]
    return error


def synthesise(
    excitation: np.ndarray, filters: np.ndarray, edges: np.ndarray, powers: np.ndarray | None = None
) -> np.ndarray:
    """Return the excitation filtered by 1/A(z).

    With `powers`, shaped (frames,), the excitation is scaled so that each frame comes out at that mean power.
    """
    taps = filters.shape[1]
    if powers is None:
        powers = np.full(len(filters), _UNSCALED)
    output = np.zeros(taps + len(excitation))
    _synthesise(
        kernel_input(excitation, np.float64),
        kernel_input(filters, np.float64),
        kernel_input(powers, np.float64),
        kernel_input(edges, np.int64),
        output,
    )
    return output[taps:]


def reflection_coefficients(filters: np.ndarray) -> np.ndarray:
    """Return the reflection coefficients, shaped (frames, order), by the step-down recursion, which undoes Levinson's.

    Each row of `filters` is 1, a₁, a₂ and so on.
    """
    coefficients = filters[:, 1:]
    reflection = np.empty(coefficients.shape)
    for order in range(coefficients.shape[1], 0, -1):
        last = coefficients[:, -1].clip(-_MOST_REFLECTION, _MOST_REFLECTION)
        reflection[:, order - 1] = last
        others = coefficients[:, :-1]
        coefficients = (others - last[:, None] * others[:, ::-1]) / (1 - last**2)[:, None]
    return reflection


def power_gains(filters: np.ndarray) -> np.ndarray:
    """Return the power that each 1/A(z) gives for white noise of unit power, shaped (frames,)."""
    return 1 / np.prod(1 - reflection_coefficients(filters) ** 2, axis=1)


@njit(nogil=True, cache=True)
def _synthesise(
    excitation: np.ndarray, filters: np.ndarray, powers: np.ndarray, edges: np.ndarray, output: np.ndarray
) -> None:
    """Run the all-pole synthesis filter, with each frame's gain chosen to give its wanted power.

    A frame's output is the ringing of earlier frames (the zero-input response) plus a gain times the response to
    its own excitation (the zero-state response). Its energy is therefore quadratic in the gain.

    excitation: (samples,).
    filters: (frames, taps).
    powers: (frames,), the wanted mean powers; a negative one means a gain of 1.
    edges: (frames + 1,).
    output: (taps + samples,), zeros on entry; written after the first `taps`, which are the initial memory.
    """
    taps = filters.shape[1]
    longest_frame = (edges[1:] - edges[:-1]).max()
    zero_state = np.zeros(taps + longest_frame)
    for frame in range(len(filters)):
        first = edges[frame]
        count = edges[frame + 1] - first
        driven_energy = 0.0
        cross_energy = 0.0
        ringing_energy = 0.0
        for n in range(count):
            driven = excitation[first + n]
            ringing = 0.0
            for lag in range(1, taps):
                driven -= filters[frame, lag] * zero_state[taps + n - lag]
                ringing -= filters[frame, lag] * output[taps + first + n - lag]
            zero_state[taps + n] = driven
            output[taps + first + n] = ringing
            driven_energy += driven * driven
            cross_energy += driven * ringing
            ringing_energy += ringing * ringing

        gain = 1.0
        ringing_gain = 1.0
        if powers[frame] >= 0 and driven_energy > 0:
            wanted_energy = powers[frame] * count
            if ringing_energy > _MOST_RINGING * wanted_energy:
                ringing_gain = np.sqrt(_MOST_RINGING * wanted_energy / ringing_energy)
                cross_energy *= ringing_gain
                ringing_energy = _MOST_RINGING * wanted_energy
            # The gain g is the greater root of driven_energy · g² + 2 · cross_energy · g = missing_energy.
            missing_energy = max(wanted_energy - ringing_energy, 0.0)
            discriminant = cross_energy * cross_energy + driven_energy * missing_energy
            gain = (np.sqrt(discriminant) - cross_energy) / driven_energy
        for n in range(count):
            output[taps + first + n] = ringing_gain * output[taps + first + n] + gain * zero_state[taps + n]
