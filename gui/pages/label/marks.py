"""Checked stretches, tokens, previews, the selection and the cursor, drawn over a plot of a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....core.common.arrays import thinned
from ....core.dataset.checked import CheckedStretch
from ....core.dataset.token import Token
from ....core.dsp.event import Event
from ...state import State
from ...theme import SERIES, faded, theme
from ...widgets.token_list import label_cell

TAB_HEIGHT = 16
"""The height in pixels of the tab along a token's top, which shows its label and by which it is moved."""
CHECKED_TINT = 0.1
"""The opacity of the wash over a checked stretch. It is grey, because colours stand for classes."""
_CHECKED_BAR_HEIGHT = 3
_CHECKED_CAPTION = "✓ checked"
_MAX_TOKENS_DRAWN = 300  # this and the next bound the time that a repaint takes
_MAX_PREVIEWS_DRAWN = 1000
_OVERHANG = 50  # pixels beyond the plot at which a long token is cut off, so that its edge stays out of sight
_MIN_OUTLINED_WIDTH = 3  # pixels; a narrower token is drawn as a plain bar
_MIN_CAPTIONED_WIDTH = 28  # pixels; a narrower tab has no text
_MAX_CAPTION_CHARACTERS = 80
_PREVIEW_COLOUR = SERIES[2]
_UNLABELLED_COLOUR = "#8b96a5"
_SPECTROGRAM_INK = "#ffffff"  # the spectrogram is dark in both themes


@dataclass
class Marked:
    """What is marked on all the plots of one viewer. Times are in seconds."""

    tokens: list[Token] = field(default_factory=list)
    """The tokens that are at least partly in view."""
    checked: list[CheckedStretch] = field(default_factory=list)
    """The checked stretches that are at least partly in view."""
    previews: Sequence[Event] = field(default_factory=list)
    """The start and the end of each sound that the detector would propose."""
    selection: Token | None = None
    """A stretch that is not a token yet."""
    dragged: Token | None = None
    """The current token in the shape that an unfinished drag has given it."""
    cursor: float | None = None


class Marks(pg.GraphicsObject):
    """Paints a `Marked` over one plot.

    With `shows_bands`, the plot's vertical axis is frequency, and a token covers only its band.
    With `shows_tabs`, each token has a tab with its label.
    """

    def __init__(self, state: State, marked: Marked, view: Any, shows_bands: bool, shows_tabs: bool) -> None:
        super().__init__()
        self._state = state
        self._marked = marked
        self._view = view
        self.shows_bands = shows_bands
        self.shows_tabs = shows_tabs
        self.setZValue(5)  # above the curve and the image
        view.addItem(self, ignoreBounds=True)

    @property
    def tokens(self) -> list[Token]:
        """The tokens that are at least partly in view."""
        return self._marked.tokens

    @property
    def current_token(self) -> Token | None:
        return self._state.token

    def boundingRect(self) -> QRectF:
        return QRectF(self._view.viewRect())

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()

    def area(self, token: Token) -> QRectF:
        """Return the rectangle in which a token is drawn, in pixels of the plot. It is at least a pixel wide."""
        (start, end), (bottom, top) = self._view.viewRange()
        frame: QRectF = self._view.sceneBoundingRect()
        left = frame.left() + frame.width() * (token.start - start) / (end - start)
        right = frame.left() + frame.width() * (token.end - start) / (end - start)
        right = max(right, left + 1)
        area = QRectF(frame)
        area.setLeft(max(left, frame.left() - _OVERHANG))
        area.setRight(min(right, frame.right() + _OVERHANG))
        if self.shows_bands and token.low is not None and token.high is not None:
            area.setTop(frame.bottom() - frame.height() * (token.high - bottom) / (top - bottom))
            area.setBottom(frame.bottom() - frame.height() * (token.low - bottom) / (top - bottom))
        return area

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        painter.resetTransform()  # everything below is in pixels
        ink = _SPECTROGRAM_INK if self.shows_bands else theme.colours.text
        if not self.shows_bands:  # a tint would falsify the spectrogram's colours
            self._paint_checked(painter)
        self._paint_tokens(painter, ink)
        self._paint_previews(painter)
        self._paint_selection_or_cursor(painter, ink)

    def _paint_checked(self, painter: QPainter) -> None:
        """Paint each checked stretch as a wash, with a bar along its foot and a caption if there is room."""
        colour = theme.colours.muted
        caption_width = painter.fontMetrics().horizontalAdvance(_CHECKED_CAPTION)
        painter.setPen(QColor(colour))
        for stretch in thinned(self._marked.checked, _MAX_TOKENS_DRAWN):
            area = self.area(Token(stretch.recording, stretch.start, stretch.end))
            area = area.intersected(self._view.sceneBoundingRect())
            bar = area.adjusted(0, area.height() - _CHECKED_BAR_HEIGHT, 0, 0)
            painter.fillRect(area, faded(colour, CHECKED_TINT))
            painter.fillRect(bar, QColor(colour))
            room = area.adjusted(4, 0, -4, -_CHECKED_BAR_HEIGHT)
            if room.width() > caption_width:
                painter.drawText(room, Qt.AlignmentFlag.AlignBottom, _CHECKED_CAPTION)

    def _paint_tokens(self, painter: QPainter, ink: str) -> None:
        """Paint the tokens in view, the current one last so that it lies on top."""
        current = self.current_token
        for token in thinned(self.tokens, _MAX_TOKENS_DRAWN):
            if current is None or token.id != current.id:
                self._paint_token(painter, token, ink, is_current=False)
        if current and any(token.id == current.id for token in self.tokens):
            self._paint_token(painter, self._marked.dragged or current, ink, is_current=True)

    def _paint_token(self, painter: QPainter, token: Token, ink: str, is_current: bool) -> None:
        cell = label_cell(self._state, token)
        colour = cell.dot or _UNLABELLED_COLOUR
        area = self.area(token)
        if area.width() < _MIN_OUTLINED_WIDTH and not is_current:
            painter.fillRect(area, faded(colour, 0.6))
            return
        if self.shows_bands:
            fill_opacity = 0  # a tint would falsify the spectrogram's colours
        elif is_current:
            fill_opacity = 0.12
        else:
            fill_opacity = 0.05
        line_style = (
            Qt.PenStyle.DashLine if self._state.contents.is_proposed_span(token.id) else Qt.PenStyle.SolidLine
        )
        line_width = 2 if is_current else 1
        painter.setPen(QPen(QColor(colour), line_width, line_style))
        painter.setBrush(faded(colour, fill_opacity))
        painter.drawRect(area)
        if self.shows_tabs:
            tab = QRectF(area.left(), area.top(), area.width(), TAB_HEIGHT)
            painter.fillRect(tab, faded(colour, 0.55 if is_current else 0.25))
            if tab.width() > _MIN_CAPTIONED_WIDTH:
                self._paint_caption(painter, tab, cell.text, ink)

    def _paint_caption(self, painter: QPainter, tab: QRectF, caption: str, ink: str) -> None:
        visible_part = tab.intersected(self._view.sceneBoundingRect())
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.setPen(QColor(ink))
        painter.drawText(visible_part.adjusted(4, 0, -2, 0), flags, caption[:_MAX_CAPTION_CHARACTERS])

    def _paint_previews(self, painter: QPainter) -> None:
        frame: QRectF = self._view.sceneBoundingRect()
        (view_start, view_end), _ = self._view.viewRange()
        pixels_per_second = frame.width() / (view_end - view_start)
        for event in thinned(self._marked.previews, _MAX_PREVIEWS_DRAWN):
            left = frame.left() + (event.start - view_start) * pixels_per_second
            width = max((event.end - event.start) * pixels_per_second, 1)
            area = QRectF(left, frame.top(), width, frame.height())
            underline = area.adjusted(0, area.height() - 4, 0, 0)
            painter.fillRect(area, faded(_PREVIEW_COLOUR, 0.2))
            painter.fillRect(underline, QColor(_PREVIEW_COLOUR))

    def _paint_selection_or_cursor(self, painter: QPainter, ink: str) -> None:
        painter.setPen(QPen(QColor(ink), 1, Qt.PenStyle.DashLine))
        if self._marked.selection:
            painter.setBrush(faded(ink, 0.15))
            painter.drawRect(self.area(self._marked.selection))
            return
        cursor = self._marked.cursor
        (view_start, view_end), _ = self._view.viewRange()
        if cursor is not None and view_start <= cursor <= view_end:
            frame: QRectF = self._view.sceneBoundingRect()
            pixels_per_second = frame.width() / (view_end - view_start)
            x = frame.left() + (cursor - view_start) * pixels_per_second
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
