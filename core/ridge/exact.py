"""Exact kernel ridge regression, which takes a few more rows at a small part of the cost of starting again."""

import numpy as np

from ..common.progress import SILENT, Progress
from .kernel import PENALTY, distances, group_rows_by_size, kernel, whitening

_BATCH_ROWS = 384  # added at a time, so that a long fit can be cancelled
_SPARE_ROWS = 256  # reserved beyond what is needed, so that most additions copy nothing
_STRIP_ROWS = 128  # of the inverse, updated at a time so that they stay in the processor's cache


class ExactRidge:
    """Kernel ridge regression in which every row is a centre.

    It keeps (K + λI)⁻¹, which depends on the rows and not on their targets. `size` is the number of rows so far.
    """

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self._rows = np.empty((0, dimensions), np.float32)
        self._distances = np.empty((0, 0), np.float32)
        self._inverse = np.empty((0, 0))

    @property
    def centres(self) -> np.ndarray:
        """The rows so far, shaped (size, dimensions). Rows are only ever added, so a model may keep this view."""
        return self._rows[: self.size]

    def extend(self, rows: np.ndarray, progress: Progress = SILENT) -> None:
        """Add scaled rows, shaped (rows, dimensions). If this is cancelled, `size` counts those that were added."""
        self._reserve(self.size + len(rows))
        for first in progress.each(range(0, len(rows), _BATCH_ROWS)):
            self._add(rows[first : first + _BATCH_ROWS])

    def solve(self, targets: np.ndarray) -> np.ndarray:
        """Return the dual weights (K + λI)⁻¹ · targets. Both are shaped (size, outputs)."""
        return self._inverse[: self.size, : self.size] @ targets

    def held_out(
        self, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray, wanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return what the `wanted` rows would get if each one's group were left out of training.

        `weights` is `solve(targets)`, `groups` gives every row's group, and `wanted` holds row indices. The results
        are the predictions, shaped (wanted, outputs), and the squared distances to the nearest centre of another
        group, shaped (wanted,).
        """
        predictions = np.empty(targets.shape)
        for rows in group_rows_by_size(groups):
            # A group's held-out residuals are its weights, through the inverse of its block of (K + λI)⁻¹.
            blocks = self._inverse[rows[:, :, None], rows[:, None, :]]
            predictions[rows] = targets[rows] - np.linalg.solve(blocks, weights[rows])
        squared = self._distances[wanted, : self.size]
        same_group = groups[wanted, None] == groups
        squared[same_group] = np.inf
        return predictions[wanted], squared.min(axis=1)

    def _reserve(self, needed: int) -> None:
        """Make room in the arrays for `needed` rows in all."""
        if needed > len(self._rows):
            extra = needed + _SPARE_ROWS - len(self._rows)
            self._rows = np.pad(self._rows, ((0, extra), (0, 0)))
            self._distances = np.pad(self._distances, (0, extra))
            self._inverse = np.pad(self._inverse, (0, extra))

    def _add(self, rows: np.ndarray) -> None:
        """Add rows for which there is room, and update the inverse by the Schur complement of the old block."""
        old_size = self.size
        new_size = old_size + len(rows)
        self._rows[old_size:new_size] = rows
        squared = distances(rows, self._rows[:new_size])
        self._distances[old_size:new_size, :new_size] = squared
        self._distances[:new_size, old_size:new_size] = squared.T

        similarities = kernel(squared).astype(np.float64)
        with_old = similarities[:, :old_size]
        among_new = similarities[:, old_size:]
        projected = with_old @ self._inverse[:old_size, :old_size]
        schur_complement = among_new + PENALTY * np.eye(len(rows)) - projected @ with_old.T
        factor = whitening(schur_complement)

        # The new inverse is the old one, bordered with zeros, plus updateᵀ · update.
        update = np.concatenate([factor @ projected, -factor], axis=1)
        for first in range(0, new_size, _STRIP_ROWS):
            strip = slice(first, min(first + _STRIP_ROWS, new_size))
            self._inverse[strip, :new_size] += update[:, strip].T @ update
        self.size = new_size
