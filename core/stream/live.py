"""Live classification: an input, a listener and the event log. It carries on when the device comes and goes."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ..audio.capture import Input, InputLost
from ..audio.clip import Clip
from ..audio.monitor import Monitor
from ..common.errors import EarmarkError
from ..common.parallel import serial_blas
from ..common.progress import SILENT, Progress
from ..dsp.bearing import ArraySettings, bearing
from ..dsp.event import Event
from ..dsp.noise import power
from ..methods.model import Model
from ..project.event_log import EventLog, LogEntry
from .listener import Listener
from .room import ECHO_SECONDS, RoomRecorder

_RETRY_SECONDS = 0.5  # between attempts to open a device that has gone
_CANCEL_CHECK_SECONDS = 0.05
_LEAD_IN_SECONDS = 8  # a new model's listener learns the background from so much of what the old one heard
_MOST_REMEMBERED_EVENTS = 256  # for telling whether a new listener's event was reported by an old one
_SAME_SOUND_SHARE = 0.5  # two events are one sound if they share this much of the shorter
_CONTEXT_SECONDS = 1  # logged before an event, because a finder learns a correction against what preceded it

# A sound that is still going on gets a provisional class this often.
_PROVISIONAL_SECONDS = 0.08
_PROVISIONAL_WINDOW_SECONDS = 0.32
_PROVISIONAL_TIME_SHARE = 1 / 3  # less often if that would take more than this share of the time

_PLAYBACK_LEAD_SECONDS = 0.05  # the detector may start an event this long before the sound
_MOST_PLAYBACKS = 64

_ALERT_RATE = 48_000
_ALERT_TONES_HERTZ = [880, 1_320]
_ALERT_TONE_SECONDS = 0.15
_ALERT_LEVEL = 0.4


def alert_sound() -> Clip:
    """Return two short rising beeps."""
    times = np.arange(round(_ALERT_TONE_SECONDS * _ALERT_RATE)) / _ALERT_RATE
    envelope = _ALERT_LEVEL * np.hanning(len(times))
    tones = [envelope * np.sin(2 * np.pi * hertz * times) for hertz in _ALERT_TONES_HERTZ]
    return Clip(np.concatenate(tones), _ALERT_RATE)


@dataclass
class _Playback:
    """A stretch of the input's time during which Earmark's own sound may be in it."""

    start: float
    end: float


class Live:
    """`run` belongs on a thread of its own, and calls back on it.

    Any other thread may set `model`, `continuous`, `array`, `room` and `stopped`, and read the other attributes.
    """

    def __init__(
        self,
        open_input: Callable[[], Input],
        model: Model,
        log: EventLog | None = None,
        on_event: Callable[[Event, np.ndarray, bool], object] = lambda event, scores, is_final: None,
        on_logged: Callable[[LogEntry], object] = lambda entry: None,
    ) -> None:
        """`on_event` is given each event, its score for each class, and whether it is final or still going on."""
        self.model = model
        self.continuous = False
        self.array = ArraySettings()
        self.room: RoomRecorder | None = None
        """It is passed the input too, and is stopped if the input ends or is lost."""
        self.stopped = False
        self.monitor: Monitor | None = None
        self.listener: Listener | None = None
        self.trouble = ""
        """What is wrong at the moment, as a sentence."""
        self.lost_seconds = 0.0
        """For how long the device has been away, in all."""
        self._open_input = open_input
        self._log = log
        self._on_event = on_event
        self._on_logged = on_logged
        self._listener_start = 0.0  # in the monitor's time, since a new model may need a new listener
        self._reported_until = 0.0  # also in that time; earlier sounds were reported by the listener before
        self._reported: deque[Event] = deque(maxlen=_MOST_REMEMBERED_EVENTS)
        self._reported_before: list[Event] = []  # by earlier listeners, and maybe heard again by this one
        self._playbacks: deque[_Playback] = deque(maxlen=_MOST_PLAYBACKS)
        self._last_provisional: Event | None = None
        self._next_provisional_time = 0.0

    def note_own_playback(self) -> None:
        """Say that Earmark is playing something now. A sound that starts during that is logged, but never named."""
        now = self.monitor.history.seconds if self.monitor else 0
        if self._playbacks and now <= self._playbacks[-1].end:
            self._playbacks[-1].end = now + ECHO_SECONDS
        else:
            self._playbacks.append(_Playback(now - _PLAYBACK_LEAD_SECONDS, now + ECHO_SECONDS))
        if room := self.room:
            room.note_own_playback()

    def run(self, progress: Progress = SILENT) -> None:
        """Listen until the input ends, `stopped` is set, or `progress` is cancelled."""
        try:
            with serial_blas():  # so that a training run beside it cannot take every core
                self._listen_to_each_input(progress)
        finally:
            self._stop_room()

    def _listen_to_each_input(self, progress: Progress) -> None:
        source: Input | None = self._open_input()
        while source is not None:
            try:
                with closing(source):
                    self._listen_to(source, progress)
                return
            except InputLost as error:
                self.trouble = f"{error} Waiting for it to return."
                self._stop_room(str(error))
                source = self._wait_for_input(progress)

    def _stop_room(self, problem: str = "") -> None:
        if room := self.room:
            room.stop(problem)

    def _wait_for_input(self, progress: Progress) -> Input | None:
        """Return the input once it can be opened again, or None if listening is stopped first."""
        began = time.monotonic()
        lost_before = self.lost_seconds
        while not self.stopped:
            retry_time = time.monotonic() + _RETRY_SECONDS
            while time.monotonic() < retry_time:
                progress.check()
                time.sleep(_CANCEL_CHECK_SECONDS)
            self.lost_seconds = lost_before + time.monotonic() - began
            try:
                return self._open_input()
            except EarmarkError:
                continue
        return None

    def _listen_to(self, source: Input, progress: Progress) -> None:
        monitor = Monitor(source)
        self.monitor = monitor
        self._playbacks.clear()
        self._reported.clear()
        listener = None
        try:
            while not self.stopped:
                frames = source.read()
                if frames is None:
                    break
                progress.check()
                if listener is None or not self._can_go_on(listener):
                    listener = self._next_listener(listener, monitor)
                monitor.push(frames)
                if room := self.room:
                    room.push(frames, source.rate)
                self._push(listener, frames)
                self._report_provisional(listener)
        finally:
            if not progress.cancelled:
                self._end_stream(listener)

    def _can_go_on(self, listener: Listener) -> bool:
        """Hand the listener the current model if it is new. Return False if a new listener is needed."""
        finder = listener.finder
        model = self.model
        if finder.continuous != self.continuous:
            return False
        return finder.model is model or finder.change_model(model)

    def _next_listener(self, old: Listener | None, monitor: Monitor) -> Listener:
        """Start a listener for the current model. It hears the last few seconds again, so that no sound is lost."""
        source = monitor.source
        new = Listener(source.rate, source.channels, self.model, continuous=self.continuous)
        now = monitor.history.seconds
        again = np.empty((0, source.channels), np.float32)
        if old is None or old.finder.continuous or new.finder.continuous:
            self._end_stream(old)
            self._reported_until = now
            self._reported_before = []
        else:
            reported_until = old.finder.reported_until
            self._reported_until = max(self._reported_until, self._listener_start + reported_until)
            self._reported_before = list(self._reported)
            history = old.finder.history
            again = history.read(round((reported_until - _LEAD_IN_SECONDS) * source.rate), history.frames)
        self._listener_start = now - len(again) / source.rate
        self.listener = new
        self.trouble = ""
        self._push(new, again)
        return new

    def _end_stream(self, listener: Listener | None) -> None:
        """Report the sound that is still going on, if there is one."""
        if listener:
            self._push(listener, np.empty((0, listener.channels)), last=True)

    def _push(self, listener: Listener, frames: np.ndarray, last: bool = False) -> None:
        for block in listener.blocks(frames, last):
            for event in listener.finder.push(block):
                if self._is_new(event.shifted(self._listener_start)):
                    self._report_final(listener, event)

    def _is_new(self, event: Event) -> bool:
        """Whether no earlier listener dealt with a sound. Two models may cut the same sound quite differently."""
        if event.end <= self._reported_until:
            return False
        for earlier in self._reported_before:
            shared_seconds = min(event.end, earlier.end) - max(event.start, earlier.start)
            is_same_time = shared_seconds > _SAME_SOUND_SHARE * min(event.duration, earlier.duration)
            is_other_class = bool(event.label and earlier.label) and event.label != earlier.label
            was_still_to_come = is_other_class and event.start >= self._reported_until
            if is_same_time and not was_still_to_come:
                return False
        return True

    def _report_provisional(self, listener: Listener) -> None:
        finder = listener.finder
        began = time.monotonic()
        if began < self._next_provisional_time:
            return
        event = finder.provisional()
        seconds_taken = time.monotonic() - began
        interval = _PROVISIONAL_WINDOW_SECONDS if finder.continuous else _PROVISIONAL_SECONDS
        self._next_provisional_time = began + max(interval, seconds_taken / _PROVISIONAL_TIME_SHARE)
        if event and event != self._last_provisional and self._is_new(event.shifted(self._listener_start)):
            self._last_provisional = event
            self._on_event(self._as_reported(event), finder.scores_of(event), False)

    def _report_final(self, listener: Listener, event: Event) -> None:
        finder = listener.finder
        frames = finder.frames_of(event)
        clip = Clip(frames[:, event.channel or 0], listener.rate)
        measured = event._replace(
            time=datetime.now() - timedelta(seconds=finder.history.seconds - event.start),
            level=float(10 * np.log10(power(clip.samples) + 1e-20)),
            bearing=bearing(frames, listener.rate, self.array),
        )
        reported = self._as_reported(measured)
        self._reported.append(reported)
        self._on_event(reported, finder.scores_of(event), True)
        if self._log is None:
            return
        with_context = finder.frames_of(event._replace(start=event.start - _CONTEXT_SECONDS))
        logged_clip = Clip(with_context[:, event.channel or 0], listener.rate)
        try:
            self._on_logged(self._log.add(reported, logged_clip))
            self.trouble = ""
        except EarmarkError as error:
            self.trouble = f"Events are not being saved: {error}"

    def _as_reported(self, event: Event) -> Event:
        """Return a listener's event in the monitor's time, and with no label if it may be Earmark's own sound."""
        event = event.shifted(self._listener_start)
        # An event is suspect if it starts during playback. A fixed window is if any of it lies there.
        suspect_until = event.end if self.continuous else event.start
        for playback in list(self._playbacks):  # a copy, since another thread appends to them
            if playback.start <= suspect_until and event.start <= playback.end:
                return event._replace(label="")
        return event
