"""Turning a stream's blocks into a model's events: the detector cuts out each sound, and the model names it."""

from typing import NamedTuple

import numpy as np

from ...audio.channels import strongest_channel
from ...audio.clip import Clip
from ...audio.history import History
from ...dsp.detector import Detector, DetectorSettings
from ...dsp.event import Event
from ..model import Model

LONGEST_BLOCK_SECONDS = 2
_LAG_SECONDS = 6  # an event's audio must still be held after the detector's first 3 s and one more block
_READY_SECONDS = 0.6  # once this much has been judged, the detector knows the background

_LEAST_DETECTOR_RATE = 16_000  # a telephone-band model's sounds are still easier to detect with their treble
_LOW_FREQUENCY_RATE = 8_000  # a model below this rate is for low sounds, which treble would only disturb

_BEFORE_SECONDS = 0.25  # a channel's power in an event is compared with its power over this long before it
_BEFORE_WEIGHT = 1.5  # above 1, so that a loud channel's chance swings do not count as a rise


class Block(NamedTuple):
    """Part of a stream, of at most `LONGEST_BLOCK_SECONDS`. Both arrays are shaped (frames, channels)."""

    frames: np.ndarray
    detector_frames: np.ndarray
    """The same sound at `EventFinder.detector_rate`."""
    last: bool
    """Whether the stream ends with it."""


class EventFinder:
    """Keeps the stream's recent audio and the detector's state. Its events do not depend on the blocks' sizes."""

    def __init__(
        self, rate: int, channels: int, model: Model | None, settings: DetectorSettings | None, continuous: bool
    ) -> None:
        """`settings` replace the model's own. `continuous` classifies fixed windows, and needs a model."""
        self.rate = rate
        self.model = model
        self.settings = settings or (model.stream_settings.detector if model else DetectorSettings())
        self.continuous = continuous and model is not None
        self.detector_rate = _detector_rate(model) if model else rate
        self._scores_by_start: dict[float, np.ndarray] = {}
        self._detector = Detector(self.detector_rate, self.settings)
        self._window_seconds = model.stream_settings.window if model else 0
        self._windows_done = 0
        self.history = History(self._seconds_to_hold(), rate, channels)

    def _seconds_to_hold(self) -> float:
        if self.model is None:
            return 1 / self.rate  # the history then only counts the frames
        if self.continuous:
            return self._window_seconds + _LAG_SECONDS
        return self.settings.longest + self.settings.gap + _LAG_SECONDS

    def push(self, block: Block) -> list[Event]:
        """Return the events that end within this block."""
        self.history.push(block.frames)
        self._scores_by_start.clear()
        if self.continuous:
            unnamed = self._new_windows(block.last)
        else:
            unnamed = self._detector.push(block.detector_frames, block.last)
        classified = [self.classify(event) for event in unnamed]
        return [event for event in classified if event is not None]

    def change_model(self, model: Model) -> bool:
        """Go on with another model, without a gap. Return False if it cuts the stream too differently for that."""
        old = self.settings
        new = model.stream_settings.detector
        same_detector = (old.low, old.high, old.longest, old.gap) == (new.low, new.high, new.longest, new.gap)
        same_windows = not self.continuous or model.stream_settings.window == self._window_seconds
        if not (same_detector and same_windows and _detector_rate(model) == self.detector_rate):
            return False
        self.model = model
        self.settings = new
        self._detector.segmenter.settings = new
        return True

    @property
    def is_ready(self) -> bool:
        """False while the detector is still learning the background."""
        return self.continuous or self._detector.segmenter.seconds_judged > _READY_SECONDS

    @property
    def open_event(self) -> Event | None:
        """The sound that is still going on, or the latest window. Classifying it gives a provisional answer."""
        if self.continuous:
            now = self.history.seconds
            return Event(now - self._window_seconds, now) if now >= self._window_seconds else None
        event = self._detector.segmenter.open_event
        return event if event and event.duration >= self.settings.shortest else None

    def frames_of(self, event: Event) -> np.ndarray:
        """Return an event's audio, shaped (frames, channels). It is held only until the next block."""
        return self.history.read(round(event.start * self.rate), round(event.end * self.rate))

    def scores_of(self, event: Event) -> np.ndarray:
        """Return the model's score for each class, for a classified event. They are held only until the next block."""
        return self._scores_by_start[event.start]

    def classify(self, event: Event) -> Event | None:
        """Return the event with its channel and the model's answer, or None if it is digital silence."""
        if self.model is None:
            return event
        frames = self.frames_of(event)
        channel = self._rising_channel(event, frames)
        clip = Clip(frames[:, channel], self.rate)
        if not clip.samples.any():
            return None
        scores = self.model.scores([self.model.features(clip)])
        self._scores_by_start[event.start] = scores[0]
        [prediction] = self.model.decide(scores)
        end = min(event.end, self.history.seconds)
        return event._replace(end=end, channel=channel).with_prediction(prediction)

    def _rising_channel(self, event: Event, frames: np.ndarray) -> int:
        """Return the channel that gained most power when the event began. The loudest one may hold only hiss."""
        if self.continuous or frames.shape[1] == 1 or len(frames) == 0:
            return strongest_channel(frames)
        first = round(event.start * self.rate)
        before = self.history.read(first - int(_BEFORE_SECONDS * self.rate), first)
        if len(before) == 0:
            return strongest_channel(frames)
        return int(np.argmax(frames.var(axis=0) - _BEFORE_WEIGHT * before.var(axis=0)))

    def _new_windows(self, stream_ends: bool) -> list[Event]:
        """Return the fixed windows that have filled since the last block."""
        now = self.history.seconds
        windows = now / self._window_seconds
        # At the end, what is left counts if it is half a window, or all that there was.
        total = max(int(windows + 0.5), 1) if stream_ends else int(windows)
        events = []
        for number in range(self._windows_done, total):
            end = min((number + 1) * self._window_seconds, now)
            events.append(Event(number * self._window_seconds, end))
        self._windows_done = total
        return events


def _detector_rate(model: Model) -> int:
    """Return the rate at which a model's detector runs. It ignores the stream's rate, and so do the events."""
    if model.method.rate < _LOW_FREQUENCY_RATE:
        return model.method.rate
    return max(model.method.rate, _LEAST_DETECTOR_RATE)
