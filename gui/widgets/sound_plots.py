"""The waveform and the spectrogram, with a playhead."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...core.dataset.views import Spectrogram, Waveform
from ..theme import SERIES
from .plot import Plot, Rows


@cache
def colour_map(name: str = "magma") -> np.ndarray:
    """A perceptually even map, as 256 colours."""
    found: Any = pg.colormap.get(name)
    return found.getLookupTable(nPts=256, alpha=False)


class _Playhead(QWidget):
    """A widget over the plot: moving it repaints a sliver, where an item would repaint the scene."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(SERIES[0]))


class TimePlot(Plot):
    def __init__(self, name: str, y: str, time_axis: bool = True, view: pg.ViewBox | None = None) -> None:
        super().__init__(name, "Time (s)", y, view)
        self.item.showAxis("bottom", time_axis)
        self.view.disableAutoRange()
        self._playhead = _Playhead(self)
        self._playhead.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._playhead.hide()

    def show_span(self, start: float, end: float) -> None:
        self.view.setXRange(start, end, padding=0)

    def show_playhead(self, seconds: float | None) -> None:
        (start, end), area = self.view.viewRange()[0], self.view.sceneBoundingRect()
        self._playhead.setVisible(seconds is not None and start <= seconds <= end)
        if seconds is not None and start <= seconds <= end:
            x = area.left() + area.width() * (seconds - start) / (end - start)
            self._playhead.setGeometry(round(x), round(area.top()), 2, round(area.height()))


class WaveformPlot(TimePlot):
    def __init__(
        self, name: str = "Waveform", y: str = "Amplitude", time_axis: bool = True, view: pg.ViewBox | None = None
    ) -> None:
        super().__init__(name, y, time_axis, view)
        self.curve = self.line(name, "wave")

    def show_waveform(self, waveform: Waveform | None, peak: float = 0) -> None:
        """The height fits `peak`, or the waveform's own."""
        times, values = waveform or (np.empty(0), np.empty(0))
        self.curve.setData(times, values, skipFiniteCheck=True)
        peak = peak or float(np.abs(values).max(initial=0)) or 1.0
        self.view.setYRange(-peak, peak, padding=0.04)


class SpectrogramPlot(TimePlot):
    def __init__(self, name: str = "Spectrogram", time_axis: bool = True, view: pg.ViewBox | None = None) -> None:
        super().__init__(name, "Frequency (kHz)", time_axis, view)
        self.axis("left").setScale(1e-3)
        self._image: Any = pg.ImageItem(axisOrder="col-major")
        self._image.setLookupTable(colour_map())
        self._image.setZValue(-10)
        self.view.addItem(self._image)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.shown: Spectrogram | None = None

    def show_spectrogram(
        self, shown: Spectrogram | None, span_db: float = 80, top_db: float | None = None
    ) -> None:
        """Colours run over `span_db` below `top_db`, or below the strongest level."""
        if shown and (self.shown is None or shown.top != self.shown.top):
            self.view.setYRange(0, shown.top, padding=0)
        self.shown = shown
        self._image.setVisible(shown is not None)
        if shown:
            top_db = max(float(shown.levels.max()), span_db - 199) if top_db is None else top_db
            self._image.setImage(shown.levels, levels=(top_db - span_db, top_db))
            step = shown.top / (shown.levels.shape[1] - 1)
            self._image.setRect(QRectF(shown.start, -step / 2, shown.end - shown.start, shown.top + step))

    def level_at(self, seconds: float, hertz: float) -> float | None:
        shown = self.shown
        if shown is None or not (shown.start <= seconds < shown.end and 0 <= hertz <= shown.top):
            return None
        columns, rows = shown.levels.shape
        column = int((seconds - shown.start) / (shown.end - shown.start) * columns)
        return float(shown.levels[column, round(hertz / shown.top * (rows - 1))])

    def table(self) -> Rows:
        if shown := self.shown:
            columns, rows = shown.levels.shape
            yield "Time (s)", *(f"dB at {hertz:.1f} Hz" for hertz in np.linspace(0, shown.top, rows))
            for column, levels in enumerate(shown.levels.astype(float).round(1).tolist()):
                yield shown.start + (column + 0.5) / columns * (shown.end - shown.start), *levels
