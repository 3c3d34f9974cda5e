"""A scrolling spectrogram of the last seconds of the input, with the events marked on it."""

from collections import deque
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ....core.audio.monitor import Monitor
from ....core.common.progress import Progress
from ....core.dataset.views import Spectrogram, recent_clip, spectrogram, usual_window
from ...jobs import Lane
from ...state import State
from ...widgets.sound_plots import SpectrogramPlot

_SECONDS_SHOWN = 10
_COLUMNS = 500
_MOST_TAGS = 40
_MOST_TAG_CHARACTERS = 24

# The top of the colour scale jumps up to the loudest level in view, and sinks slowly once that has passed.
_COLOUR_SPAN_DB = 80
_LOWEST_TOP_DB = -60.0
_TOP_FALL_DB = 0.1  # at each redraw


class EventTag(NamedTuple):
    """The mark of one event. Its start and end are in seconds since the input began."""

    start: float
    end: float
    label: str
    colour: str


class _TagLayer(pg.GraphicsObject):
    """Paints a coloured strip and a label for each event, along the top of the plot."""

    def __init__(self, plot: "ScrollingPlot") -> None:
        super().__init__()
        self._plot = plot

    def boundingRect(self) -> QRectF:
        """Return an area, in seconds by hertz, so large that the layer is always in view."""
        return QRectF(0, 0, 1e7, 1e6)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        to_pixels = painter.transform()
        frame = self._plot.view.sceneBoundingRect()
        painter.resetTransform()  # paint in pixels, so that the text is not stretched with the axes
        painter.setPen(QColor("white"))
        for tag in self._plot.events:
            span = to_pixels.mapRect(QRectF(tag.start, 0, tag.end - tag.start, 1))
            if span.right() <= frame.left():
                continue
            strip = QRectF(span.left(), frame.top(), max(span.width(), 2), 5)
            painter.fillRect(strip, QColor(tag.colour))
            label_area = QRectF(span.left(), frame.top() + 6, 200, 18)
            painter.drawText(label_area, Qt.AlignmentFlag.AlignLeft, tag.label[:_MOST_TAG_CHARACTERS])


class ScrollingPlot(SpectrogramPlot):
    """The live spectrogram. Append to `events` to mark an event on it."""

    def __init__(self, state: State) -> None:
        super().__init__("Live spectrogram")
        self._lane = Lane(state.jobs, "live spectrogram")
        self._top_db = _LOWEST_TOP_DB
        self.events: deque[EventTag] = deque(maxlen=_MOST_TAGS)
        self.view.addItem(_TagLayer(self), ignoreBounds=True)
        self.show_span(0, _SECONDS_SHOWN)

    def draw(self, monitor: Monitor) -> None:
        """Compute and show the latest spectrogram, unless the plot is hidden or is still computing the last."""

        def work(_progress: Progress) -> Spectrogram:
            clip, start = recent_clip(monitor.history, _SECONDS_SHOWN, _COLUMNS)
            return spectrogram(clip, _COLUMNS, usual_window(clip.rate), start)

        if self.isVisible() and not self._lane.is_busy:
            self._lane.run(work, self._show_latest)

    def _show_latest(self, latest: Spectrogram) -> None:
        loudest_db = float(latest.levels.max())
        self._top_db = max(loudest_db, self._top_db - _TOP_FALL_DB, _LOWEST_TOP_DB)
        self.show_spectrogram(latest, _COLOUR_SPAN_DB, self._top_db)
        self.show_span(latest.start, latest.end)
