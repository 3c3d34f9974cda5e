"""A table of any rows. Only the visible cells are ever computed, so its length does not matter."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QToolTip

from ..theme import BLUE, faded, theme
from .controls import plain_tip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MAX_CELL_CHARACTERS = 300  # longer text is cut before it is measured
_MAX_SHADE_OPACITY = 0.6
_MEASURED_ROWS = 200  # a grid's columns are fitted to this many of its first rows
# Sizes in pixels.
_ROW_HEIGHT = 24
_CELL_PADDING = 6
_SHARE_BAR_HEIGHT = 2
_GRID_COLUMN_PADDING = 20
_MAX_GRID_COLUMN_WIDTH = 520


class Cell(NamedTuple):
    """The text of one cell, and how to draw it."""

    text: str
    dot: str = ""
    """The colour of a dot before the text."""
    tentative: bool = False
    """Whether to draw the text faintly and the dot hollow."""
    shade: float = 0
    """The strength of the background in a heat map, from 0 to 1."""
    share: float = 0
    """How full a thin bar under the text is, from 0 to 1. At 0 there is no bar."""
    remark: str = ""
    """What the bar means. It follows the text in the tooltip and for screen readers."""

    @property
    def description(self) -> str:
        return f"{self.text}: {self.remark}" if self.remark else self.text


class Column(NamedTuple):
    """The heading and layout of one column, and the function that makes its cell from a row."""

    title: str
    cell: Callable[[Any], Cell | str]
    width: int = 0
    """The width in pixels. Columns with a width of 0 share the spare room."""
    numeric: bool = False
    """Whether to align the column to the right."""
    tip: str = ""


class _Model(QAbstractTableModel):
    """Presents the rows and columns to Qt, which needs them for the header, the selection and screen readers."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns = columns
        self.rows: Sequence[Any] = ()

    def cell(self, row: int, column: int) -> Cell:
        cell = self.columns[column].cell(self.rows[row])
        return Cell(cell) if isinstance(cell, str) else cell

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.cell(index.row(), index.column()).text
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.cell(index.row(), index.column()).description
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _RIGHT if column.numeric else _LEFT
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(column.tip)
        return column.title if role == Qt.ItemDataRole.DisplayRole else None


class Table(QTableView, Generic[T]):
    """A read-only table that shows one object of type T in each row.

    `many` lets several rows be selected at once. `empty` is the text to show while there are no rows.
    """

    picked = Signal()
    """Emitted when the operator, not the program, changes the selection or clicks a row."""
    entered = Signal()
    """Emitted on Enter or a double click."""

    def __init__(self, name: str, columns: Sequence[Column], many: bool = False, empty: str = "") -> None:
        super().__init__()
        self._model = _Model(columns)
        self._marking = False
        self._picked_since_press = False
        self.empty = empty
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self._set_up_header(columns)
        self.doubleClicked.connect(self.entered)

    def _set_up_header(self, columns: Sequence[Column]) -> None:
        header = self.horizontalHeader()
        # With the table's own selection, the header would ask about every selected row at each repaint.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.setMinimumSectionSize(24)
        for position, column in enumerate(columns):
            header.resizeSection(position, column.width)
            if column.width == 0:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)

    @property
    def rows(self) -> Sequence[T]:
        return self._model.rows

    @property
    def current(self) -> T | None:
        """The row that has the keyboard cursor, if any."""
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    def set_rows(self, rows: Sequence[T], columns: Sequence[Column] | None = None) -> None:
        """Replace the rows, and the columns if they are given. This clears the selection but does not scroll."""
        scroll_position = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows = rows
        if columns is not None:
            self._model.columns = columns
        self._model.endResetModel()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scroll_position)

    def selected(self) -> list[T]:
        """Return the selected rows from top to bottom, each once."""
        rows: list[T] = []
        next_position = 0  # Qt's spans may overlap
        for first, last in sorted(self._selected_spans()):
            rows += self.rows[max(first, next_position) : last + 1]
            next_position = max(next_position, last + 1)
        return rows

    def _selected_spans(self) -> list[tuple[int, int]]:
        """Return the first and last position of each selected block of rows."""
        selection: Any = self.selectionModel().selection()
        return [(span.top(), span.bottom()) for span in selection]

    def mark(self, positions: Sequence[int], current: int | None) -> None:
        """Select the rows at `positions` and put the keyboard cursor on `current`, without emitting `picked`."""
        selection = QItemSelection()
        last_column = len(self._model.columns) - 1
        for first, last in _consecutive_spans(positions):
            selection.select(self._model.index(first, 0), self._model.index(last, last_column))
        if current is None:
            index = QModelIndex()
        else:
            first_visible_column = max(self.columnAt(0), 0)  # any other would scroll the table sideways
            index = self._model.index(current, first_visible_column)
        self._marking = True
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._marking = False

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        if not self._marking:
            self._picked_since_press = True
            self.picked.emit()

    def mousePressEvent(self, event: Any) -> None:
        """Emit `picked` once for a click on a row, even if the click does not change the selection."""
        self._picked_since_press = False
        super().mousePressEvent(event)
        if self._picked_since_press:
            return
        if event.button() == Qt.MouseButton.LeftButton and self.current is not None:
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing. Letters and digits are the page's shortcuts, and Qt's search would compute every row."""

    def viewportEvent(self, event: QEvent) -> bool:
        """Show a cell's whole text as its tooltip."""
        if isinstance(event, QHelpEvent):
            index = self.indexAt(event.pos())
            if index.isValid():
                cell = self._model.cell(index.row(), index.column())
                QToolTip.showText(event.globalPos(), plain_tip(cell.description), self)
                return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the table in one pass. Qt's own painting would call Python, and wait for the GIL, ten times a cell."""
        with QPainter(self.viewport()) as painter:
            if self.rows:
                self._paint_rows(painter)
            else:
                self._paint_empty_text(painter)

    def _paint_empty_text(self, painter: QPainter) -> None:
        area = self.viewport().rect().adjusted(16, 0, -16, 0)
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty)

    def _paint_rows(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        row_width = self.viewport().width()
        selected_spans = self._selected_spans()
        focused_row = self.currentIndex().row() if self.hasFocus() else None
        columns = self._visible_columns()
        for row in self._visible_rows():
            top = self.rowViewportPosition(row)
            if any(first <= row <= last for first, last in selected_spans):
                painter.fillRect(0, top, row_width, _ROW_HEIGHT, QColor(theme.colours.selection))
            if row == focused_row:
                painter.fillRect(0, top, 2, _ROW_HEIGHT, QColor(theme.colours.accent))
            for column, left, width in columns:
                area = QRect(left + _CELL_PADDING, top, width - 2 * _CELL_PADDING, _ROW_HEIGHT)
                self._paint_cell(painter, row, column, area)

    def _visible_rows(self) -> range:
        first = max(self.rowAt(0), 0)
        count = self.viewport().height() // _ROW_HEIGHT + 2  # a partial row may show at each end
        return range(first, min(first + count, len(self.rows)))

    def _visible_columns(self) -> list[tuple[int, int, int]]:
        """Return the position, left edge and width in pixels of each column that is at least partly in view."""
        visible = []
        view_width = self.viewport().width()
        for column in range(len(self._model.columns)):
            left = self.columnViewportPosition(column)
            width = self.columnWidth(column)
            if width > 0 and left + width > 0 and left < view_width:
                visible.append((column, left, width))
        return visible

    def _paint_cell(self, painter: QPainter, row: int, column: int, area: QRect) -> None:
        cell = self._model.cell(row, column)
        if cell.shade:
            painter.fillRect(area.adjusted(-5, 1, 5, -1), faded(BLUE, _MAX_SHADE_OPACITY * cell.shade))
        if cell.share:
            bar = QRect(area.left(), area.bottom() - _SHARE_BAR_HEIGHT, area.width(), _SHARE_BAR_HEIGHT)
            painter.fillRect(bar, faded(theme.colours.muted, 0.2))
            bar.setWidth(max(round(cell.share * area.width()), 1))
            painter.fillRect(bar, QColor(theme.colours.muted))
        if cell.dot:
            painter.setPen(QColor(cell.dot))
            painter.setBrush(Qt.BrushStyle.NoBrush if cell.tentative else QColor(cell.dot))
            painter.drawEllipse(area.left(), area.center().y() - 4, 9, 9)
            area.setLeft(area.left() + 16)
        if cell.text:
            text = cell.text[:_MAX_CELL_CHARACTERS]
            elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
            alignment = _RIGHT if self._model.columns[column].numeric else _LEFT
            painter.setPen(QColor(theme.colours.muted if cell.tentative else theme.colours.text))
            painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, elided)


def _consecutive_spans(positions: Sequence[int]) -> list[tuple[int, int]]:
    """Return the first and last of each run of consecutive positions: [5, 1, 2, 3] gives [(1, 3), (5, 5)]."""
    present = set(positions)
    firsts = sorted(position for position in present if position - 1 not in present)
    lasts = sorted(position for position in present if position + 1 not in present)
    return list(zip(firsts, lasts, strict=True))


class GridTable(Table[Sequence[Cell]]):
    """A table of ready-made cells, whose columns are replaced along with its rows."""

    def __init__(self, name: str) -> None:
        super().__init__(name, [])

    def show_grid(self, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """Show rows of cells under the titles in `header`, and fit each column's width to its text."""
        columns = [Column(title, itemgetter(position)) for position, title in enumerate(header)]
        self.set_rows(rows, columns)
        metrics = self.fontMetrics()
        for position, title in enumerate(header):
            texts = [row[position].text for row in rows[:_MEASURED_ROWS]]
            widest = max(metrics.horizontalAdvance(text) for text in [title, *texts])
            width = min(widest + _GRID_COLUMN_PADDING, _MAX_GRID_COLUMN_WIDTH)
            self.horizontalHeader().resizeSection(position, width)
