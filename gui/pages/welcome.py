"""The Welcome page: the ways to begin."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLabel

from ...core.common.files import readable
from ..commands import Commands
from ..state import State
from ..widgets.controls import GRID, button, column, panel, row, text
from ..widgets.table import Cell, Column, Table
from .page import Page


class WelcomePage(Page):
    """Buttons that start a project, and a list of recent projects."""

    title = "Welcome"
    icon = "home-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.demo = button(
            "Try the demo", "Make a project of synthetic doors, tools and water", commands.demo, accent=True
        )
        buttons = row(
            self.demo,
            button("Import sounds…", "Audio files or a manifest", commands.import_files),
            button("Import a folder…", "Each subfolder becomes a class", commands.import_folder),
            button("Record…", "Make a project, and record into it", commands.record),
            button("Open…", "Open a project's folder", commands.open_project),
            None,
        )
        advice = text(
            "Or drop files and folders anywhere on this window. The demo's sounds are synthetic.", "muted"
        )
        self.recent = _recent_projects_table()
        self.recent.clicked.connect(self._open_recent)
        self.recent.entered.connect(self._open_recent)
        body = panel(column(self._make_header(), buttons, advice, self.recent, spacing=3 * GRID))
        body.setFixedWidth(680)
        self.setLayout(column(None, row(None, body, None), None))
        self.setFocusProxy(self.demo)
        self.follow(self._list_recent, state.project_changed)

    def _make_header(self) -> QHBoxLayout:
        """Return the logo, with the program's name and purpose beside it."""
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(QSize(56, 56), self.devicePixelRatio()))
        name = text("Earmark", "title")
        purpose = text("Record, label, analyse and classify brief sounds.", "muted")
        return row(logo, column(name, purpose, spacing=0), None, spacing=2 * GRID)

    def _list_recent(self) -> None:
        self.recent.set_rows(self.state.recent_projects())

    def _open_recent(self) -> None:
        folder = self.recent.current
        if folder is not None:
            self.state.open_project(folder)


def _recent_projects_table() -> Table[Path]:
    columns = [
        Column("Recent projects", lambda folder: readable(folder.name), width=220),
        Column("", lambda folder: Cell(readable(folder.parent), tentative=True)),
    ]
    table: Table[Path] = Table("Recent projects", columns, empty="Projects that you open will be listed here.")
    table.setFixedHeight(232)
    return table
