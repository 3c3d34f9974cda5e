"""The one stream path: blocks → detector → model → events. Live input and a file on disk both go through it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr

from ..audio.clip import Clip, strongest_channel
from ..audio.history import History
from ..dsp.detector import Detector, DetectorSettings, Span
from ..methods.model import Model, Prediction

_SLICE_SECONDS = 2
_LAG_SECONDS = 6  # the detector's priming and a slice, during which an event's audio must still be held


class Event(NamedTuple):
    start: float
    end: float
    prediction: Prediction | None
    scores: np.ndarray
    frames: np.ndarray
    """Its audio, at the stream's own rate."""
    channel: int = 0


class Block(NamedTuple):
    frames: np.ndarray
    heard: np.ndarray
    """The same at the detector's rate."""
    last: bool


def detector_rate(model: Model | None, rate: int) -> int:
    """With a model it does not depend on the stream's rate, and so neither do the events."""
    return (
        rate
        if model is None
        else model.method.rate
        if model.method.rate < 8_000
        else max(model.method.rate, 16_000)
    )


class Listener:
    def __init__(
        self,
        rate: int,
        channels: int,
        model: Model | None,
        settings: DetectorSettings | None = None,
        continuous: bool = False,
    ) -> None:
        """`continuous` classifies fixed windows instead of events. `settings` replace the model's own."""
        self.model, self.rate, self.continuous = model, rate, continuous and model is not None
        self.settings = settings or (model.listening.detector if model else DetectorSettings())
        self._window = model.listening.window if model else 0
        heard_rate = detector_rate(model, rate)
        self._detector = Detector(heard_rate, self.settings)
        self._resampler = (
            None
            if heard_rate == rate or self.continuous
            else soxr.ResampleStream(rate, heard_rate, channels, quality="LQ")
        )
        held = self._window if self.continuous else self.settings.longest + self.settings.gap
        self.history = History((held + _LAG_SECONDS) if model else 1 / rate, rate, channels)
        self._windows = 0

    def adopt(self, model: Model) -> bool:
        """Carry on with another model, and no gap; or False if it needs a listener of its own."""
        old, new = self.settings, model.listening.detector
        same = (old.low, old.high, old.longest, old.gap) == (new.low, new.high, new.longest, new.gap)
        if same := same and detector_rate(model, self.rate) == detector_rate(self.model, self.rate):
            self.model, self.settings, self._detector.segmenter.settings = model, new, new
        return same

    def blocks(self, frames: np.ndarray, last: bool = False) -> Iterator[Block]:
        """The first half of `push`. It may run ahead of `hear`, on another thread."""
        step = _SLICE_SECONDS * self.rate
        for first in range(0, max(len(frames), 1), step):
            part, ending = (
                np.ascontiguousarray(frames[first : first + step], np.float32),
                last and first + step >= len(frames),
            )
            yield Block(part, self._resampler.resample_chunk(part, ending) if self._resampler else part, ending)

    def hear(self, block: Block) -> list[Event]:
        self.history.push(block.frames)
        spans = self._full_windows(block.last) if self.continuous else self._detector.push(block.heard, block.last)
        return [event for span in spans if (event := self.classify(span))]

    def push(self, frames: np.ndarray, last: bool = False) -> list[Event]:
        """The events that these (frames, channels) bring to an end. `last` says that the stream ends with them."""
        return [event for block in self.blocks(frames, last) for event in self.hear(block)]

    @property
    def is_ready(self) -> bool:
        """False while the detector is still learning the background."""
        return self.continuous or self._detector.segmenter.now > 0.6

    @property
    def open_span(self) -> Span | None:
        """The sound that has not been closed yet, for a provisional class."""
        now = self.history.seconds
        if self.continuous:
            return Span(now - self._window, now) if now >= self._window else None
        span = self._detector.segmenter.open_event
        return span if span and span.end - span.start >= self.settings.shortest else None

    def classify(self, span: Span) -> Event | None:
        """None for digital silence."""
        model, frames = self.model, self.history.read(round(span.start * self.rate), round(span.end * self.rate))
        if model is None:
            return Event(*span, None, np.empty(0), frames[:0])
        channel = self._rising_channel(frames, round(span.start * self.rate))
        clip = Clip(frames[:, channel], self.rate)
        if not clip.samples.any():
            return None
        scores = model.scores([model.method.features(clip)])
        return Event(
            span.start, min(span.end, self.history.seconds), next(model.decide(scores)), scores[0], frames, channel
        )

    def _rising_channel(self, frames: np.ndarray, start: int) -> int:
        """The one that gained most power over the moment before; the loudest may hold only hiss."""
        before = self.history.read(start - self.rate // 4, start) if frames.shape[1] > 1 else frames[:0]
        if self.continuous or len(before) == 0 or len(frames) == 0:
            return strongest_channel(frames)
        return int(np.argmax(frames.var(axis=0) - 1.5 * before.var(axis=0)))

    def _full_windows(self, last: bool) -> list[Span]:
        """At the end, what is left counts if it is half a window, or all that there was."""
        now, first = self.history.seconds, self._windows
        self._windows = max(int(now / self._window + 0.5 * last), int(last))
        return [Span(n * self._window, min((n + 1) * self._window, now)) for n in range(first, self._windows)]
