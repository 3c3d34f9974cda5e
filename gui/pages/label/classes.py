"""The classes, with their keys and counts."""

from collections import Counter
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu

from ....core.project import class_edits
from ....core.project.contents import SoundClass
from ... import dialogs
from ...state import State
from ...widgets.controls import Tool, add_action, column, fill_menu, menu_text, row, text
from ...widgets.table import Cell, Column, Table
from ..page import Pane

CLASS_KEYS = "123456789"
"""The keys that can be given to classes."""
_RECOUNT_DELAY_MS = 120  # after an edit, drawing and playing the next token come first
_MAX_MENU_TITLE_CHARACTERS = 40


class ClassPane(Pane):
    """Lists the project's classes, with a menu to edit them. Each signal carries the name of a class."""

    label_wanted = Signal(str)
    """The operator wants the selection labelled as this class."""
    filter_wanted = Signal(str)
    """The operator wants to see only this class."""
    more_wanted = Signal(str)
    """The operator wants to find more sounds of this class."""
    recording_wanted = Signal(str)
    """The operator wants to record examples of this class."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._counts: Counter[str] = Counter()
        columns = [
            Column("Key", lambda sound_class: Cell(sound_class.key, tentative=True), width=26),
            Column("Class", lambda sound_class: Cell(sound_class.name, sound_class.colour)),
            Column("Tokens", self._count_cell, width=58, numeric=True),
        ]
        self.table: Table[SoundClass] = Table("Classes", columns, empty="No classes yet. Press + to add one.")
        self.table.horizontalHeader().hide()
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._pop_up_menu)
        self.table.entered.connect(self._label_as_current_class)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add = Tool("plus", "Add a class", self._add)
        more = Tool("dots-horizontal", "Rename, recolour or merge the selected class").with_menu(self.menu)
        heading = row(text(" Classes", "heading"), None, self.add, more, margin=4, spacing=0)
        self.setLayout(column(heading, self.table, spacing=0))
        self._recount_timer = QTimer(self, interval=_RECOUNT_DELAY_MS, singleShot=True)
        self._recount_timer.timeout.connect(self._recount)
        self.follow(self._list_classes, state.contents_changed)

    def _count_cell(self, sound_class: SoundClass) -> Cell:
        return Cell(f"{self._counts[sound_class.name]:,}", tentative=True)

    def _recount(self) -> None:
        tokens = self.state.contents.tokens.values()
        self._counts = Counter(map(attrgetter("label"), tokens))
        self.table.viewport().update()

    def _list_classes(self) -> None:
        """Bring the table up to date, keeping the selected class selected."""
        self._recount_timer.start()
        classes = self.state.contents.class_list()
        if classes != self.table.rows:
            chosen = self.table.current
            self.table.set_rows(classes)
            ids = [sound_class.id for sound_class in classes]
            if chosen and chosen.id in ids:
                position = ids.index(chosen.id)
                self.table.mark([position], position)
        self.table.viewport().update()

    def _label_as_current_class(self) -> None:
        if self.table.current:
            self.label_wanted.emit(self.table.current.name)

    def _pop_up_menu(self, position: QPoint) -> None:
        self.menu.popup(self.table.viewport().mapToGlobal(position))

    def _fill_menu(self) -> None:
        menu = self.menu
        menu.clear()
        chosen = self.table.current
        if chosen is None:
            menu.addAction("Select a class first").setEnabled(False)
            return
        name = chosen.name
        other_names = [other.name for other in self.table.rows if other != chosen]
        menu.addSection(menu_text(name[:_MAX_MENU_TITLE_CHARACTERS]))
        add_action(menu, "&Label the selection", lambda: self.label_wanted.emit(name))
        add_action(menu, "&Show only this class", lambda: self.filter_wanted.emit(name))
        add_action(menu, "&Find more of this class", lambda: self.more_wanted.emit(name))
        add_action(menu, "Record &examples of this class", lambda: self.recording_wanted.emit(name))
        menu.addSeparator()
        add_action(menu, "&Rename…", lambda: self._ask_for_name(name))
        add_action(menu, "Re&colour…", lambda: self._ask_for_colour(chosen))
        fill_menu(menu.addMenu("&Key"), CLASS_KEYS, ticked=chosen.key, on_pick=partial(self._set_key, name))
        fill_menu(menu.addMenu("&Merge into"), other_names, ticked="", on_pick=partial(self._rename, name))
        add_action(menu, "&Delete, keeping its tokens", lambda: self._delete(name))

    def _add(self) -> None:
        name = dialogs.ask_text(self, "Add a class", "Name:")
        if name:
            self.state.edit(lambda project: class_edits.add_class(project, name))

    def _ask_for_name(self, name: str) -> None:
        new_name = dialogs.ask_text(self, "Rename a class", "Name (another class's name merges the two):", name)
        if new_name:
            self._rename(name, new_name)

    def _rename(self, name: str, new_name: str) -> None:
        """Rename a class, or merge it into the class that already has the new name."""
        self.state.edit(lambda project: class_edits.rename_class(project, name, new_name))

    def _ask_for_colour(self, sound_class: SoundClass) -> None:
        colour = QColorDialog.getColor(QColor(sound_class.colour), self)
        if colour.isValid():
            self.state.edit(lambda project: class_edits.recolour_class(project, sound_class.name, colour.name()))

    def _set_key(self, name: str, key: str) -> None:
        self.state.edit(lambda project: class_edits.set_class_key(project, name, key))

    def _delete(self, name: str) -> None:
        self.state.edit(lambda project: class_edits.delete_class(project, name))
