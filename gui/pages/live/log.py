"""The event log. Picking an event plays it, and one key turns it into a lasting token."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from ....core.audio.reader import read_clip
from ....core.common.files import write_bytes
from ....core.dsp.bearing import sector
from ....core.project.event_log import EventLog, LoggedEvent
from ... import dialogs
from ...state import State
from ...widgets.controls import Tool, button, column, offer, row, shortcut, squeezable, text
from ...widgets.settings_form import number_box
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import label_cell
from ..page import Pane

_LISTED = 2_000
Row = tuple[int, LoggedEvent]


def bearing_text(degrees: float | None) -> str:
    return "" if degrees is None else f"{degrees:+.0f}°, sector {sector(degrees)}"


class LogPane(Pane):
    reviewed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.log: EventLog | None = None
        columns = [
            Column("Time", lambda row: f"{row[1].time:%Y-%m-%d %H:%M:%S}", 150),
            Column(
                "Class",
                lambda row: Cell(
                    row[1].label or f"unknown ({row[1].best}?)",
                    row[1].label and state.colour(row[1].label),
                    not row[1].label,
                ),
            ),
            Column("Sure", lambda row: f"{row[1].confidence:.0%}", 52, True),
            Column("dBFS", lambda row: f"{row[1].level:.0f}", 52, True, "The RMS level"),
            Column("Length s", lambda row: f"{row[1].seconds:.2f}", 70, True),
            Column("Bearing", lambda row: bearing_text(row[1].bearing), 116, True),
            Column(
                "Reviewed as",
                lambda row: label_cell(state, token) if (token := state.contents.tokens.get(row[1].token)) else "",
                130,
            ),
        ]
        self.table: Table[Row] = Table("Event log", columns, empty="Events are listed, and saved, as they happen.")
        limit = int(str(state.preferences.value("log_megabytes", 500)))
        self.limit = number_box(
            "Disk limit", "Past this, the oldest unreviewed audio is deleted", 1, 1e6, limit, "MB"
        )
        self.limit.valueChanged.connect(self._set_limit)
        menu = QMenu(self)
        menu.aboutToShow.connect(
            lambda: offer(menu, [each.name for each in state.contents.class_list()], "", self.review)
        )
        advice = squeezable(
            text("1 to 9 corrects an event, Enter confirms it, B marks it as background.", "muted")
        )
        correct = Tool("tag-outline", "Correct the event").with_text("Correct").with_menu(menu)
        self.setLayout(
            column(
                row(
                    (advice, 1), correct, self.limit, button("Export…", "Write the whole log as CSV", self._export)
                ),
                self.table,
                spacing=4,
            )
        )
        self.setFocusProxy(self.table)
        for digit in "123456789":
            shortcut(
                self,
                digit,
                lambda digit=digit: [
                    self.review(each.name) for each in state.contents.class_list() if each.key == digit
                ],
            )
        shortcut(self, "B", lambda: self.review(""))
        shortcut(
            self,
            "Return or Enter",
            lambda: self.table.rows and self.review((self.table.current or self.table.rows[0])[1].best),
        )
        self.table.picked.connect(self.play)
        self._reviews: list[tuple[int, str]] = []
        state.contents_changed.connect(self.table.viewport().update)
        state.contents_changed.connect(self._notice_reviews)
        self.follow(self._load, state.project_changed)

    def add(self, number: int, event: LoggedEvent) -> None:
        self._list([(number, event), *self.table.rows[: _LISTED - 1]])

    def play(self) -> None:
        if (chosen := self.table.current) and (log := self.log):
            token, path, audition = (
                self.state.contents.tokens.get(chosen[1].token),
                log.audio_path(chosen[0]),
                self.state.audition,
            )
            if token or path.exists():
                self.state.playback.play(
                    path, lambda: [audition.prepare(token.clip() if token else read_clip(path))]
                )
            else:
                self.state.tell("This event's audio was dropped at the log's disk limit.")

    def review(self, label: str) -> None:
        """The selected event, or else the latest."""
        if (log := self.log) and self.table.rows:
            number, event = self.table.current or self.table.rows[0]

            def done(changed: LoggedEvent) -> None:
                self._list([(each, changed if each == number else old) for each, old in self.table.rows])
                self._notice_reviews()

            self.state.edit(lambda _: log.review(number, event, label), done)

    def _notice_reviews(self, quietly: bool = False) -> None:
        """Undoing a review changes what the model should know, too."""
        tokens = (self.state.contents.tokens.get(event.token) for _, event in self.table.rows)
        before, self._reviews = self._reviews, [(token.id, token.label) for token in tokens if token]
        if before != self._reviews and self.log and self.log.project is self.state.project and not quietly:
            self.reviewed.emit()

    def _list(self, rows: list[Row]) -> None:
        chosen = self.table.current
        self.table.set_rows(rows)
        for position in (position for position, each in enumerate(rows) if chosen and each[0] == chosen[0]):
            self.table.mark([position], position)

    def _load(self) -> None:
        self._loaded([])
        self.log = log = self.state.project and EventLog(self.state.project)
        if log:
            self._set_limit()
            self.state.work("log", lambda *_: list(log.events.latest(_LISTED).items())[::-1], self._loaded)

    def _loaded(self, rows: list[Row]) -> None:
        self._list(rows)
        self._notice_reviews(quietly=True)

    def _set_limit(self) -> None:
        self.state.preferences.setValue("log_megabytes", int(self.limit.value()))
        if self.log:
            self.log.most_bytes = int(self.limit.value()) * 10**6

    def _export(self) -> None:
        if (log := self.log) and (path := dialogs.choose_target(self, "Export the log", "events.csv")):
            self.state.write_out(path, lambda: write_bytes(path, log.as_csv().encode(), True))
