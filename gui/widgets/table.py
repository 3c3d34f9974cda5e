"""A table of any rows. Only the visible cells are ever computed, so its length does not matter."""

from collections.abc import Callable, Sequence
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
)  # fmt: skip
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QToolTip

from ..theme import SERIES, faded, theme
from .controls import plain_tip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROW_HEIGHT = 24


class Cell(NamedTuple):
    text: str
    dot: str = ""
    """The colour of a dot before the text."""
    tentative: bool = False
    """Drawn faintly, with a hollow dot."""
    shade: float = 0
    """From 0 to 1, in a heat map."""


class Column(NamedTuple):
    title: str
    cell: Callable[[Any], Cell | str]
    width: int = 0
    """0 shares out the spare room."""
    numeric: bool = False
    tip: str = ""


class _Model(QAbstractTableModel):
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
        wanted = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return self.cell(index.row(), index.column()).text if wanted else None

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
    picked = Signal()
    """The operator, not the program, changed the selection or clicked a row."""
    entered = Signal()
    """Enter or a double click."""

    def __init__(self, name: str, columns: Sequence[Column], many: bool = False, empty: str = "") -> None:
        super().__init__()
        self._model = _Model(columns)
        self._marking = False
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
        header = self.horizontalHeader()
        # With the table's own selection, the header would ask about every selected row at each repaint.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.setMinimumSectionSize(24)
        for position, column in enumerate(columns):
            header.resizeSection(position, column.width)
            if not column.width:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self.doubleClicked.connect(self.entered)

    @property
    def rows(self) -> Sequence[T]:
        return self._model.rows

    @property
    def current(self) -> T | None:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    def set_rows(self, rows: Sequence[T], columns: Sequence[Column] | None = None) -> None:
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows, self._model.columns = rows, self._model.columns if columns is None else columns
        self._model.endResetModel()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)

    def selected(self) -> list[T]:
        spans = sorted((span.top(), span.bottom()) for span in self.selectionModel().selection())  # pyright: ignore[reportGeneralTypeIssues]
        rows: list[T] = []
        reached = 0
        for top, bottom in spans:
            rows += self.rows[max(top, reached) : bottom + 1]
            reached = max(reached, bottom + 1)
        return rows

    def mark(self, positions: Sequence[int], current: int | None) -> None:
        """Select rows without `picked` being emitted."""
        selection, positions, last = QItemSelection(), sorted(positions), len(self._model.columns) - 1
        starts = [row for index, row in enumerate(positions) if index == 0 or positions[index - 1] != row - 1]
        ends = [row for index, row in enumerate(positions) if positions[index + 1 : index + 2] != [row + 1]]
        for start, end in zip(starts, ends, strict=True):
            selection.select(self._model.index(start, 0), self._model.index(end, last))
        self._marking = True
        index = QModelIndex() if current is None else self._model.index(current, max(self.columnAt(0), 0))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._marking = False

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        if not self._marking:
            self._just_picked = True
            self.picked.emit()

    def mousePressEvent(self, event: Any) -> None:
        self._just_picked = False
        super().mousePressEvent(event)
        if not self._just_picked and event.button() == Qt.MouseButton.LeftButton and self.current is not None:
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters and digits are the page's keys, not a search through every row."""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            QToolTip.showText(
                event.globalPos(), plain_tip(self._model.cell(index.row(), index.column()).text), self
            )
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """One pass in Python. Qt's own painting would call into Python, and wait for the GIL, ten times a cell."""
        view, colours = self.viewport(), theme.colours
        with QPainter(view) as painter:
            if not self.rows:
                painter.setPen(QColor(colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(view.rect().adjusted(16, 0, -16, 0), flags, self.empty)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            spans = [(span.top(), span.bottom()) for span in self.selectionModel().selection()]  # pyright: ignore[reportGeneralTypeIssues]
            places = [
                (c, self.columnViewportPosition(c), self.columnWidth(c)) for c in range(len(self._model.columns))
            ]
            first = max(self.rowAt(0), 0)
            for row in range(first, min(first + view.height() // _ROW_HEIGHT + 2, len(self.rows))):
                top = self.rowViewportPosition(row)
                if any(low <= row <= high for low, high in spans):
                    painter.fillRect(0, top, view.width(), _ROW_HEIGHT, QColor(colours.selection))
                if row == self.currentIndex().row() and self.hasFocus():
                    painter.fillRect(0, top, 2, _ROW_HEIGHT, QColor(colours.accent))
                for column, left, width in places:
                    if width and -width < left < view.width():
                        self._paint_cell(painter, row, column, QRect(left + 6, top, width - 12, _ROW_HEIGHT))

    def _paint_cell(self, painter: QPainter, row: int, column: int, area: QRect) -> None:
        cell = self._model.cell(row, column)
        if cell.shade:
            painter.fillRect(area.adjusted(-5, 1, 5, -1), faded(SERIES[1], 0.6 * cell.shade))
        if cell.dot:
            painter.setPen(QColor(cell.dot))
            painter.setBrush(Qt.BrushStyle.NoBrush if cell.tentative else QColor(cell.dot))
            painter.drawEllipse(area.left(), area.center().y() - 4, 9, 9)
            area.setLeft(area.left() + 16)
        if cell.text:
            painter.setPen(QColor(theme.colours.muted if cell.tentative else theme.colours.text))
            words = painter.fontMetrics().elidedText(cell.text[:300], Qt.TextElideMode.ElideMiddle, area.width())
            painter.drawText(
                area,
                (_RIGHT if self._model.columns[column].numeric else _LEFT) | Qt.TextFlag.TextSingleLine,
                words,
            )


class GridTable(Table[Sequence[Cell]]):
    """Text under a header that may change."""

    def __init__(self, name: str) -> None:
        super().__init__(name, [])

    def show_grid(self, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        self.set_rows(rows, [Column(title, lambda row, at=at: row[at]) for at, title in enumerate(header)])
        for at, title in enumerate(header):
            widest = max(map(self.fontMetrics().horizontalAdvance, [title, *(row[at].text for row in rows[:200])]))
            self.horizontalHeader().resizeSection(at, min(widest + 20, 520))
