"""The whole recording as a strip. Clicking or dragging on it moves the view."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from ....core.dataset.recording import Recording
from ....core.dataset.views import overview_waveform
from ...state import State
from ...theme import faded, theme
from ...widgets.controls import described

_MARGINS = 64, 10  # in line with the plots below


class OverviewStrip(QWidget):
    moved = Signal(float)
    """The time that should be in the middle of the view."""

    def __init__(self, state: State) -> None:
        super().__init__()
        described(self, "Overview", "The whole recording; click or drag to move the view")
        self.setFixedHeight(32)
        self._state = state
        self._recording: Recording | None = None
        self._peaks: np.ndarray | None = None
        self._span = 0.0, 1.0
        self._picture: QPixmap | None = None
        self._soon = QTimer(self, interval=150, singleShot=True)  # drawing and sounding the next token come first
        self._soon.timeout.connect(self._forget_picture)
        state.contents_changed.connect(self._soon.start)
        theme.changed.connect(self._forget_picture)

    def show_recording(self, recording: Recording | None, peaks: np.ndarray | None) -> None:
        self._recording, self._peaks = recording, peaks
        self._forget_picture()

    def show_span(self, start: float, end: float) -> None:
        self._span = start, end
        self.update()

    def _forget_picture(self) -> None:
        self._picture = None
        self.update()

    def _x(self, seconds: float) -> float:
        return _MARGINS[0] + (self.width() - sum(_MARGINS)) * seconds / (
            self._recording.duration if self._recording else 1
        )

    def _draw(self, recording: Recording) -> QPixmap:
        picture, middle = QPixmap(self.size() * self.devicePixelRatio()), (self.height() - 4) / 2
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(QColor(theme.colours.base))
        with QPainter(picture) as painter:
            painter.fillRect(
                QRectF(_MARGINS[0], 0, self.width() - sum(_MARGINS), self.height()), QColor(theme.colours.panel)
            )
            if self._peaks is not None:
                channel = int(
                    np.ptp(self._peaks[:, :: 1 + self._peaks.shape[1] // 2000], axis=0).sum(axis=0).argmax()
                )
                times, values = overview_waveform(
                    recording, self._peaks, channel, 0, recording.duration, self.width() // 2
                )
                heights = (
                    np.sqrt(np.abs(values).reshape(-1, 2).max(axis=1) / max(np.abs(values).max(), 1e-12)) * middle
                )
                painter.setPen(QColor(theme.colours.faint))
                places = zip(self._x(times[::2]).tolist(), heights.tolist(), strict=True)  # pyright: ignore[reportArgumentType, reportAttributeAccessIssue]
                painter.drawLines([QLineF(x, middle - height, x, middle + height) for x, height in places])
            tokens = [
                token for token in self._state.contents.tokens.values() if token.recording.id == recording.id
            ]
            for token in tokens[:: 1 + len(tokens) // 600]:
                left, right = self._x(token.start), self._x(token.end)
                painter.fillRect(
                    QRectF(left, self.height() - 4, max(right - left, 1), 4),
                    QColor(self._state.colour(token.label)),
                )
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._recording is None:
            return
        if self._picture is None or self._picture.deviceIndependentSize().toSize() != self.size():
            self._picture = self._draw(self._recording)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            left, right = map(self._x, self._span)
            painter.setPen(QColor(theme.colours.muted))
            painter.setBrush(faded(theme.colours.text, 0.08))
            painter.drawRect(QRectF(left, 0, max(right - left, 2), self.height() - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._recording:
            share = (event.position().x() - _MARGINS[0]) / (self.width() - sum(_MARGINS))
            self.moved.emit(share * self._recording.duration)
