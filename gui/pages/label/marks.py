"""Tokens, previews, the selection and the cursor, drawn over a plot of a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....core.dataset.token import Token
from ...state import State
from ...theme import SERIES, faded, theme
from ...widgets.token_list import label_cell

TAB_HEIGHT = 16
"""A token is moved by the tab along its top."""
_MOST_DRAWN = 300


@dataclass
class Marked:
    """What the plots of one viewer show in common."""

    tokens: list[Token] = field(default_factory=list)
    previews: Sequence[tuple[float, float]] = field(default_factory=list)
    selection: Token | None = None
    """A stretch that is not a token yet."""
    dragged: Token | None = None
    cursor: float | None = None


class Marks(pg.GraphicsObject):
    def __init__(self, state: State, marked: Marked, view: Any, banded: bool, named: bool) -> None:
        super().__init__()
        self._state, self._marked, self._view, self.banded, self.named = state, marked, view, banded, named
        self.setZValue(5)
        view.addItem(self, ignoreBounds=True)

    def boundingRect(self) -> QRectF:
        return QRectF(self._view.viewRect())

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()

    def area(self, token: Token) -> QRectF:
        """In pixels of the plot."""
        (start, end), (bottom, top) = self._view.viewRange()
        frame: QRectF = self._view.sceneBoundingRect()
        left, right = (
            frame.left() + frame.width() * (t - start) / (end - start) for t in (token.start, token.end)
        )
        area = QRectF(frame)
        area.setLeft(max(left, frame.left() - 50))
        area.setRight(min(max(right, left + 1), frame.right() + 50))
        if self.banded and token.low is not None and token.high is not None:
            area.setTop(frame.bottom() - frame.height() * (token.high - bottom) / (top - bottom))
            area.setBottom(frame.bottom() - frame.height() * (token.low - bottom) / (top - bottom))
        return area

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        marked, current = self._marked, self._state.token
        painter.resetTransform()
        ink = "#ffffff" if self.banded else theme.colours.text
        drawn = marked.tokens[:: 1 + len(marked.tokens) // _MOST_DRAWN]
        for token in drawn:
            if current is None or token.id != current.id:
                self._paint_token(painter, token, ink, False)
        if current and any(token.id == current.id for token in marked.tokens):
            self._paint_token(painter, marked.dragged or current, ink, True)
        frame: QRectF = self._view.sceneBoundingRect()
        start, end = self._view.viewRange()[0]
        scale = frame.width() / (end - start)
        for first, last in marked.previews[:: 1 + len(marked.previews) // 1000]:
            area = QRectF(
                frame.left() + (first - start) * scale, frame.top(), max((last - first) * scale, 1), frame.height()
            )
            painter.fillRect(area, faded(SERIES[2], 0.2))
            painter.fillRect(area.adjusted(0, area.height() - 4, 0, 0), QColor(SERIES[2]))
        painter.setPen(QPen(QColor(ink), 1, Qt.PenStyle.DashLine))
        if marked.selection:
            painter.setBrush(faded(ink, 0.15))
            painter.drawRect(self.area(marked.selection))
        elif marked.cursor is not None and start <= marked.cursor <= end:
            x = frame.left() + (marked.cursor - start) * scale
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))

    def _paint_token(self, painter: QPainter, token: Token, ink: str, current: bool) -> None:
        cell, area = label_cell(self._state, token), self.area(token)
        colour = cell.dot or "#8b96a5"
        if area.width() < 3 and not current:
            painter.fillRect(area, faded(colour, 0.6))
            return
        dashes = Qt.PenStyle.DashLine if token.status == "proposed" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(colour), 2 if current else 1, dashes))
        painter.setBrush(faded(colour, 0 if self.banded else 0.12 if current else 0.05))
        painter.drawRect(area)
        if self.named:
            tab = QRectF(area.left(), area.top(), area.width(), TAB_HEIGHT)
            painter.fillRect(tab, faded(colour, 0.55 if current else 0.25))
            if tab.width() > 28:
                tab = tab.intersected(self._view.sceneBoundingRect()).adjusted(4, 0, -2, 0)
                painter.setPen(QColor(ink))
                painter.drawText(tab, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, cell.text[:80])
