"""The project's recordings: open one, calibrate it, remove it, or find its audio again."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from ....core.common.words import clock, counted
from ....core.dataset.recording import Recording
from ....core.project import recording_edits
from ... import dialogs
from ...state import State
from ...widgets.controls import Choice, Tool, add_action, column, panel, row, text
from ...widgets.settings_form import form_layout, number_box
from ...widgets.table import Cell, Column, Table
from ..page import Pane
from .viewer import Viewer


class RecordingPane(Pane):
    def __init__(self, state: State, viewer: Viewer) -> None:
        super().__init__(state)
        self._viewer = viewer
        self._listed: object = None
        self._positions: dict[int, int] = {}
        self._missing: set[int] = set()
        columns = [Column("Recording", self._name), Column("Length", self._length, 66, True)]
        self.table: Table[Recording] = Table("Recordings", columns, many=True)
        self.table.horizontalHeader().hide()
        self.menu = QMenu(self)
        add_action(self.menu, "&Calibrate…", self._calibrate)
        add_action(self.menu, "&Find missing audio…", self._relink)
        add_action(self.menu, "&Remove from the project", self._remove)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(
            lambda at: self.menu.popup(self.table.viewport().mapToGlobal(at))
        )
        more = Tool("dots-horizontal", "Calibrate, relink or remove the selected recordings").with_menu(self.menu)
        self.setLayout(column(row(text(" Recordings", "heading"), None, more, margin=4), self.table, spacing=0))
        self.table.picked.connect(self._open)
        state.project_changed.connect(
            lambda: state.work("missing", lambda p, _: recording_edits.missing_recordings(p), self._name_missing)
        )
        self.follow(self._update, state.contents_changed, viewer.recording_changed)

    def _name(self, recording: Recording) -> Cell:
        return Cell(recording.name, tentative=recording.id in self._missing)

    def _length(self, recording: Recording) -> Cell:
        length = f"{recording.duration:.1f} s" if recording.duration < 60 else clock(recording.duration)
        return Cell("missing" if recording.id in self._missing else length, tentative=True)

    def _update(self) -> None:
        if self._listed is not self.state.contents.recordings:
            self._listed = self.state.contents.recordings
            self.table.set_rows(self.state.contents.recording_list())
            self._positions = {recording.id: position for position, recording in enumerate(self.table.rows)}
        shown, current = self._viewer.recording, self.table.current
        if shown and shown.id in self._positions and (current is None or current.id != shown.id):
            self.table.mark([self._positions[shown.id]], self._positions[shown.id])

    def _open(self) -> None:
        recording, shown = self.table.current, self._viewer.recording
        if recording and (shown is None or shown.id != recording.id):
            self._viewer.show_recording(recording)
            tokens = [token for token in self.state.contents.tokens.values() if token.recording.id == recording.id]
            self.state.select([min(tokens, key=lambda token: token.start).id] if tokens else [])

    def _remove(self) -> None:
        ids = [recording.id for recording in self.table.selected()]
        self.state.edit(lambda project: recording_edits.remove_recordings(project, ids))

    def _calibrate(self) -> None:
        if not (chosen := self.table.selected()):
            return
        options = [("Air, re 20 µPa", 20.0), ("Water, re 1 µPa", 1.0), ("None: show dBFS", None)]
        medium = Choice("Reference", "The reference pressure of the levels", options)
        medium.choose(chosen[0].reference_micropascals)
        tip = "The sound pressure level at 0 dBFS. If a 94 dB calibrator reads −26 dBFS RMS, it is 120 dB."
        level = number_box("Full scale", tip, 0, 300, chosen[0].full_scale_db or 120, "dB", 2)
        form = panel(form_layout(("Reference", medium), ("Full scale", level)))
        if dialogs.ask(
            self,
            f"Calibrate {counted(len(chosen), 'recording')}",
            [text(tip, "muted", wrap=True), form],
            "Calibrate",
        ):
            ids, reference, full_scale = [each.id for each in chosen], medium.value, level.value()
            self.state.edit(
                lambda p: recording_edits.calibrate(p, ids, reference and full_scale, reference or 20.0)
            )

    def _relink(self) -> None:
        def done(missing: list[Recording]) -> None:
            self.state.tell("No audio is missing.")
            self._name_missing(missing)

        if folder := dialogs.choose_folder(self, "Look for the missing audio in"):
            self.state.work(
                "missing", lambda p, progress: recording_edits.relink(p, folder, progress), done, "Searching"
            )

    def _name_missing(self, missing: list[Recording]) -> None:
        self._missing = {recording.id for recording in missing}
        self.table.viewport().update()
        if missing:
            message = f"The audio of {counted(len(missing), 'recording')} is missing: use Recordings ⋯ to find it."
            self.state.tell(message, [str(recording.path) for recording in missing], problem=True)
