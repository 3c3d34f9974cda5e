"""Find any class by typing part of its name, or make a new one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from ....core.dataset.token import clean_label
from ...state import State
from ...widgets.controls import column, field
from ...widgets.table import Cell, Column, Table


class ClassFinder(QFrame):
    chosen = Signal(str)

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
        self.words.textChanged.connect(self._match)
        self.words.returnPressed.connect(self._choose)
        self.matches.clicked.connect(self._choose)

    def open_over(self, widget: QWidget) -> None:
        self.words.clear()
        self._match()
        self.move(widget.mapToGlobal(widget.rect().center()) - self.rect().center())
        self.show()
        self.words.setFocus()

    def _cell(self, name: str) -> Cell:
        known = self._state.contents.class_named(name)
        return Cell(name, known.colour) if known else Cell(f"New class: {name}", tentative=True)

    def _match(self) -> None:
        typed = clean_label(self.words.text())
        names = [
            each.name for each in self._state.contents.class_list() if typed.casefold() in each.name.casefold()
        ]
        names.sort(key=lambda name: (name != typed, not name.casefold().startswith(typed.casefold())))
        self.matches.set_rows(names + [typed] * bool(typed and typed not in names))
        self._step(0)

    def _step(self, step: int) -> None:
        if self.matches.rows:
            position = (max(self.matches.currentIndex().row(), 0) + step) % len(self.matches.rows)
            self.matches.mark([position], position)

    def _choose(self) -> None:
        self.hide()
        if name := self.matches.current:
            self.chosen.emit(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)
