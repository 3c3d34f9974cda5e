"""The Scan tab, which finds and names the events in files with the current model."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from ....core.common.progress import Progress
from ....core.common.words import clock, counted
from ....core.dataset.recording import Recording
from ....core.dataset.token import token_at
from ....core.dsp.event import Event
from ....core.methods.finder.matching import score_events
from ....core.project.exporting import ExportReport, Format
from ....core.project.project import Project
from ....core.stream.after_scan import compare_with_labels, export_finds, propose_finds
from ....core.stream.scan import Scanned, scan
from ....core.stream.timeline import timeline
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import Tool, add_action, button, column, disable_because, row, splitter, text
from ...widgets.table import Cell, Column, Table
from ..page import Pane
from .controls import ModelControls
from .log import band_text
from .timeline import TimelinePlot


class _Row(NamedTuple):
    recording: Recording
    event: Event


class ScanResult(NamedTuple):
    """The events found in each file, and the problems with any files that could not be scanned."""

    scans: list[Scanned]
    score_text: str
    """How well the events match the recordings' labels. It is empty if none of them has labels."""
    problems: list[str]


def _score_text(scans: list[Scanned], project: Project, problems: list[str]) -> str:
    """Return a sentence that scores the scans of labelled recordings, or an empty string if there are none."""
    comparisons = compare_with_labels(scans, project.contents, problems)
    if not comparisons:
        return ""
    score = score_events(comparisons)
    return f"{score.summary()} (optimistic if the model was trained on them)."


def _summary_text(result: ScanResult, named_count: int) -> str:
    """Return the counts of events and files, with the score on a second line if there is one."""
    scans = result.scans
    if not scans:
        return ""
    unknown_count = sum(len(scanned.finds) for scanned in scans) - named_count
    seconds = sum(scanned.recording.duration for scanned in scans)
    summary = (
        f"{counted(named_count, 'event')} named and {unknown_count:,} unknown, "
        f"in {clock(seconds)} of {counted(len(scans), 'file')}."
    )
    if result.score_text:
        summary += f"\n{result.score_text}"
    return summary


class ScanPane(Pane):
    """Scans files, and shows the named events in a timeline and a list, to be heard, reviewed or exported."""

    def __init__(self, state: State, controls: ModelControls) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "scan")
        self._controls = controls
        self.scans: list[Scanned] = []
        self.summary = text(wrap=True)
        self.plot = TimelinePlot(state)
        columns = [
            Column("File", lambda row: Path(row.event.file).name),
            Column("Start", lambda row: clock(row.event.start, 2), width=96, numeric=True),
            Column("Length s", lambda row: f"{row.event.duration:.2f}", width=72, numeric=True),
            Column("Class", lambda row: Cell(row.event.label, state.colour(row.event.label)), width=180),
            Column("Sure", lambda row: f"{row.event.confidence or 0:.0%}", width=52, numeric=True),
            Column("Band Hz", lambda row: band_text(row.event), width=110, numeric=True),
        ]
        self._band_column = len(columns) - 1
        self.table: Table[_Row] = Table(
            "Events", columns, empty="Choose what to scan. A scan that was interrupted goes on where it stopped."
        )
        self._review_button = button(
            "Review as proposals", "Link the recordings, and go through the events on the Label page", self._review
        )
        self._export_button = self._make_export_button()
        self._lay_out()
        self.table.picked.connect(self.play)
        self.follow(self._clear, state.project_changed)

    def _make_export_button(self) -> Tool:
        menu = QMenu(self)
        add_action(menu, "CSV…", lambda: self._export("csv"))
        add_action(menu, "Raven tables…", lambda: self._export("raven"))
        add_action(menu, "Audacity labels…", lambda: self._export("audacity"))
        return Tool("export", "Export the events").with_text("Export").with_menu(menu)

    def _lay_out(self) -> None:
        toolbar = row(
            button("Scan files…", "Choose recordings of any length", self._scan_files, accent=True),
            button("Scan a folder…", "Every recording in it, at any depth", self._scan_folder),
            button("Scan the project", "Every recording in this project", self._scan_project),
            None,
            self._review_button,
            self._export_button,
        )
        body = splitter(Qt.Orientation.Vertical, (self.plot, 1), (self.table, 1))
        self.setLayout(column(toolbar, self.summary, (body, 1), margin=8))

    def play(self) -> None:
        """Play the selected event."""
        selected = self.table.current
        if selected:
            self.state.play(token_at(selected.recording, selected.event))

    def _scan_files(self) -> None:
        self.scan(dialogs.choose_files(self, "Scan"))

    def _scan_folder(self) -> None:
        folder = dialogs.choose_folder(self, "Scan")
        if folder:
            self.scan([folder])

    def _scan_project(self) -> None:
        self.scan([recording.path for recording in self.state.contents.recording_list()])

    def scan(self, paths: Sequence[Path]) -> None:
        """Scan files and folders in the background, and then show what was found."""
        if not paths:
            return
        model = self.state.model
        continuous = self._controls.mode.value

        def work(project: Project, progress: Progress) -> ScanResult:
            scanning = scan(
                paths, model, continuous=continuous, journal=project.cache, skip_bad=True, progress=progress
            )
            scans = list(scanning)
            score_text = _score_text(scans, project, scanning.problems)
            return ScanResult(scans, score_text, scanning.problems)

        self.state.work(self._lane, work, self._show_result, "Scanning")

    def _clear(self) -> None:
        self._show_result(ScanResult(scans=[], score_text="", problems=[]))

    def _show_result(self, result: ScanResult) -> None:
        self.scans = result.scans
        named_events: list[_Row] = []
        for scanned in self.scans:
            named_events += [_Row(scanned.recording, event) for event in scanned.without_unknown()]
        self.table.set_rows(named_events)
        self.table.setColumnHidden(self._band_column, all(row.event.high is None for row in named_events))
        self.summary.setText(_summary_text(result, len(named_events)))
        for control in (self._review_button, self._export_button):
            disable_because(control, "" if self.scans else "Scan something first")
        self.plot.show_timeline(timeline(self.scans) if named_events else None)
        if result.problems:
            message = f"{counted(len(result.problems), 'file')} could not be scanned."
            self.state.tell(message, result.problems, problem=True)

    def _review(self) -> None:
        """Add the events to the project as proposals, and go to the first of them on the Label page."""
        scans = self.scans
        problems: list[str] = []

        def work(project: Project, progress: Progress) -> list[int]:
            return propose_finds(project, scans, problems, progress)

        def done(token_ids: list[int]) -> None:
            self.state.page_wanted.emit("Label")
            self.state.select(token_ids[:1])
            message = f"Proposed {counted(len(token_ids), 'new event')}. Enter accepts one; Delete drops it."
            self.state.tell(message, problems, problem=bool(problems))

        self.state.work(self.state.import_lane, work, done, "Linking", replace=False)

    def _export(self, kind: Format) -> None:
        """Ask where to export the events: one file for CSV, or a folder for the other formats."""
        scans = self.scans
        if kind == "csv":
            target = dialogs.choose_target(self, "Export", "scan.csv")
        else:
            target = dialogs.choose_folder(self, "Export into")
        if target:
            self._start_export(scans, kind, target)

    def _start_export(self, scans: list[Scanned], kind: Format, target: Path) -> None:
        overwrite = kind == "csv"  # only the file dialog has already asked about overwriting

        def work(_project: Project, _progress: Progress) -> ExportReport:
            return export_finds(scans, kind, target, overwrite)

        def done(report: ExportReport) -> None:
            self.state.tell(f"Wrote {target}.", report.problems, problem=bool(report.problems))

        self.state.work(self.state.export_lane, work, done, replace=False)
