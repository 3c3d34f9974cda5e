"""The waveform and the spectrogram, with a playhead."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...core.dataset.views import Spectrogram, Waveform
from ..theme import VERMILION
from .plot import Plot, Rows

# Digital silence has a level of -200 dB. Colours start just above that, so that it always gets the darkest.
_LOWEST_COLOURED_DB = -199


@cache
def colour_map(name: str = "magma") -> np.ndarray:
    """Return a pyqtgraph colour map as RGB bytes, shaped (256, 3). The default map is perceptually uniform."""
    found: Any = pg.colormap.get(name)
    return found.getLookupTable(nPts=256, alpha=False)


class _Playhead(QWidget):
    """A line over the plot. Moving a widget repaints only a sliver, where a graphics item would repaint the scene."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(VERMILION))


class TimePlot(Plot):
    """A plot against time in seconds, with a playhead. Its ranges do not follow the data automatically."""

    def __init__(self, name: str, y: str, time_axis: bool = True, view: pg.ViewBox | None = None) -> None:
        super().__init__(name, "Time (s)", y, view)
        self.item.showAxis("bottom", time_axis)
        self.view.disableAutoRange()
        self._playhead = _Playhead(self)
        self._playhead.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._playhead.hide()

    def show_span(self, start: float, end: float) -> None:
        """Set the visible range of time, in seconds."""
        self.view.setXRange(start, end, padding=0)

    def show_playhead(self, seconds: float | None) -> None:
        """Move the playhead to a time. It is hidden if the time is None or out of view."""
        (start, end), _ = self.view.viewRange()
        if seconds is None or not start <= seconds <= end:
            self._playhead.hide()
            return
        area = self.view.sceneBoundingRect()
        x = area.left() + area.width() * (seconds - start) / (end - start)
        self._playhead.show()
        self._playhead.setGeometry(round(x), round(area.top()), 2, round(area.height()))


class WaveformPlot(TimePlot):
    """A plot of one waveform, centred on zero."""

    def __init__(
        self, name: str = "Waveform", y: str = "Amplitude", time_axis: bool = True, view: pg.ViewBox | None = None
    ) -> None:
        super().__init__(name, y, time_axis, view)
        self.curve = self.line(name, "wave")

    def show_waveform(self, waveform: Waveform | None, peak: float = 0) -> None:
        """Draw a waveform, or nothing. The y axis spans ±`peak`, or by default the waveform's own peak."""
        if waveform is None:
            waveform = Waveform(np.empty(0), np.empty(0))
        times, values = waveform
        self.curve.setData(times, values, skipFiniteCheck=True)
        if peak == 0:
            peak = float(np.abs(values).max(initial=0))
        if peak == 0:  # silence
            peak = 1.0
        self.view.setYRange(-peak, peak, padding=0.04)


class SpectrogramPlot(TimePlot):
    """A plot of one spectrogram. Its y coordinates are in Hz, although the axis is labelled in kHz."""

    def __init__(self, name: str = "Spectrogram", time_axis: bool = True, view: pg.ViewBox | None = None) -> None:
        super().__init__(name, "Frequency (kHz)", time_axis, view)
        self.axis("left").setScale(1e-3)
        self._image: Any = pg.ImageItem(axisOrder="col-major")
        self._image.setLookupTable(colour_map())
        self._image.setZValue(-10)  # under any curves and marks
        self.view.addItem(self._image)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.shown: Spectrogram | None = None

    def show_spectrogram(
        self, shown: Spectrogram | None, span_db: float = 80, top_db: float | None = None
    ) -> None:
        """Draw a spectrogram, or nothing.

        The colours cover the `span_db` decibels below `top_db`, which defaults to the strongest level. Any
        zoom in frequency is kept unless the spectrogram's top frequency differs from the last one's.
        """
        previous = self.shown
        if shown is not None and (previous is None or shown.top != previous.top):
            self.view.setYRange(0, shown.top, padding=0)
        self.shown = shown
        self._image.setVisible(shown is not None)
        if shown is None:
            return
        if top_db is None:
            top_db = max(float(shown.levels.max()), _LOWEST_COLOURED_DB + span_db)
        self._image.setImage(shown.levels, levels=(top_db - span_db, top_db))
        # Each row of pixels is centred on its frequency, so the image overhangs by half a bin at each end.
        bin_hertz = shown.top / (shown.levels.shape[1] - 1)
        self._image.setRect(QRectF(shown.start, -bin_hertz / 2, shown.end - shown.start, shown.top + bin_hertz))

    def level_at(self, seconds: float, hertz: float) -> float | None:
        """Return the level in dB at a time and frequency, or None if that point is outside the spectrogram."""
        shown = self.shown
        if shown is None or not (shown.start <= seconds < shown.end and 0 <= hertz <= shown.top):
            return None
        columns, rows = shown.levels.shape
        column = int((seconds - shown.start) / (shown.end - shown.start) * columns)
        row = round(hertz / shown.top * (rows - 1))
        return float(shown.levels[column, row])

    def table(self) -> Rows:
        shown = self.shown
        if shown is None:
            return
        columns, rows = shown.levels.shape
        titles = [f"dB at {hertz:.1f} Hz" for hertz in np.linspace(0, shown.top, rows)]
        yield "Time (s)", *titles
        rounded_levels = shown.levels.astype(float).round(1).tolist()
        for column, levels in enumerate(rounded_levels):
            seconds = shown.start + (column + 0.5) / columns * (shown.end - shown.start)
            yield seconds, *levels
