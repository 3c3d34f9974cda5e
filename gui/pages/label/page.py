"""The page on which the operator hears tokens and labels them."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from ....core.common import limits
from ....core.dataset.token import Token
from ....core.project.takes import KeptTake
from ...commands import Commands
from ...state import State
from ...state.finding import Finding
from ...widgets.controls import Slot, Tool, add_action, button, column, empty_notice, panel, shortcut, splitter
from ...widgets.keep_keys import KeepKeys
from ..page import Page
from .browser import Browser
from .checking import Checking
from .class_finder import ClassFinder
from .classes import CLASS_KEYS, ClassPane
from .event_figures import EventFigures
from .find import FindBar
from .listing import Listing, most_doubtful, most_like, most_useful
from .record import RecordPane
from .recordings import RecordingPane
from .review import ReviewBar
from .running import RunningAccuracy
from .token_actions import TokenActions
from .toolbar import Toolbar
from .viewer import Viewer

_MAX_PLAYED_SECONDS = limits.TOKEN_SECONDS / 2
_PAGE_STEP = 0.9  # view widths, so that successive views overlap a little


class LabelPage(Page):
    """Lays out the panes for labelling, connects them to each other, and binds the page's keys."""

    title = "Label"
    icon = "tag-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.listing = Listing(state)
        self.viewer = Viewer(state)
        self.token_actions = TokenActions(state, self.viewer, self.listing)
        self.browser = Browser(state, self.listing)
        self.classes = ClassPane(state)
        self.recordings = RecordingPane(state, self.viewer)
        self.finder = ClassFinder(state, self)
        self.finding = Finding(state)
        self.review = ReviewBar(state, self.finding, self.browser, self.viewer, self.token_actions)
        self.event_figures = EventFigures(state, self.finding)
        self.running = RunningAccuracy(state, self.event_figures, self.review.find_more)
        self.record = RecordPane(state)
        self.find_bar = FindBar(state, self.viewer)
        self.checking = Checking(state, self.viewer)
        find_tool = Tool("auto-fix", "Find sounds (F)", self.find_bar.open_bar).with_text("Find sounds")
        record_tool = Tool("microphone-outline", "Record (R starts at once)", self.record.open).with_text("Record")
        self.toolbar = Toolbar(state, self.viewer, self.play, self.checking.tool, find_tool, record_tool)
        self.menu = self._token_menu()
        self.browser.bar.addWidget(Tool("dots-horizontal", "Edit the selected tokens").with_menu(self.menu))
        self._viewer_panel = panel(column(self.toolbar, self.find_bar, (self.viewer, 1), spacing=0))
        self._viewer_or_recorder = QStackedWidget()
        self._viewer_or_recorder.addWidget(self._viewer_panel)
        self._viewer_or_recorder.addWidget(self.record)
        self.set_notice_and_body(_no_sounds_notice(commands), self._arrange_panes())
        self.setFocusProxy(self.browser)
        self._bind_keys()
        self._connect_panes()

    def _arrange_panes(self) -> QWidget:
        classes = panel(column((self.classes, 1), self.running, spacing=0))
        left = splitter(Qt.Orientation.Vertical, (classes, 3), (self.recordings, 2))
        sounds = panel(column(self.review, (self.browser, 1), spacing=0))
        centre = splitter(Qt.Orientation.Vertical, (self._viewer_or_recorder, 3), (sounds, 2))
        return splitter(Qt.Orientation.Horizontal, (left, 9), (centre, 41))

    def _connect_panes(self) -> None:
        for view in (self.browser.table, self.browser.gallery):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._pop_up_menu, view))
        self.finder.chosen.connect(self.token_actions.label)
        self.classes.label_wanted.connect(self.token_actions.label)
        self.classes.filter_wanted.connect(self.browser.show_class)
        self.classes.more_wanted.connect(self.review.find_more_of)
        self.classes.recording_wanted.connect(self.record.open)
        self.record.kept.connect(self._show_take)
        self.find_bar.closed.connect(self.setFocus)
        self.state.recording_wanted.connect(self._open_recorder)
        self.follow(self._choose_visible_panes, self.state.contents_changed, self.record.active_changed)
        self.listing.changed.connect(self._keep_selection_listed)

    def showEvent(self, event: QShowEvent) -> None:
        self.finding.set_watched(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.finding.set_watched(False)

    def play(self) -> None:
        """Play the selected stretch, or else the current token, or else what is in view."""
        stretch = self._stretch_to_play()
        if stretch:
            end = min(stretch.end, stretch.start + _MAX_PLAYED_SECONDS)
            self.state.play(stretch._replace(end=end))

    def _stretch_to_play(self) -> Token | None:
        """Return what `play` plays. A cursor outside the current token means from there to the end of the view."""
        marked = self.viewer.marked
        if marked.selection:
            return marked.selection
        view_start, view_end = self.viewer.span
        start = marked.cursor or view_start
        token = self.state.token
        if token:
            in_view = any(token.id == other.id for other in marked.tokens)
            cursor_is_elsewhere = marked.cursor is not None and not token.start <= start <= token.end
            if in_view and not cursor_is_elsewhere:
                return token
        return self.viewer.stretch(start, view_end)

    def escape(self) -> None:
        """Remove the cursor and the selected stretch, and close the find bar and the recorder."""
        self.viewer.place_cursor(None)
        self.find_bar.close_bar()
        self.record.finish()
        super().escape()

    def _choose_visible_panes(self) -> None:
        """Show the recorder in the viewer's place while an input is open, and a notice in an empty project."""
        input_is_open = self.record.recorder is not None
        self._viewer_or_recorder.setCurrentWidget(self.record if input_is_open else self._viewer_panel)
        recordings = self.state.contents.recordings.values()
        has_recordings = any(recording.storage != "removed" for recording in recordings)
        self.show_body(input_is_open or has_recordings)

    def _open_recorder(self) -> None:
        self.state.page_wanted.emit(self.title)
        self.record.open()

    def _show_take(self, kept: KeptTake) -> None:
        self.browser.reset()
        self.viewer.show_recording(kept.recording)
        self.state.select(kept.proposals[:1])
        self.setFocus()

    def _confirm(self) -> None:
        """Propose the previewed sounds if the find bar is open, or else accept the selection's proposals."""
        if self.find_bar.isVisible():
            self.find_bar.propose()
        else:
            self.token_actions.accept()

    def _keep_selection_listed(self) -> None:
        """Deselect the tokens that a filter has hidden, so that no key acts on them.

        The first listed token is selected if none remains, or if the page shows nothing yet. A list of finds changes
        by itself, so it never moves the selection.
        """
        if not self.listing.is_up_to_date or self.listing.lists_finds:
            return
        selection = self.state.selection
        listed = self.listing.positions
        if any(token_id not in listed for token_id in selection):
            remaining = [token_id for token_id in selection if token_id in listed]
            self.state.select(remaining or self.listing.ids[:1])
        elif not selection and self.viewer.shown is None:
            self.state.select(self.listing.ids[:1])

    def _pop_up_menu(self, view: QWidget, position: QPoint) -> None:
        self.menu.popup(view.mapToGlobal(position))

    def _token_menu(self) -> QMenu:
        menu = QMenu(self)
        actions = self.token_actions
        add_action(menu, "Label as…", lambda: self.finder.open_over(self.viewer), "/")
        add_action(menu, "Clear the label", actions.clear_label, "0")
        add_action(menu, "Mark as background", actions.background, "B")
        add_action(menu, "Accept the proposal", self._confirm, "Return or Enter")
        add_action(menu, "Reject the proposal", actions.reject, "X")
        add_action(menu, "Find more like these", self.review.find_more, "Shift+F")
        add_action(menu, "Accept what was found in this recording", actions.accept_recording, "A")
        add_action(menu, "Accept all above a confidence…", self.running.accept_confident, "Shift+A")
        add_action(menu, "Order by most useful next", lambda: self.browser.rank_by(most_useful), "U")
        add_action(menu, "Order by likeness to this one", lambda: self.browser.rank_by(most_like), "K")
        add_action(menu, "Order by probably wrong", lambda: self.browser.rank_by(most_doubtful), "W")
        add_action(menu, "Token from the selection", actions.from_selection, "Ctrl+B")
        add_action(menu, "Start at the cursor", lambda: actions.move_edge("start"), "[")
        add_action(menu, "End at the cursor", lambda: actions.move_edge("end"), "]")
        add_action(menu, "Split at the cursor", actions.split, "S")
        add_action(menu, "Merge", actions.merge, "M")
        add_action(menu, "Note…", lambda: actions.annotate("note"), "N")
        add_action(menu, "Group…", lambda: actions.annotate("group"), "G")
        add_action(menu, "Select all", actions.select_all, "Ctrl+A")
        add_action(menu, "Delete", actions.delete, "Del or Backspace")
        menu.addSeparator()
        self.checking.add_actions(menu)
        return menu

    def _bind_keys(self) -> None:
        viewer = self.viewer
        actions = self.token_actions
        for key in CLASS_KEYS:
            shortcut(self, key, partial(actions.label_by_key, key))
        slots: dict[str, Slot] = {
            "Up": lambda: actions.step(-1),
            "Down": lambda: actions.step(1),
            "Left": lambda: viewer.step_cursor(-1, selecting=False),
            "Right": lambda: viewer.step_cursor(1, selecting=False),
            "Shift+Left": lambda: viewer.step_cursor(-1, selecting=True),
            "Shift+Right": lambda: viewer.step_cursor(1, selecting=True),
            "PgUp": lambda: viewer.scroll_by(-_PAGE_STEP),
            "PgDown": lambda: viewer.scroll_by(_PAGE_STEP),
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
        for keys, slot in slots.items():
            shortcut(self, keys, slot)
        self.addActions(self.menu.actions())  # so that the menu's keys work while it is closed
        for table in (self.classes.table, self.recordings.table):
            KeepKeys(table, "Up", "Down", "Return", "Enter", "Ctrl+A", "Del", "Backspace")
        KeepKeys(self.browser.gallery, "Up", "Down", "Left", "Right", "Shift+Left", "Shift+Right")
        KeepKeys(self.browser.search, "Return", "Enter")


def _no_sounds_notice(commands: Commands) -> QWidget:
    return empty_notice(
        "No sounds yet",
        "Record or import some, or drop files and folders on this window.",
        button("Import sounds…", "Audio files or a manifest", commands.import_files, accent=True),
        button("Import a folder…", "Each subfolder becomes a class", commands.import_folder),
        button("Record…", "Record a take from a microphone", commands.record),
    )
