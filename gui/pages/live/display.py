"""A large display of the latest class, readable from across a room, with bars for the best scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...state import State
from ...theme import faded, theme

_MOST_BARS = 5
_BARS_WIDTH = 240  # pixels
_MOST_BAR_CHARACTERS = 40
_MOST_LABEL_CHARACTERS = 60
_ALERT_COLOUR = "#D50000"
_TINY = 1e-12  # avoids dividing by zero when all the scores are equal


class Bar(NamedTuple):
    """A class's name, and the length of its score bar from 0 to 1."""

    name: str
    length: float


def score_bars(classes: tuple[str, ...], scores: np.ndarray, from_finder: bool) -> list[Bar]:
    """Return bars for the best scores.

    A finder's run from 0 to 1. A classifier's have no scale, so the lowest is drawn empty and the highest full; it
    may also have one for the background.
    """
    lengths = scores if from_finder else (scores - scores.min()) / (np.ptp(scores) + _TINY)
    names = (*classes, "background")
    best_first = np.argsort(-lengths)
    return [Bar(names[index], float(lengths[index])) for index in best_first[:_MOST_BARS]]


class Verdict(QWidget):
    """Shows the latest class (`label`) above a line of `detail`, or the `idle` message when there is no class.

    As a window of its own it is the full-screen display, which has no score bars.
    """

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.label = ""
        self.detail = ""
        self.idle = ""
        self.alerting = False
        self.bars: Sequence[Bar] = ()
        self._colour = ""
        self.setAccessibleName("Latest class")
        self.setMinimumHeight(120)

    def announce(
        self, label: str, detail: str, alerting: bool = False, bars: Sequence[Bar] = (), colour: str = ""
    ) -> None:
        """Show a class, on red if `alerting`. An empty label brings back the idle message."""
        self.label = label
        self.detail = detail
        self.alerting = alerting
        self.bars = bars
        self._colour = colour or self._state.colour(label)
        self.setAccessibleDescription(label)
        self.update()

    def show_idle(self, message: str) -> None:
        """Set the message that shows while there is no class."""
        if message != self.idle:
            self.idle = message
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isWindow() and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        has_bars = not self.isWindow()
        width = self.width() - _BARS_WIDTH if has_bars else self.width()
        area = QRectF(0, 0, width, self.height())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.base))
            painter.fillRect(area, QColor(theme.colours.panel))
            if not self.label:
                painter.setPen(QColor(theme.colours.muted))
                self._paint_caption(painter, area, self.idle)
                return
            if has_bars:
                self._paint_bars(painter, left=area.right())
            self._paint_class(painter, area)

    def _paint_bars(self, painter: QPainter, left: float) -> None:
        row_height = self.height() / _MOST_BARS
        painter.setPen(QColor(theme.colours.text))
        for position, bar in enumerate(self.bars):
            full = QRectF(left + 8, position * row_height + 2, _BARS_WIDTH - 8, row_height - 4)
            filled = QRectF(full.left(), full.top(), bar.length * full.width(), full.height())
            painter.fillRect(filled, faded(self._state.colour(bar.name), 0.5))
            name = bar.name[:_MOST_BAR_CHARACTERS]
            painter.drawText(full.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)

    def _paint_class(self, painter: QPainter, area: QRectF) -> None:
        """Fill the area with the class's colour or the alert's, and write the class above its detail."""
        if self.alerting:
            painter.fillRect(area, QColor(_ALERT_COLOUR))
            painter.setPen(QColor("white"))
        else:
            painter.fillRect(area, faded(self._colour, 0.4))
            painter.setPen(QColor(theme.colours.text))
        detail_area = area.adjusted(0, area.height() * 0.72, 0, 0)
        self._paint_caption(painter, detail_area, self.detail)

        label = self.label[:_MOST_LABEL_CHARACTERS]
        size_for_height = area.height() * 0.5
        size_for_width = 1.3 * area.width() / len(label)
        fitting_size = int(min(size_for_height, size_for_width))
        font = painter.font()
        font.setPixelSize(max(12, fitting_size))
        font.setBold(True)
        painter.setFont(font)
        label_area = area.adjusted(0, 0, 0, -area.height() * 0.15)
        painter.drawText(label_area, Qt.AlignmentFlag.AlignCenter, label)

    def _paint_caption(self, painter: QPainter, area: QRectF, caption: str) -> None:
        """Write a line of small text in the middle of the area."""
        font = painter.font()
        font.setPixelSize(max(14, self.height() // 20))
        painter.setFont(font)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, caption)
