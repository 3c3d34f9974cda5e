"""What a network should output for each frame of a crop, and how far it is off."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...dsp.images import BANDS
from .candidates import EDGE_SHARE
from .design import BAND_OUTPUT_SCALE, Design
from .material import Mark

_RIM_FRAMES = 2  # so many beyond a token's edge are known to be outside it, even in unchecked audio
_CLOSE_FRAMES = 4  # the pause between two closer sounds is taught with more weight, and made if there is none
_LEAST_PARTED_FRAMES = 3  # from one start to the next
_MOST_PARTED_OVERLAP = 0.3  # of the earlier sound; the output for any class does not part sounds that overlap more
_PAUSE_WEIGHT = 2.0
_ONSET_WEIGHT = 2.0
_BAND_WEIGHT = 0.15
_BLIND_FRAMES = 4  # at each end of a crop, where the network sees too little to be judged


class Targets(NamedTuple):
    """Both are shaped (…, frames, outputs). A weight of 0 means that the right output is not known."""

    values: np.ndarray
    weights: np.ndarray

    def loss_gradient(self, outputs: np.ndarray, design: Design) -> np.ndarray:
        """Return the gradient of the mean loss: cross-entropy for the beliefs, and squared error for the bands."""
        predictions = outputs.copy()
        beliefs = predictions[..., : design.belief_columns]
        expit(beliefs, out=beliefs)
        frames = outputs.size // outputs.shape[-1]
        return (predictions - self.values) * self.weights / frames


def targets_for(marks: Sequence[Mark], is_known: np.ndarray, design: Design) -> Targets:
    """Return the targets of frames with these marks. Outside them, only frames that are known teach anything."""
    shape = (len(is_known), design.layer_shapes[-1].outputs)
    values = np.zeros(shape, np.float32)
    weights = np.zeros(shape, np.float32)
    weights[is_known, : design.belief_columns] = 1
    frames = np.arange(len(is_known))

    marks = sorted(marks)
    spans = [mark for mark in marks if not design.is_instant[mark.label]]
    for mark in marks:
        if design.is_instant[mark.label]:
            inside = _around(mark.start, mark.start)
            presence = 2 - np.abs(frames[inside] - mark.start - 0.5)
            columns = [mark.label]
        else:
            inside = _around(mark.start, mark.end)
            edge = min(EDGE_SHARE * (mark.end - mark.start), 1)
            presence = np.minimum(frames[inside] - mark.start, mark.end - frames[inside]) - edge + 0.75
            columns = [mark.label, design.any_column]
        presence = presence.clip(0, 1)
        weights[inside, _columns_told_by(mark, design)] = _ONSET_WEIGHT if design.is_instant[mark.label] else 1
        for column in columns:
            values[inside, column] = np.maximum(values[inside, column], presence)
        if design.has_bands and not np.isnan(mark.low):
            first_column = design.belief_columns + 2 * mark.label
            edges = slice(first_column, first_column + 2)
            values[inside, edges] = (np.clip([mark.low, mark.high], -1, BANDS) - BANDS / 2) / BAND_OUTPUT_SCALE
            weights[inside, edges] = _BAND_WEIGHT * presence[:, None]

    targets = Targets(values, weights)
    for label in {mark.label for mark in spans}:
        for earlier, later in pairwise(mark for mark in spans if mark.label == label):
            _part(earlier, later, targets, label)
    for earlier, later in pairwise(spans):
        overlap = earlier.end - later.start
        if overlap < _MOST_PARTED_OVERLAP * (earlier.end - earlier.start):
            _part(earlier, later, targets, design.any_column)
    weights[:_BLIND_FRAMES] = 0
    weights[-_BLIND_FRAMES:] = 0
    return targets


def _columns_told_by(mark: Mark, design: Design) -> list[int]:
    """A token is taken to be no other class, but a box says nothing of the classes that lie in other bands."""
    columns = list(range(design.belief_columns))
    if np.isnan(mark.low):
        return columns
    low = design.framing.hertz_at(mark.low)
    high = design.framing.hertz_at(mark.high)
    for label, traits in enumerate(design.traits):
        if label != mark.label and traits.band and (traits.band[1] <= low or traits.band[0] >= high):
            columns.remove(label)
    return columns


def _around(start: float, end: float) -> slice:
    return slice(max(int(start) - _RIM_FRAMES + 1, 0), max(int(end) + _RIM_FRAMES + 1, 0))


def _part(earlier: Mark, later: Mark, targets: Targets, column: int) -> None:
    """Teach one output to dip between two sounds that are close."""
    is_close = later.start - earlier.end < _CLOSE_FRAMES
    if not is_close or later.start < 1 or later.start - earlier.start <= _LEAST_PARTED_FRAMES:
        return
    last = int(later.start)
    pause = slice(max(min(int(earlier.end), last - 1), 0), last + 1)
    targets.values[pause, column] = 0
    targets.weights[pause, column] = _PAUSE_WEIGHT
