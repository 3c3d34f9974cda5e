"""The listed tokens as spectrogram tiles, among which an odd one stands out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from ....core.common.parallel import map_skipping
from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.dataset.views import thumbnail
from ...jobs import Lane
from ...state import State
from ...theme import faded, theme
from ...widgets.sound_plots import colour_map
from ...widgets.token_list import label_cell
from .listing import Listing

# Sizes in pixels. The columns are widened to fill the gallery.
_MIN_COLUMN_WIDTH = 120
_ROW_HEIGHT = 96
_CAPTION_HEIGHT = 20
_TILE_MARGIN = 4

_MAX_THUMBNAILS_KEPT = 2_000
_THUMBNAILS_PER_JOB = 24  # a few at a time, so that the first appear quickly


class _GridCell(NamedTuple):
    """A place in the grid. Cells compare in reading order."""

    row: int
    column: int


class Gallery(QAbstractScrollArea):
    """A scrolling grid with a tile for each listed token. A tile's position is its index in the listing.

    A QListView would lay out every tile of the project. This touches only those in sight.
    """

    def __init__(self, state: State, listing: Listing) -> None:
        super().__init__()
        self._state = state
        self._listing = listing
        self._lane = Lane(state.jobs, "tiles")
        self._thumbnails: dict[str, QImage | None] = {}  # by audio key; None if the audio cannot be read
        self._anchor = 0  # the position from which Shift or a drag extends the selection
        self._colour_table = [QColor(*colour).rgb() for colour in colour_map().tolist()]
        self.setAccessibleName("Gallery")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.verticalScrollBar().setSingleStep(_ROW_HEIGHT // 3)
        self._thumbnail_timer = QTimer(self, interval=0, singleShot=True)
        self._thumbnail_timer.timeout.connect(self._compute_missing_thumbnails)
        listing.changed.connect(self._update_scroll_range)
        state.selection_changed.connect(self._scroll_to_current)
        state.contents_changed.connect(self.viewport().update)
        state.learning.guesses_changed.connect(self.viewport().update)

    # The grid

    @property
    def column_count(self) -> int:
        return max(1, self.viewport().width() // _MIN_COLUMN_WIDTH)

    def tile_area(self, position: int) -> QRect:
        """Return the rectangle of a tile, in pixels of the viewport."""
        row, column = divmod(position, self.column_count)
        width = self.viewport().width() // self.column_count
        top = row * _ROW_HEIGHT - self.verticalScrollBar().value()
        cell = QRect(column * width, top, width, _ROW_HEIGHT)
        return cell.adjusted(_TILE_MARGIN, _TILE_MARGIN, -_TILE_MARGIN, -_TILE_MARGIN)

    def _cell_at(self, point: QPoint) -> _GridCell:
        """Return the cell nearest to a pixel of the viewport. It may lie beyond the last tile."""
        row = (point.y() + self.verticalScrollBar().value()) // _ROW_HEIGHT
        column = point.x() * self.column_count // self.viewport().width()
        return _GridCell(max(row, 0), min(max(column, 0), self.column_count - 1))

    def _tokens_in_sight(self) -> Iterator[tuple[int, Token]]:
        """Yield the position and the token of each tile in the rows that may be visible."""
        first_row = self.verticalScrollBar().value() // _ROW_HEIGHT
        row_count = self.viewport().height() // _ROW_HEIGHT + 2  # with a part row at the top and the bottom
        first = first_row * self.column_count
        stop = first + row_count * self.column_count
        for position, token_id in enumerate(self._listing.ids[first:stop], first):
            token = self._state.contents.sounds.get(token_id)
            if token:
                yield position, token

    def _update_scroll_range(self) -> None:
        row_count = math.ceil(len(self._listing.ids) / self.column_count)
        hidden_height = row_count * _ROW_HEIGHT - self.viewport().height()
        self.verticalScrollBar().setRange(0, max(hidden_height, 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def _scroll_to_current(self) -> None:
        """Scroll as little as brings the current token's tile into sight."""
        token = self._state.token
        if token and token.id in self._listing.positions:
            row = self._listing.positions[token.id] // self.column_count
            scroll_to_put_at_top = row * _ROW_HEIGHT
            scroll_to_put_at_bottom = scroll_to_put_at_top + _ROW_HEIGHT - self.viewport().height()
            bar = self.verticalScrollBar()
            bar.setValue(min(max(bar.value(), scroll_to_put_at_bottom), scroll_to_put_at_top))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()

    # Drawing

    def _compute_missing_thumbnails(self) -> None:
        """Compute some of the thumbnails in sight off the GUI thread. The repaint that follows asks for more."""
        missing = [token for _, token in self._tokens_in_sight() if token.audio_key not in self._thumbnails]
        tokens = missing[:_THUMBNAILS_PER_JOB]
        cache = self._state.cache

        def compute(progress: Progress) -> dict[Token, np.ndarray]:
            return dict(map_skipping(lambda token: thumbnail(token, cache), tokens, [], progress))

        def keep(levels: dict[Token, np.ndarray]) -> None:
            if len(self._thumbnails) > _MAX_THUMBNAILS_KEPT:
                self._thumbnails.clear()
            for token in tokens:
                self._thumbnails[token.audio_key] = self._to_image(levels[token]) if token in levels else None
            self.viewport().update()

        if tokens and not self._lane.is_busy:
            self._lane.run(compute, keep)

    def _to_image(self, levels: np.ndarray) -> QImage:
        """Colour an array of bytes, shaped (height, width), with the spectrogram's colour map."""
        height, width = levels.shape
        image = QImage(levels.tobytes(), width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(self._colour_table)
        return image.convertToFormat(QImage.Format.Format_RGB32)

    def paintEvent(self, event: QPaintEvent) -> None:
        selected = set(self._state.selection)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme.colours.base))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for position, token in self._tokens_in_sight():
                area = self.tile_area(position)
                self._paint_thumbnail(painter, area, token)
                self._paint_caption(painter, area, token)
                if token.id in selected:
                    painter.setPen(QPen(QColor(theme.colours.accent), 3))
                    painter.drawRect(area.adjusted(-2, -2, 1, 1))

    def _paint_thumbnail(self, painter: QPainter, area: QRect, token: Token) -> None:
        painter.fillRect(area, QColor(theme.colours.panel))
        image = self._thumbnails.get(token.audio_key)
        if image:
            painter.drawImage(area.adjusted(0, 0, 0, -_CAPTION_HEIGHT), image)
        elif token.audio_key not in self._thumbnails:
            self._thumbnail_timer.start()

    def _paint_caption(self, painter: QPainter, area: QRect, token: Token) -> None:
        label = label_cell(self._state, token)
        caption = area.adjusted(0, area.height() - _CAPTION_HEIGHT, 0, 0)
        if label.dot:
            painter.fillRect(caption, faded(label.dot, 0.15 if label.tentative else 0.45))
        painter.setPen(QColor(theme.colours.muted if label.tentative else theme.colours.text))
        words = painter.fontMetrics().elidedText(label.text, Qt.TextElideMode.ElideRight, area.width() - 8)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, words)

    # Selecting

    def _pick(self, position: int, modifiers: Qt.KeyboardModifier) -> None:
        """Select and play a tile. With Shift, extend the selection to it; with Ctrl, add or remove it."""
        ids = self._listing.ids
        if not 0 <= position < len(ids):
            return
        picked = ids[position]
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted([self._anchor, position])
            self._state.select(ids[first : last + 1], picked)
            return
        self._anchor = position
        selection = self._state.selection
        if not modifiers & Qt.KeyboardModifier.ControlModifier:
            self._state.select([picked], play=True)
        elif picked in selection:
            self._state.select([token_id for token_id in selection if token_id != picked])
        else:
            self._state.select([*selection, picked], picked)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            cell = self._cell_at(event.position().toPoint())
            self._pick(cell.row * self.column_count + cell.column, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Select the block of tiles between the anchor and the mouse, while the left button is down."""
        here = self._cell_at(event.position().toPoint())
        anchor = _GridCell(*divmod(self._anchor, self.column_count))
        if not event.buttons() & Qt.MouseButton.LeftButton or here == anchor:
            return
        top, bottom = sorted([here.row, anchor.row])
        left, right = sorted([here.column, anchor.column])
        ids: list[int] = []
        for row in range(top, bottom + 1):
            row_start = row * self.column_count
            ids += self._listing.ids[row_start + left : row_start + right + 1]
        current = ids[-1] if ids and here > anchor else None
        self._state.select(ids, current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -self.column_count,
            Qt.Key.Key_Down: self.column_count,
        }
        step = steps.get(Qt.Key(event.key()))
        if step is None:
            super().keyPressEvent(event)
            return
        token = self._state.token
        position = self._listing.positions.get(token.id) if token else None
        if position is None:
            self._pick(0, event.modifiers())
            return
        if len(self._state.selection) == 1:
            self._anchor = position  # the token may have been selected elsewhere than in the gallery
        self._pick(position + step, event.modifiers())
