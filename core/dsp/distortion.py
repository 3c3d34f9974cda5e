"""The Itakura-Saito family of distortions between a frame and an all-pole codeword.

α is the frame's residual through the codeword's filter, α_M its own least residual, and σ² the
codeword's gain. IS = GO + G exactly.
"""

from typing import Literal

import numpy as np

Measure = Literal["IS", "GO", "GN", "G"]


def residual_weights(filters: np.ndarray) -> np.ndarray:
    """w for each filter, such that α = w · r: w(0) = r_a(0) and w(n) = 2r_a(n), r_a(n) = Σₖ aₖaₖ₊ₙ."""
    taps = filters.shape[1]
    weights = np.empty(filters.shape)
    for lag in range(taps):
        weights[:, lag] = np.einsum("ck,ck->c", filters[:, : taps - lag], filters[:, lag:])
    weights[:, 1:] *= 2
    return weights


def distortion(measure: Measure, alpha: np.ndarray, least: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """The measure for residuals α, least residuals α_M and codeword gains σ²."""
    match measure:
        case "IS":
            return alpha / gain - np.log(least / gain) - 1
        case "GO":
            return np.log(alpha / least)
        case "GN":
            return alpha / least - 1
        case "G":
            return alpha / gain - np.log(alpha / gain) - 1
