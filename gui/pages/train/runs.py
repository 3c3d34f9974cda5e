"""The project's stored runs: look at one again, repeat it, or save its report."""

from PySide6.QtCore import Signal

from ....core.common.progress import Progress
from ....core.evaluation.compare import repeat
from ....core.evaluation.reports.of_runs import described, run_report
from ....core.evaluation.reports.saving import PAGE, save_report
from ....core.evaluation.run import SPLITS, Run
from ....core.evaluation.store import stored_runs
from ....core.project.project import Project
from ... import dialogs
from ...state import State
from ...widgets.controls import button, column, disable_because, row
from ...widgets.table import Column, Table
from ..page import Pane
from .choices import Choices


class RunsPane(Pane):
    opened = Signal(object)
    stored = Signal()

    def __init__(self, state: State, choices: Choices) -> None:
        super().__init__(state)
        self._choices = choices
        columns = [
            Column("When", lambda run: f"{run.when:%Y-%m-%d %H:%M}", 130),
            Column("Method", described),
            Column(
                "Tested by", lambda run: SPLITS[run.split] + ("" if run.snr is None else f", {run.snr:g} dB"), 200
            ),
            Column("Tokens", lambda run: f"{run.tokens:,}", 64, True),
            Column("Accuracy", lambda run: f"{run.accuracy:.1%}", 80, True),
        ]
        self.table: Table[Run] = Table(
            "Runs", columns, empty="Each training, and each method of a comparison, is kept here."
        )
        self._buttons = (
            button("Open", "Show its results, and take up its settings", self._open),
            button("Repeat", "Run it again, and say whether it comes out the same", self._repeat),
            button("Save its report…", "One HTML page, and CSV tables", self._save),
        )
        self.setLayout(column(row(*self._buttons, None), self.table, margin=8))
        self.table.entered.connect(self._open)
        self.follow(self._load, state.project_changed, self.stored)

    def _load(self) -> None:
        self._list([])
        self.state.work(
            "runs", lambda project, _: list(stored_runs(project).latest(200).values())[::-1], self._list
        )

    def _list(self, runs: list[Run]) -> None:
        self.table.set_rows(runs)
        self.table.mark([0] * bool(runs), 0 if runs else None)
        for each in self._buttons:
            disable_because(each, "" if runs else "Train first")

    def _open(self) -> None:
        if self.table.current:
            self.opened.emit(self.table.current)

    def _repeat(self) -> None:
        if (old := self.table.current) is None:
            return

        testing = self._choices.testing

        def work(project: Project, progress: Progress) -> Run:
            run = repeat(
                old, project.contents.token_list(), project.cache, progress, testing.tokens([], progress.quiet())
            )
            stored_runs(project).add(run)
            return run

        def done(run: Run) -> None:
            same = (
                "Every prediction came out the same."
                if run.predicted == old.predicted
                else f"It gave {run.accuracy:.1%}, against {old.accuracy:.1%}."
            )
            self.state.tell(same + " The tokens have changed since that run." * (run.data != old.data))
            self.stored.emit()

        self.state.work("repeat", work, done, "Repeating a run")

    def _save(self) -> None:
        if (run := self.table.current) and (folder := dialogs.choose_folder(self, "Save the report into")):
            self.state.write_out(folder / PAGE, lambda: save_report(run_report(run), folder))
