"""Codebooks of all-pole models, and the quantising of frames with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..common.arrays import require_shape
from ..dsp.distortion import Measure, distortion, residual_weights
from ..dsp.lpc import SILENCE, Lpc, levinson
from .search import nearest


class Quantised(NamedTuple):
    indices: np.ndarray
    distortion: np.ndarray
    residual: np.ndarray
    """α: what each frame leaves through its codeword's filter."""


@dataclass(frozen=True, eq=False)
class Codebook:
    """Codeword c is the model √gains[c] / A_c(z). A gain codebook is simply one of order 0."""

    filters: np.ndarray
    gains: np.ndarray

    def __post_init__(self) -> None:
        require_shape(self.gains, None)
        require_shape(self.filters, len(self.gains), None)

    def __len__(self) -> int:
        return len(self.gains)

    @cached_property
    def weights(self) -> np.ndarray:
        return residual_weights(self.filters)

    def search(self, autocorrelation: np.ndarray, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest codeword, and its cost: α/σ² + ln σ², or α if the measure ignores gain."""
        if measure in ("GO", "GN"):
            return nearest(autocorrelation, self.weights, np.zeros(len(self)))
        return nearest(autocorrelation, self.weights / self.gains[:, None], np.log(self.gains))

    def quantise(self, frames: Lpc, measure: Measure) -> Quantised:
        """The frames must be of this codebook's order; for the G measure, see `gain_frames`."""
        indices, _ = self.search(frames.autocorrelation, measure)
        alpha = np.einsum("fn,fn->f", frames.autocorrelation, self.weights[indices])
        alpha = np.maximum(alpha, frames.residual)  # only rounding can take it lower
        return Quantised(indices, distortion(measure, alpha, frames.residual, self.gains[indices]), alpha)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.filters": self.filters, f"{prefix}.gains": self.gains}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Codebook":
        return cls(arrays[f"{prefix}.filters"], arrays[f"{prefix}.gains"])


@dataclass(frozen=True, eq=False)
class ProductCodebook:
    """The shape is picked by GO; the residual that this shape leaves is then quantised by G."""

    shape: Codebook
    gain: Codebook

    def quantise(self, frames: Lpc) -> tuple[Quantised, Quantised]:
        shape = self.shape.quantise(frames, "GO")
        return shape, self.gain.quantise(gain_frames(shape.residual), "G")

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return self.shape.arrays(f"{prefix}.shape") | self.gain.arrays(f"{prefix}.gain")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "ProductCodebook":
        return cls(*(Codebook.from_arrays(arrays, f"{prefix}.{part}") for part in ("shape", "gain")))


def gain_frames(residuals: np.ndarray) -> Lpc:
    """Residuals as frames of order 0, on which IS is the G measure."""
    return levinson(np.maximum(residuals, SILENCE)[:, None])
