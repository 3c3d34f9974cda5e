"""The main window: the navigation rail, the pages and the status bar."""

import logging
import traceback
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QStackedWidget

from ..core.common.errors import EarmarkError
from .coach import Coach
from .commands import Commands
from .importing import finish_copies, open_or_import
from .menus import build_menus
from .pages.analyse.page import AnalysePage
from .pages.label.page import LabelPage
from .pages.live.page import LivePage
from .pages.page import Page
from .pages.train.page import TrainPage
from .pages.vocoder.page import VocoderPage
from .pages.welcome import WelcomePage
from .state import State
from .widgets.banner import Banner
from .widgets.controls import Tool, column, panel, row, shortcut, text
from .widgets.job_bar import JobBar

PAGES = WelcomePage, LabelPage, AnalysePage, VocoderPage, TrainPage, LivePage


class Window(QMainWindow):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        commands, self.coach = Commands(state, self), Coach(state)
        self.pages: dict[str, Page] = {kind.title: kind(state, commands) for kind in PAGES}
        self.tabs = {title: self._tab(page, number + 1) for number, (title, page) in enumerate(self.pages.items())}
        self._stack = QStackedWidget()
        for page in self.pages.values():
            self._stack.addWidget(page)
        rail = panel(column(*self.tabs.values(), None, margin=4, spacing=4))
        rail.setObjectName("rail")
        self.setCentralWidget(body := panel(row(rail, (self._stack, 1), spacing=0)))
        self.banner = Banner(body)
        self.sound_status, self.model_status = text(role="muted"), text(role="muted")
        self.statusBar().addWidget(JobBar(state.jobs), 1)
        self.statusBar().addPermanentWidget(panel(row(self.sound_status, self.model_status, margin=4, spacing=24)))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(32)
        build_menus(self, state, commands)
        shortcut(self, "Space", self._space)
        shortcut(self, "Esc", self._escape)
        self.setAcceptDrops(True)
        self.resize(1280, 720)

        state.told.connect(self.banner.tell)
        state.page_wanted.connect(self.show_page)
        state.jobs.failed.connect(self.show_error)
        state.jobs.changed.connect(state.refresh)  # a job cancelled at its very end may have committed
        state.project_changed.connect(self._project_changed)
        for signal in (state.model_changed, state.playback.device_changed):
            signal.connect(self._show_status)
        self._project_changed()
        self._show_status()

    @property
    def page(self) -> Page:
        return list(self.pages.values())[self._stack.currentIndex()]

    def show_page(self, title: str) -> None:
        self._stack.setCurrentWidget(self.pages[title])
        self.tabs[title].setChecked(True)
        self.pages[title].setFocus()

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, EarmarkError):
            first, *rest = str(error).splitlines()
            self.state.tell(first, rest, problem=True)
        else:
            logging.getLogger("earmark").error("Unexpected error", exc_info=error)
            message = "Earmark met an unexpected error and dropped that action. Your edits so far are saved."
            self.state.tell(message, ["".join(traceback.format_exception(error))], problem=True)

    def _tab(self, page: Page, number: int) -> Tool:
        tab = Tool(page.icon, f"{page.title} (Alt+{number})", lambda: self.show_page(page.title), checkable=True)
        tab.with_text(page.title, under=True).setAutoExclusive(True)
        tab.setIconSize(QSize(24, 24))
        shortcut(self, f"Alt+{number}", tab.click)
        return tab

    def _space(self) -> None:
        focused = QApplication.focusWidget()
        if isinstance(focused, QAbstractButton):  # only the Tab key gives these the focus
            focused.click()
        elif isinstance(focused, QComboBox):
            focused.showPopup()
        elif self.state.playback.playing:
            self.state.playback.stop()
        else:
            self.page.play()

    def _escape(self) -> None:
        self.banner.hide()
        self.state.playback.stop()
        self.page.escape()

    def _project_changed(self) -> None:
        project = self.state.project
        self.setWindowTitle(f"{project.name.replace('[*]', '[*][*]')} – Earmark" if project else "Earmark")
        self.banner.hide()
        if project is None:
            self.show_page("Welcome")
        finish_copies(self.state)

    def _show_status(self) -> None:
        playback, model = self.state.playback, self.state.model
        self.sound_status.setText(playback.problem or (playback.device and f"Output: {playback.device[:40]}"))
        described = (
            model and f"{model.method.name}, {len(model.classes)} classes{' (synthetic)' * model.synthetic}"
        )
        self.model_status.setText(f"Model: {described or 'none yet'}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # on a move, the file manager would delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        open_or_import(
            self.state, self, [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.state.close_project()
        self.state.playback.close()
        self.state.jobs.cancel("warm-up")
        event.accept()
