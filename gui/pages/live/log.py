"""The event log. Picking an event plays it, and reviewing it with one key keeps it as a token."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from ....core.audio.clip import Clip
from ....core.common.files import write_bytes
from ....core.dataset.token import Token
from ....core.dsp.bearing import sector
from ....core.dsp.event import Event
from ....core.labelling.refitting import corrections
from ....core.project.event_log import EventLog, LogEntry
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import Tool, add_action, button, column, fill_menu, row, shortcut, squeezable, text
from ...widgets.settings_form import number_box
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import label_cell
from ..page import Pane

_MOST_EVENTS_LISTED = 2_000
_LIMIT_PREFERENCE = "log_megabytes"
_DEFAULT_LIMIT_MB = 500
_BYTES_PER_MB = 10**6


def bearing_text(degrees: float | None) -> str:
    """Return a bearing with its sector, or an empty string if there is no bearing."""
    return "" if degrees is None else f"{degrees:+.0f}°, sector {sector(degrees)}"


def band_text(event: Event) -> str:
    """Return an event's band in Hz, or an empty string if it has none."""
    return "" if event.low is None or event.high is None else f"{event.low:,.0f}–{event.high:,.0f}"


class LogPane(Pane):
    """Lists the project's logged events, the newest first, and lets the operator review them."""

    reviewed = Signal()
    """The tokens made by reviewing events have changed, so the model should be refitted."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "event log")
        self.log: EventLog | None = None
        self.displayed: Event | None = None
        """The event whose class is on the large display."""
        self._known_reviews: dict[int, str] = {}
        columns = self._columns()
        self._band_column = [each.title for each in columns].index("Band Hz")
        self.table: Table[LogEntry] = Table(
            "Event log", columns, empty="Events are listed, and saved, as they happen."
        )
        stored_limit = state.preferences.value(_LIMIT_PREFERENCE, _DEFAULT_LIMIT_MB)
        self.limit = number_box(
            "Disk limit",
            "Past this, the oldest unreviewed audio is deleted",
            low=1,
            high=1e6,
            value=int(str(stored_limit)),
            unit="MB",
        )
        self._class_menu = QMenu(self)
        self._lay_out()
        self._add_shortcuts()

        self.limit.valueChanged.connect(self._apply_limit)
        self._class_menu.aboutToShow.connect(self._fill_class_menu)
        self.table.picked.connect(self.play)
        state.contents_changed.connect(self.table.viewport().update)
        state.contents_changed.connect(self._check_for_changed_reviews)
        self.follow(self._open_log, state.project_changed)

    def _lay_out(self) -> None:
        advice = text("1 to 9 corrects an event, Enter confirms it, B marks it as background.", "muted")
        correct = Tool("tag-outline", "Correct the event").with_text("Correct").with_menu(self._class_menu)
        export = button("Export…", "Write the whole log as CSV", self._export)
        toolbar = row((squeezable(advice), 1), correct, self.limit, export)
        self.setLayout(column(toolbar, self.table, spacing=4))
        self.setFocusProxy(self.table)

    def _add_shortcuts(self) -> None:
        for digit in "123456789":
            shortcut(self, digit, partial(self._review_by_key, digit))
        shortcut(self, "B", lambda: self.review(""))
        shortcut(self, "Return or Enter", self._confirm)

    # The list

    def _columns(self) -> list[Column]:
        return [
            Column("Time", lambda entry: f"{entry.event.time:%Y-%m-%d %H:%M:%S}", width=150),
            Column("Class", self._class_cell),
            Column("Sure", lambda entry: f"{entry.event.confidence:.0%}", width=52, numeric=True),
            Column("dBFS", lambda entry: f"{entry.event.level:.0f}", width=52, numeric=True, tip="The RMS level"),
            Column("Length s", lambda entry: f"{entry.event.duration:.2f}", width=70, numeric=True),
            Column("Band Hz", lambda entry: band_text(entry.event), width=110, numeric=True),
            Column("Bearing", lambda entry: bearing_text(entry.event.bearing), width=116, numeric=True),
            Column("Reviewed as", self._review_cell, width=130),
        ]

    def _class_cell(self, entry: LogEntry) -> Cell:
        event = entry.event
        if event.label:
            return Cell(event.label, self.state.colour(event.label))
        return Cell(f"unknown ({event.best}?)", tentative=True)

    def _review_cell(self, entry: LogEntry) -> Cell | str:
        token = self._token_of(entry)
        return label_cell(self.state, token) if token else ""

    def _token_of(self, entry: LogEntry) -> Token | None:
        """Return the token that was made by reviewing an event, if the project has it."""
        return self.state.contents.tokens.get(entry.token_id or 0)

    def add(self, entry: LogEntry) -> None:
        """Put a newly logged event at the top of the list."""
        older = self.table.rows[: _MOST_EVENTS_LISTED - 1]
        self._show_entries([entry, *older])

    def _show_entries(self, entries: list[LogEntry]) -> None:
        """Replace the rows, and keep the selected event selected."""
        selected = self.table.current
        self.table.set_rows(entries)
        self.table.setColumnHidden(self._band_column, all(entry.event.high is None for entry in entries))
        if selected is None:
            return
        for position, entry in enumerate(entries):
            if entry.number == selected.number:
                self.table.mark([position], current=position)

    def play(self) -> None:
        """Play the selected event: from its token if it has been reviewed, or else from the log's audio."""
        entry = self.table.current
        log = self.log
        if entry is None or log is None:
            return
        token = self._token_of(entry)
        path = log.audio_path(entry.number)
        if token is None and not path.exists():
            self.state.tell("This event's audio was dropped at the log's disk limit.")
            return
        audition = self.state.audition.value

        def load_clips() -> list[Clip]:
            clip = token.clip() if token else log.clip_of(entry)
            return [audition.prepare(clip, entry.event.low, entry.event.high)]

        self.state.playback.play(path, load_clips)

    # Reviewing

    def review(self, label: str) -> None:
        """Keep the event under review as a token of a class. An empty label means background."""
        log = self.log
        entry = self._entry_to_review()
        if log is None or entry is None:
            return

        def done(reviewed: LogEntry) -> None:
            self._replace_entry(reviewed)
            self._check_for_changed_reviews()

        self.state.edit(lambda _project: log.review(entry.number, label), done)

    def _entry_to_review(self) -> LogEntry | None:
        """Return the selected entry, or else the one on the large display, or else the latest, if there is any.

        In a busy room, the latest is often an unknown sound that came while the operator reached for the key.
        """
        if self.table.current:
            return self.table.current
        for entry in self.table.rows:
            if entry.event == self.displayed:
                return entry
        return self.table.rows[0] if self.table.rows else None

    def _replace_entry(self, new: LogEntry) -> None:
        entries = [new if entry.number == new.number else entry for entry in self.table.rows]
        self._show_entries(entries)

    def _review_by_key(self, key: str) -> None:
        """Review the event as the class that has this key."""
        for sound_class in self.state.contents.class_list():
            if sound_class.key == key:
                self.review(sound_class.name)
                return
        self.state.tell(f"No class has the key {key}.")

    def _confirm(self) -> None:
        """Review the event as the class that the model scored highest."""
        entry = self._entry_to_review()
        if entry:
            self.review(entry.event.best)

    def _fill_class_menu(self) -> None:
        names = [sound_class.name for sound_class in self.state.contents.class_list()]
        fill_menu(self._class_menu, names, ticked="", on_pick=self.review)
        self._class_menu.addSeparator()
        add_action(self._class_menu, "Background", lambda: self.review(""))

    def _check_for_changed_reviews(self) -> None:
        """Emit `reviewed` if a review has been made, relabelled or undone since the last check."""
        reviews = corrections(self.table.rows, self.state.contents)
        changed = reviews != self._known_reviews
        self._known_reviews = reviews
        # A hidden pane still lists the previous project's log, whose token ids mean nothing in this project.
        log_is_current = self.log is not None and self.log.project is self.state.project
        if changed and log_is_current:
            self.reviewed.emit()

    # The stored log

    def _open_log(self) -> None:
        """Switch to the open project's log, and list its latest events."""
        self._show_stored_entries([])
        project = self.state.project
        if project is None:
            self.log = None
            return
        self.log = EventLog(project)
        self._apply_limit()
        self._load_entries(self.log)

    def _load_entries(self, log: EventLog) -> None:
        self._lane.run(lambda _: log.latest(_MOST_EVENTS_LISTED), self._show_stored_entries)

    def _show_stored_entries(self, entries: list[LogEntry]) -> None:
        """List entries from the disk. Their reviews are not new, so they cause no refit."""
        self._show_entries(entries)
        self._known_reviews = corrections(self.table.rows, self.state.contents)

    def _apply_limit(self) -> None:
        """Remember the disk limit, and give it to the log."""
        megabytes = int(self.limit.value())
        self.state.preferences.setValue(_LIMIT_PREFERENCE, megabytes)
        if self.log:
            self.log.most_bytes = megabytes * _BYTES_PER_MB

    def _export(self) -> None:
        log = self.log
        if log is None:
            return
        path = dialogs.choose_target(self, "Export the log", "events.csv")
        if path:
            self.state.write_out(path, lambda: write_bytes(path, log.as_csv().encode(), overwrite=True))
