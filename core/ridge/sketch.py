"""For many rows: the same regression over a few thousand centres (Nyström), in time linear in the rows."""

from collections.abc import Sequence

import numpy as np

from ..common.progress import Progress
from .kernel import PENALTY, Scaler, distances, kernel, members, squared_norms, whitening

_BATCH = 1024
_NEIGHBOURS = 64


class SketchedRidge:
    def __init__(self, rows: Sequence[np.ndarray], scaler: Scaler, chosen: np.ndarray, progress: Progress) -> None:
        """`chosen` are the rows that become centres."""
        self.centres, self._chosen, self._progress = (
            scaler([rows[index] for index in chosen]),
            chosen,
            progress.quiet(),
        )
        count, norms = len(chosen), squared_norms(self.centres)
        among = kernel(distances(self.centres, self.centres, norms, progress.quiet())).astype(np.float64)
        self._root = whitening(among + 1e-3 * np.eye(count), progress).astype(np.float32)
        self._features, gram = np.empty((len(rows), count), np.float32), PENALTY * np.eye(count)
        self._near = np.empty((len(rows), min(_NEIGHBOURS, count - 1)), np.int64)
        self._near_distances = np.empty(self._near.shape, np.float32)
        for first in progress.each(range(0, len(rows), _BATCH)):
            batch = slice(first, first + _BATCH)
            squared = distances(scaler(rows[batch]), self.centres, norms)
            self._near[batch] = np.argpartition(squared, self._near.shape[1], axis=1)[:, : self._near.shape[1]]
            self._near_distances[batch] = np.take_along_axis(squared, self._near[batch], axis=1)
            self._features[batch] = _whitened(kernel(squared), self._root)
            gram += self._features[batch].T @ self._features[batch]
        self._factor = whitening(gram, progress)

    def _coefficients(self, targets: np.ndarray) -> np.ndarray:
        return self._factor.T @ (self._factor @ (self._features.T @ targets.astype(np.float32)))

    def solve(self, targets: np.ndarray) -> np.ndarray:
        return self._root.T @ self._coefficients(targets)

    def held_out(
        self, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray, wanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `ExactRidge.held_out`. The centres stay, but they carry no label."""
        residuals = targets - self._features @ self._coefficients(targets).astype(np.float32)
        factor = self._factor.astype(np.float32)
        for same_size in members(groups):
            for rows in np.array_split(same_size, min(-(-same_size.size // _BATCH), len(same_size))):
                self._progress.check()
                hat = _whitened(self._features[rows.ravel()], factor).reshape(*rows.shape, -1)
                residuals[rows] = _left_out(hat, residuals[rows])
        own = groups[self._chosen][self._near[wanted]] == groups[wanted, None]
        squared = self._near_distances[wanted]
        return (targets - residuals)[wanted], np.where(own, squared.max(axis=1, keepdims=True), squared).min(
            axis=1
        )


def _whitened(rows: np.ndarray, root: np.ndarray) -> np.ndarray:
    """rows · rootᵀ, passing over most of the triangle's zeros."""
    return np.concatenate(
        [rows[:, :last] @ root[last - 384 : last, :last].T for last in range(384, len(root) + 384, 384)], axis=1
    )


def _left_out(hat: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """(I − ZZᵀ)⁻¹r for each group's Z, through whichever side of Z is smaller."""
    _, size, centres = hat.shape
    if size <= centres:
        return np.linalg.solve(np.eye(size) - hat @ hat.mT, residuals)
    return residuals + hat @ np.linalg.solve((1 + 1e-5) * np.eye(centres) - hat.mT @ hat, hat.mT @ residuals)
