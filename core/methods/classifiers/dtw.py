"""Dynamic time warping to the nearest template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from ...common.arrays import kernel_input, require_shape, thinned
from ...common.errors import EarmarkError
from ...common.progress import Progress
from ...common.settings import Settings, setting
from .base import Classifier, Examples

_LEAST_COST = 0.01  # keeps the logarithm finite for a sound that is a template
_GREATEST_COUNT = 10_000  # of frames in a template, or templates in a class; more than the settings allow


class DtwSettings(Settings):
    templates: int = setting(
        200, "Templates", "The most tokens of each class that are kept.", 1, 5_000, advanced=True
    )


@dataclass(frozen=True, eq=False)
class Dtw(Classifier):
    """Keeps the examples as templates, in order of class."""

    needs = "frames"
    settings_type = DtwSettings

    frames: np.ndarray
    """All the templates end to end, shaped (features, frames)."""
    lengths: np.ndarray
    """The number of frames in each template."""
    counts: np.ndarray
    """The number of templates in each class."""

    @classmethod
    def fit(cls, examples: Examples, settings: DtwSettings, progress: Progress) -> Self:
        templates = []
        counts = []
        for label in range(len(examples.classes)):
            kept = thinned(examples.of_class(label), settings.templates)
            templates += kept
            counts.append(len(kept))
        frames = np.ascontiguousarray(np.concatenate(templates).T)
        lengths = [len(template) for template in templates]
        return cls(frames, np.array(lengths), np.array(counts))

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """A class's score is minus the logarithm of its least cost, each cost being divided by the two lengths."""
        edges = np.concatenate([[0], np.cumsum(self.lengths)])
        costs = [warped_costs(sound, self.frames, edges) / (len(sound) + self.lengths) for sound in features]
        first_of_class = np.cumsum(self.counts) - self.counts
        least_costs = np.minimum.reduceat(np.array(costs), first_of_class, axis=1)
        return -np.log(least_costs + _LEAST_COST)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"frames": self.frames, "lengths": self.lengths, "counts": self.counts}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: DtwSettings, classes: int) -> Self:
        lengths = arrays["lengths"].astype(np.int64)
        counts = arrays["counts"].astype(np.int64)
        require_shape(counts, classes)
        require_shape(lengths, int(counts.sum()))
        require_shape(arrays["frames"], None, int(lengths.sum()))
        sizes = np.concatenate([lengths, counts])
        if sizes.min() < 1 or sizes.max() > _GREATEST_COUNT:
            raise EarmarkError("a template is empty or too long")
        return cls(arrays["frames"], lengths, counts)


def warped_costs(sound: np.ndarray, templates: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return, for each template, the least sum of Euclidean distances along a warping path.

    `sound` is shaped (frames, features) and `templates` (features, frames of all). Template n is columns `edges[n]`
    to `edges[n + 1]`.
    """
    require_shape(sound, None, len(templates))
    return _warp(
        kernel_input(sound, np.float32), kernel_input(templates, np.float32), kernel_input(edges, np.int64)
    )


@njit(nogil=True, cache=True, fastmath=True)
def _warp(sound: np.ndarray, templates: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Fill one row of every template's lattice for each frame of the sound.

    Only the step from the left depends on the row itself, so the other loops can use vector instructions.
    """
    columns = templates.shape[1]
    unreachable = np.float32(1e30)  # fastmath assumes that there is no infinity
    # Two views of one row of costs: `diagonal[j]` is `costs[j - 1]`.
    diagonal = np.full(columns + 1, unreachable)
    costs = diagonal[1:]
    distances = np.empty(columns, np.float32)
    from_last_row = np.empty(columns, np.float32)
    for frame in range(len(sound)):
        distances[:] = 0
        for feature in range(len(templates)):
            value = sound[frame, feature]
            template_values = templates[feature]
            for column in range(columns):
                difference = template_values[column] - value
                distances[column] += difference * difference
        for column in range(columns):
            distances[column] = np.sqrt(distances[column])
            from_last_row[column] = min(diagonal[column], costs[column])
        for template in range(len(edges) - 1):
            first = edges[template]
            cost = distances[first]
            if frame > 0:
                cost += costs[first]
            costs[first] = cost
            # Unsigned indices spare numba its check for negative ones.
            for column in range(np.uint64(first + 1), np.uint64(edges[template + 1])):
                cost = distances[column] + min(from_last_row[column], cost)
                costs[column] = cost
    return costs[edges[1:] - 1]
