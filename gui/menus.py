"""The menu bar."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from ..core.audio.devices import list_devices
from ..core.project.exporting import Format
from .commands import Commands
from .keys import show_keys
from .state import State
from .theme import theme
from .widgets.controls import add_action, menu_text, offer
from .widgets.plot import Plot

_EXPORTS: dict[Format, str] = {
    "csv": "&CSV, with measurements…",
    "raven": "&Raven selection tables…",
    "audacity": "&Audacity labels…",
    "textgrid": "&Praat TextGrids…",
    "clips": "C&lips in class folders…",
}


def build_menus(window: QMainWindow, state: State, commands: Commands) -> None:
    _file_menu(window.menuBar().addMenu("&File"), window, state, commands)
    _edit_menu(window.menuBar().addMenu("&Edit"), state)
    _view_menu(window.menuBar().addMenu("&View"), window, state)
    add_action(window.menuBar().addMenu("&Help"), "&Keys", lambda: show_keys(window), "F1")


def _file_menu(menu: QMenu, window: QMainWindow, state: State, commands: Commands) -> None:
    add_action(menu, "&New project…", commands.new_project, "Ctrl+N")
    add_action(menu, "&Open project…", commands.open_project, "Ctrl+O")
    close = add_action(menu, "&Close project", state.close_project, "Ctrl+W")
    menu.addSeparator()
    add_action(menu, "&Import sounds or labels…", commands.import_files, "Ctrl+I")
    add_action(menu, "Import a &folder…", commands.import_folder, "Ctrl+Shift+I")
    link = add_action(
        menu, "Lin&k audio instead of copying it", lambda: state.preferences.setValue("link", link.isChecked())
    )
    link.setCheckable(True)
    link.setChecked(bool(state.preferences.value("link", False, bool)))
    add_action(menu, "&Record…", commands.record, "Ctrl+R")
    exports = menu.addMenu("&Export tokens")
    export = exports.menuAction()
    for kind, words in _EXPORTS.items():
        add_action(exports, words, lambda kind=kind: commands.export(kind), "Ctrl+Shift+E" * (kind == "csv"))
    menu.addSeparator()
    add_action(menu, "Open a &model…", commands.open_model)
    save = add_action(menu, "&Save the model…", commands.save_model)
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")
    menu.setToolTipsVisible(True)

    def update() -> None:
        for action in (close, export):
            _disable_because(action, "" if state.project else "No project is open")
        _disable_because(save, "" if state.model else "Train a model first")

    state.model_changed.connect(update)
    update()


def _edit_menu(menu: QMenu, state: State) -> None:
    undo = add_action(menu, "&Undo", state.undo, "Ctrl+Z")
    redo = add_action(menu, "&Redo", state.redo, "Ctrl+Y or Ctrl+Shift+Z")

    def describe() -> None:
        # They stay enabled: a key pressed while an edit is still being written must not be lost.
        project = state.project
        undo.setText(f"&Undo: {menu_text((project and project.undo_description) or 'nothing to undo')}")
        redo.setText(f"&Redo: {menu_text((project and project.redo_description) or 'nothing to redo')}")

    menu.aboutToShow.connect(describe)


def _view_menu(menu: QMenu, window: QMainWindow, state: State) -> None:
    def choose_theme(name: str) -> None:
        state.preferences.setValue("theme", name)
        theme.choose(name)

    themes = menu.addMenu("&Theme")
    names = "System", "Light", "Dark"
    themes.aboutToShow.connect(
        lambda: offer(themes, names, str(state.preferences.value("theme", "System")), choose_theme)
    )
    _output_menu(menu.addMenu("Sound &output"), state)
    plots = menu.addMenu("Export a &plot")

    def list_plots() -> None:
        plots.clear()
        for plot in filter(Plot.isVisible, window.findChildren(Plot)):
            plot.add_exports(plots.addMenu(menu_text(plot.name)))

    plots.aboutToShow.connect(list_plots)


def _output_menu(menu: QMenu, state: State) -> None:
    def choose(name: str) -> None:
        state.preferences.setValue("output", name := name * (name != "Default"))
        state.playback.use_device(name)

    def fill(names: list[str]) -> None:
        offer(menu, ["Default", *names], str(state.preferences.value("output", "")) or "Default", choose)

    fill([])
    menu.aboutToShow.connect(
        lambda: state.jobs.run(
            "devices", lambda _: [found.name for found in list_devices("output")], fill, replace=False
        )
    )


def _disable_because(action: QAction, reason: str) -> None:
    action.setEnabled(not reason)
    action.setToolTip(reason)
