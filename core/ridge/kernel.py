"""The scaled feature space, its Gaussian kernel, and the linear algebra that both ridge solvers share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..common.progress import SILENT, Progress

WIDTH = 6.0
"""The kernel is exp(−d²/WIDTH). Two unrelated sounds are at d² = 2 on average."""
PENALTY = 0.025
"""The ridge penalty λ."""
_MOST_SAMPLED_ROWS = 4_000  # from which a scaler is estimated
# A feature's standard deviation is raised by a share of the mean one in its block. With few rows the share is more.
_SHRINKAGE = 0.05
_SHRINKAGE_ROWS = 2  # this over the number of rows is added to the share
_LEAST_SPREAD = 1e-4
_BATCH_ROWS = 512  # between checks for cancellation
_LEAST_HALF = 64  # a matrix whose halves would have fewer rows is factorised in one piece


@dataclass(frozen=True, eq=False)
class Scaler:
    """Maps a row of features x to (x − mean) · scale. Both arrays are shaped (features,)."""

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], weights: np.ndarray | None) -> "Scaler":
        """Return a scaler that standardises rows like these, and then multiplies each feature by its weight.

        Features of equal weight form a block. Each standard deviation is raised by a share of its block's mean
        one, so that a feature that hardly varies among few examples is not blown up. With no weights, all
        features count equally.
        """
        if weights is None:
            count = len(rows[0])
            weights = np.full(count, np.sqrt(1 / count), np.float32)
        step = math.ceil(len(rows) / _MOST_SAMPLED_ROWS)
        if step % 2 == 0:
            step += 1  # rows often come in fours, a token and its copies; an even step would miss some kinds
        sample = np.array(rows[::step], np.float32)
        spread = sample.std(axis=0)
        _, block_of_feature = np.unique(weights, return_inverse=True)
        block_spreads = np.bincount(block_of_feature, spread) / np.bincount(block_of_feature)
        share = _SHRINKAGE + _SHRINKAGE_ROWS / len(rows)
        raised_spread = spread + share * block_spreads[block_of_feature] + _LEAST_SPREAD
        return cls(mean=sample.mean(axis=0), scale=(weights / raised_spread).astype(np.float32))

    def __call__(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        """Return the scaled rows as float32, shaped (rows, features)."""
        scaled = np.array(rows, np.float32)
        scaled -= self.mean
        scaled *= self.scale
        return scaled


def squared_norms(rows: np.ndarray) -> np.ndarray:
    """Return the squared Euclidean length of each row, shaped (rows,)."""
    return np.einsum("ij,ij->i", rows, rows)


def distances(
    rows: np.ndarray, others: np.ndarray, norms: np.ndarray | None = None, progress: Progress = SILENT
) -> np.ndarray:
    """Return the squared Euclidean distances as float32, shaped (rows, others).

    `norms` are the `squared_norms` of the others, if they are already known.
    """
    # |x − y|² = |x|² + |y|² − 2x · y is a matrix product, which is far faster than scipy's cdist.
    if norms is None:
        norms = squared_norms(others)
    result = np.empty((len(rows), len(others)), np.float32)
    for first in progress.each(range(0, len(rows), _BATCH_ROWS)):
        batch = slice(first, first + _BATCH_ROWS)
        np.matmul(-2 * rows[batch], others.T, out=result[batch])
    result += squared_norms(rows)[:, None]
    result += norms
    return np.maximum(result, 0, out=result)


def kernel(squared: np.ndarray) -> np.ndarray:
    """Return the Gaussian kernel of each squared distance."""
    return np.exp(squared * np.float32(-1 / WIDTH))


def whitening(matrix: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Return the inverse Cholesky factor of a positive definite matrix: the lower triangle W with WᵀW = matrix⁻¹."""
    # It goes by halves, in numpy: scipy's LAPACK calls hold the GIL, and neither library's can be cancelled.
    progress.check()
    half = len(matrix) // 2
    if half < _LEAST_HALF:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    top_left = whitening(matrix[:half, :half], progress)
    cholesky_bottom_left = matrix[half:, :half] @ top_left.T
    schur_complement = matrix[half:, half:] - cholesky_bottom_left @ cholesky_bottom_left.T
    bottom_right = whitening(schur_complement, progress)
    result = np.zeros(matrix.shape)
    result[:half, :half] = top_left
    result[half:, half:] = bottom_right
    result[half:, :half] = -bottom_right @ (cholesky_bottom_left @ top_left)
    return result


def group_rows_by_size(groups: np.ndarray) -> list[np.ndarray]:
    """Return the row indices of every group, stacked so that groups of one size can be solved together.

    `groups` gives each row's group. There is one array for each size, shaped (groups of that size, size).
    """
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    stacks = []
    for size in np.unique(sizes):
        positions = starts[sizes == size, None] + np.arange(size)
        stacks.append(order[positions])
    return stacks
