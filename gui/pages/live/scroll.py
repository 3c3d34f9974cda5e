"""The last seconds of the input, with the events marked on them."""

from collections import deque
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ....core.audio.monitor import Monitor
from ....core.dataset.views import Spectrogram, recent_clip, spectrogram, usual_window
from ...state import State
from ...widgets.sound_plots import SpectrogramPlot

_SECONDS, _COLUMNS = 10, 500


class _Tags(pg.GraphicsObject):
    def __init__(self, plot: "ScrollingPlot") -> None:
        super().__init__()
        self._plot = plot

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e7, 1e6)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        to_pixels, frame = painter.transform(), self._plot.view.sceneBoundingRect()
        painter.resetTransform()
        for start, end, label, colour in self._plot.events:
            area = to_pixels.mapRect(QRectF(start, 0, end - start, 1))
            if area.right() > frame.left():
                painter.fillRect(QRectF(area.left(), frame.top(), max(area.width(), 2), 5), QColor(colour))
                painter.setPen(QColor("white"))
                painter.drawText(
                    QRectF(area.left(), frame.top() + 6, 200, 18), Qt.AlignmentFlag.AlignLeft, label[:24]
                )


class ScrollingPlot(SpectrogramPlot):
    def __init__(self, state: State) -> None:
        super().__init__("Live spectrogram")
        self._state, self._top_db = state, -60.0
        self.events: deque[tuple[float, float, str, str]] = deque(maxlen=40)
        self.view.addItem(_Tags(self), ignoreBounds=True)
        self.show_span(0, _SECONDS)

    def draw(self, monitor: Monitor) -> None:
        def work(_: object) -> Spectrogram:
            clip, start = recent_clip(monitor.history, _SECONDS, _COLUMNS)
            return spectrogram(clip, _COLUMNS, usual_window(clip.rate), start)

        if self.isVisible() and not self._state.jobs.find("scroll"):
            self._state.jobs.run("scroll", work, self._show)

    def _show(self, shown: Spectrogram) -> None:
        self._top_db = max(float(shown.levels.max()), self._top_db - 0.1, -60)
        self.show_spectrogram(shown, 80, self._top_db)
        self.show_span(shown.start, shown.end)
