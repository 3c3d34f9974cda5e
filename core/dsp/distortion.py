"""The Itakura-Saito family of distortions between a frame and an all-pole codeword.

α is the energy of the frame's residual through the codeword's inverse filter, α_M that of its residual through its
own, which is the least possible, and σ² is the codeword's gain.

    IS, Itakura-Saito:      α/σ² − ln(α_M/σ²) − 1
    GO, gain-optimised:     ln(α/α_M)
    GN, gain-normalised:    α/α_M − 1
    G, gain alone:          α/σ² − ln(α/σ²) − 1

IS = GO + G exactly.
"""

from typing import Literal

import numpy as np

Measure = Literal["IS", "GO", "GN", "G"]


def residual_weights(filters: np.ndarray) -> np.ndarray:
    """Return, for each inverse filter, the w such that α = w · r for a frame with autocorrelation r.

    w(0) = r_a(0) and w(n) = 2r_a(n), where r_a(n) = Σₖ aₖaₖ₊ₙ. Both arrays are shaped (codewords, order + 1).
    """
    taps = filters.shape[1]
    weights = np.empty(filters.shape)
    for lag in range(taps):
        weights[:, lag] = np.einsum("ck,ck->c", filters[:, : taps - lag], filters[:, lag:])
    weights[:, 1:] *= 2
    return weights


def distortion(measure: Measure, alpha: np.ndarray, least: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Return the measure for residuals α, least residuals α_M and codeword gains σ², which broadcast together."""
    match measure:
        case "IS":
            return alpha / gain - np.log(least / gain) - 1
        case "GO":
            return np.log(alpha / least)
        case "GN":
            return alpha / least - 1
        case "G":
            return alpha / gain - np.log(alpha / gain) - 1
