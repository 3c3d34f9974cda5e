"""The classes, with their keys and counts."""

from collections import Counter
from operator import attrgetter

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu

from ....core.project import class_edits
from ....core.project.contents import SoundClass
from ... import dialogs
from ...state import State
from ...widgets.controls import Tool, add_action, column, menu_text, offer, row, text
from ...widgets.table import Cell, Column, Table
from ..page import Pane


class ClassPane(Pane):
    applied = Signal(str)
    """The operator wants the selection labelled as this class."""
    wanted = Signal(str)
    """The operator wants to see only this class."""
    record = Signal(str)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._counts: Counter[str] = Counter()
        columns = [
            Column("Key", lambda each: Cell(each.key, tentative=True), 26),
            Column("Class", lambda each: Cell(each.name, each.colour)),
            Column("Tokens", lambda each: Cell(f"{self._counts[each.name]:,}", tentative=True), 58, True),
        ]
        self.table: Table[SoundClass] = Table("Classes", columns, empty="No classes yet. Press + to add one.")
        self.table.horizontalHeader().hide()
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._pop_up)
        self.table.entered.connect(lambda: self.table.current and self.applied.emit(self.table.current.name))
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add = Tool("plus", "Add a class", self._add)
        more = Tool("dots-horizontal", "Rename, recolour or merge the selected class").with_menu(self.menu)
        self.setLayout(
            column(
                row(text(" Classes", "heading"), None, self.add, more, margin=4, spacing=0), self.table, spacing=0
            )
        )
        self._soon = QTimer(self, interval=120, singleShot=True)  # drawing and sounding the next token come first
        self._soon.timeout.connect(self._count)
        self.follow(self._update, state.contents_changed)

    def _count(self) -> None:
        self._counts = Counter(map(attrgetter("label"), self.state.contents.tokens.values()))
        self.table.viewport().update()

    def _update(self) -> None:
        self._soon.start()
        if (classes := self.state.contents.class_list()) != self.table.rows:
            chosen = self.table.current
            self.table.set_rows(classes)
            for position in (position for position, each in enumerate(classes) if chosen and each.id == chosen.id):
                self.table.mark([position], position)
        self.table.viewport().update()

    def _add(self) -> None:
        if name := dialogs.ask_text(self, "Add a class", "Name:"):
            self.state.edit(lambda project: class_edits.add_class(project, name))

    def _pop_up(self, position: QPoint) -> None:
        self.menu.popup(self.table.viewport().mapToGlobal(position))

    def _fill_menu(self) -> None:
        menu, chosen, edit = self.menu, self.table.current, self.state.edit
        menu.clear()
        if chosen is None:
            menu.addAction("Select a class first").setEnabled(False)
            return
        name = chosen.name
        menu.addSection(menu_text(name[:40]))
        add_action(menu, "&Label the selection", lambda: self.applied.emit(name))
        add_action(menu, "&Show only this class", lambda: self.wanted.emit(name))
        add_action(menu, "Record &examples of this class", lambda: self.record.emit(name))
        menu.addSeparator()
        add_action(menu, "&Rename…", lambda: self._rename(name))
        add_action(menu, "Re&colour…", lambda: self._recolour(chosen))
        offer(
            menu.addMenu("&Key"),
            "123456789",
            chosen.key,
            lambda key: edit(lambda p: class_edits.set_class_key(p, name, key)),
        )
        others = [other.name for other in self.table.rows if other != chosen]
        offer(
            menu.addMenu("&Merge into"),
            others,
            "",
            lambda other: edit(lambda p: class_edits.rename_class(p, name, other)),
        )
        add_action(menu, "&Delete, keeping its tokens", lambda: edit(lambda p: class_edits.delete_class(p, name)))

    def _rename(self, name: str) -> None:
        if new_name := dialogs.ask_text(
            self, "Rename a class", "Name (another class's name merges the two):", name
        ):
            self.state.edit(lambda project: class_edits.rename_class(project, name, new_name))

    def _recolour(self, chosen: SoundClass) -> None:
        if (colour := QColorDialog.getColor(QColor(chosen.colour), self)).isValid():
            self.state.edit(lambda project: class_edits.recolour_class(project, chosen.name, colour.name()))
