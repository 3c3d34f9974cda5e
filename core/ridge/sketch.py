"""Kernel ridge regression for many rows, over a few thousand centres (Nyström), in time linear in the rows."""

import math
from collections.abc import Sequence

import numpy as np

from ..common.progress import Progress
from .kernel import PENALTY, Scaler, distances, group_rows_by_size, kernel, squared_norms, whitening

_BATCH_ROWS = 1024
_NEIGHBOURS = 64  # the nearest centres that are remembered for each row
_KERNEL_JITTER = 1e-3  # added to the diagonal of the centres' kernel matrix, to keep it positive definite
_HELD_OUT_JITTER = 1e-5  # the same for the system of a group that has more rows than there are centres
_STRIP_ROWS = 384  # of a triangular matrix, multiplied at a time


class SketchedRidge:
    """Linear ridge regression on the Nyström features Φ: each row's kernel with the centres, whitened.

    `rows` are not yet scaled, and `chosen` holds the indices of those that become the `centres`.
    """

    def __init__(self, rows: Sequence[np.ndarray], scaler: Scaler, chosen: np.ndarray, progress: Progress) -> None:
        self.centres = scaler([rows[index] for index in chosen])
        self._chosen = chosen
        self._progress = progress.quiet()
        centre_count = len(chosen)
        norms = squared_norms(self.centres)
        centre_kernel = kernel(distances(self.centres, self.centres, norms, self._progress)).astype(np.float64)
        centre_kernel += _KERNEL_JITTER * np.eye(centre_count)
        self._kernel_whitening = whitening(centre_kernel, progress).astype(np.float32)

        neighbour_count = min(_NEIGHBOURS, centre_count - 1)
        self._neighbours = np.empty((len(rows), neighbour_count), np.int64)
        self._neighbour_distances = np.empty((len(rows), neighbour_count), np.float32)
        self._features = np.empty((len(rows), centre_count), np.float32)
        gram = PENALTY * np.eye(centre_count)  # becomes ΦᵀΦ + λI
        for first in progress.each(range(0, len(rows), _BATCH_ROWS)):
            batch = slice(first, first + _BATCH_ROWS)
            squared = distances(scaler(rows[batch]), self.centres, norms)
            neighbours = np.argpartition(squared, neighbour_count, axis=1)[:, :neighbour_count]
            self._neighbours[batch] = neighbours
            self._neighbour_distances[batch] = np.take_along_axis(squared, neighbours, axis=1)
            features = _whiten(kernel(squared), self._kernel_whitening)
            self._features[batch] = features
            gram += features.T @ features
        self._gram_whitening = whitening(gram, progress)

    def solve(self, targets: np.ndarray) -> np.ndarray:
        """Return the centres' weights, shaped (centres, outputs), for `targets` shaped (rows, outputs)."""
        return self._kernel_whitening.T @ self._coefficients(targets)

    def held_out(
        self, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray, wanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the held-out predictions and squared distances, as `ExactRidge.held_out` does.

        A group's rows stay among the centres when it is left out, but their targets have no effect. `weights` is
        not used; it is there so that the two solvers are called alike.
        """
        fitted = self._features @ self._coefficients(targets).astype(np.float32)
        residuals = targets - fitted
        gram_whitening = self._gram_whitening.astype(np.float32)
        for same_size in group_rows_by_size(groups):
            batches = min(math.ceil(same_size.size / _BATCH_ROWS), len(same_size))
            for rows in np.array_split(same_size, batches):
                self._progress.check()
                whitened = _whiten(self._features[rows.ravel()], gram_whitening)
                residuals[rows] = _held_out_residuals(whitened.reshape(*rows.shape, -1), residuals[rows])
        predictions = targets - residuals
        return predictions[wanted], self._distances_to_other_groups(groups, wanted)

    def _coefficients(self, targets: np.ndarray) -> np.ndarray:
        """Return the ridge solution (ΦᵀΦ + λI)⁻¹Φᵀ · targets, shaped (centres, outputs)."""
        correlations = self._features.T @ targets.astype(np.float32)
        return self._gram_whitening.T @ (self._gram_whitening @ correlations)

    def _distances_to_other_groups(self, groups: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return each wanted row's squared distance to the nearest centre of another group.

        If all the remembered neighbours are in the row's own group, the furthest of them stands in.
        """
        centre_groups = groups[self._chosen]
        same_group = centre_groups[self._neighbours[wanted]] == groups[wanted, None]
        squared = self._neighbour_distances[wanted]
        furthest = squared.max(axis=1, keepdims=True)
        return np.where(same_group, furthest, squared).min(axis=1)


def _whiten(rows: np.ndarray, triangle: np.ndarray) -> np.ndarray:
    """Return rows · triangleᵀ for a lower triangular matrix, passing over most of its zeros."""
    # scipy's triangular product, trmm, holds the GIL.
    strips = []
    for first in range(0, len(triangle), _STRIP_ROWS):
        end = first + _STRIP_ROWS
        strips.append(rows[:, :end] @ triangle[first:end, :end].T)
    return np.concatenate(strips, axis=1)


def _held_out_residuals(whitened: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return (I − ZZᵀ)⁻¹r for each group, where ZZᵀ is its block of the hat matrix and r its residuals.

    `whitened` holds Z, shaped (groups, size, centres). `residuals` and the result are (groups, size, outputs).
    """
    _, size, centres = whitened.shape
    if size <= centres:
        return np.linalg.solve(np.eye(size) - whitened @ whitened.mT, residuals)
    # By the Woodbury identity, a large group needs only a system the size of the centres.
    system = (1 + _HELD_OUT_JITTER) * np.eye(centres) - whitened.mT @ whitened
    return residuals + whitened @ np.linalg.solve(system, whitened.mT @ residuals)
