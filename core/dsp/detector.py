"""The event detector: it cuts a stream into sounds, the same ones at any block size."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit
from pydantic import model_validator

from ..audio.clip import Clip
from ..common.settings import Settings, setting
from .activity import Activity, ActivityMeter

_ATTACK_DB = 30.0  # an event starts at its first frame within this of its peak
_DECAY_DB = 45.0  # and ends at its last frame within this
_AUDIBLE = 0.25  # of the threshold: the contrast that extends an event, or leads up to one
_LEAD_SECONDS = 1.0
_RINGING_SECONDS = 0.25
# A faint sound soon after a much louder one is a stray, such as the hand moving away.
_SHADOW_DB = 26.0
_SHADOW_FADES = 4.0  # dB a second
_UNSHADOWED = 10.0  # times the threshold: a contrast at which no sound is faint

_HERTZ = {"unit": "Hz", "advanced": True, "least_means": "any"}
_SECONDS = {"unit": "s", "advanced": True}


class DetectorSettings(Settings):
    sensitivity: int = setting(50, "Sensitivity", "Higher finds fainter sounds, and more strays.", 0, 100)
    low: float = setting(0.0, "Lowest", "Ignore what is below this frequency.", 0, 384_000, **_HERTZ)
    high: float = setting(0.0, "Highest", "Ignore what is above this frequency.", 0, 384_000, **_HERTZ)
    shortest: float = setting(0.0, "Shortest", "Briefer events are dropped.", 0, 60, least_means="any", **_SECONDS)
    longest: float = setting(15.0, "Longest", "Longer events are cut into pieces.", 0.05, 60, **_SECONDS)
    gap: float = setting(0.5, "Merge gap", "Sounds closer together than this are one event.", 0, 10, **_SECONDS)

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        if 0 < self.high <= self.low:
            raise ValueError("the highest frequency must be above the lowest")
        if self.shortest >= self.longest:
            raise ValueError("the longest event must be longer than the shortest")
        return self

    @property
    def threshold(self) -> float:
        """The contrast in dB that opens an event."""
        return float(np.interp(self.sensitivity, [0, 25, 50, 100], [30, 9, 3, 1]))


class Span(NamedTuple):
    start: float
    end: float


class Segmenter:
    """Turns activity into events. It is cheap, so a preview can run it again for each setting."""

    def __init__(self, settings: DetectorSettings, frame_seconds: float) -> None:
        self.settings, self._frame_seconds = settings, frame_seconds
        self._levels = np.empty(round(settings.longest / frame_seconds) + 3)
        # The next frame; the open event's first, last loud and last frames; the start of a faint lead-in.
        self._frames = np.array([0, -1, -1, -1, -1])
        self._recent_peak = np.full(1, -300.0)

    def push(self, activity: Activity, last: bool = False) -> list[Span]:
        found = np.empty((len(activity.level) + 1, 2), np.int64)
        limits = self.settings.threshold, self.settings.gap / self._frame_seconds, self._frame_seconds
        count = _segment(*activity, *limits, last, self._levels, self._frames, self._recent_peak, found)
        spans = (self._span(*frames) for frames in found[:count].tolist())
        return [span for span in spans if span.end - span.start >= self.settings.shortest]

    @property
    def now(self) -> float:
        """How much of the stream has been judged, in seconds."""
        return float(self._frames[0] * self._frame_seconds)

    @property
    def open_event(self) -> Span | None:
        """The event so far that has not ended yet."""
        _, first, _, last, _ = self._frames.tolist()
        return self._span(*_trimmed(self._levels, first, last)) if first >= 0 else None

    def _span(self, first: int, last: int) -> Span:
        return Span(max(first - 1, 0) * self._frame_seconds, (last + 1) * self._frame_seconds)


class Detector:
    def __init__(self, rate: int, settings: DetectorSettings) -> None:
        self._meter = ActivityMeter(rate, settings.low, settings.high)
        self.segmenter = Segmenter(settings, self._meter.frame_seconds)
        self._rate, self._samples = rate, 0

    def push(self, frames: np.ndarray, last: bool = False) -> list[Span]:
        """The events that these (frames, channels) bring to an end. `last` says that the stream ends with them."""
        self._samples += len(frames)
        return cut_to(self.segmenter.push(self._meter.push(frames, last), last), self._samples / self._rate)


def cut_to(spans: list[Span], end: float) -> list[Span]:
    return [Span(span.start, min(span.end, end)) for span in spans if span.start < end]


def detect(clip: Clip, settings: DetectorSettings | None = None) -> list[Span]:
    return Detector(clip.rate, settings or DetectorSettings()).push(clip.samples[:, None], last=True)


@njit(nogil=True, cache=True)
def _trimmed(levels: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """`levels` is a ring, indexed by frame."""
    peak = -np.inf
    for frame in range(first, last + 1):
        peak = max(peak, levels[frame % len(levels)])
    while levels[first % len(levels)] < peak - _ATTACK_DB:
        first += 1
    while levels[last % len(levels)] < peak - _DECAY_DB:
        last -= 1
    return first, last


@njit(nogil=True, cache=True)
def _segment(
    contrast: np.ndarray,
    level: np.ndarray,
    threshold: float,
    gap: float,
    frame_seconds: float,
    ending: bool,
    levels: np.ndarray,
    frames: np.ndarray,
    recent_peak: np.ndarray,
    found: np.ndarray,
) -> int:
    """A loud frame opens an event, back to the faint ones that led up to it; a gap closes it."""
    frame, first, loud_at, last, lead = frames[0], frames[1], frames[2], frames[3], frames[4]
    count, reach = 0, min(round(_LEAD_SECONDS / frame_seconds), len(levels) - 3)
    for row in range(len(level)):
        levels[frame % len(levels)] = level[row]
        recent_peak[0] -= _SHADOW_FADES * frame_seconds
        clear = level[row] > recent_peak[0] - _SHADOW_DB or contrast[row] > _UNSHADOWED * threshold
        audible = contrast[row] > _AUDIBLE * threshold
        ringing = last == frame - 1 and (frame - loud_at) * frame_seconds < _RINGING_SECONDS
        if first < 0 and audible and clear:
            lead = frame if lead < 0 or frame - last > max(0.8 * gap, 1) else lead
            last = frame
        if contrast[row] > threshold and clear:
            first = max(lead, frame - reach) if first < 0 else first
            loud_at, last, lead = frame, frame, -1
            recent_peak[0] = max(recent_peak[0], level[row])
        elif (
            first >= 0
            and audible
            and ((clear and frame - loud_at < 2 * gap) or (ringing and level[row] > recent_peak[0] - _DECAY_DB))
        ):
            last = frame
        if first >= 0 and (frame - last > gap or frame - first >= len(levels) - 5):
            found[count] = _trimmed(levels, first, last)
            count, first = count + 1, -1
        frame += 1
    if ending and first >= 0:
        found[count] = _trimmed(levels, first, last)
        count, first = count + 1, -1
    frames[0], frames[1], frames[2], frames[3], frames[4] = frame, first, loud_at, last, lead
    return count
