"""The project's recordings: open one, mark it as checked, calibrate it, remove it, or find its audio again."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from ....core.common.progress import Progress
from ....core.common.words import clock, counted
from ....core.dataset.recording import Recording
from ....core.project import recording_edits
from ....core.project.checked_edits import toggle_checked
from ....core.project.project import Project
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import Choice, Tool, add_action, column, panel, row, text
from ...widgets.settings_form import form_layout, number_box
from ...widgets.table import Cell, Column, Table
from ..page import Pane
from .viewer import Viewer

_AIR_MICROPASCALS = 20.0
_WATER_MICROPASCALS = 1.0
_REFERENCES = [
    ("Air, re 20 µPa", _AIR_MICROPASCALS),
    ("Water, re 1 µPa", _WATER_MICROPASCALS),
    ("None: show dBFS", None),
]
_SUGGESTED_FULL_SCALE_DB = 120
_WHOLE_SHARE = 1 - 1e-9  # allows for rounding in a sum of stretches


class RecordingPane(Pane):
    """Lists the project's recordings, and keeps the one in the viewer selected."""

    def __init__(self, state: State, viewer: Viewer) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "missing audio")
        self._viewer = viewer
        self._listed: object = None  # the snapshot of the recordings from which the table was filled
        self._row_by_id: dict[int, int] = {}
        self._missing_ids: set[int] = set()
        self._shares_of: object = None  # the snapshot of the checked stretches from which the shares were found
        self._checked_shares: dict[int, float] = {}
        columns = [
            Column("Recording", self._name_cell),
            Column("Length", self._length_cell, width=66, numeric=True),
        ]
        self.table: Table[Recording] = Table("Recordings", columns, many=True)
        self.table.horizontalHeader().hide()
        self.menu = QMenu(self)
        add_action(self.menu, "&Mark or unmark as checked", self._toggle_checked)
        add_action(self.menu, "&Calibrate…", self._calibrate)
        add_action(self.menu, "&Find missing audio…", self._relink)
        add_action(self.menu, "&Remove from the project", self._remove)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._pop_up_menu)
        more = Tool(
            "dots-horizontal", "Mark as checked, calibrate, relink or remove the selected recordings"
        ).with_menu(self.menu)
        heading = row(text(" Recordings", "heading"), None, more, margin=4)
        self.setLayout(column(heading, self.table, spacing=0))
        self.table.picked.connect(self._open_picked)
        state.project_changed.connect(self._check_for_missing_audio)
        self.follow(self._list_recordings, state.contents_changed, viewer.recording_changed)
        self.follow(self._show_checked_shares, state.contents_changed)

    def _name_cell(self, recording: Recording) -> Cell:
        share = self._checked_shares.get(recording.id, 0)
        is_missing = recording.id in self._missing_ids
        return Cell(recording.name, tentative=is_missing, share=share, remark=_checked_words(share))

    def _show_checked_shares(self) -> None:
        contents = self.state.contents
        if self._shares_of is contents.checked:
            return
        self._shares_of = contents.checked
        self._checked_shares = contents.checked_shares()
        self.table.viewport().update()

    def _toggle_checked(self) -> None:
        ids = [recording.id for recording in self.table.selected()]
        self.state.edit(lambda project: toggle_checked(project, ids))

    def _length_cell(self, recording: Recording) -> Cell:
        if recording.id in self._missing_ids:
            words = "missing"
        elif recording.duration < 60:
            words = f"{recording.duration:.1f} s"
        else:
            words = clock(recording.duration)
        return Cell(words, tentative=True)

    def _pop_up_menu(self, position: QPoint) -> None:
        self.menu.popup(self.table.viewport().mapToGlobal(position))

    def _list_recordings(self) -> None:
        """Refill the table if the recordings have changed, and select the one in the viewer."""
        contents = self.state.contents
        if self._listed is not contents.recordings:
            self._listed = contents.recordings
            self.table.set_rows(contents.recording_list())
            self._row_by_id = {recording.id: position for position, recording in enumerate(self.table.rows)}
        shown = self._viewer.recording
        if shown is None or shown.id not in self._row_by_id:
            return
        current = self.table.current
        if current is None or current.id != shown.id:
            position = self._row_by_id[shown.id]
            self.table.mark([position], position)

    def _open_picked(self) -> None:
        """Show the picked recording in the viewer, and select its earliest token."""
        recording = self.table.current
        shown = self._viewer.recording
        if recording is None or (shown and shown.id == recording.id):
            return
        self._viewer.show_recording(recording)
        tokens = [token for token in self.state.contents.sounds.values() if token.recording.id == recording.id]
        earliest = min(tokens, key=lambda token: token.start, default=None)
        self.state.select([earliest.id] if earliest else [])

    def _remove(self) -> None:
        ids = [recording.id for recording in self.table.selected()]
        self.state.edit(lambda project: recording_edits.remove_recordings(project, ids))

    def _calibrate(self) -> None:
        """Ask what sound pressure level full scale stands for in the selected recordings, and store it."""
        chosen = self.table.selected()
        if not chosen:
            return
        first = chosen[0]
        medium = Choice("Reference", "The reference pressure of the levels", _REFERENCES)
        medium.choose(first.reference_micropascals)
        tip = "The sound pressure level at 0 dBFS. If a 94 dB calibrator reads −26 dBFS RMS, it is 120 dB."
        initial_db = first.full_scale_db or _SUGGESTED_FULL_SCALE_DB
        level = number_box("Full scale", tip, low=0, high=300, value=initial_db, unit="dB", decimals=2)
        form = panel(form_layout(("Reference", medium), ("Full scale", level)))
        title = f"Calibrate {counted(len(chosen), 'recording')}"
        if not dialogs.ask(self, title, [text(tip, "muted", wrap=True), form], "Calibrate"):
            return
        ids = [recording.id for recording in chosen]
        full_scale_db = None if medium.value is None else level.value()
        reference = medium.value or _AIR_MICROPASCALS
        self.state.edit(lambda project: recording_edits.calibrate(project, ids, full_scale_db, reference))

    def _check_for_missing_audio(self) -> None:
        self.state.work(
            self._lane, lambda project, _: recording_edits.missing_recordings(project), self._show_missing
        )

    def _relink(self) -> None:
        """Ask for a folder, and search it for the audio that is missing."""
        folder = dialogs.choose_folder(self, "Look for the missing audio in")
        if not folder:
            return

        def search(project: Project, progress: Progress) -> list[Recording]:
            return recording_edits.relink(project, folder, progress)

        def report(still_missing: list[Recording]) -> None:
            self.state.tell("No audio is missing.")  # replaced at once if some still is
            self._show_missing(still_missing)

        self.state.work(self._lane, search, report, "Searching")

    def _show_missing(self, missing: list[Recording]) -> None:
        """Mark the recordings whose audio is missing, and tell the operator if there are any."""
        self._missing_ids = {recording.id for recording in missing}
        self.table.viewport().update()
        if missing:
            message = f"The audio of {counted(len(missing), 'recording')} is missing: use Recordings ⋯ to find it."
            self.state.tell(message, [str(recording.path) for recording in missing], problem=True)


def _checked_words(share: float) -> str:
    if share == 0:
        return ""
    if share >= _WHOLE_SHARE:
        return "all checked"
    percent = min(max(round(100 * share), 1), 99)  # a part never reads as none or as all
    return f"{percent}% checked"
