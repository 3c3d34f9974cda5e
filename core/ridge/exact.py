"""The exact solution, which grows by a few rows at a small part of the cost of starting again."""

import numpy as np

from ..common.progress import SILENT, Progress
from .kernel import PENALTY, distances, kernel, members, whitening

_STEP = 384  # rows added at a time, so that a long fit can be cancelled


class ExactRidge:
    """It keeps (K + λI)⁻¹, which depends on the rows and not on their labels."""

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self._rows = np.empty((0, dimensions), np.float32)
        self._distances = np.empty((0, 0), np.float32)
        self._inverse = np.empty((0, 0))

    @property
    def centres(self) -> np.ndarray:
        """Rows are only ever added, so a model may keep this view."""
        return self._rows[: self.size]

    def extend(self, rows: np.ndarray, progress: Progress = SILENT) -> None:
        """If it is cancelled, `size` says how many rows it has."""
        self._reserve(self.size + len(rows))
        for first in progress.each(range(0, len(rows), _STEP)):
            self._add(rows[first : first + _STEP])

    def _reserve(self, needed: int) -> None:
        if needed > len(self._rows):
            room = needed + 256 - len(self._rows)
            self._rows = np.pad(self._rows, ((0, room), (0, 0)))
            self._distances, self._inverse = np.pad(self._distances, (0, room)), np.pad(self._inverse, (0, room))

    def _add(self, rows: np.ndarray) -> None:
        """The inverse of a bordered matrix, by its Schur complement."""
        old, new = self.size, self.size + len(rows)
        self._rows[old:new] = rows
        squared = distances(rows, self._rows[:new])
        self._distances[old:new, :new], self._distances[:new, old:new] = squared, squared.T
        border = kernel(squared).astype(np.float64)
        through = border[:, :old] @ self._inverse[:old, :old]
        schur = border[:, old:] + PENALTY * np.eye(len(rows)) - through @ border[:, :old].T
        root = whitening(schur)
        update = np.concatenate([root @ through, -root], axis=1)
        for first in range(0, new, 128):  # in strips that stay in the processor's cache
            strip = slice(first, min(first + 128, new))
            self._inverse[strip, :new] += update[:, strip].T @ update
        self.size = new

    def solve(self, targets: np.ndarray) -> np.ndarray:
        """A weight for each centre and target."""
        return self._inverse[: self.size, : self.size] @ targets

    def held_out(
        self, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray, wanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the wanted rows, had their groups been left out: the predictions, and the distance to the nearest centre."""
        predictions = np.empty(targets.shape)
        for rows in members(groups):
            blocks = self._inverse[rows[:, :, None], rows[:, None, :]]
            predictions[rows] = targets[rows] - np.linalg.solve(blocks, weights[rows])
        squared = self._distances[wanted, : self.size]
        squared[groups[wanted, None] == groups] = np.inf
        return predictions[wanted], squared.min(axis=1)
