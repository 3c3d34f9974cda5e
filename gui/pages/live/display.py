"""What is read from across the room: the latest class, and each class's score."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...state import State
from ...theme import faded, theme

_HOLD_MS = 4_000
_BARS = 5


class Verdict(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.label, self.detail, self.idle, self.alerting = "", "", "", False
        self._bars: list[tuple[str, float]] = []
        self._fade = QTimer(self, interval=_HOLD_MS, singleShot=True)
        self._fade.timeout.connect(lambda: self.announce("", ""))
        self.setAccessibleName("Latest class")
        self.setMinimumHeight(120)

    def announce(self, label: str, detail: str, alerting: bool = False) -> None:
        self.label, self.detail, self.alerting = label, detail, alerting
        self.setAccessibleDescription(label)
        self._fade.start() if label else self._fade.stop()
        self.update()

    def show_scores(self, classes: tuple[str, ...], scores: np.ndarray) -> None:
        """Bars run from the lowest score to the highest."""
        lengths = (scores - scores.min()) / (np.ptp(scores) + 1e-12)
        names = (*classes, "background")
        self._bars = [(names[index], float(lengths[index])) for index in np.argsort(-lengths)[:_BARS]]
        self.update()

    def show_idle(self, words: str) -> None:
        if words != self.idle:
            self.idle = words
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isWindow() and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, centred = theme.colours, Qt.AlignmentFlag.AlignCenter
        side = 0 if self.isWindow() else 240
        area = QRectF(0, 0, self.width() - side, self.height())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            painter.fillRect(area, QColor(colours.panel))
            for place, (name, length) in enumerate(self._bars if side and self.label else []):
                bar = QRectF(
                    area.right() + 8, place * self.height() / _BARS + 2, side - 8, self.height() / _BARS - 4
                )
                painter.fillRect(
                    bar.adjusted(0, 0, (length - 1) * bar.width(), 0), faded(self._state.colour(name), 0.5)
                )
                painter.setPen(QColor(colours.text))
                painter.drawText(bar.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name[:40])
            if self.label:
                painter.fillRect(
                    area, QColor("#D50000") if self.alerting else faded(self._state.colour(self.label), 0.4)
                )
            font = painter.font()
            font.setPixelSize(max(14, self.height() // 20))
            painter.setFont(font)
            painter.setPen(QColor("white" if self.alerting else colours.text if self.label else colours.muted))
            painter.drawText(
                area.adjusted(0, area.height() * 0.72 * bool(self.label), 0, 0),
                centred,
                self.detail if self.label else self.idle,
            )
            words = self.label[:60]
            font.setPixelSize(max(12, int(min(area.height() * 0.5, 1.3 * area.width() / max(len(words), 1)))))
            font.setBold(True)
            painter.setFont(font)
            painter.drawText(area.adjusted(0, 0, 0, -area.height() * 0.15), centred, words)
