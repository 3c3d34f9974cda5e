"""Find any class by typing part of its name, or make a new one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from ....core.dataset.token import clean_label
from ...state import State
from ...widgets.controls import column, field
from ...widgets.table import Cell, Column, Table


class ClassFinder(QFrame):
    """A pop-up with a text field, over a list of the classes that match what has been typed."""

    chosen = Signal(str)
    """The name that the operator chose, which may be that of a class that does not exist yet."""

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._state = state
        self.words = field("Class name", "Type a class, then press Enter")
        self.matches: Table[str] = Table("Matching classes", [Column("Class", self._cell)])
        self.matches.horizontalHeader().hide()
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setLayout(column(self.words, self.matches, margin=8))
        self.setFixedSize(320, 280)
        self.words.textChanged.connect(self._list_matches)
        self.words.returnPressed.connect(self._choose)
        self.matches.clicked.connect(self._choose)

    def open_over(self, widget: QWidget) -> None:
        """Pop up in the middle of a widget, with nothing typed."""
        self.words.clear()
        self._list_matches()
        centre = widget.mapToGlobal(widget.rect().center())
        self.move(centre - self.rect().center())
        self.show()
        self.words.setFocus()

    def _cell(self, name: str) -> Cell:
        known = self._state.contents.class_named(name)
        if known:
            return Cell(name, known.colour)
        return Cell(f"New class: {name}", tentative=True)

    def _list_matches(self) -> None:
        """List the exact match, then names that start with the text, then names that hold it, then a new class."""
        typed = clean_label(self.words.text())
        folded = typed.casefold()

        def rank(name: str) -> int:
            if name == typed:
                return 0
            return 1 if name.casefold().startswith(folded) else 2

        names = [sound_class.name for sound_class in self._state.contents.class_list()]
        matches = [name for name in names if folded in name.casefold()]
        matches.sort(key=rank)
        if typed and typed not in matches:
            matches.append(typed)
        self.matches.set_rows(matches)
        self._move_highlight(0)

    def _move_highlight(self, step: int) -> None:
        """Move the highlight by some rows, wrapping round. If no row has it, count from the first."""
        if self.matches.rows:
            current = max(self.matches.currentIndex().row(), 0)
            position = (current + step) % len(self.matches.rows)
            self.matches.mark([position], position)

    def _choose(self) -> None:
        self.hide()
        name = self.matches.current
        if name:
            self.chosen.emit(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._move_highlight(1)
        elif event.key() == Qt.Key.Key_Up:
            self._move_highlight(-1)
        else:
            super().keyPressEvent(event)
