"""A confusion matrix whose cells can be picked, by mouse or by arrow keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from ..theme import SERIES, faded, theme
from .plot import Plot, Rows

_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


class _Cells(pg.GraphicsObject):
    def __init__(self, plot: "ConfusionPlot") -> None:
        super().__init__()
        self._plot = plot

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e4, 1e4)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        counts, to_pixels = self._plot.counts, painter.transform()
        painter.resetTransform()  # text is drawn at its own size
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        for row, column in np.argwhere(counts).tolist():
            area = to_pixels.mapRect(QRectF(column, row, 1, 1)).adjusted(0.5, 0.5, -0.5, -0.5)
            strength = 0.15 + 0.85 * shares[row, column] ** 0.7
            painter.fillRect(area, faded(SERIES[1] if row == column else SERIES[0], strength))
            if area.height() > 12:
                painter.setPen(QColor("white" if strength > 0.7 else theme.colours.text))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(counts[row, column]))
        if cell := self._plot.cell:
            painter.setPen(QPen(QColor(theme.colours.text), 2))
            painter.drawRect(to_pixels.mapRect(QRectF(cell[1], cell[0], 1, 1)).adjusted(1, 1, -1, -1))

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._plot.pick(int(event.pos().y()), int(event.pos().x()))


class ConfusionPlot(Plot):
    picked = Signal(int, int)
    """The true class and the predicted one."""

    def __init__(self, name: str = "Confusion matrix", x: str = "Predicted class") -> None:
        super().__init__(name, x, "True class")
        self.counts = np.zeros((0, 0), int)
        self.classes: Sequence[str] = ()
        self.cell: tuple[int, int] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.invertY()
        self.view.addItem(cells := _Cells(self), ignoreBounds=True)
        self._cells = cells
        self.view.sigResized.connect(self._name_axes)

    def show_counts(self, counts: np.ndarray, classes: Sequence[str]) -> None:
        self.counts, self.classes, self.cell = counts, classes, None
        self.view.setRange(xRange=(0, max(len(classes), 1)), yRange=(0, max(len(classes), 1)), padding=0)
        self._name_axes()
        self._cells.update()

    def _name_axes(self) -> None:
        """Columns carry names if those fit, and otherwise the rows' numbers."""
        metrics = self.fontMetrics()
        names = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, 130) for name in self.classes]
        widest = max(map(metrics.horizontalAdvance, names), default=0)
        fit = (widest + 8) * len(names) < self.width() - widest - 70
        rows = names if fit else [f"{name}  {number + 1}" for number, name in enumerate(names)]
        columns = names if fit else [str(number + 1) for number in range(len(names))]
        self.axis("left").setWidth(widest + 56)
        for side, words in (("left", rows), ("bottom", columns)):
            self.axis(side).setTicks([[(index + 0.5, word) for index, word in enumerate(words)]])

    def pick(self, row: int, column: int) -> None:
        if 0 <= row < len(self.classes) and 0 <= column < len(self.classes):
            self.cell = row, column
            self._cells.update()
            self.picked.emit(row, column)

    def keyPressEvent(self, ev: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(ev.key())):
            self.pick(*((self.cell[0] + step[0], self.cell[1] + step[1]) if self.cell else (0, 0)))
        else:
            ev.ignore()

    def table(self) -> Rows:
        yield "true \\ predicted", *self.classes
        yield from ((name, *counts) for name, counts in zip(self.classes, self.counts.tolist(), strict=True))
