"""The Welcome page: the ways to begin."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QLabel

from ...core.common.files import readable
from ..commands import Commands
from ..state import State
from ..widgets.controls import GRID, button, column, panel, row, text
from ..widgets.table import Cell, Column, Table
from .page import Page


class WelcomePage(Page):
    title, icon = "Welcome", "home-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(QSize(56, 56), self.devicePixelRatio()))
        self.demo = button(
            "Try the demo", "Make a project of synthetic doors, tools and water", commands.demo, True
        )
        buttons = row(
            self.demo,
            button("Import sounds…", "Audio files or a manifest", commands.import_files),
            button("Import a folder…", "Each subfolder becomes a class", commands.import_folder),
            button("Record…", "Make a project, and record into it", commands.record),
            button("Open…", "Open a project's folder", commands.open_project),
            None,
        )
        columns = [
            Column("Recent projects", lambda folder: readable(folder.name), 220),
            Column("", lambda folder: Cell(readable(folder.parent), tentative=True)),
        ]
        self.recent: Table[Path] = Table(
            "Recent projects", columns, empty="Projects that you open will be listed here."
        )
        self.recent.setFixedHeight(232)
        self.recent.clicked.connect(self._open_recent)
        self.recent.entered.connect(self._open_recent)
        heading = column(
            text("Earmark", "title"), text("Record, label, analyse and classify brief sounds.", "muted"), spacing=0
        )
        advice = text(
            "Or drop files and folders anywhere on this window. The demo's sounds are synthetic.", "muted"
        )
        body = panel(
            column(row(logo, heading, None, spacing=2 * GRID), buttons, advice, self.recent, spacing=3 * GRID)
        )
        body.setFixedWidth(680)
        self.setLayout(column(None, row(None, body, None), None))
        self.setFocusProxy(self.demo)
        self.follow(lambda: self.recent.set_rows(state.recent_projects()), state.project_changed)

    def _open_recent(self) -> None:
        if folder := self.recent.current:
            self.state.open_project(folder)
