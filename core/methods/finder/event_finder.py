"""Turning a stream's blocks into a model's events.

A model's finder gives the sounds of its classes, and the detector any others that stand out. A model that has no finder
names each sound that the detector cuts out.
"""

import math
from typing import NamedTuple

import numpy as np

from ...audio.channels import step_powers, strongest_channel
from ...audio.clip import Clip
from ...audio.history import History
from ...dataset.token import fitted_band
from ...dsp.activity import Activity
from ...dsp.detector import Detector, DetectorSettings
from ...dsp.event import Event
from ..model import Model
from .reporting import Reporter
from .search import LONGEST_BLOCK_SECONDS, Glimpse, Judge, Judged, Lookout, block_seconds

_LAG_SECONDS = 14  # an event's audio must still be held after the stream's first few seconds and one more block
_READY_SECONDS = 0.6  # once this much has been judged, the detector knows the background

_LEAST_DETECTOR_RATE = 16_000  # a telephone-band model's sounds are still easier to detect with their treble
_LOW_FREQUENCY_RATE = 8_000  # a model below this rate is for low sounds, which treble would only disturb

_BEFORE_SECONDS = 0.25  # a channel's power in an event is compared with its power over this long before it
_BEFORE_WEIGHT = 1.5  # above 1, so that a loud channel's chance swings do not count as a rise

# What follows a named event is measured in steps of this share of that event.
_STEP_SHARE = 0.1
_LEAST_STEPS = 3
_LEAST_POWER_SHARE = 0.25
_LEAST_RISE = 10


class Block(NamedTuple):
    """Part of a stream, of at most `EventFinder.block_seconds`. Both arrays are shaped (frames, channels)."""

    frames: np.ndarray
    resampled: np.ndarray
    """The same sound at `EventFinder.working_rate`."""
    activity: Activity | None
    """What the detector measured in it."""
    glimpse: Glimpse | None
    """What the finder's networks made of it."""
    last: bool
    """Whether the stream ends with it."""


class _Search(NamedTuple):
    """The parts that run a model's finder."""

    lookout: Lookout
    judge: Judge
    reporter: Reporter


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
        self.working_rate = _working_rate(model) if model else rate
        self._scores: dict[tuple[float, str], np.ndarray] = {}
        self._detector = Detector(self.working_rate, self.settings)
        self._window_seconds = model.stream_settings.window if model else 0
        self._windows_done = 0
        self._held_seconds = self._seconds_to_hold()
        self.history = History(self._held_seconds, rate, channels)
        self.block_seconds: float = LONGEST_BLOCK_SECONDS
        self._search: _Search | None = None
        if model is not None and model.finder is not None and not self.continuous:
            self.block_seconds = block_seconds(model.finder, channels)
            judge = Judge(model.finder, channels, self._held_seconds)
            self._search = _Search(
                Lookout(model.finder, channels), judge, Reporter(judge.opinion_of, self._is_another_sound)
            )

    def _seconds_to_hold(self) -> float:
        if self.model is None:
            return 1 / self.rate  # the history then only counts the frames
        if self.continuous:
            return self._window_seconds + _LAG_SECONDS
        # A detector event may have to wait for the end of a candidate that began within it.
        waiting_seconds = self.model.finder.design.longest_seconds if self.model.finder else 0
        return self.settings.longest + self.settings.gap + waiting_seconds + _LAG_SECONDS

    def prepare(self, frames: np.ndarray, resampled: np.ndarray, last: bool) -> Block:
        """Do the part of the work on a block that may run ahead of `push`, on another thread."""
        glimpse = self._search.lookout.push(resampled, last) if self._search else None
        activity = None if self.continuous else self._detector.measure(resampled, last)
        return Block(frames, resampled, activity, glimpse, last)

    def push(self, block: Block) -> list[Event]:
        """Return the events that this block completes, in order of their starts."""
        self.history.push(block.frames)
        self._scores.clear()
        if block.activity is None:
            return self._classified(self._new_windows(block.last))
        detected = self._detector.segment(block.activity, len(block.resampled), block.last)
        if self._search is None or block.glimpse is None:
            return self._classified(detected)

        judge = self._search.judge
        reporter = self._search.reporter
        judged = judge.push(block.resampled, block.glimpse, block.last)
        reporter.add([self._labelled(each) for each in judged], detected)
        if block.last:
            released = reporter.release(math.inf, math.inf, math.inf)
        else:
            released = reporter.release(judge.decided_seconds, self._detector_until(), self.history.seconds)
        reporter.forget_before(self.history.seconds - self._held_seconds)
        return [self._reported(each) for each in released]

    def change_model(self, model: Model) -> bool:
        """Go on with another model. Return False if it cuts the stream too differently for that."""
        old = self.settings
        new = model.stream_settings.detector
        same_detector = (old.low, old.high, old.longest, old.gap) == (new.low, new.high, new.longest, new.gap)
        same_windows = not self.continuous or model.stream_settings.window == self._window_seconds
        same_finder = self.continuous or (self.model is not None and model.finder is self.model.finder)
        same_rate = self.continuous or _working_rate(model) == self.working_rate
        if not (same_detector and same_windows and same_finder and same_rate):
            return False
        self.model = model
        self.settings = new
        self._detector.segmenter.settings = new
        return True

    @property
    def reported_until(self) -> float:
        """Every event that starts before this time has been reported."""
        if self.continuous:
            return self._windows_done * self._window_seconds
        if self._search is None:
            return self._detector_until()
        return min(self._detector_until(), self._search.judge.decided_seconds, self._search.reporter.first_waiting)

    @property
    def is_ready(self) -> bool:
        """False while the detector is still learning the background."""
        return self.continuous or self._detector.segmenter.seconds_judged > _READY_SECONDS

    def provisional(self) -> Event | None:
        """Return an answer for the sound that is still going on, or for the latest window.

        A finder answers only once it can name the sound.
        """
        if self._search is None:
            classified = self._classified(self._open_spans())
            return classified[0] if classified else None
        judged = [self._labelled(each) for each in self._search.judge.unfinished()]
        named = [self._reported(each) for each in judged if each.event.label]
        return named[-1] if named else None

    def frames_of(self, event: Event) -> np.ndarray:
        """Return an event's audio, shaped (frames, channels). It is held only until the next block."""
        return self.history.read(round(event.start * self.rate), round(event.end * self.rate))

    def scores_of(self, event: Event) -> np.ndarray:
        """Return the model's score for each class, for a classified event. They are held only until the next block."""
        return self._scores[event.start, event.best]

    def _open_spans(self) -> list[Event]:
        """Return the detector's event that is still going on, or the latest window, if there is one."""
        if self.continuous:
            now = self.history.seconds
            return [Event(now - self._window_seconds, now)] if now >= self._window_seconds else []
        event = self._detector.segmenter.open_event
        return [event] if event and event.duration >= self.settings.shortest else []

    def _detector_until(self) -> float:
        """Return the time before which no more of the detector's events, or rests of them, can start."""
        segmenter = self._detector.segmenter
        event = segmenter.open_event
        if event is None:
            return segmenter.seconds_judged
        return event.end if self._search and self._search.reporter.is_covered(event) else event.start

    def _is_another_sound(self, named: Event, rest: Event) -> bool:
        """Whether what follows a named event is about as loud, and rises out of a lull rather than ringing on."""
        step = max(round(_STEP_SHARE * named.duration * self.rate), 2)
        own, after = (step_powers(self.frames_of(each)[:, named.channel or 0], step) for each in (named, rest))
        if len(own) == 0 or len(after) < _LEAST_STEPS:
            return False
        peak = int(after.argmax())
        lull = min(own[-1], after[: peak + 1].min())
        return bool(after[peak] > _LEAST_POWER_SHARE * own.max() and after[peak] > _LEAST_RISE * lull)

    def _labelled(self, judged: Judged) -> Judged:
        event = judged.event
        assert self.model is not None
        return judged._replace(
            event=event.with_prediction(self.model.event_prediction(event.best, event.confidence or 0))
        )

    def _reported(self, judged: Judged) -> Event:
        """Return one of the finder's or the detector's events within the stream's length and band, with its channel."""
        event = judged.event
        self._scores[event.start, event.best] = judged.scores
        if event.channel is None:
            event = event._replace(channel=self._rising_channel(event, self.frames_of(event)))
        low, high = fitted_band(event.low, event.high, self.rate)
        return event._replace(end=min(event.end, self.history.seconds), low=low, high=high)

    def _classified(self, spans: list[Event]) -> list[Event]:
        """Return each span with its channel and the classifier's answer, leaving out any of digital silence."""
        if self.model is None:
            return spans
        events = []
        for span in spans:
            frames = self.frames_of(span)
            channel = self._rising_channel(span, frames)
            clip = Clip(frames[:, channel], self.rate)
            if clip.samples.any():
                scores = self.model.scores([self.model.features(clip)])
                [prediction] = self.model.decide(scores)
                event = span._replace(channel=channel).with_prediction(prediction)
                events.append(self._reported(Judged(event, scores[0])))
        return events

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


def _working_rate(model: Model) -> int:
    """Return the rate at which a model's finder and detector run. It ignores the stream's rate, and so do the events."""
    if model.finder is not None:
        return model.finder.design.framing.rate
    if model.method.rate < _LOW_FREQUENCY_RATE:
        return model.method.rate
    return max(model.method.rate, _LEAST_DETECTOR_RATE)
