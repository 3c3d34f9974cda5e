"""From a network's outputs for each frame to candidates: the spans that may be sounds of the classes."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ...dsp.images import BANDS
from .design import BAND_OUTPUT_SCALE, Design

LEAST_BELIEF = 0.3
"""A span whose mean is less than this is no candidate."""
EDGE_SHARE = 0.1
"""A network is taught to leave out this share of a token at each end, but at most a frame. It parts neighbours."""

# A run is the frames that have the first share of its peak. A dip under the second share ends it, however brief.
_EDGE_OF_PEAK = 0.5
_DEEP_DIP_OF_PEAK = 0.15
_LEAD_OF_PEAK = 0.38  # before its peak a run needs less, because a sound such as a drawer's starts faintly
_LEAST_PEAK = 0.15
_SEPARATE_BELIEF = 0.65  # classes that each have this much within one run are separate sounds
_ONSET_DELAY_FRAMES = 0.5  # an instant's output peaks this long after it


class Candidate(NamedTuple):
    start: float
    end: float
    """Seconds from the start of the stream."""
    channel: int
    belief: float
    """The network's probability that it is a sound of the classes."""
    outputs: np.ndarray
    """The mean over its frames of each of the network's outputs."""
    label: int | None = None
    """Its class, if the network has the last word on that, as for an instant or one of two sounds that overlap."""


class _Run(NamedTuple):
    """Frames in which one output is high."""

    first: int
    stop: int
    peak: int


class _Resumption(NamedTuple):
    """From where one output must be read again when there are more frames. No later run starts before it."""

    frame: int = 0
    valley: float = 0.0
    """The lowest value since the last run."""


class Decoder:
    """Turns outputs into candidates as they arrive. The candidates do not depend on the sizes of the blocks."""

    def __init__(self, design: Design, channels: int) -> None:
        self._design = design
        self._frame_seconds = design.framing.frame_seconds
        self._longest_frames = round(design.longest_seconds / self._frame_seconds)
        self._dip_frames = int(design.dip_seconds / self._frame_seconds)
        self._outputs = np.empty((channels, 0, design.layer_shapes[-1].outputs), np.float32)
        self._first_held = 0
        columns = [column for column, is_instant in enumerate(design.is_instant) if is_instant]
        if not all(design.is_instant):
            columns.append(design.any_column)
        self._resumptions = dict.fromkeys(columns, _Resumption())

    @property
    def decided_seconds(self) -> float:
        """No candidate that is still to come starts before this time."""
        return (self._first_held - 2) * self._frame_seconds  # a candidate reaches a little beyond its run

    def push(self, outputs: np.ndarray, last: bool) -> list[Candidate]:
        """Take outputs shaped (channels, frames, outputs), and return the candidates that they complete."""
        self._outputs = np.concatenate([self._outputs, outputs], axis=1)
        candidates = []
        for column in self._resumptions:
            found, self._resumptions[column] = self._read(column, last)
            candidates += found
        first_needed = min(resumption.frame for resumption in self._resumptions.values())
        self._outputs = self._outputs[:, first_needed - self._first_held :]
        self._first_held = first_needed
        return candidates

    def unfinished(self) -> list[Candidate]:
        """Return the candidates that are still going on, as far as they go."""
        if self._design.any_column not in self._resumptions:
            return []
        candidates, _ = self._read(self._design.any_column, last=True)
        return candidates

    def _read(self, column: int, last: bool) -> tuple[list[Candidate], _Resumption]:
        resumption = self._resumptions[column]
        runs, resumption = self._runs(column, resumption, self._first_held + self._outputs.shape[1], last)
        candidates = []
        for run in runs:
            if column == self._design.any_column:
                candidates += self._sounds_in(run)
            else:
                candidates.append(self._instant_at(run, column))
        return [candidate for candidate in candidates if candidate.belief >= LEAST_BELIEF], resumption

    def _runs(self, column: int, start: _Resumption, stop: int, last: bool) -> tuple[list[_Run], _Resumption]:
        beliefs = self._between(start.frame, stop)[:, :, column].max(axis=0)
        is_instant = column < self._design.any_column and self._design.is_instant[column]
        dip_frames = 0 if is_instant else self._dip_frames
        found, frames_done, valley = _find_runs(beliefs, start.valley, dip_frames, self._longest_frames, last)
        runs = [_Run(*frames) for frames in (found + start.frame).tolist()]
        return runs, _Resumption(start.frame + frames_done, valley)

    def _between(self, first: int, stop: int) -> np.ndarray:
        return self._outputs[:, first - self._first_held : stop - self._first_held]

    def _sounds_in(self, run: _Run) -> list[Candidate]:
        """Return a run of the output for any class as one sound, unless it clearly holds several classes."""
        design = self._design
        peaks = self._between(run.first, run.stop).max(axis=(0, 1))
        parts = []
        for label in np.flatnonzero(peaks[: design.any_column] >= _SEPARATE_BELIEF).tolist():
            if design.is_instant[label]:
                continue
            class_runs, _ = self._runs(label, _Resumption(run.first), run.stop, last=True)
            shortest_seconds = design.traits[label].shortest_seconds
            parts += [self._span_of(each, label, shortest_seconds)._replace(label=label) for each in class_runs]
        clear_parts = [part for part in parts if part.belief >= _SEPARATE_BELIEF]
        if len({part.label for part in clear_parts}) > 1:
            return clear_parts
        shortest_seconds = min(traits.shortest_seconds for traits in design.traits if not traits.is_instant)
        return [self._span_of(run, design.any_column, shortest_seconds)]

    def _span_of(self, run: _Run, column: int, shortest_seconds: float) -> Candidate:
        means = self._between(run.first, run.stop).mean(axis=1)
        channel = int(means[:, column].argmax())
        margin = min(EDGE_SHARE * (run.stop - run.first), 1)
        # Frame n reaches from n − ½ to n + ½.
        start = max(run.first - 0.5 - margin, 0) * self._frame_seconds
        end = (run.stop - 0.5 + margin) * self._frame_seconds
        belief = float(means[channel, column]) * min((end - start) / shortest_seconds, 1)
        return Candidate(start, end, channel, belief, means[channel])

    def _instant_at(self, run: _Run, label: int) -> Candidate:
        outputs = self._between(run.peak, run.peak + 1)[:, 0]
        channel = int(outputs[:, label].argmax())
        start = max(run.peak - _ONSET_DELAY_FRAMES, 0) * self._frame_seconds
        end = start + self._design.traits[label].typical_seconds
        return Candidate(start, end, channel, float(outputs[channel, label]), outputs[channel], label)


def band_of(candidate: Candidate, label: int, design: Design) -> tuple[float, float] | tuple[None, None]:
    """Return a candidate's lowest and highest frequency in Hz, as a sound of one class, if that class has bands."""
    if design.traits[label].band is None:
        return None, None
    edges = candidate.outputs[design.belief_columns + 2 * label :][:2] * BAND_OUTPUT_SCALE + BANDS / 2
    low = min(float(edges.min()), BANDS - 1)
    high = max(float(edges.max()), low + 1, 0)
    return round(design.framing.hertz_at(low), 0), round(design.framing.hertz_at(high), 0)


@njit(nogil=True, cache=True)
def _find_runs(
    beliefs: np.ndarray, valley: float, dip_frames: int, longest: int, last: bool
) -> tuple[np.ndarray, int, float]:
    """Find the runs of frames around each peak. A run starts only from under half of its peak.

    beliefs: (frames,), from 0 to 1.
    valley: the lowest value between the last run and these frames.
    dip_frames: a shallow dip of up to so many frames does not end a run.
    longest: a run is cut at about so many frames.
    last: whether to end a run that is still going on.
    Returns the runs, shaped (runs, 3) for first, stop and peak; the frame to resume at; and the valley there.
    """
    runs = np.empty((len(beliefs), 3), np.int64)
    count = 0
    begin = 0  # the valley's frame
    peak = -1  # the highest frame of the run that is going on, if there is one
    stop = 0  # one past that run's last high frame
    for frame in range(len(beliefs) + int(last)):
        belief = beliefs[frame] if frame < len(beliefs) else 0.0
        is_too_long = frame - begin >= longest
        if peak >= 0:
            edge = beliefs[peak] * _EDGE_OF_PEAK
            has_dipped = belief < beliefs[peak] * _DEEP_DIP_OF_PEAK or (
                belief < edge and frame - stop >= dip_frames
            )
            if has_dipped or is_too_long:
                runs[count] = (_first_of_run(beliefs, begin, peak, dip_frames), stop, peak)
                count += 1
                begin = frame
                valley = belief if belief < edge else 0.0  # a sound that was cut goes on at once as another run
                peak = -1
            elif belief >= edge:
                stop = frame + 1
                peak = frame if belief > beliefs[peak] else peak
        if peak < 0:
            if belief < max(valley, _LEAST_PEAK * _EDGE_OF_PEAK) or is_too_long:
                valley = min(valley, belief)
                begin = frame
            if belief >= _LEAST_PEAK and belief * _EDGE_OF_PEAK > valley:
                peak = frame
                stop = frame + 1
    return runs[:count], min(begin, len(beliefs)), valley


@njit(nogil=True, cache=True)
def _first_of_run(beliefs: np.ndarray, earliest: int, peak: int, dip_frames: int) -> int:
    """Return the first high frame that no deep or long dip parts from a peak."""
    first = peak
    for frame in range(peak - 1, earliest - 1, -1):
        if beliefs[frame] >= beliefs[peak] * _LEAD_OF_PEAK:
            first = frame
        elif beliefs[frame] < beliefs[peak] * _DEEP_DIP_OF_PEAK or first - frame > dip_frames:
            break
    return first
