"""The columns of the token table: how each is shown, and how it sorts."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from ....core.common.words import clock
from ....core.dataset.measurements import Measurements, known_measurements, level_unit, measure_all, time_of_day
from ....core.dataset.token import Token
from ...state import State
from ...widgets.table import Cell, Column
from ...widgets.token_list import label_cell


class TokenColumn(NamedTuple):
    shown: Column
    key: Callable[[Token], Any] | str
    """A token's sort key, or the name of one of its measurements."""


class Measurer(QObject):
    """Measures the tokens that are looked at, off the GUI thread."""

    measured = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._wanted: dict[Token, None] = {}
        self._unreadable: set[Token] = set()
        self._soon = QTimer(self, interval=40, singleShot=True)  # drawing and sounding the token come first
        self._soon.timeout.connect(self._measure)

    def of(self, token: Token) -> Measurements | None:
        found = known_measurements(token, self._state.cache)
        if found is None and token not in self._unreadable:
            self._wanted[token] = None
            self._soon.start()
        return found

    def _measure(self) -> None:
        tokens, self._wanted, cache = list(self._wanted)[-60:], {}, self._state.cache

        def done(measured: dict[Token, Measurements]) -> None:
            self._unreadable |= set(tokens) - set(measured)
            self.measured.emit()

        if self._state.project:
            self._state.jobs.run("measure", lambda progress: measure_all(tokens, cache, [], progress), done)


def token_columns(state: State, measurer: Measurer) -> list[TokenColumn]:
    def column(
        title: str, cell: Callable[[Token], Cell | str], key: Any, width: int, numeric: bool = False, tip: str = ""
    ) -> TokenColumn:
        def of_id(token_id: int) -> Cell | str:
            token = state.contents.tokens.get(token_id)
            return cell(token) if token else ""

        return TokenColumn(Column(title, of_id, width, numeric, tip), key)

    def measured(title: str, name: str, style: str, width: int, tip: str) -> TokenColumn:
        def cell(token: Token) -> str:
            found = measurer.of(token)
            return (
                ""
                if found is None
                else "–"
                if math.isnan(getattr(found, name))
                else format(getattr(found, name), style)
            )

        return column(title, cell, name, width, True, tip)

    def confidence(token: Token) -> str:
        value = state.proposal(token)[1]
        return "" if value is None else f"{value:.0%}"

    def began(token: Token) -> str:
        moment = time_of_day(token)
        return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""

    def band(token: Token) -> str:
        return "" if token.high is None else f"{token.low or 0:,.0f}–{token.high:,.0f}"

    def file(token: Token) -> str:
        return token.source or token.recording.name

    return [
        column("Recording", file, lambda t: (file(t).casefold(), t.start), 170),
        column(
            "Label", lambda t: label_cell(state, t), lambda t: (t.label or state.proposal(t)[0]).casefold(), 130
        ),
        column(
            "Sure",
            confidence,
            lambda t: state.proposal(t)[1] or 0,
            52,
            True,
            "The model's confidence in its proposal",
        ),
        column("Start", lambda t: clock(t.start, 3), lambda t: t.start, 92, True),
        column("Length s", lambda t: f"{t.duration:.3f}", lambda t: t.duration, 72, True),
        measured("Peak", "peak", ".1f", 56, "The level of the largest sample"),
        measured("RMS", "rms", ".1f", 56, "The level of the mean power"),
        measured("SEL", "exposure", ".1f", 56, "Exposure level: the energy, as the level of 1 s"),
        column(
            "Unit", lambda t: level_unit(t.recording).removeprefix("dB "), lambda t: level_unit(t.recording), 76
        ),
        measured("Peak Hz", "peak_frequency", ",.0f", 68, "The frequency with most power"),
        measured("Width Hz", "bandwidth", ",.0f", 72, "The band that holds the middle 90% of the power"),
        measured("SNR dB", "snr", ".1f", 62, "Against the second of sound on either side"),
        column("Note", lambda t: t.note, lambda t: t.note.casefold(), 140),
        column(
            "Group", lambda t: t.group, lambda t: t.group, 100, tip="Tokens of a group stay on one side of a split"
        ),
        column("Time of day", began, began, 150),
        column("Band Hz", band, lambda t: t.low or 0, 110, True),
    ]
