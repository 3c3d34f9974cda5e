"""A confusion matrix whose cells can be picked, by mouse or by arrow keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from ..theme import BLUE, VERMILION, faded, theme
from .plot import Plot, Rows

# The change of (row, column) that each arrow key makes.
_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_MIN_OPACITY = 0.15  # so that a cell with a single token can be seen
_SHARE_EXPONENT = 0.7  # below 1, it spreads the small shares over more of the range of opacity
_WHITE_TEXT_OPACITY = 0.7  # the count in a cell that is more opaque than this is written in white
# Sizes in pixels.
_MIN_HEIGHT_FOR_COUNT = 12
_MAX_NAME_WIDTH = 130
_NAME_GAP = 8
_LEFT_AXIS_PADDING = 56
_AXIS_PADDING_AND_MARGINS = 70


class _Cells(pg.GraphicsObject):
    """Paints the matrix. The cell in row r and column c is the unit square at x = c, y = r."""

    def __init__(self, plot: "ConfusionPlot") -> None:
        super().__init__()
        self._plot = plot

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e4, 1e4)  # larger than any matrix, so that it never has to change

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        counts = self._plot.counts
        row_shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        to_pixels = painter.transform()
        painter.resetTransform()  # so that the text is not scaled with the plot
        for row, column in np.argwhere(counts).tolist():
            area = to_pixels.mapRect(QRectF(column, row, 1, 1)).adjusted(0.5, 0.5, -0.5, -0.5)
            opacity = _MIN_OPACITY + (1 - _MIN_OPACITY) * row_shares[row, column] ** _SHARE_EXPONENT
            colour = BLUE if row == column else VERMILION
            painter.fillRect(area, faded(colour, opacity))
            if area.height() > _MIN_HEIGHT_FOR_COUNT:
                painter.setPen(QColor("white" if opacity > _WHITE_TEXT_OPACITY else theme.colours.text))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(counts[row, column]))
        if self._plot.cell is not None:
            row, column = self._plot.cell
            outline = to_pixels.mapRect(QRectF(column, row, 1, 1)).adjusted(1, 1, -1, -1)
            painter.setPen(QPen(QColor(theme.colours.text), 2))
            painter.drawRect(outline)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._plot.pick(row=int(event.pos().y()), column=int(event.pos().x()))


class ConfusionPlot(Plot):
    """A confusion matrix with a row for each true class and a column for each predicted class."""

    picked = Signal(int, int)
    """Carries the indices of the picked cell's true class and predicted class."""

    def __init__(self, name: str = "Confusion matrix", x: str = "Predicted class") -> None:
        super().__init__(name, x, "True class")
        self.counts = np.zeros((0, 0), int)
        self.classes: Sequence[str] = ()
        self.cell: tuple[int, int] | None = None
        """The row and column of the picked cell."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.invertY()
        self._cells = _Cells(self)
        self.view.addItem(self._cells, ignoreBounds=True)
        self.view.sigResized.connect(self._label_axes)

    def show_counts(self, counts: np.ndarray, classes: Sequence[str]) -> None:
        """Show a matrix of counts, shaped (classes, classes), with no cell picked."""
        self.counts = counts
        self.classes = classes
        self.cell = None
        size = max(len(classes), 1)
        self.view.setRange(xRange=(0, size), yRange=(0, size), padding=0)
        self._label_axes()
        self._cells.update()

    def _label_axes(self) -> None:
        """Name the rows and the columns. If the names do not fit under the columns, number both instead."""
        metrics = self.fontMetrics()
        names = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH) for name in self.classes]
        widest = max(map(metrics.horizontalAdvance, names), default=0)
        needed_width = (widest + _NAME_GAP) * len(names)
        matrix_width = self.width() - widest - _AXIS_PADDING_AND_MARGINS
        if needed_width < matrix_width:
            row_labels = names
            column_labels = names
        else:
            row_labels = [f"{name}  {number}" for number, name in enumerate(names, start=1)]
            column_labels = [str(number) for number in range(1, len(names) + 1)]
        self.axis("left").setWidth(widest + _LEFT_AXIS_PADDING)
        self.axis("left").setTicks([_centred_ticks(row_labels)])
        self.axis("bottom").setTicks([_centred_ticks(column_labels)])

    def pick(self, row: int, column: int) -> None:
        """Outline a cell and emit `picked`. A position outside the matrix is ignored."""
        if 0 <= row < len(self.classes) and 0 <= column < len(self.classes):
            self.cell = (row, column)
            self._cells.update()
            self.picked.emit(row, column)

    def keyPressEvent(self, ev: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(ev.key()))
        if step is None:
            ev.ignore()
        elif self.cell is None:
            self.pick(0, 0)
        else:
            row, column = self.cell
            row_step, column_step = step
            self.pick(row + row_step, column + column_step)

    def table(self) -> Rows:
        yield "true \\ predicted", *self.classes
        for name, counts in zip(self.classes, self.counts.tolist(), strict=True):
            yield name, *counts


def _centred_ticks(labels: Sequence[str]) -> list[tuple[float, str]]:
    """Return axis ticks that put each label at the middle of its row or column."""
    return [(index + 0.5, label) for index, label in enumerate(labels)]
