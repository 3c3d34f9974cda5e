"""Dynamic time warping to the nearest template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from ..audio.clip import Clip
from ..common.arrays import kernel_input, require_shape
from ..common.errors import EarmarkError
from ..common.progress import Progress
from ..common.settings import setting
from ..dataset.survey import Survey
from ..dsp.cepstral_front_end import CepstralSettings, cepstral_frames
from .interface import Examples, Fit, Method

_CHANGE_WEIGHT = 2.0


class DtwSettings(CepstralSettings):
    coefficients: int = setting(13, "Cepstra", "Coefficients a frame, counting the level.", 2, 40)
    frames: int = setting(
        48, "Frames", "A longer sound's frames are averaged down to this many.", 4, 500, advanced=True
    )
    templates: int = setting(
        200, "Templates", "The most tokens of each class that are kept.", 1, 5_000, advanced=True
    )


def warped_costs(frames: np.ndarray, templates: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each template, the least sum of Euclidean distances along a path. `templates` is (coefficients, all frames)."""
    require_shape(frames, None, len(templates))
    return _warp(
        kernel_input(frames, np.float32), kernel_input(templates, np.float32), kernel_input(edges, np.int64)
    )


@dataclass(frozen=True, eq=False)
class Templates:
    frames: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray
    """Of each class's templates, which lie in order of class."""

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        edges = np.r_[0, np.cumsum(self.lengths)]
        costs = np.array(
            [warped_costs(frames, self.frames, edges) / (len(frames) + self.lengths) for frames in features]
        )
        return -np.log(np.minimum.reduceat(costs, np.cumsum(self.counts) - self.counts, axis=1) + 0.01)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"frames": self.frames, "lengths": self.lengths, "counts": self.counts}


class Dtw(Method[DtwSettings]):
    name = "dtw"
    title = "Dynamic time warping"
    summary = "Stretches a sound in time to fit each training token, and takes the class of the best fit."
    settings_type = DtwSettings

    def adapted(self, survey: Survey) -> Self:
        return type(self)(self.settings.for_rate(survey.rate))

    def features(self, clip: Clip) -> np.ndarray:
        """Each stretch's mean cepstra, and how much they change from frame to frame, which averaging would lose."""
        frames = cepstral_frames(clip, self.settings)
        frames = np.hstack([frames, _CHANGE_WEIGHT * np.abs(np.diff(frames, axis=0, prepend=frames[:1]))])
        starts = np.unique(np.arange(self.settings.frames) * len(frames) // self.settings.frames)
        return (np.add.reduceat(frames, starts) / np.diff(starts, append=len(frames))[:, None]).astype(np.float32)

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        kept = [
            some[:: -(-len(some) // self.settings.templates)]
            for some in map(examples.of_class, range(len(examples.classes)))
        ]
        flat = [template for some in kept for template in some]
        return Fit(
            Templates(
                np.ascontiguousarray(np.concatenate(flat).T),
                np.array(list(map(len, flat))),
                np.array(list(map(len, kept))),
            )
        )

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> Templates:
        frames, lengths, counts = (
            arrays["frames"],
            arrays["lengths"].astype(np.int64),
            arrays["counts"].astype(np.int64),
        )
        require_shape(counts, classes)
        require_shape(lengths, int(counts.sum()))
        require_shape(frames, 2 * self.settings.coefficients, int(lengths.sum()))
        if min(lengths.min(), counts.min()) < 1 or max(lengths.max(), counts.max()) > 10_000:
            raise EarmarkError("a template is empty or too long")
        return Templates(frames, lengths, counts)


@njit(nogil=True, cache=True, fastmath=True)
def _warp(frames: np.ndarray, templates: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """One row of every template's lattice at a time, so that all but the last sweep run on vector registers."""
    total, far = templates.shape[1], np.float32(1e30)
    local, above, row = np.empty(total, np.float32), np.full(total + 1, far), np.empty(total, np.float32)
    costs = above[1:]
    for index in range(len(frames)):
        local[:] = 0
        for d in range(len(templates)):
            value, others = frames[index, d], templates[d]
            for j in range(total):
                local[j] += (others[j] - value) * (others[j] - value)
        for j in range(total):
            local[j] = np.sqrt(local[j])
            row[j] = min(above[j], costs[j])
        for template in range(len(edges) - 1):
            first = edges[template]
            left = costs[first] = local[first] + (costs[first] if index else np.float32(0))
            for j in range(np.uint64(first + 1), np.uint64(edges[template + 1])):
                left = costs[j] = local[j] + min(row[j], left)
    return costs[edges[1:] - 1]
