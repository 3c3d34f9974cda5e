"""The detector: it finds any sound that stands out from the background, and needs no labels."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ..audio.sound import Sound, as_clip
from ..common.settings import Settings, setting
from .activity import Activity, ActivityMeter
from .event import Event
from .segmenting import SegmentTracker

# The contrast in dB that opens an event, at some sensitivities. Between them it is interpolated.
_THRESHOLD_AT_SENSITIVITY = {0: 30, 25: 9, 50: 3, 100: 1}

_HERTZ = {"unit": "Hz", "advanced": True, "least_means": "any"}
_SECONDS = {"unit": "s", "advanced": True}


class DetectorSettings(Settings):
    """What the detector counts as an event.

    Parameters
    ----------
    sensitivity : int
        From 0 to 100. Higher finds fainter sounds, and more strays.
    low, high : float
        The band to watch, in Hz. 0 sets no limit.
    shortest, longest : float
        In seconds. Briefer events are dropped, and longer ones are cut into pieces.
    gap : float
        Sounds that are closer together than this many seconds are one event.

    Examples
    --------
    >>> em.DetectorSettings(sensitivity=40, gap=0.1).gap
    0.1
    """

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
        sensitivities = list(_THRESHOLD_AT_SENSITIVITY.keys())
        thresholds = list(_THRESHOLD_AT_SENSITIVITY.values())
        return float(np.interp(self.sensitivity, sensitivities, thresholds))


class Segmenter:
    """Turns measured activity into events. It is cheap, so a preview can run it again for each setting."""

    def __init__(self, settings: DetectorSettings, frame_seconds: float) -> None:
        self.settings = settings
        self._frame_seconds = frame_seconds
        self._tracker = SegmentTracker(frame_seconds, settings.longest)

    def push(self, activity: Activity, last: bool = False) -> list[Event]:
        """Return the events that end within these frames. `last` says that the stream ends with them."""
        segments = self._tracker.push(activity, self.settings.threshold, self.settings.gap, last)
        events = [self._event(first_frame, last_frame) for first_frame, last_frame in segments]
        return [event for event in events if event.duration >= self.settings.shortest]

    @property
    def seconds_judged(self) -> float:
        """How much of the stream has been judged so far."""
        return self._tracker.frames_judged * self._frame_seconds

    @property
    def open_event(self) -> Event | None:
        """The event that has begun but not yet ended, as far as it goes."""
        segment = self._tracker.open_segment
        return self._event(*segment) if segment else None

    def _event(self, first_frame: int, last_frame: int) -> Event:
        # A frame's window reaches one hop to each side of its centre.
        start = max(first_frame - 1, 0) * self._frame_seconds
        end = (last_frame + 1) * self._frame_seconds
        return Event(start, end)


class Detector:
    """Cuts a stream into events. It finds the same ones whatever the size of the blocks."""

    def __init__(self, rate: int, settings: DetectorSettings) -> None:
        self._meter = ActivityMeter(rate, settings.low, settings.high)
        self.segmenter = Segmenter(settings, self._meter.frame_seconds)
        self._rate = rate
        self._frames_received = 0

    def push(self, frames: np.ndarray, last: bool = False) -> list[Event]:
        """Return the events that end within this block, which is shaped (frames, channels).

        `last` says that the stream ends with this block.
        """
        return self.segment(self.measure(frames, last), len(frames), last)

    def measure(self, frames: np.ndarray, last: bool) -> Activity:
        """Do the first half of `push`, which may run ahead of the second on another thread."""
        return self._meter.push(frames, last)

    def segment(self, activity: Activity, frame_count: int, last: bool) -> list[Event]:
        """Do the second half, for a block of so many frames."""
        self._frames_received += frame_count
        events = self.segmenter.push(activity, last)
        return cut_off_at(events, self._frames_received / self._rate)


def cut_off_at(events: list[Event], seconds: float) -> list[Event]:
    """Return the events with nothing left of them after `seconds`."""
    return [event._replace(end=min(event.end, seconds)) for event in events if event.start < seconds]


def detect(clip: Sound, settings: DetectorSettings | None = None, *, rate: int | None = None) -> list[Event]:
    """Find the sounds that stand out in a short recording. For long files and folders, use `scan`.

    Parameters
    ----------
    clip : str, Path, Clip or ndarray
        An audio file, a clip, or samples shaped (frames,) or (frames, channels).
    settings : DetectorSettings, optional
        The sensitivity, band and lengths.
    rate : int, optional
        The sample rate in Hz, if `clip` is an array.

    Returns
    -------
    list of Event
        In order of time. They have a start and an end in seconds, and no class.

    Examples
    --------
    >>> scene = em.write_demo_scene("scene.wav")
    >>> len(em.detect(scene)) > 9
    True
    """
    clip = as_clip(clip, rate)
    detector = Detector(clip.rate, settings or DetectorSettings())
    return detector.push(clip.samples[:, None], last=True)
