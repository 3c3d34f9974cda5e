"""The whole recording as a strip. Clicking or dragging on it moves the view."""

from typing import TypeVar

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from ....core.common.arrays import thinned
from ....core.dataset.recording import Recording
from ....core.dataset.views import overview_waveform
from ...state import State
from ...theme import faded, theme
from ...widgets.controls import described
from .marks import CHECKED_TINT

# These margins, in pixels, line the strip up with the plots below it.
_LEFT_MARGIN = 64
_RIGHT_MARGIN = 10
_TOKEN_BAR_HEIGHT = 4
_CHECKED_BAR_HEIGHT = 3
_MAX_TOKENS_DRAWN = 600
_MAX_PEAKS_COMPARED = 2000  # for each channel, when the strongest is chosen
_MIN_FULL_SCALE = 1e-12  # avoids dividing by zero in a silent recording
_REDRAW_DELAY_MS = 150  # after an edit, drawing and playing the next token come first

Times = TypeVar("Times", float, np.ndarray)


class OverviewStrip(QWidget):
    """Shows a recording's envelope, its tokens and checked stretches, and a frame around the stretch in view."""

    moved = Signal(float)
    """The time that should be in the middle of the view."""

    def __init__(self, state: State) -> None:
        super().__init__()
        described(
            self,
            "Overview",
            "The whole recording; click or drag to move the view. A grey bar on top means checked.",
        )
        self.setFixedHeight(32)
        self._state = state
        self._recording: Recording | None = None
        self._peaks: np.ndarray | None = None
        self._span = 0.0, 1.0
        self._picture: QPixmap | None = None  # everything but the frame, kept so that scrolling is cheap
        self._redraw_timer = QTimer(self, interval=_REDRAW_DELAY_MS, singleShot=True)
        self._redraw_timer.timeout.connect(self._redraw)
        state.contents_changed.connect(self._redraw_timer.start)
        theme.changed.connect(self._redraw)

    def show_recording(self, recording: Recording | None, peaks: np.ndarray | None) -> None:
        """Show a recording. `peaks` is its `views.overview`, or None while that is being computed."""
        self._recording = recording
        self._peaks = peaks
        self._redraw()

    def show_span(self, start: float, end: float) -> None:
        """Put the frame around a stretch, given in seconds."""
        self._span = start, end
        self.update()

    def _redraw(self) -> None:
        self._picture = None
        self.update()

    def _strip_width(self) -> int:
        return self.width() - _LEFT_MARGIN - _RIGHT_MARGIN

    def _x_at(self, seconds: Times, recording: Recording) -> Times:
        """Return the horizontal position in pixels of a time, or of each of an array of times."""
        return _LEFT_MARGIN + self._strip_width() * seconds / recording.duration

    def _draw_picture(self, recording: Recording) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(QColor(theme.colours.base))
        with QPainter(picture) as painter:
            strip = QRectF(_LEFT_MARGIN, 0, self._strip_width(), self.height())
            painter.fillRect(strip, QColor(theme.colours.panel))
            self._draw_checked(painter, recording)
            if self._peaks is not None:
                self._draw_envelope(painter, recording, self._peaks)
            self._draw_tokens(painter, recording)
        return picture

    def _draw_checked(self, painter: QPainter, recording: Recording) -> None:
        colour = theme.colours.muted
        for stretch in self._state.contents.checked.values():
            if stretch.recording.id != recording.id:
                continue
            left = self._x_at(stretch.start, recording)
            width = max(self._x_at(stretch.end, recording) - left, 1)
            painter.fillRect(QRectF(left, 0, width, self.height()), faded(colour, CHECKED_TINT))
            painter.fillRect(QRectF(left, 0, width, _CHECKED_BAR_HEIGHT), QColor(colour))

    def _draw_envelope(self, painter: QPainter, recording: Recording, peaks: np.ndarray) -> None:
        channel = _strongest_channel(peaks)
        times, values = overview_waveform(
            recording, peaks, channel, start=0, end=recording.duration, columns=self.width() // 2
        )
        # Each column comes as two points: its least sample and its greatest.
        positions = self._x_at(times[::2], recording)
        amplitudes = np.abs(values).reshape(-1, 2).max(axis=1)
        full_scale = max(amplitudes.max(), _MIN_FULL_SCALE)
        middle = (self.height() - _TOKEN_BAR_HEIGHT) / 2
        heights = np.sqrt(amplitudes / full_scale) * middle  # the root keeps quiet sounds visible
        columns = zip(positions.tolist(), heights.tolist(), strict=True)
        painter.setPen(QColor(theme.colours.faint))
        painter.drawLines([QLineF(x, middle - height, x, middle + height) for x, height in columns])

    def _draw_tokens(self, painter: QPainter, recording: Recording) -> None:
        tokens = [token for token in self._state.contents.sounds.values() if token.recording.id == recording.id]
        top = self.height() - _TOKEN_BAR_HEIGHT
        for token in thinned(tokens, _MAX_TOKENS_DRAWN):
            left = self._x_at(token.start, recording)
            right = self._x_at(token.end, recording)
            bar = QRectF(left, top, max(right - left, 1), _TOKEN_BAR_HEIGHT)
            painter.fillRect(bar, QColor(self._state.colour(token.label)))

    def paintEvent(self, event: QPaintEvent) -> None:
        recording = self._recording
        if recording is None:
            return
        if self._picture is None or self._picture.deviceIndependentSize().toSize() != self.size():
            self._picture = self._draw_picture(recording)
        start, end = self._span
        left = self._x_at(start, recording)
        right = self._x_at(end, recording)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(QColor(theme.colours.muted))
            painter.setBrush(faded(theme.colours.text, 0.08))
            painter.drawRect(QRectF(left, 0, max(right - left, 2), self.height() - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._recording:
            fraction = (event.position().x() - _LEFT_MARGIN) / self._strip_width()
            self.moved.emit(fraction * self._recording.duration)


def _strongest_channel(peaks: np.ndarray) -> int:
    """Return the channel that swings most, given the least and greatest samples shaped (2, stretches, channels)."""
    least, greatest = peaks
    swings = thinned(greatest, _MAX_PEAKS_COMPARED) - thinned(least, _MAX_PEAKS_COMPARED)
    return int(swings.sum(axis=0).argmax())
