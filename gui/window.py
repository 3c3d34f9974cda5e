"""The main window: the navigation rail, the pages and the status bar."""

import gc
import logging
import traceback
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QStackedWidget, QWidget

from ..core.common.errors import EarmarkError
from ..core.common.words import counted
from ..core.evaluation.warm_up import warm_up
from ..core.methods.model import Model
from .commands import Commands
from .importing import finish_copies, open_or_import
from .jobs import Lane
from .menus import build_menus
from .pages.analyse.page import AnalysePage
from .pages.label.page import LabelPage
from .pages.live.page import LivePage
from .pages.page import Page
from .pages.train.page import TrainPage
from .pages.vocoder.page import VocoderPage
from .pages.welcome import WelcomePage
from .playback import Playback
from .state import State
from .widgets.banner import Banner
from .widgets.controls import Tool, column, panel, row, shortcut, text
from .widgets.job_bar import JobBar

PAGES = (WelcomePage, LabelPage, AnalysePage, VocoderPage, TrainPage, LivePage)
_MAX_DEVICE_NAME_CHARACTERS = 40


class Window(QMainWindow):
    """The main window. It shows one page at a time, and handles the keys and drops that work on every page."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        commands = Commands(state, self)
        self._warm_up_lane = Lane(state.jobs, "warm-up", outlives_project=True)
        self.pages: dict[str, Page] = {page_class.title: page_class(state, commands) for page_class in PAGES}
        self.tabs: dict[str, Tool] = {}
        for number, page in enumerate(self.pages.values(), start=1):
            self.tabs[page.title] = self._make_tab(page, number)
        self._stack = QStackedWidget()
        body = self._make_body()
        self.setCentralWidget(body)
        self.banner = Banner(body)
        self.sound_status = text(role="muted")
        self.model_status = text(role="muted")
        self._fill_status_bar()
        build_menus(self, state, commands)
        shortcut(self, "Space", self._space_pressed)
        shortcut(self, "Esc", self._escape_pressed)
        self.setAcceptDrops(True)
        self.resize(1280, 720)

        state.told.connect(self.banner.tell)
        state.page_wanted.connect(self.show_page)
        state.jobs.failed.connect(self.show_error)
        state.project_changed.connect(self._project_changed)
        state.current_model.changed.connect(self._show_status)
        state.playback.device_changed.connect(self._show_status)
        self._project_changed()
        self._show_status()

    @property
    def page(self) -> Page:
        """The page that is showing."""
        return list(self.pages.values())[self._stack.currentIndex()]

    def show_page(self, title: str) -> None:
        self._stack.setCurrentWidget(self.pages[title])
        self.tabs[title].setChecked(True)
        self.pages[title].setFocus()

    def warm_up(self) -> None:
        """Load the numba kernels in the background, and exempt everything loaded so far from garbage collection."""
        gc.freeze()
        self._warm_up_lane.run(warm_up, lambda _: gc.freeze())

    def show_error(self, error: BaseException) -> None:
        """Show an error in the banner. Any but an `EarmarkError` is a bug, and is also logged with its traceback."""
        if isinstance(error, EarmarkError):
            message, *details = str(error).splitlines()
        else:
            logging.getLogger("earmark").error("Unexpected error", exc_info=error)
            message = "Earmark met an unexpected error and dropped that action. Your edits so far are saved."
            details = ["".join(traceback.format_exception(error))]
        self.state.tell(message, details, problem=True)

    def _make_tab(self, page: Page, number: int) -> Tool:
        """Return the button that shows a page, and bind Alt and the page's number to it."""
        keys = f"Alt+{number}"
        tab = Tool(page.icon, f"{page.title} ({keys})", lambda: self.show_page(page.title), checkable=True)
        tab.with_text(page.title, under=True)
        tab.setAutoExclusive(True)
        tab.setIconSize(QSize(24, 24))
        shortcut(self, keys, tab.click)
        return tab

    def _make_body(self) -> QWidget:
        """Return a widget that holds the navigation rail and, beside it, the stack of pages."""
        for page in self.pages.values():
            self._stack.addWidget(page)
        rail = panel(column(*self.tabs.values(), None, margin=4, spacing=4))
        rail.setObjectName("rail")
        return panel(row(rail, (self._stack, 1), spacing=0))

    def _fill_status_bar(self) -> None:
        bar = self.statusBar()
        bar.addWidget(JobBar(self.state.jobs), stretch=1)
        bar.addPermanentWidget(panel(row(self.sound_status, self.model_status, margin=4, spacing=24)))
        bar.setSizeGripEnabled(False)
        bar.setFixedHeight(32)

    def _space_pressed(self) -> None:
        """Operate the focused button or drop-down list if there is one, and otherwise play or stop."""
        focused = QApplication.focusWidget()
        if isinstance(focused, QAbstractButton):  # only the Tab key gives these the focus
            focused.click()
        elif isinstance(focused, QComboBox):
            focused.showPopup()
        elif self.state.playback.playing:
            self.state.playback.stop()
        else:
            self.page.play()

    def _escape_pressed(self) -> None:
        self.banner.hide()
        self.state.playback.stop()
        self.page.escape()

    def _project_changed(self) -> None:
        project = self.state.project
        self.banner.hide()
        if project is None:
            self.setWindowTitle("Earmark")
            self.show_page("Welcome")
        else:
            name = project.name.replace("[*]", "[*][*]")  # Qt takes a single [*] for its "modified" placeholder
            self.setWindowTitle(f"{name} – Earmark")
        finish_copies(self.state)

    def _show_status(self) -> None:
        self.sound_status.setText(_sound_status(self.state.playback))
        self.model_status.setText(_model_status(self.state.model))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # on a move, the file manager would delete the files
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        open_or_import(self.state, self, paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.state.close_project()
        self.state.playback.close()
        self._warm_up_lane.cancel()
        event.accept()


def _sound_status(playback: Playback) -> str:
    """Return the status bar's text about the output device. It is empty until the search for one has ended."""
    if playback.problem:
        return playback.problem
    if playback.device:
        return f"Output: {playback.device[:_MAX_DEVICE_NAME_CHARACTERS]}"
    return ""


def _model_status(model: Model | None) -> str:
    """Return the status bar's text about the current model."""
    if model is None:
        return "Model: none yet"
    status = f"Model: {model.method.name}, {counted(len(model.classes), 'class', 'classes')}"
    if model.synthetic:
        status += " (synthetic)"
    return status
