"""A scan's events counted over time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from .scan import Scanned

_BIN_SECONDS = [1, 5, 15, 60, 300, 900, 3_600, 21_600, 86_400]
_MOST_BINS = 60


class Timeline(NamedTuple):
    origin: datetime | None
    """The clock time of 0 s. It is None if any recording has no start time; they are then laid end to end."""
    edges: np.ndarray
    """Of the bins, in seconds."""
    counts: dict[str, np.ndarray]
    """For each class, its number of events in each bin."""


def timeline(scans: Sequence[Scanned]) -> Timeline:
    """Count the named events of each class in bins of a round length."""
    durations = np.array([scanned.recording.duration for scanned in scans])
    start_times = [scanned.recording.start_time for scanned in scans if scanned.recording.start_time]
    if len(start_times) == len(scans):
        origin = min(start_times)
        offsets = np.array([(start_time - origin).total_seconds() for start_time in start_times])
    else:
        origin = None
        offsets = np.cumsum(durations) - durations

    onsets = defaultdict(list)
    for scanned, offset in zip(scans, offsets, strict=True):
        for event in scanned.without_unknown():
            onsets[event.label].append(offset + event.start)

    end = float((offsets + durations).max())
    step = next((seconds for seconds in _BIN_SECONDS if end / seconds <= _MOST_BINS), end / _MOST_BINS)
    edges = np.arange(0, end + step, step)
    counts = {}
    for label in sorted(onsets):
        counts[label], _ = np.histogram(onsets[label], edges)
    return Timeline(origin, edges, counts)
