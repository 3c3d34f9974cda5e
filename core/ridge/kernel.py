"""The space in which sounds are compared, and the Gaussian kernel over it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..common.progress import SILENT, Progress

WIDTH = 6.0
"""The kernel is exp(−d²/WIDTH). Two unrelated sounds are at d² = 2 on average."""
PENALTY = 0.025
_SAMPLED = 4_000
_BATCH = 512


@dataclass(frozen=True, eq=False)
class Scaler:
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], weights: np.ndarray) -> "Scaler":
        """Standardise, then weight. A feature that hardly varies among few examples is not blown up."""
        sample = np.array(rows[:: -(-len(rows) // _SAMPLED) | 1], np.float32)
        spread = sample.std(axis=0)
        _, blocks = np.unique(weights, return_inverse=True)
        typical = (np.bincount(blocks, spread) / np.bincount(blocks))[blocks]
        return cls(
            sample.mean(axis=0), (weights / (spread + (0.05 + 2 / len(rows)) * typical + 1e-4)).astype(np.float32)
        )

    def __call__(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        scaled = np.array(rows, np.float32)
        scaled -= self.mean
        scaled *= self.scale
        return scaled


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def distances(
    rows: np.ndarray, others: np.ndarray, norms: np.ndarray | None = None, progress: Progress = SILENT
) -> np.ndarray:
    """Squared, shaped (rows, others). `norms` are the `squared_norms` of the others."""
    result = np.empty((len(rows), len(others)), np.float32)
    for first in progress.each(range(0, len(rows), _BATCH)):
        np.matmul(-2 * rows[first : first + _BATCH], others.T, out=result[first : first + _BATCH])
    result += squared_norms(rows)[:, None]
    result += squared_norms(others) if norms is None else norms
    return np.maximum(result, 0, out=result)


def kernel(squared: np.ndarray) -> np.ndarray:
    return np.exp(squared * np.float32(-1 / WIDTH))


def whitening(matrix: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """The lower triangle W with WᵀW = matrix⁻¹.

    It goes by halves, in numpy: scipy's LAPACK calls hold the GIL, and neither library's can be cancelled.
    """
    progress.check()
    if (half := len(matrix) // 2) < 64:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    result = np.zeros(matrix.shape)
    result[:half, :half] = upper = whitening(matrix[:half, :half], progress)
    across = matrix[half:, :half] @ upper.T
    result[half:, half:] = lower = whitening(matrix[half:, half:] - across @ across.T, progress)
    result[half:, :half] = -lower @ (across @ upper)
    return result


def members(groups: np.ndarray) -> list[np.ndarray]:
    """The rows of the groups, gathered by size: each array is shaped (groups of one size, that size)."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]
