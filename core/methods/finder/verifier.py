"""The finder's second stage. It hears each candidate whole and in detail, and names or rejects it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...common.arrays import require_shape
from ...dsp.images import BANDS, Framing
from ...dsp.modulation_features import modulation_features, modulation_weights
from ...ridge.kernel import Scaler, whitening
from . import calm
from .candidates import Candidate
from .design import Design

_PENALTY = 0.15  # the ridge penalty, for rows whose squared length is about 1

# A brief sound is also heard among its neighbours, since a note is known by its song.
_BRIEF_SECONDS = 0.15
_NEIGHBOURHOOD_LENGTHS = 3

# The outline is the contrast in pairs of bands: before a span, in its thirds and after it; and then its length.
_OUTLINE_FRAMES_BEFORE = 8
_OUTLINE_FRAMES_AFTER = 4
_LENGTH_COPIES = 12  # so that the length counts for more than one band does
_OUTLINE_SIZE = 5 * BANDS // 2 + _LENGTH_COPIES

# The shares of the distance between two candidates, against 1 for the span's own modulations.
_OUTLINE_SHARE = 0.3
_NEIGHBOURHOOD_SHARE = 0.5


class Excerpt(NamedTuple):
    """Part of one channel of a stream, from the centre of a frame on."""

    samples: np.ndarray
    contrast: np.ndarray
    """The first channel of its image, shaped (frames, BANDS)."""
    first_frame: int = 0

    def leniency(self, candidate: Candidate, framing: Framing) -> float:
        """Return the benefit of the doubt that a candidate gets, in log odds."""
        first = max(round(candidate.start / framing.frame_seconds) - self.first_frame, 0)
        stop = round(candidate.end / framing.frame_seconds) - self.first_frame
        return calm.leniency(self.contrast[:first], self.contrast[first:stop])

    def between(self, start: float, end: float, framing: Framing) -> np.ndarray:
        """Return the samples between two times in the stream's seconds, or at least the nearest one."""
        offset = self.first_frame * framing.hop
        first = min(max(round(start * framing.rate) - offset, 0), len(self.samples) - 1)
        return self.samples[first : max(round(end * framing.rate) - offset, first + 1)]


def seconds_heard_before(design: Design) -> float:
    """Return how far before a span an excerpt must reach."""
    neighbourhood_seconds = _NEIGHBOURHOOD_LENGTHS * min(design.typical_seconds, _BRIEF_SECONDS)
    return neighbourhood_seconds + (calm.HEARD_FRAMES + 1) * design.framing.frame_seconds


def describe(design: Design, excerpt: Excerpt, start: float, end: float) -> np.ndarray:
    """Return the features of a span, in the stream's seconds. They need no later audio than the network did."""
    parts = [_modulations(design, excerpt, start, end), _outline(design, excerpt, start, end)]
    if design.typical_seconds < _BRIEF_SECONDS:
        reach = _NEIGHBOURHOOD_LENGTHS * design.typical_seconds
        reach_ahead = min(reach, (design.lookahead - 1) * design.framing.frame_seconds)
        parts.append(_modulations(design, excerpt, start - reach, end + reach_ahead))
    return np.concatenate(parts, dtype=np.float16)


def _feature_weights(design: Design) -> np.ndarray:
    own = modulation_weights(design.front_end.is_for_brief_sounds)
    parts = [own, np.full(_OUTLINE_SIZE, np.sqrt(_OUTLINE_SHARE / _OUTLINE_SIZE))]
    if design.typical_seconds < _BRIEF_SECONDS:
        parts.append(own * np.sqrt(_NEIGHBOURHOOD_SHARE))
    weights = np.concatenate(parts, dtype=np.float32)
    return weights / np.linalg.norm(weights)


def _modulations(design: Design, excerpt: Excerpt, start: float, end: float) -> np.ndarray:
    framing = design.framing
    front_end = design.front_end
    samples = excerpt.between(start, end, framing)
    return modulation_features(
        samples, framing.rate, framing.low, framing.high, front_end.window, front_end.is_for_brief_sounds
    )


def _outline(design: Design, excerpt: Excerpt, start: float, end: float) -> np.ndarray:
    frame_seconds = design.framing.frame_seconds
    first = round(start / frame_seconds) - excerpt.first_frame
    stop = round(end / frame_seconds) - excerpt.first_frame
    third = (stop - first) // 3
    after = min(_OUTLINE_FRAMES_AFTER, design.lookahead - 1)
    edges = [first - _OUTLINE_FRAMES_BEFORE, first, first + third, stop - third, stop, stop + after]
    parts = []
    for part in range(len(edges) - 1):
        part_first = min(max(edges[part], 0), len(excerpt.contrast) - 1)
        frames = excerpt.contrast[part_first : max(edges[part + 1], part_first + 1)]
        parts.append(frames.reshape(len(frames), -1, 2).mean(axis=(0, 2)))
    log_length = np.log(max(end - start, frame_seconds))
    return np.concatenate([*parts, np.full(_LENGTH_COPIES, log_length)])


@dataclass(frozen=True, eq=False)
class Verifier:
    """Linear ridge regression onto the classes, and onto one more for everything else."""

    weights: np.ndarray
    """Shaped (features, classes + 1)."""
    biases: np.ndarray

    @classmethod
    def fit(cls, design: Design, features: Sequence[np.ndarray], labels: np.ndarray) -> Self:
        """`labels` are class numbers, or the number of classes for a span that is none of them."""
        scaler = Scaler.of(features, _feature_weights(design))
        rows = scaler(features)
        targets = np.eye(design.belief_columns)[labels]
        mean_target = targets.mean(axis=0)
        # There are fewer rows than features, so the dual form is the smaller system.
        factor = whitening(rows @ rows.T + _PENALTY * np.eye(len(rows)))
        dual_weights = factor.T @ (factor @ (targets - mean_target))
        weights = scaler.scale[:, None] * (rows.T @ dual_weights.astype(np.float32))
        return cls(weights, (mean_target - scaler.mean @ weights).astype(np.float32))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Return, for one span, about the probability of each class and then of none."""
        return np.clip(features.astype(np.float32) @ self.weights + self.biases, 0, 1)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.weights": self.weights, f"{prefix}.biases": self.biases}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str, design: Design) -> Self:
        weights = arrays[f"{prefix}.weights"].astype(np.float32)
        biases = arrays[f"{prefix}.biases"].astype(np.float32)
        require_shape(weights, len(_feature_weights(design)), design.belief_columns)
        require_shape(biases, design.belief_columns)
        return cls(weights, biases)
