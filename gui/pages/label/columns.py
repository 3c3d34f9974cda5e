"""The columns of the token table: how each is shown, and how it sorts."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from ....core.common.words import clock
from ....core.dataset.measurements import Measurements, known_measurements, level_unit, measure_all, time_of_day
from ....core.dataset.token import Token
from ...jobs import Lane
from ...state import State
from ...widgets.table import Cell, Column
from ...widgets.token_list import label_cell

_MEASURING_DELAY_MS = 40  # drawing and playing the current token come first
_MAX_MEASURED_AT_ONCE = 60  # the latest requests; earlier ones have probably scrolled out of sight

SortKey = Callable[[Token], Any] | str
"""A function of a token, or the name of one of its `Measurements`."""


class TokenColumn(NamedTuple):
    """A column of a table whose rows are token ids, and the key by which it sorts."""

    column: Column
    sort_key: SortKey


class Measurer(QObject):
    """Measures the tokens that are looked at, off the GUI thread."""

    measured = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._lane = Lane(state.jobs, "measure")
        self._wanted: dict[Token, None] = {}  # an ordered set
        self._unreadable: set[Token] = set()
        self._timer = QTimer(self, interval=_MEASURING_DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self._measure_wanted)

    def request(self, token: Token) -> Measurements | None:
        """Return a token's measurements if they are known. Otherwise return None, and measure it soon."""
        found = known_measurements(token, self._state.cache)
        if found is None and token not in self._unreadable:
            self._wanted[token] = None
            self._timer.start()
        return found

    def _measure_wanted(self) -> None:
        tokens = list(self._wanted)[-_MAX_MEASURED_AT_ONCE:]
        self._wanted = {}
        cache = self._state.cache

        def done(measured: dict[Token, Measurements]) -> None:
            self._unreadable |= set(tokens) - set(measured)
            self.measured.emit()

        if self._state.project:
            self._lane.run(lambda progress: measure_all(tokens, cache, [], progress), done)


def token_columns(state: State, measurer: Measurer) -> list[TokenColumn]:
    """Return the columns of the token table, from left to right."""

    def column(
        title: str,
        cell: Callable[[Token], Cell | str],
        sort_key: SortKey,
        width: int,
        numeric: bool = False,
        tip: str = "",
    ) -> TokenColumn:
        def cell_of_id(token_id: int) -> Cell | str:
            token = state.contents.sounds.get(token_id)
            return cell(token) if token else ""

        return TokenColumn(Column(title, cell_of_id, width, numeric, tip), sort_key)

    def measured(title: str, name: str, number_format: str, width: int, tip: str) -> TokenColumn:
        def cell(token: Token) -> str:
            measurements = measurer.request(token)
            if measurements is None:
                return ""
            value = getattr(measurements, name)
            return "–" if math.isnan(value) else format(value, number_format)

        return column(title, cell, sort_key=name, width=width, numeric=True, tip=tip)

    def label_key(token: Token) -> str:
        if token.label:
            return token.label.casefold()
        proposed, _ = state.proposed_class(token)
        return proposed.casefold()

    def confidence_text(token: Token) -> str:
        _, confidence = state.proposed_class(token)
        return "" if confidence is None else f"{confidence:.0%}"

    def confidence_key(token: Token) -> float:
        _, confidence = state.proposed_class(token)
        return confidence or 0

    return [
        column("Recording", _file_name, _file_key, width=170),
        column("Label", lambda token: label_cell(state, token), label_key, width=130),
        column(
            "Sure",
            confidence_text,
            confidence_key,
            width=52,
            numeric=True,
            tip="The model's confidence in its proposal",
        ),
        column("Start", lambda token: clock(token.start, 3), lambda token: token.start, width=92, numeric=True),
        column("Length s", _length_text, lambda token: token.duration, width=72, numeric=True),
        measured("Peak", "peak", ".1f", width=56, tip="The level of the largest sample"),
        measured("RMS", "rms", ".1f", width=56, tip="The level of the mean power"),
        measured("SEL", "exposure", ".1f", width=56, tip="Exposure level: the energy, as the level of 1 s"),
        column("Unit", _unit_text, lambda token: level_unit(token.recording), width=76),
        measured("Peak Hz", "peak_frequency", ",.0f", width=68, tip="The frequency with most power"),
        measured("Width Hz", "bandwidth", ",.0f", width=72, tip="The band that holds the middle 90% of the power"),
        measured("SNR dB", "snr", ".1f", width=62, tip="Against the second of sound on either side"),
        column("Note", lambda token: token.note, lambda token: token.note.casefold(), width=140),
        column(
            "Group",
            lambda token: token.group,
            lambda token: token.group,
            width=100,
            tip="A model is never tested on one token of a group after training on another",
        ),
        column("Time of day", _time_of_day_text, _time_of_day_text, width=150),
        column("Band Hz", _band_text, lambda token: token.low or 0, width=110, numeric=True),
    ]


def _file_name(token: Token) -> str:
    return token.source or token.recording.name


def _file_key(token: Token) -> tuple[str, float]:
    return _file_name(token).casefold(), token.start


def _length_text(token: Token) -> str:
    return f"{token.duration:.3f}"


def _unit_text(token: Token) -> str:
    return level_unit(token.recording).removeprefix("dB ")


def _time_of_day_text(token: Token) -> str:
    moment = time_of_day(token)
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


def _band_text(token: Token) -> str:
    if token.high is None:
        return ""
    low = token.low or 0
    return f"{low:,.0f}–{token.high:,.0f}"
