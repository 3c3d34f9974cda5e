"""The Runs tab, where a stored run can be opened again, repeated, or saved as a report."""

from PySide6.QtCore import Signal

from ....core.common.progress import Progress
from ....core.evaluation.compare import repeat
from ....core.evaluation.reports.of_runs import described, run_report
from ....core.evaluation.reports.saving import PAGE, save_report
from ....core.evaluation.run import SPLITS, Run
from ....core.evaluation.store import stored_runs
from ....core.project.project import Project
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import button, column, disable_because, row
from ...widgets.table import Column, Table
from ..page import Pane
from .choices import Choices

_MOST_RUNS_LISTED = 200


def _tested_by_text(run: Run) -> str:
    split = SPLITS[run.split]
    return split if run.snr is None else f"{split}, {run.snr:g} dB"


def _repeat_message(original: Run, repeated: Run) -> str:
    """Return a message that says whether a repeated run came out as the original did."""
    if repeated.predicted == original.predicted:
        message = "Every prediction came out the same."
    else:
        message = f"It gave {repeated.accuracy:.1%}, against {original.accuracy:.1%}."
    if repeated.data != original.data:
        message += " The tokens have changed since that run."
    return message


class RunsPane(Pane):
    """Lists the project's stored runs, the newest first."""

    opened = Signal(object)
    """The operator opened this run."""
    stored = Signal()
    """Emit this after storing a run, so that the list is read again."""

    def __init__(self, state: State, choices: Choices) -> None:
        super().__init__(state)
        self._reading_lane = Lane(state.jobs, "runs")
        self._repeating_lane = Lane(state.jobs, "repeat")
        self._choices = choices
        columns = [
            Column("When", lambda run: f"{run.when:%Y-%m-%d %H:%M}", width=130),
            Column("Method", described),
            Column("Tested by", _tested_by_text, width=200),
            Column("Tokens", lambda run: f"{run.tokens:,}", width=64, numeric=True),
            Column("Clip accuracy", lambda run: f"{run.accuracy:.1%}", width=100, numeric=True),
        ]
        self.table: Table[Run] = Table(
            "Runs", columns, empty="Each training, and each method of a comparison, is kept here."
        )
        self._buttons = (
            button("Open", "Show its results, and take up its settings", self._open),
            button("Repeat", "Run it again, and say whether it comes out the same", self._repeat),
            button("Save its report…", "One HTML page, and CSV tables", self._save_report),
        )
        self.setLayout(column(row(*self._buttons, None), self.table, margin=8))
        self.table.entered.connect(self._open)
        self.follow(self._load_runs, state.project_changed, self.stored)

    def _load_runs(self) -> None:
        def work(project: Project, _progress: Progress) -> list[Run]:
            oldest_first = stored_runs(project).latest(_MOST_RUNS_LISTED)
            return list(reversed(oldest_first.values()))

        self._show_runs([])
        self.state.work(self._reading_lane, work, self._show_runs)

    def _show_runs(self, runs: list[Run]) -> None:
        """List the runs, and select the first."""
        self.table.set_rows(runs)
        if runs:
            self.table.mark([0], current=0)
        else:
            self.table.mark([], current=None)
        for run_button in self._buttons:
            disable_because(run_button, "" if runs else "Train first")

    def _open(self) -> None:
        if self.table.current:
            self.opened.emit(self.table.current)

    def _repeat(self) -> None:
        """Evaluate the selected run's method again, store the new run, and say whether the two agree."""
        original = self.table.current
        if original is None:
            return
        testing = self._choices.testing

        def work(project: Project, progress: Progress) -> Run:
            tokens = project.contents.token_list()
            test_tokens = testing.load_test_tokens(problems=[], progress=progress.quiet())
            repeated = repeat(original, tokens, project.cache, progress, test=test_tokens)
            stored_runs(project).add(repeated)
            return repeated

        def done(repeated: Run) -> None:
            self.state.tell(_repeat_message(original, repeated))
            self.stored.emit()

        self.state.work(self._repeating_lane, work, done, "Repeating a run")

    def _save_report(self) -> None:
        run = self.table.current
        if run is None:
            return
        folder = dialogs.choose_folder(self, "Save the report into")
        if folder:
            self.state.write_out(folder / PAGE, lambda: save_report(run_report(run), folder))
