"""A compact legend. pyqtgraph's own takes a third of a small plot, and reads its names as HTML."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ..theme import faded, theme

_ROW, _SAMPLE, _MOST = 15, 24, 24


class Legend(pg.GraphicsObject):
    def __init__(self, view: Any) -> None:
        super().__init__()
        self._view = view
        self.entries: Sequence[tuple[str, str, bool]] = ()
        """A name, a colour, and whether the line is dashed."""
        self.left, self.top = False, True
        self.setParentItem(view)
        self.setZValue(100)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e4, 1e4)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        font, entries = painter.font(), self.entries[:_MOST]
        font.setPixelSize(11)
        painter.setFont(font)
        width = (
            max((painter.fontMetrics().horizontalAdvance(name[:28]) for name, *_ in entries), default=0)
            + _SAMPLE
            + 8
        )
        left = 4 if self.left else self._view.width() - width - 4
        top = 2 if self.top else self._view.height() - _ROW * len(entries) - 4
        painter.fillRect(QRectF(left, top, width, _ROW * len(entries)), faded(theme.colours.base, 0.8))
        for place, (name, colour, dashed) in enumerate(entries):
            middle = top + (place + 0.5) * _ROW
            painter.setPen(
                QPen(
                    QColor(getattr(theme.colours, colour, colour)),
                    3,
                    Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine,
                )
            )
            painter.drawLine(QPointF(left + 4, middle), QPointF(left + _SAMPLE - 6, middle))
            painter.setPen(QColor(theme.colours.text))
            painter.drawText(QPointF(left + _SAMPLE, middle + 4), name[:28])
