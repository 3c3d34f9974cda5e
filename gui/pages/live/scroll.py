"""A scrolling spectrogram of the last seconds of the input, with the events marked on it."""

import math
from collections import deque
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from ....core.audio.monitor import Monitor
from ....core.common.progress import Progress
from ....core.dataset.views import Spectrogram, recent_clip, spectrogram, usual_window
from ....core.dsp.event import Event
from ...jobs import Lane
from ...state import State
from ...widgets.sound_plots import SpectrogramPlot

_SECONDS_SHOWN = 10
_COLUMNS = 500
_EMPTY_TOP_HERTZ = 20_000  # of the axis, until an input gives its own
_MOST_TAGS = 200
_TAG_ROWS = 4  # for events that overlap, or whose names would
_ROW_HEIGHT = 24  # pixels
_STRIP_HEIGHT = 5
_NAME_GAP = 6
_MOST_TAG_CHARACTERS = 24

# The top of the colour scale jumps up to the loudest level in view, and sinks slowly once that has passed.
_COLOUR_SPAN_DB = 80
_LOWEST_TOP_DB = -60.0
_TOP_FALL_DB = 0.1  # at each redraw


class EventTag(NamedTuple):
    """The mark of one event, whose times are in seconds since the input began."""

    event: Event
    colour: str
    row: int
    """Counted from the top of the plot."""


class _TagLayer(pg.GraphicsObject):
    """Paints a coloured strip and a label for each event, along the top of the plot, and a box round any band."""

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
        for tag in self._plot.tags:
            event = tag.event
            span = to_pixels.mapRect(QRectF(event.start, 0, event.duration, 1))
            if span.right() <= frame.left():
                continue
            top = frame.top() + tag.row * _ROW_HEIGHT
            painter.fillRect(QRectF(span.left(), top, max(span.width(), 2), _STRIP_HEIGHT), QColor(tag.colour))
            label_area = QRectF(span.left(), top + _STRIP_HEIGHT, 200, _ROW_HEIGHT - _STRIP_HEIGHT)
            painter.setPen(QColor("white"))
            painter.drawText(label_area, Qt.AlignmentFlag.AlignLeft, event.label[:_MOST_TAG_CHARACTERS])
            _paint_band(painter, to_pixels, tag)


def _paint_band(painter: QPainter, to_pixels: QTransform, tag: EventTag) -> None:
    event = tag.event
    if event.low is None or event.high is None:
        return
    painter.setPen(QPen(QColor(tag.colour), 2))
    painter.drawRect(to_pixels.mapRect(QRectF(event.start, event.low, event.duration, event.high - event.low)))


class ScrollingPlot(SpectrogramPlot):
    """The live spectrogram."""

    def __init__(self, state: State) -> None:
        super().__init__("Live spectrogram")
        self._lane = Lane(state.jobs, "live spectrogram")
        self._top_db = _LOWEST_TOP_DB
        self._state = state
        self.tags: deque[EventTag] = deque(maxlen=_MOST_TAGS)
        self._row_ends = [-math.inf] * _TAG_ROWS  # the time from which each row is free
        self.view.addItem(_TagLayer(self), ignoreBounds=True)
        self.show_span(0, _SECONDS_SHOWN)
        self.view.setYRange(0, _EMPTY_TOP_HERTZ, padding=0)

    def mark(self, event: Event) -> None:
        """Mark an event in the first row that has room for it, or else in the one that will have room soonest."""
        row = 0
        if event.label:  # an unknown sound has no name to hide another's, and overlaps no named one
            free_rows = [number for number, end in enumerate(self._row_ends) if end <= event.start]
            row = free_rows[0] if free_rows else self._row_ends.index(min(self._row_ends))
            name_width = self.fontMetrics().horizontalAdvance(event.label[:_MOST_TAG_CHARACTERS]) + _NAME_GAP
            name_seconds = _SECONDS_SHOWN * name_width / max(self.view.width(), 1)
            self._row_ends[row] = max(event.end, event.start + name_seconds)
        self.tags.append(EventTag(event, self._state.colour(event.label), row))

    def clear_marks(self) -> None:
        self.tags.clear()
        self._row_ends = [-math.inf] * _TAG_ROWS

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
