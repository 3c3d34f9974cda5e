"""Giving the selected tokens another label, away from the Label page."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...core.project import edits
from ..state import State
from .controls import Tool, fill_menu, shortcut


def relabel_tool(state: State, pane: QWidget) -> Tool:
    """Return a button with a menu of classes for the selected tokens, and bind the classes' digit keys in `pane`."""
    menu = QMenu(pane)

    def label_selection(name: str) -> None:
        ids = state.selection
        state.edit(lambda project: edits.set_label(project, ids, name))

    def label_by_key(key: str) -> None:
        for sound_class in state.contents.classes.values():
            if sound_class.key == key:
                label_selection(sound_class.name)

    def list_classes() -> None:
        names = [sound_class.name for sound_class in state.contents.class_list()]
        current_label = state.token.label if state.token else ""
        fill_menu(menu, names, current_label, label_selection)

    for digit in "123456789":
        shortcut(pane, digit, partial(label_by_key, digit))
    menu.aboutToShow.connect(list_classes)
    return Tool("tag-outline", "Label as (1 to 9)").with_text("Label as").with_menu(menu)
