"""Giving the selected tokens another label, away from the Label page."""

from PySide6.QtWidgets import QMenu, QWidget

from ...core.project import edits
from ..state import State
from .controls import Tool, offer, shortcut


def relabel_tool(state: State, pane: QWidget) -> Tool:
    """A menu of the classes. Their digit keys work too while the pane shows."""

    def label(name: str) -> None:
        ids = state.selection
        state.edit(lambda project: edits.set_label(project, ids, name))

    def by_key(key: str) -> None:
        for each in state.contents.classes.values():
            if each.key == key:
                label(each.name)

    for digit in "123456789":
        shortcut(pane, digit, lambda digit=digit: by_key(digit))
    menu = QMenu(pane)
    menu.aboutToShow.connect(
        lambda: offer(
            menu,
            [each.name for each in state.contents.class_list()],
            state.token.label if state.token else "",
            label,
        )
    )
    return Tool("tag-outline", "Label as (1 to 9)").with_text("Label as").with_menu(menu)
