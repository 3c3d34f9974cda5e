"""The detector's state machine: from each frame's contrast and level to segments of frames.

A loud frame opens a segment, which reaches back over the faint frames that led up to it. Faint frames extend it, and
a long enough gap closes it. Its ends are then trimmed to the frames that are near its peak level.
"""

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

_SILENCE_DB = -300.0
_SPARE_LEVELS = 3  # places in the ring of levels beyond the longest segment
_NONE = -1  # in place of a frame number


class SegmentTracker:
    """Keeps the state machine's state from one block of frames to the next."""

    def __init__(self, frame_seconds: float, longest_seconds: float) -> None:
        self.frames_judged = 0
        self._frame_seconds = frame_seconds
        self._levels = np.empty(round(longest_seconds / frame_seconds) + _SPARE_LEVELS)
        # The open segment's first frame, the last loud frame, the last audible frame, and the start of a lead-in.
        self._marks = (_NONE, _NONE, _NONE, _NONE)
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
        first, _, last_audible, _ = self._marks
        if first == _NONE:
            return None
        return _trimmed(self._levels, first, last_audible)


@njit(nogil=True, cache=True)
def _trimmed(levels: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """Return a segment without the faint frames at its ends. Frame n's level is `levels[n % len(levels)]`."""
    peak = -np.inf
    for frame in range(first, last + 1):
        peak = max(peak, levels[frame % len(levels)])
    while levels[first % len(levels)] < peak - _ATTACK_DB:
        first += 1
    while levels[last % len(levels)] < peak - _DECAY_DB:
        last -= 1
    return first, last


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
    marks: tuple[int, int, int, int],
    recent_peak: float,
) -> tuple[np.ndarray, tuple[int, int, int, int], float]:
    """Run the state machine over one block, whose first frame is number `first_frame` of the stream.

    Returns the closed segments, shaped (segments, 2), and the new `marks` and `recent_peak`. The ring `levels` is
    updated in place.
    """
    first, last_loud, last_audible, lead_start = marks
    most_lead_frames = min(round(_LEAD_SECONDS / frame_seconds), len(levels) - _SPARE_LEVELS)
    longest_frames = len(levels) - _SPARE_LEVELS - 2  # an event reaches one frame beyond each end of its segment
    segments = np.empty((len(level) + 1, 2), np.int64)
    count = 0
    for row in range(len(level)):
        frame = first_frame + row
        levels[frame % len(levels)] = level[row]
        recent_peak -= _MASKING_FALL_DB * frame_seconds
        is_unmasked = level[row] > recent_peak - _MASKING_DB or contrast[row] > _NEVER_MASKED * threshold
        is_audible = contrast[row] > _AUDIBLE_SHARE * threshold
        is_ringing = last_audible == frame - 1 and (frame - last_loud) * frame_seconds < _RINGING_SECONDS

        if first == _NONE and is_audible and is_unmasked:
            if lead_start == _NONE or frame - last_audible > max(_LEAD_GAP_SHARE * gap_frames, 1):
                lead_start = frame
            last_audible = frame

        if contrast[row] > threshold and is_unmasked:
            if first == _NONE:
                first = max(lead_start, frame - most_lead_frames)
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
    return segments[:count], (first, last_loud, last_audible, lead_start), recent_peak
