"""Live classification: an input, a listener and the event log, carrying on when the device comes and goes."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np

from ..audio.capture import Input, InputLost
from ..audio.clip import Clip
from ..audio.monitor import Monitor
from ..common.errors import EarmarkError
from ..common.parallel import serial_blas
from ..common.progress import SILENT, Progress
from ..dsp.bearing import ArraySettings, bearing
from ..dsp.noise import power
from ..methods.model import Model
from ..project.event_log import EventLog, LoggedEvent
from .listener import Event, Listener

_RETRY_SECONDS = 0.5
_GLANCE_SECONDS = 0.08  # between looks at a sound that is still going on
_ECHO_SECONDS = 0.6


def alert_sound() -> Clip:
    times = np.arange(7_200) / 48_000
    return Clip(
        np.concatenate(
            [0.4 * np.sin(2 * np.pi * hertz * times) * np.hanning(len(times)) for hertz in (880, 1_320)]
        ),
        48_000,
    )


class Live:
    """`run` belongs on a thread of its own, and calls back on it. Any other may set the public attributes."""

    def __init__(
        self,
        open_input: Callable[[], Input],
        model: Model,
        log: EventLog | None = None,
        heard: Callable[[Event, bool], object] = lambda event, final: None,
        logged: Callable[[int, LoggedEvent], object] = lambda number, event: None,
    ) -> None:
        self.model, self.continuous, self.array = model, False, ArraySettings()
        self.stopped = False
        self.monitor: Monitor | None = None
        self.listener: Listener | None = None
        self.offset = 0.0
        """The monitor's time at which the listener's began."""
        self.trouble = ""
        self.lost_seconds = 0.0
        """For how long the device was away."""
        self._open_input, self._log, self._heard, self._logged = open_input, log, heard, logged
        self._own_sounds: deque[list[float]] = deque(maxlen=64)

    def sounding(self) -> None:
        """Say that Earmark is playing something now. What starts during that is logged, but never named."""
        now = self.monitor.history.seconds if self.monitor else 0
        if self._own_sounds and now <= self._own_sounds[-1][1]:
            self._own_sounds[-1][1] = now + _ECHO_SECONDS
        else:
            self._own_sounds.append([now - 0.05, now + _ECHO_SECONDS])

    def run(self, progress: Progress = SILENT) -> None:
        source: Input | None = self._open_input()
        with serial_blas():  # so that a training run beside it cannot take every core
            while source:
                try:
                    with closing(source):
                        return self._follow(source, progress)
                except InputLost as error:
                    self.trouble = f"{error} Waiting for it to return."
                    source = self._wait_for_input(progress)
        return None

    def _wait_for_input(self, progress: Progress) -> Input | None:
        began, before = time.monotonic(), self.lost_seconds
        while not self.stopped:
            for _ in progress.quiet().each(range(10)):
                time.sleep(_RETRY_SECONDS / 10)
            self.lost_seconds = before + time.monotonic() - began
            try:
                return self._open_input()
            except EarmarkError:
                continue
        return None

    def _follow(self, source: Input, progress: Progress) -> None:
        self.monitor = monitor = Monitor(source)
        self._own_sounds.clear()
        listener, glanced, next_glance = None, None, 0.0
        try:
            while not self.stopped and (block := source.read()) is not None:
                progress.check()
                model = self.model
                if (
                    listener is None
                    or listener.continuous != self.continuous
                    or not (listener.model is model or listener.adopt(model))
                ):
                    self._finish(listener)
                    self.listener = listener = Listener(
                        source.rate, source.channels, model, continuous=self.continuous
                    )
                    self.offset, self.trouble = monitor.history.seconds, ""
                monitor.push(block)
                self._report(listener, listener.push(block))
                if (span := listener.open_span) and span != glanced and (began := time.monotonic()) >= next_glance:
                    glanced, event = span, listener.classify(span)
                    next_glance = began + max(
                        _GLANCE_SECONDS * (1 + 3 * self.continuous), 3 * (time.monotonic() - began)
                    )
                    if event:
                        self._heard(self._unless_own(event), False)
        finally:
            if not progress.cancelled:
                self._finish(listener)

    def _finish(self, listener: Listener | None) -> None:
        if listener and self.monitor:
            self._report(listener, listener.push(np.empty((0, self.monitor.source.channels)), last=True))

    def _unless_own(self, event: Event) -> Event:
        start, end = event.start + self.offset, event.end + self.offset
        own = any(
            first <= (end if self.continuous else start) and start <= last
            for first, last in list(self._own_sounds)
        )
        return event._replace(
            start=start,
            end=end,
            prediction=event.prediction and event.prediction._replace(label=event.prediction.label * (not own)),
        )

    def _report(self, listener: Listener, events: list[Event]) -> None:
        for event in map(self._unless_own, events):
            self._heard(event, True)
            if event.prediction is None or self._log is None:
                continue
            clip = Clip(event.frames[:, event.channel], listener.rate)
            row = LoggedEvent(
                time=datetime.now() - timedelta(seconds=listener.history.seconds + self.offset - event.start),
                seconds=clip.duration,
                **event.prediction._asdict(),
                level=10 * np.log10(power(clip.samples) + 1e-20),
                bearing=bearing(event.frames, listener.rate, self.array),
            )
            try:
                self._logged(self._log.add(row, clip), row)
                self.trouble = ""
            except EarmarkError as error:
                self.trouble = f"Events are not being saved: {error}"
