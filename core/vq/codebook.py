"""Codebooks of all-pole models, and the quantising of frames with them.

`dsp.distortion` defines the measures IS, GO, GN and G, and the symbols α, α_M and σ².
"""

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
    """The result of quantising some frames. Each array is shaped (frames,)."""

    indices: np.ndarray
    """Each frame's nearest codeword."""
    distortion: np.ndarray
    """The distortion between each frame and its codeword."""
    residual: np.ndarray
    """The energy α of each frame's residual through its codeword's inverse filter."""


@dataclass(frozen=True, eq=False)
class Codebook:
    """A set of all-pole models: codeword c is √gains[c] / A_c(z). A gain codebook is one of order 0."""

    filters: np.ndarray
    """The inverse filters 1, a₁…a_M, shaped (codewords, order + 1)."""
    gains: np.ndarray
    """The gains σ², shaped (codewords,)."""

    def __post_init__(self) -> None:
        require_shape(self.gains, None)
        require_shape(self.filters, len(self.gains), None)

    def __len__(self) -> int:
        return len(self.gains)

    @cached_property
    def weights(self) -> np.ndarray:
        """The codewords' `residual_weights`, shaped (codewords, order + 1)."""
        return residual_weights(self.filters)

    def search(self, autocorrelation: np.ndarray, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
        """Return each frame's nearest codeword, and its cost: α/σ² + ln σ², or α if the measure ignores gain.

        `autocorrelation` is shaped (frames, order + 1), and both results (frames,).
        """
        if measure in ("GO", "GN"):
            return nearest(autocorrelation, self.weights, np.zeros(len(self)))
        return nearest(autocorrelation, self.weights / self.gains[:, None], np.log(self.gains))

    def quantise(self, frames: Lpc, measure: Measure) -> Quantised:
        """Quantise frames of this codebook's order. For the G measure, make them with `gain_frames`."""
        indices, _ = self.search(frames.autocorrelation, measure)
        alpha = np.einsum("fn,fn->f", frames.autocorrelation, self.weights[indices])
        alpha = np.maximum(alpha, frames.residual)  # only rounding can take it lower
        distortions = distortion(measure, alpha, frames.residual, self.gains[indices])
        return Quantised(indices, distortions, alpha)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays to save, under names that start with `prefix`."""
        return {f"{prefix}.filters": self.filters, f"{prefix}.gains": self.gains}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Codebook":
        """Rebuild a codebook from what `arrays` returned."""
        return cls(arrays[f"{prefix}.filters"], arrays[f"{prefix}.gains"])


@dataclass(frozen=True, eq=False)
class ProductCodebook:
    """A shape-gain product code: separate codebooks for a frame's spectral shape and for its gain."""

    shape: Codebook
    gain: Codebook

    def quantise(self, frames: Lpc) -> tuple[Quantised, Quantised]:
        """Quantise each frame's shape by GO, and then by G the residual that this shape leaves. Return both."""
        shape = self.shape.quantise(frames, "GO")
        gain = self.gain.quantise(gain_frames(shape.residual), "G")
        return shape, gain

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays to save, under names that start with `prefix`."""
        return self.shape.arrays(f"{prefix}.shape") | self.gain.arrays(f"{prefix}.gain")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "ProductCodebook":
        """Rebuild a product codebook from what `arrays` returned."""
        shape = Codebook.from_arrays(arrays, f"{prefix}.shape")
        gain = Codebook.from_arrays(arrays, f"{prefix}.gain")
        return cls(shape, gain)


def gain_frames(residuals: np.ndarray) -> Lpc:
    """Turn residual energies, shaped (frames,), into frames of order 0, on which IS equals the G measure."""
    return levinson(np.maximum(residuals, SILENCE)[:, None])
