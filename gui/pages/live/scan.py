"""Scanning files with the current model."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from ....core.common.progress import Progress
from ....core.common.words import clock, counted
from ....core.dataset.token import Token
from ....core.evaluation.events import score_events
from ....core.project.exporting import Format
from ....core.project.folders import expand_folders
from ....core.project.project import Project
from ....core.stream.review import export_finds, propose_finds, reference_tokens
from ....core.stream.scan import Scanned, scan, timeline
from ... import dialogs
from ...state import State
from ...widgets.controls import Tool, add_action, button, column, disable_because, row, splitter, text
from ...widgets.table import Cell, Column, Table
from ..page import Pane
from .controls import ModelControls
from .timeline import TimelinePlot


class ScanPane(Pane):
    def __init__(self, state: State, controls: ModelControls) -> None:
        super().__init__(state)
        self._controls = controls
        self.scans: list[Scanned] = []
        self.summary, self.plot = text(wrap=True), TimelinePlot(state)
        columns = [
            Column("File", lambda token: Path(token.recording.name).name),
            Column("Start", lambda token: clock(token.start, 2), 96, True),
            Column("Length s", lambda token: f"{token.duration:.2f}", 72, True),
            Column("Class", lambda token: Cell(token.label, state.colour(token.label)), 180),
            Column("Sure", lambda token: f"{token.confidence or 0:.0%}", 52, True),
        ]
        self.table: Table[Token] = Table(
            "Finds", columns, empty="Choose what to scan. A scan that was interrupted goes on where it stopped."
        )
        self.table.picked.connect(self.play)
        menu = QMenu(self)
        kinds: dict[Format, str] = {"csv": "CSV…", "raven": "Raven tables…", "audacity": "Audacity labels…"}
        for kind, words in kinds.items():
            add_action(menu, words, lambda kind=kind: self._export(kind))
        self._uses = (
            button(
                "Review as proposals",
                "Link the recordings, and go through the finds on the Label page",
                self._review,
            ),
            Tool("export", "Export the finds").with_text("Export").with_menu(menu),
        )
        ways = row(
            button(
                "Scan files…",
                "Choose recordings of any length",
                lambda: self.scan(dialogs.choose_files(self, "Scan")),
                True,
            ),
            button(
                "Scan a folder…",
                "Every recording in it, at any depth",
                lambda: (folder := dialogs.choose_folder(self, "Scan")) and self.scan([folder]),
            ),
            button(
                "Scan the project",
                "Every recording in this project",
                lambda: self.scan([each.path for each in state.contents.recording_list()]),
            ),
            None,
            *self._uses,
        )
        self.setLayout(
            column(
                ways,
                self.summary,
                (splitter(Qt.Orientation.Vertical, (self.plot, 1), (self.table, 1)), 1),
                margin=8,
            )
        )
        self.follow(lambda: self._show(([], "", [])), state.project_changed)

    def play(self) -> None:
        if self.table.current:
            self.state.play(self.table.current)

    def scan(self, paths: Sequence[Path]) -> None:
        model, continuous = self.state.model, self._controls.mode.value

        def work(project: Project, progress: Progress) -> tuple[list[Scanned], str, list[str]]:
            problems: list[str] = []
            scans = list(
                scan(
                    expand_folders(paths, problems),
                    model,
                    problems,
                    progress,
                    continuous=continuous,
                    journal=project.cache,
                )
            )
            pairs = reference_tokens(scans, project.contents, problems)
            score = score_events((each.recording.duration, true, each.tokens()) for each, true in pairs)
            caution = " (optimistic if the model was trained on them)"
            return scans, f"\n{score.summary()}{caution}." * bool(pairs), problems

        if paths:
            self.state.work("scan", work, self._show, "Scanning")

    def _show(self, result: tuple[list[Scanned], str, list[str]]) -> None:
        self.scans, score, problems = result
        self.table.set_rows(tokens := [token for each in self.scans for token in each.tokens()])
        unknown, seconds = (
            sum(len(each.finds) for each in self.scans) - len(tokens),
            sum(each.recording.duration for each in self.scans),
        )
        self.summary.setText(
            f"{counted(len(tokens), 'event')} named and {unknown:,} unknown, "
            f"in {clock(seconds)} of {counted(len(self.scans), 'file')}.{score}" * bool(self.scans)
        )
        for control in self._uses:
            disable_because(control, "" if self.scans else "Scan something first")
        self.plot.show_timeline(timeline(self.scans) if tokens else None)
        if problems:
            self.state.tell(f"{counted(len(problems), 'file')} could not be scanned.", problems, problem=True)

    def _review(self) -> None:
        scans, problems = self.scans, []

        def done(ids: list[int]) -> None:
            self.state.page_wanted.emit("Label")
            self.state.select(ids[:1])
            self.state.tell(
                f"Proposed {counted(len(ids), 'new event')}. Enter accepts one; Delete drops it.",
                problems,
                bool(problems),
            )

        self.state.work(
            "import",
            lambda project, progress: propose_finds(project, scans, problems, progress),
            done,
            "Linking",
            replace=False,
        )

    def _export(self, kind: Format) -> None:
        scans = self.scans
        if (
            target := dialogs.choose_target(self, "Export", "scan.csv")
            if kind == "csv"
            else dialogs.choose_folder(self, "Export into")
        ):
            self.state.work(
                "export",
                lambda *_: export_finds(scans, kind, target, kind == "csv"),
                lambda report: self.state.tell(f"Wrote {target}.", report.problems, bool(report.problems)),
                replace=False,
            )
