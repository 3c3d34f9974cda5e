"""The detector's state machine: from each frame's contrast and level to segments of frames.

A loud frame opens a segment, which reaches back over the faint frames that led up to it. Faint frames extend it, and
a long enough gap closes it. Its ends are then trimmed to the frames that are near its peak level.

In a busy place, faint frames never stop. A clear sound that follows a gap's length of much fainter ones therefore
starts a segment of its own.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from .activity import Activity

_ATTACK_DB = 30.0  # a segment starts at its first frame within this of its peak
_DECAY_DB = 45.0  # and ends at its last frame within this
_AUDIBLE_SHARE = 0.25  # of the threshold: the contrast that extends a segment, or leads up to one
_LEAD_SECONDS = 1.0  # the furthest that a segment reaches back from its first loud frame
_LEAD_GAP_SHARE = 0.8  # of the merge gap: a longer pause among faint frames starts the lead-in again
_TAIL_GAPS = 2  # faint frames extend a segment for this many merge gaps after its last loud frame
_RINGING_SECONDS = 0.25  # for this long after a loud frame, an unbroken decay extends a segment even if masked

# A faint sound soon after a much louder one is masked: it is usually a stray, such as the hand moving away.
_MASKING_DB = 26.0  # how far below the recent peak a sound is masked
_MASKING_FALL_DB = 4.0  # how fast the recent peak falls, in dB a second
_NEVER_MASKED = 10.0  # a contrast of this many times the threshold is never masked

# When a loud frame starts a new segment although the open one has had no gap.
_CLEAR_DB = 15.0  # it is this far above all of the gap before it
_CLEAR_AFTER_CLEAR_DB = 8.0  # or only this far, if an earlier part of the open segment was too
_RISE_SECONDS = 0.1  # just before a loud frame, the sound's own attack; that gap is looked for before this
# A segment that begins out of quiet is left whole, because its faint parts must be its own.
_QUIET_SECONDS = 1.5
_LONGEST_WHOLE_SECONDS = 3.0

_SILENCE_DB = -300.0
_SPARE_LEVELS = 3  # places in the ring of levels beyond the longest segment
_NONE = -1  # in place of a frame number


class _Marks(NamedTuple):
    """The frames that the state machine remembers. Each may be _NONE."""

    first: int
    """Of the open segment."""
    last_loud: int
    last_audible: int
    """The last that extended a segment or a lead-in."""
    lead_start: int
    last_stir: int
    """The last that was audible at all, even if it was masked."""
    quiet_end: int
    """The last audible one that came after `_QUIET_SECONDS` without any."""


class SegmentTracker:
    """Keeps the state machine's state from one block of frames to the next."""

    def __init__(self, frame_seconds: float, longest_seconds: float) -> None:
        self.frames_judged = 0
        self._frame_seconds = frame_seconds
        self._levels = np.empty(round(longest_seconds / frame_seconds) + _SPARE_LEVELS)
        self._marks = _Marks(_NONE, _NONE, _NONE, _NONE, _NONE, _NONE)
        self._recent_peak = _SILENCE_DB

    def push(self, activity: Activity, threshold: float, gap_seconds: float, last: bool) -> list[list[int]]:
        """Return the first and last frame of each segment that these frames close."""
        segments, self._marks, self._recent_peak = _track(
            activity.contrast,
            activity.level,
            threshold,
            gap_seconds / self._frame_seconds,
            self._frame_seconds,
            last,
            self.frames_judged,
            self._levels,
            self._marks,
            self._recent_peak,
        )
        self.frames_judged += len(activity.level)
        return segments.tolist()

    @property
    def open_segment(self) -> tuple[int, int] | None:
        """The first and last frame so far of the segment that is still open."""
        if self._marks.first == _NONE:
            return None
        return _trimmed(self._levels, self._marks.first, self._marks.last_audible)


@njit(nogil=True, cache=True)
def _trimmed(levels: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Return a segment without the faint frames at its ends. Frame n's level is `levels[n % len(levels)]`."""
    peak = _peak(levels, first, last + 1)
    while levels[first % len(levels)] < peak - _ATTACK_DB:
        first += 1
    while levels[last % len(levels)] < peak - _DECAY_DB:
        last -= 1
    return first, last


@njit(nogil=True, cache=True)
def _peak(levels: np.ndarray, first: int, stop: int) -> float:
    """Return the greatest level from frame `first` to just before `stop`."""
    peak = -np.inf
    for frame in range(first, stop):
        peak = max(peak, levels[frame % len(levels)])
    return peak


@njit(nogil=True, cache=True)
def _split_at_clear_sound(
    levels: np.ndarray, first: int, frame: int, rise_frames: int, pause_frames: int
) -> tuple[int, int]:
    """If `frame` is the peak of a new sound, return where the segment from `first` ends and the new one starts.

    Otherwise both are _NONE.
    """
    pause_stop = frame - rise_frames
    pause_start = pause_stop - pause_frames
    level = levels[frame % len(levels)]
    if pause_start <= first:
        return _NONE, _NONE
    is_peak = level >= _peak(levels, pause_stop, frame + 2)
    if not is_peak:
        return _NONE, _NONE
    pause_peak = _peak(levels, pause_start, pause_stop)
    jump = level - pause_peak
    if jump <= _CLEAR_AFTER_CLEAR_DB:
        return _NONE, _NONE
    earlier_peak = _peak(levels, first, pause_start)
    if max(earlier_peak, pause_peak) < level - _ATTACK_DB:
        return _NONE, _NONE  # trimming will cut all that away
    follows_clear_sound = earlier_peak - pause_peak > _CLEAR_AFTER_CLEAR_DB
    if jump <= _CLEAR_DB and not follows_clear_sound:
        return _NONE, _NONE

    new_start = frame
    while new_start > pause_stop and levels[(new_start - 1) % len(levels)] > pause_peak:
        new_start -= 1
    if follows_clear_sound:
        return pause_start, new_start
    return new_start - 2, new_start  # an event reaches one frame beyond each end of its segment


@njit(nogil=True, cache=True)
def _track(
    contrast: np.ndarray,
    level: np.ndarray,
    threshold: float,
    gap_frames: float,
    frame_seconds: float,
    stream_ends: bool,
    first_frame: int,
    levels: np.ndarray,
    marks: _Marks,
    recent_peak: float,
) -> tuple[np.ndarray, _Marks, float]:
    """Run the state machine over one block, whose first frame is number `first_frame` of the stream.

    Returns the closed segments, shaped (segments, 2), and the new `marks` and `recent_peak`. The ring `levels` is
    updated in place.
    """
    first, last_loud, last_audible, lead_start, last_stir, quiet_end = marks
    most_lead_frames = min(round(_LEAD_SECONDS / frame_seconds), len(levels) - _SPARE_LEVELS)
    longest_frames = len(levels) - _SPARE_LEVELS - 2  # an event reaches one frame beyond each end of its segment
    rise_frames = round(_RISE_SECONDS / frame_seconds)
    pause_frames = max(round(gap_frames), rise_frames)
    segments = np.empty((len(level) + 1, 2), np.int64)
    count = 0
    for row in range(len(level)):
        frame = first_frame + row
        levels[frame % len(levels)] = level[row]
        recent_peak -= _MASKING_FALL_DB * frame_seconds
        is_unmasked = level[row] > recent_peak - _MASKING_DB or contrast[row] > _NEVER_MASKED * threshold
        is_audible = contrast[row] > _AUDIBLE_SHARE * threshold
        is_ringing = last_audible == frame - 1 and (frame - last_loud) * frame_seconds < _RINGING_SECONDS

        if is_audible:
            if (frame - last_stir) * frame_seconds > _QUIET_SECONDS:
                quiet_end = frame
            last_stir = frame

        if first == _NONE and is_audible and is_unmasked:
            if lead_start == _NONE or frame - last_audible > max(_LEAD_GAP_SHARE * gap_frames, 1):
                lead_start = frame
            last_audible = frame

        if contrast[row] > threshold and is_unmasked:
            was_open = first != _NONE
            if not was_open:
                first = max(lead_start, frame - most_lead_frames)
            if first != quiet_end or (frame - first) * frame_seconds > _LONGEST_WHOLE_SECONDS:
                old_end, new_start = _split_at_clear_sound(levels, first, frame - 1, rise_frames, pause_frames)
                if new_start != _NONE:
                    if was_open:
                        segments[count] = _trimmed(levels, first, min(last_audible, old_end))
                        count += 1
                    first = new_start
            last_loud = frame
            last_audible = frame
            lead_start = _NONE
            recent_peak = max(recent_peak, level[row])
        elif first != _NONE and is_audible:
            is_in_tail = is_unmasked and frame - last_loud < _TAIL_GAPS * gap_frames
            is_in_decay = is_ringing and level[row] > recent_peak - _DECAY_DB
            if is_in_tail or is_in_decay:
                last_audible = frame

        if first != _NONE and (frame - last_audible > gap_frames or frame - first >= longest_frames):
            segments[count] = _trimmed(levels, first, last_audible)
            count += 1
            first = _NONE

    if stream_ends and first != _NONE:
        segments[count] = _trimmed(levels, first, last_audible)
        count += 1
        first = _NONE
    return segments[:count], _Marks(first, last_loud, last_audible, lead_start, last_stir, quiet_end), recent_peak
