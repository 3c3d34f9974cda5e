"""A compact legend. pyqtgraph's own takes a third of a small plot, and reads its names as HTML."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ..theme import faded, theme

_MAX_ENTRIES = 24
_MAX_NAME_CHARACTERS = 28
# Sizes in pixels.
_ROW_HEIGHT = 15
_SAMPLE_WIDTH = 24  # the room before each name, for a sample of its line


class LegendEntry(NamedTuple):
    """A curve's name, with the colour and the dashing of its line."""

    name: str
    colour: str
    dashed: bool


class Legend(pg.GraphicsObject):
    """A list of curves in a corner of a view box. `left` and `top` choose the corner."""

    def __init__(self, view: Any) -> None:
        super().__init__()
        self._view = view
        self.entries: Sequence[LegendEntry] = ()
        self.left = False
        self.top = True
        self.setParentItem(view)
        self.setZValue(100)  # above the curves

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e4, 1e4)  # larger than any view, so that it never has to change

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)

        entries = self.entries[:_MAX_ENTRIES]
        names = [entry.name[:_MAX_NAME_CHARACTERS] for entry in entries]
        widest = max(map(painter.fontMetrics().horizontalAdvance, names), default=0)
        width = _SAMPLE_WIDTH + widest + 8
        height = _ROW_HEIGHT * len(entries)
        left = 4 if self.left else self._view.width() - width - 4
        top = 2 if self.top else self._view.height() - height - 4
        painter.fillRect(QRectF(left, top, width, height), faded(theme.colours.base, alpha=0.8))

        for index, entry in enumerate(entries):
            middle = top + (index + 0.5) * _ROW_HEIGHT
            pen_style = Qt.PenStyle.DotLine if entry.dashed else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(theme.resolve(entry.colour)), 3, pen_style))
            painter.drawLine(QPointF(left + 4, middle), QPointF(left + _SAMPLE_WIDTH - 6, middle))
            painter.setPen(QColor(theme.colours.text))
            painter.drawText(QPointF(left + _SAMPLE_WIDTH, middle + 4), names[index])
