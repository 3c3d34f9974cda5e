"""Listen to tokens and label them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QStackedWidget

from ....core.common import limits
from ....core.project.takes import Kept
from ...commands import Commands
from ...state import State
from ...widgets.controls import Slot, Tool, add_action, button, column, empty_notice, panel, shortcut, splitter
from ...widgets.keep_keys import KeepKeys
from ..page import Page
from .browser import Browser
from .class_finder import ClassFinder
from .classes import ClassPane
from .find import FindBar
from .listing import Listing, most_doubtful, most_like, most_useful
from .record import RecordPane
from .recordings import RecordingPane
from .running import RunningAccuracy
from .token_actions import TokenActions
from .toolbar import Toolbar
from .viewer import Viewer


class LabelPage(Page):
    title, icon = "Label", "tag-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.listing, self.viewer = Listing(state), Viewer(state)
        self.do = TokenActions(state, self.viewer, self.listing)
        self.browser, self.classes = Browser(state, self.listing), ClassPane(state)
        self.recordings, self.finder = RecordingPane(state, self.viewer), ClassFinder(state, self)
        self.running = RunningAccuracy(state)
        self.record, self.find_bar = RecordPane(state), FindBar(state, self.viewer)
        self.toolbar = Toolbar(
            state,
            self.viewer,
            self.play,
            Tool("auto-fix", "Find sounds (F)", self.find_bar.open_bar).with_text("Find sounds"),
            Tool("microphone-outline", "Record (R starts at once)", self.record.open).with_text("Record"),
        )
        self.menu = self._token_menu()
        self.browser.bar.addWidget(Tool("dots-horizontal", "Edit the selected tokens").with_menu(self.menu))
        self._top = top = QStackedWidget()
        top.addWidget(panel(column(self.toolbar, self.find_bar, (self.viewer, 1), spacing=0)))
        top.addWidget(self.record)
        left = splitter(
            Qt.Orientation.Vertical,
            (panel(column((self.classes, 1), self.running, spacing=0)), 3),
            (self.recordings, 2),
        )
        centre = splitter(Qt.Orientation.Vertical, (top, 3), (self.browser, 2))
        ways_in = (
            button("Import sounds…", "Audio files or a manifest", commands.import_files, accent=True),
            button("Import a folder…", "Each subfolder becomes a class", commands.import_folder),
            button("Record…", "Record a take from a microphone", commands.record),
        )
        self.set_faces(
            empty_notice(
                "No sounds yet", "Record or import some, or drop files and folders on this window.", *ways_in
            ),
            splitter(Qt.Orientation.Horizontal, (left, 9), (centre, 41)),
        )
        self.setFocusProxy(self.browser)
        self._bind_keys()
        for view in (self.browser.table, self.browser.gallery):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(lambda at, view=view: self.menu.popup(view.mapToGlobal(at)))
        self.finder.chosen.connect(self.do.label)
        self.classes.applied.connect(self.do.label)
        self.classes.wanted.connect(self.browser.show_class)
        self.classes.record.connect(self.record.open)
        self.record.kept.connect(self._show_take)
        self.find_bar.closed.connect(self.setFocus)
        state.recording_wanted.connect(self._open_recorder)
        self.follow(self._update, state.contents_changed, self.record.active_changed)
        self.listing.changed.connect(self._select_something)

    def play(self) -> None:
        """The selected stretch, or else the current token, or else what is in view."""
        viewer, token = self.viewer, self.state.token
        start, end = viewer.marked.cursor or viewer.span[0], viewer.span[1]
        in_view = token and any(token.id == other.id for other in viewer.marked.tokens)
        inside = token and (viewer.marked.cursor is None or token.start <= start <= token.end)
        chosen = viewer.marked.selection or (token if in_view and inside else None) or viewer.stretch(start, end)
        if chosen:
            self.state.play(chosen._replace(end=min(chosen.end, chosen.start + limits.TOKEN_SECONDS / 2)))

    def escape(self) -> None:
        self.viewer.place_cursor(None)
        self.find_bar.close_bar()
        self.record.finish()
        super().escape()

    def _update(self) -> None:
        listening = self.record.recorder is not None
        self._top.setCurrentIndex(int(listening))
        self.show_full(
            listening or any(each.storage != "removed" for each in self.state.contents.recordings.values())
        )

    def _open_recorder(self) -> None:
        self.state.page_wanted.emit(self.title)
        self.record.open()

    def _show_take(self, kept: Kept) -> None:
        self.browser.reset()
        self.viewer.show_recording(kept.recording)
        self.state.select(kept.proposals[:1])
        self.setFocus()

    def _enter(self) -> None:
        if self.find_bar.isVisible():
            self.find_bar.propose()
        else:
            self.do.accept()

    def _select_something(self) -> None:
        """Keys must never act on tokens that a filter has hidden."""
        state, listed = self.state, self.listing.positions
        if state.jobs.find("listing"):
            return
        if any(each not in listed for each in state.selection):
            state.select([each for each in state.selection if each in listed] or self.listing.ids[:1])
        elif not state.selection and self.viewer.shown is None:
            state.select(self.listing.ids[:1])

    def _token_menu(self) -> QMenu:
        menu, do = QMenu(self), self.do
        items: list[tuple[str, Slot, str]] = [
            ("Label as…", lambda: self.finder.open_over(self.viewer), "/"),
            ("Clear the label", do.clear_label, "0"),
            ("Mark as background", do.background, "B"),
            ("Accept the proposal", self._enter, "Return or Enter"),
            ("Accept every proposal in this recording", do.accept_recording, "A"),
            ("Accept all above a confidence…", self.running.accept_confident, "Shift+A"),
            ("Order by most useful next", lambda: self.browser.rank_by(most_useful), "U"),
            ("Order by likeness to this one", lambda: self.browser.rank_by(most_like), "K"),
            ("Order by probably wrong", lambda: self.browser.rank_by(most_doubtful), "W"),
            ("Token from the selection", do.from_selection, "Ctrl+B"),
            ("Start at the cursor", lambda: do.move_edge("start"), "["),
            ("End at the cursor", lambda: do.move_edge("end"), "]"),
            ("Split at the cursor", do.split, "S"),
            ("Merge", do.merge, "M"),
            ("Note…", lambda: do.write("note"), "N"),
            ("Group…", lambda: do.write("group"), "G"),
            ("Select all", do.select_all, "Ctrl+A"),
            ("Delete", do.delete, "Del or Backspace"),
        ]
        for words, slot, keys in items:
            add_action(menu, words, slot, keys)
        return menu

    def _bind_keys(self) -> None:
        viewer, do = self.viewer, self.do
        for digit in "123456789":
            shortcut(self, digit, lambda digit=digit: do.label_by_key(digit))
        keys: dict[str, Slot] = {
            "Up": lambda: do.step(-1),
            "Down": lambda: do.step(1),
            "Left": lambda: viewer.step_cursor(-1, False),
            "Right": lambda: viewer.step_cursor(1, False),
            "Shift+Left": lambda: viewer.step_cursor(-1, True),
            "Shift+Right": lambda: viewer.step_cursor(1, True),
            "PgUp": lambda: viewer.scroll_by(-0.9),
            "PgDown": lambda: viewer.scroll_by(0.9),
            "+ or =": lambda: viewer.zoom(0.5),
            "-": lambda: viewer.zoom(2),
            "Ctrl+Up": lambda: viewer.zoom_frequency(2),
            "Ctrl+Down": lambda: viewer.zoom_frequency(0.5),
            "Ctrl+E": viewer.zoom_to_selection,
            "Ctrl+F": viewer.fit,
            "L": self.toolbar.loop.click,
            "F": self.find_bar.open_bar,
            "R": lambda: self.state.with_project("Recordings", self.record.toggle),
        }
        for key, slot in keys.items():
            shortcut(self, key, slot)
        self.addActions(self.menu.actions())
        for table in (self.classes.table, self.recordings.table):
            KeepKeys(table, "Up", "Down", "Return", "Enter", "Ctrl+A", "Del", "Backspace")
        KeepKeys(self.browser.gallery, "Up", "Down", "Left", "Right", "Shift+Left", "Shift+Right")
        KeepKeys(self.browser.search, "Return", "Enter")
