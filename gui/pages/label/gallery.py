"""The listed tokens as spectrogram tiles, among which an odd one stands out."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from ....core.common.parallel import map_skipping
from ....core.dataset.token import Token
from ....core.dataset.views import thumbnail
from ...state import State
from ...theme import faded, theme
from ...widgets.sound_plots import colour_map
from ...widgets.token_list import label_cell
from .listing import Listing

_WIDTH, _HEIGHT, _CAPTION, _GAP = 120, 96, 20, 4
_KEPT = 2_000


class Gallery(QAbstractScrollArea):
    """Not a QListView: that lays out every one of a project's tiles, where this touches only those in sight."""

    def __init__(self, state: State, listing: Listing) -> None:
        super().__init__()
        self._state, self._listing = state, listing
        self._tiles: dict[str, QImage | None] = {}
        self._anchor = 0
        self._colours = [QColor(*colour).rgb() for colour in colour_map().tolist()]
        self.setAccessibleName("Gallery")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.verticalScrollBar().setSingleStep(_HEIGHT // 3)
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._draw_missing)
        listing.changed.connect(self._lay_out)
        state.selection_changed.connect(self._reveal)
        for signal in (state.contents_changed, state.suggestions_changed):
            signal.connect(self.viewport().update)

    @property
    def across(self) -> int:
        return max(1, self.viewport().width() // _WIDTH)

    def tile_area(self, position: int) -> QRect:
        row, column = divmod(position, self.across)
        width = self.viewport().width() // self.across
        area = QRect(column * width, row * _HEIGHT - self.verticalScrollBar().value(), width, _HEIGHT)
        return area.adjusted(_GAP, _GAP, -_GAP, -_GAP)

    def _cell_at(self, point: QPoint) -> tuple[int, int]:
        column = point.x() * self.across // self.viewport().width()
        return max((point.y() + self.verticalScrollBar().value()) // _HEIGHT, 0), min(
            max(column, 0), self.across - 1
        )

    def _in_sight(self) -> Iterator[tuple[int, Token]]:
        first = self.verticalScrollBar().value() // _HEIGHT * self.across
        last = first + (self.viewport().height() // _HEIGHT + 2) * self.across
        for position, token_id in enumerate(self._listing.ids[first:last], first):
            if token := self._state.contents.tokens.get(token_id):
                yield position, token

    def _lay_out(self) -> None:
        height = -(-len(self._listing.ids) // self.across) * _HEIGHT
        self.verticalScrollBar().setRange(0, max(height - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def _reveal(self) -> None:
        token, bar = self._state.token, self.verticalScrollBar()
        if token and token.id in self._listing.positions:
            top = self._listing.positions[token.id] // self.across * _HEIGHT
            bar.setValue(min(max(bar.value(), top + _HEIGHT - self.viewport().height()), top))
        self.viewport().update()

    def _draw_missing(self) -> None:
        tokens = [token for _, token in self._in_sight() if token.audio_key not in self._tiles][:24]
        cache = self._state.cache

        def keep(drawn: dict[Token, np.ndarray]) -> None:
            if len(self._tiles) > _KEPT:
                self._tiles.clear()
            for token in tokens:
                self._tiles[token.audio_key] = self._image(drawn[token]) if token in drawn else None
            self.viewport().update()

        if tokens and not self._state.jobs.find("tiles"):
            self._state.jobs.run(
                "tiles",
                lambda progress: dict(map_skipping(lambda t: thumbnail(t, cache), tokens, [], progress)),
                keep,
            )

    def _image(self, levels: np.ndarray) -> QImage:
        height, width = levels.shape
        image = QImage(levels.tobytes(), width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(self._colours)
        return image.convertToFormat(QImage.Format.Format_RGB32)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        selected, colours = set(self._state.selection), theme.colours
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(colours.base))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for position, token in self._in_sight():
                area, cell = self.tile_area(position), label_cell(self._state, token)
                caption = area.adjusted(0, area.height() - _CAPTION, 0, 0)
                painter.fillRect(area, QColor(colours.panel))
                if tile := self._tiles.get(token.audio_key):
                    painter.drawImage(area.adjusted(0, 0, 0, -_CAPTION), tile)
                elif token.audio_key not in self._tiles:
                    self._soon.start()
                if cell.dot:
                    painter.fillRect(caption, faded(cell.dot, 0.15 if cell.tentative else 0.45))
                painter.setPen(QColor(colours.muted if cell.tentative else colours.text))
                words = painter.fontMetrics().elidedText(cell.text, Qt.TextElideMode.ElideRight, area.width() - 8)
                painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, words)
                if token.id in selected:
                    painter.setPen(QPen(QColor(colours.accent), 3))
                    painter.drawRect(area.adjusted(-2, -2, 1, 1))

    def _pick(self, position: int, modifiers: Qt.KeyboardModifier) -> None:
        ids, state = self._listing.ids, self._state
        if not 0 <= position < len(ids):
            return
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            state.select(ids[min(self._anchor, position) : max(self._anchor, position) + 1], ids[position])
            return
        self._anchor = position
        if not modifiers & Qt.KeyboardModifier.ControlModifier:
            state.select([ids[position]], play=True)
        elif ids[position] in state.selection:
            state.select([other for other in state.selection if other != ids[position]])
        else:
            state.select([*state.selection, ids[position]], ids[position])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            row, column = self._cell_at(event.position().toPoint())
            self._pick(row * self.across + column, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging selects a block of tiles."""
        here, anchor = self._cell_at(event.position().toPoint()), divmod(self._anchor, self.across)
        if event.buttons() & Qt.MouseButton.LeftButton and here != anchor:
            (top, bottom), (left, right) = (sorted(pair) for pair in zip(here, anchor, strict=True))
            rows = (
                self._listing.ids[r * self.across + left : r * self.across + right + 1]
                for r in range(top, bottom + 1)
            )
            ids = [token_id for row in rows for token_id in row]
            self._state.select(ids, ids[-1] if ids and here > anchor else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, token = Qt.Key, self._state.token
        steps = {keys.Key_Left: -1, keys.Key_Right: 1, keys.Key_Up: -self.across, keys.Key_Down: self.across}
        if step := steps.get(Qt.Key(event.key())):
            position = self._listing.positions.get(token.id if token else 0)
            if position is not None and len(self._state.selection) == 1:
                self._anchor = position
            self._pick(0 if position is None else position + step, event.modifiers())
        else:
            super().keyPressEvent(event)
