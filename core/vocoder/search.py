"""Choosing each frame's codewords, by spectral distortion alone or also by level."""

import numpy as np
from numba import njit

from ..dsp.lpc import Lpc
from ..dsp.synthesis import power_gains
from ..vq.codebook import Codebook, ProductCodebook

# The squared error in ln(power) is added to the Itakura-Saito distortion. Its weight is the first of these, plus
# the second times the frame's amplitude as a share of the peak's.
_LEAST_LEVEL_WEIGHT = 0.05
_PEAK_LEVEL_WEIGHT = 2.0
# The most that making up the previous frame's error may take from a frame's power, or add to it, as a multiple.
_MOST_CUT = 0.7
_MOST_BOOST = 2.0


def nearest_indices(codebook: Codebook | ProductCodebook, frames: Lpc) -> np.ndarray:
    """Return the codewords of least distortion, shaped (frames, 1), or (frames, 2) for shape and gain."""
    if isinstance(codebook, ProductCodebook):
        shape, gain = codebook.quantise(frames)
        return np.column_stack([shape.indices, gain.indices])
    return codebook.quantise(frames, "IS").indices[:, None]


def level_following_indices(
    codebook: Codebook | ProductCodebook, frames: Lpc, powers: np.ndarray, window_energy: float
) -> np.ndarray:
    """Return codewords that fit both the frames' spectra and their `powers`, shaped as by `nearest_indices`.

    In a product code the shape is still the nearest one, and only the gain follows the level.
    """
    power_per_energy = 1 / window_energy
    # Scaling each frame by this gives it the wanted power in place of the power that the window measured.
    rescaling = (powers / power_per_energy / frames.autocorrelation[:, 0])[:, None]
    if isinstance(codebook, ProductCodebook):
        shape = codebook.shape.quantise(frames, "GO")
        gain = codebook.gain
        gain_indices = _follow_level(
            vectors=shape.residual[:, None] * rescaling,
            weights=gain.weights / gain.gains[:, None],
            offsets=np.log(gain.gains),
            codeword_powers=gain.gains * power_per_energy,
            shape_gains=power_gains(codebook.shape.filters)[shape.indices],
            powers=powers,
        )
        return np.column_stack([shape.indices, gain_indices])
    indices = _follow_level(
        vectors=frames.autocorrelation * rescaling,
        weights=codebook.weights / codebook.gains[:, None],
        offsets=np.log(codebook.gains),
        codeword_powers=codebook.gains * power_gains(codebook.filters) * power_per_energy,
        shape_gains=np.ones(len(frames)),
        powers=powers,
    )
    return indices[:, None]


@njit(nogil=True, cache=True)
def _follow_level(
    vectors: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    codeword_powers: np.ndarray,
    shape_gains: np.ndarray,
    powers: np.ndarray,
) -> np.ndarray:
    """Return, for each frame, the codeword with the least sum of spectral cost and weighted level error.

    For frame f, codeword c has the spectral cost `offsets[c] + weights[c] @ vectors[f]` and gives the power
    `codeword_powers[c] * shape_gains[f]`. A frame aims at `powers[f]`, plus what the previous frame fell short by.
    """
    chosen = np.zeros(len(vectors), np.int64)
    log_powers = np.log(codeword_powers)
    peak = powers.max()
    shortfall = 0.0
    for frame in range(len(vectors)):
        power = powers[frame]
        correction = min(max(shortfall, -_MOST_CUT * power), _MOST_BOOST * power)
        wanted = power + correction
        log_target = np.log(wanted / shape_gains[frame])
        level_weight = _LEAST_LEVEL_WEIGHT + _PEAK_LEVEL_WEIGHT * np.sqrt(power / peak)
        least_cost = np.inf
        for codeword in range(len(codeword_powers)):
            cost = offsets[codeword] + level_weight * (log_powers[codeword] - log_target) ** 2
            for lag in range(vectors.shape[1]):
                cost += weights[codeword, lag] * vectors[frame, lag]
            if cost < least_cost:
                chosen[frame] = codeword
                least_cost = cost
        shortfall = wanted - codeword_powers[chosen[frame]] * shape_gains[frame]
    return chosen
