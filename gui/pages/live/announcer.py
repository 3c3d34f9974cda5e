"""Deciding which of the latest events the large displays show, and for how long."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from ....core.dsp.event import Event
from ...state import State
from .display import Bar, Verdict
from .log import bearing_text

_HOLD_SECONDS = 4.0
_ALERT_SECONDS = 2.0  # no other class takes the display from an alert for this long
_PROVISIONAL_SECONDS = 1.2  # an answer that is neither renewed nor confirmed goes after this long
_MOST_TOGETHER = 3
_CHECK_MS = 50


class _Heard(NamedTuple):
    event: Event
    bars: Sequence[Bar]
    at: float
    """By the monotonic clock."""
    alerting: bool = False

    @property
    def age(self) -> float:
        return time.monotonic() - self.at


def _overlap(one: Event, other: Event) -> bool:
    return one.start < other.end and other.start < one.end


class Announcer(QObject):
    """Shows a fresh alert; or else a sound that is going on; or else the last named one, with any that it overlaps.

    An unknown sound never takes a named one off the display.
    """

    changed = Signal()

    def __init__(self, state: State, displays: Sequence[Verdict]) -> None:
        super().__init__()
        self._state = state
        self._displays = displays
        self._named: list[_Heard] = []
        self._provisional: _Heard | None = None
        self._shown: _Heard | None = None
        self._timer = QTimer(self, interval=_CHECK_MS)
        self._timer.timeout.connect(self._update)

    @property
    def event_shown(self) -> Event | None:
        return self._shown.event if self._shown else None

    def show_provisional(self, event: Event, bars: Sequence[Bar]) -> None:
        if event.label:
            self._provisional = _Heard(event, bars, time.monotonic())
            self._update()

    def show_final(self, event: Event, bars: Sequence[Bar], alerting: bool) -> None:
        if self._provisional and self._provisional.event.start < event.end:
            self._provisional = None
        if event.label:
            self._named.append(_Heard(event, bars, time.monotonic(), alerting))
        self._update(force=bool(event.label))

    def clear(self) -> None:
        self._named = []
        self._provisional = None
        self._update()

    def _update(self, force: bool = False) -> None:
        self._named = [heard for heard in self._named if heard.age < _HOLD_SECONDS]
        if self._provisional and self._provisional.age >= _PROVISIONAL_SECONDS:
            self._provisional = None
        chosen = self._choose()
        if chosen is None:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        if chosen is not self._shown or force:
            self._shown = chosen
            self._show(chosen)
            self.changed.emit()

    def _choose(self) -> _Heard | None:
        for heard in reversed(self._named):
            if heard.alerting and heard.age < _ALERT_SECONDS:
                return heard
        if self._provisional:
            return self._provisional
        return self._named[-1] if self._named else None

    def _show(self, heard: _Heard | None) -> None:
        if heard is None:
            for display in self._displays:
                display.announce("", "")
            return
        event = heard.event
        labels = [event.label]
        details = [f"{event.confidence:.0%} sure"]
        if heard is self._provisional:
            details.insert(0, "so far")
        else:
            labels += [other.event.label for other in self._named if _overlap(event, other.event)]
        if event.bearing is not None:
            details.append(bearing_text(event.bearing))
        label = " + ".join(list(dict.fromkeys(labels))[:_MOST_TOGETHER])
        colour = self._state.colour(event.label)
        for display in self._displays:
            display.announce(label, " · ".join(details), heard.alerting, heard.bars, colour)
