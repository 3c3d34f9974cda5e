"""The menu bar."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from ..core.audio.devices import list_devices
from ..core.project.exporting import Format
from .commands import Commands
from .keys import show_keys
from .state import State
from .theme import theme
from .widgets.controls import add_action, fill_menu, menu_text
from .widgets.plot import Plot

_EXPORTS: dict[Format, str] = {
    "csv": "&CSV, with measurements…",
    "raven": "&Raven selection tables…",
    "audacity": "&Audacity labels…",
    "textgrid": "&Praat TextGrids…",
    "clips": "C&lips in class folders…",
}
_EXPORT_KEYS: dict[Format, str] = {"csv": "Ctrl+Shift+E"}
_THEMES = ("System", "Light", "Dark")
_DEFAULT_OUTPUT = "Default"  # the menu's name for the system's device, which is stored as an empty name


def build_menus(window: QMainWindow, state: State, commands: Commands) -> None:
    """Add the File, Edit, View and Help menus to the window."""
    bar = window.menuBar()
    _fill_file_menu(bar.addMenu("&File"), window, state, commands)
    _fill_edit_menu(bar.addMenu("&Edit"), state)
    _fill_view_menu(bar.addMenu("&View"), window, state)
    add_action(bar.addMenu("&Help"), "&Keys", lambda: show_keys(window), "F1")


def _fill_file_menu(menu: QMenu, window: QMainWindow, state: State, commands: Commands) -> None:
    add_action(menu, "&New project…", commands.new_project, "Ctrl+N")
    add_action(menu, "&Open project…", commands.open_project, "Ctrl+O")
    close = add_action(menu, "&Close project", state.close_project, "Ctrl+W")
    menu.addSeparator()
    add_action(menu, "&Import sounds or labels…", commands.import_files, "Ctrl+I")
    add_action(menu, "Import a &folder…", commands.import_folder, "Ctrl+Shift+I")
    _add_link_option(menu, state)
    add_action(menu, "&Record…", commands.record, "Ctrl+R")
    export_menu = menu.addMenu("&Export tokens")
    export = export_menu.menuAction()
    for kind, title in _EXPORTS.items():
        add_action(export_menu, title, partial(commands.export, kind), _EXPORT_KEYS.get(kind, ""))
    menu.addSeparator()
    add_action(menu, "Open a &model…", commands.open_model)
    save = add_action(menu, "&Save the model…", commands.save_model)
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")
    menu.setToolTipsVisible(True)

    def update_enabled() -> None:
        for action in (close, export):
            _disable_because(action, "" if state.project else "No project is open")
        _disable_because(save, "" if state.model else "Train a model first")

    state.project_changed.connect(update_enabled)
    state.current_model.changed.connect(update_enabled)
    update_enabled()


def _add_link_option(menu: QMenu, state: State) -> None:
    """Add the checkable item that makes imports link to audio files instead of copying them."""

    def save_preference() -> None:
        state.preferences.setValue("link", action.isChecked())

    action = add_action(menu, "Lin&k audio instead of copying it", save_preference)
    action.setCheckable(True)
    action.setChecked(bool(state.preferences.value("link", False, bool)))


def _fill_edit_menu(menu: QMenu, state: State) -> None:
    # Both stay enabled, because a key pressed while an edit is still being written must not be lost.
    undo = add_action(menu, "&Undo", state.undo, "Ctrl+Z")
    redo = add_action(menu, "&Redo", state.redo, "Ctrl+Y or Ctrl+Shift+Z")

    def update_titles() -> None:
        project = state.project
        to_undo = project.undo_description if project else ""
        to_redo = project.redo_description if project else ""
        undo.setText(f"&Undo: {menu_text(to_undo or 'nothing to undo')}")
        redo.setText(f"&Redo: {menu_text(to_redo or 'nothing to redo')}")

    menu.aboutToShow.connect(update_titles)


def _fill_view_menu(menu: QMenu, window: QMainWindow, state: State) -> None:
    _fill_theme_menu(menu.addMenu("&Theme"), state)
    _fill_output_menu(menu.addMenu("Sound &output"), state)
    _fill_plot_menu(menu.addMenu("Export a &plot"), window)


def _fill_theme_menu(menu: QMenu, state: State) -> None:
    def choose_theme(name: str) -> None:
        state.preferences.setValue("theme", name)
        theme.choose(name)

    def list_themes() -> None:
        chosen = str(state.preferences.value("theme", "System"))
        fill_menu(menu, _THEMES, chosen, choose_theme)

    menu.aboutToShow.connect(list_themes)


def _fill_output_menu(menu: QMenu, state: State) -> None:
    """Make the menu list the output devices, which are looked up again each time that it opens."""

    def choose_device(name: str) -> None:
        device = "" if name == _DEFAULT_OUTPUT else name
        state.preferences.setValue("output", device)
        state.playback.use_device(device)

    def show_devices(names: list[str]) -> None:
        chosen = str(state.preferences.value("output", "")) or _DEFAULT_OUTPUT
        fill_menu(menu, [_DEFAULT_OUTPUT, *names], chosen, choose_device)

    def look_for_devices() -> None:
        state.playback.device_lane.run(lambda _: _output_names(), show_devices, replace=False)

    show_devices([])
    menu.aboutToShow.connect(look_for_devices)


def _output_names() -> list[str]:
    return [device.name for device in list_devices("output")]


def _fill_plot_menu(menu: QMenu, window: QMainWindow) -> None:
    """Make the menu offer an export of each plot that is visible when it opens."""

    def list_plots() -> None:
        menu.clear()
        for plot in window.findChildren(Plot):
            if plot.isVisible():
                plot.add_exports(menu.addMenu(menu_text(plot.name)))

    menu.aboutToShow.connect(list_plots)


def _disable_because(action: QAction, reason: str) -> None:
    """Disable the action and show `reason` as its tooltip. An empty reason enables it."""
    action.setEnabled(not reason)
    action.setToolTip(reason)
