"""The Train page: choose a method, train it, and read how well it does."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QTabWidget

from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.evaluation.evaluate import evaluate
from ....core.evaluation.reports.parts import Pick
from ....core.evaluation.run import Run
from ....core.evaluation.store import stored_runs
from ....core.methods.method import Method
from ....core.methods.model import Model
from ....core.methods.registry import DEFAULT_METHOD, make_method
from ....core.methods.training import train
from ....core.project.models import keep_model
from ....core.project.project import Project
from ...commands import Commands
from ...jobs import Lane
from ...state import State
from ...widgets.controls import button, column, disable_because, empty_notice, panel, row, shortcut
from ...widgets.job_bar import JobBar
from ..page import Page
from .choices import Choices, Testing
from .experiments import ComparePane, StudiesPane
from .learning import LearningPane
from .map import MapPane
from .mistakes import MistakesPane
from .results import ResultsPane
from .runs import RunsPane
from .unknown import UnknownPane

_EVALUATION_SHARE = 0.8  # of the progress bar; the final training takes the rest


class TrainingResult(NamedTuple):
    """An evaluation of a method, and the model that was then trained on all the tokens."""

    run: Run
    test_tokens: list[Token] | None
    """The tokens of the separate test folder, if one was used."""
    model: Model
    model_path: Path
    problems: list[str]


def _evaluate_and_train(project: Project, method: Method, testing: Testing, progress: Progress) -> TrainingResult:
    """Evaluate a method, train it on all the tokens, and store both the run and the model in the project."""
    problems: list[str] = []
    tokens = project.contents.token_list()
    test_tokens = testing.load_test_tokens(problems, progress.quiet())
    evaluation_progress = progress.part(0, _EVALUATION_SHARE)
    run = evaluate(
        tokens,
        method,
        testing.split,
        test_tokens,
        cache=project.cache,
        progress=evaluation_progress,
        skip_bad=True,
    )
    model = train(tokens, method, project.cache, skip_bad=True, progress=progress.part(_EVALUATION_SHARE, 1))
    progress.check()  # a cancelled job must store nothing
    stored_runs(project).add(run)
    model_path = keep_model(project, model)
    distinct_problems = list(dict.fromkeys([*problems, *run.problems, *model.problems]))
    return TrainingResult(run, test_tokens, model, model_path, distinct_problems)


class TrainPage(Page):
    """The choice of method and the Train button, beside the tabs that show results."""

    title = "Train"
    icon = "school-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "train")
        self._share_test_tokens = state.test_tokens.claim_writer()
        self.choices = Choices()
        self.train_button = button(
            "Train", "Evaluate on held-out tokens, then train on all (Ctrl+T)", self.train, accent=True
        )
        self.save_button = button("Save the model…", "Write the model to a file of its own", commands.save_model)
        self.results = ResultsPane(state, train=self.train_button.click)
        self.mistakes = MistakesPane(state)
        self.learning = LearningPane(state)
        self.unknown = UnknownPane(state)
        self.map = MapPane(state)
        self.runs = RunsPane(state, self.choices)
        self.compare = ComparePane(state, self.choices)
        self.studies = StudiesPane(state)
        self.tabs = self._make_tabs()
        self._lay_out()

        shortcut(self, "Ctrl+T", self.train_button.click)
        self.compare.view.picked.connect(self._train_picked)
        self.studies.view.picked.connect(self._train_picked)
        self.compare.stored.connect(self.runs.stored)
        self.runs.opened.connect(self._open_run)
        state.project_changed.connect(lambda: self.show_run(None))
        self.follow(self._update, state.contents_changed, state.current_model.changed, self.choices.changed)

    def _make_tabs(self) -> QTabWidget:
        tabs = QTabWidget(documentMode=True)
        tabs.addTab(self.results, "Results")
        tabs.addTab(self.mistakes, "Mistakes")
        tabs.addTab(self.learning, "Learning")
        tabs.addTab(self.unknown, "Unknown")
        tabs.addTab(self.map, "Map")
        tabs.addTab(self.runs, "Runs")
        tabs.addTab(self.compare, "Compare")
        tabs.addTab(self.studies, "Studies")
        return tabs

    def _lay_out(self) -> None:
        actions = column(JobBar(self.state.jobs, self._lane), self.train_button, self.save_button, margin=8)
        side = panel(column((self.choices, 1), actions, spacing=0))
        side.setFixedWidth(264)
        add_sounds = button(
            "Add some sounds", "Go to the Label page", lambda: self.state.page_wanted.emit("Label"), accent=True
        )
        notice = empty_notice(
            "Nothing to train on yet", "Training needs labelled tokens of at least two classes.", add_sounds
        )
        self.set_notice_and_body(notice, panel(row(side, (self.tabs, 1), spacing=0)))

    def show_run(self, run: Run | None, test_tokens: list[Token] | None = None) -> None:
        """Show a run on the Results and Mistakes tabs. None empties them.

        `test_tokens` are those of a separate test folder, which the lists need in order to play them.
        """
        self._share_test_tokens({token.id: token for token in test_tokens or []})
        names = dict(zip(run.token_ids, run.names, strict=True)) if run else {}
        self.results.cell_tokens.names = names
        self.mistakes.tokens.names = names
        self.results.show_run(run)
        self.mistakes.show_run(run)

    def train(self) -> None:
        """Evaluate and train the chosen method in the background, and then make its model the current one."""
        method = self.choices.chosen
        testing = self.choices.testing

        def work(project: Project, progress: Progress) -> TrainingResult:
            return _evaluate_and_train(project, method, testing, progress)

        self.state.work(self._lane, work, self._finish_training, "Training")

    def _finish_training(self, result: TrainingResult) -> None:
        run = result.run
        self.show_run(run, result.test_tokens)
        self._use_model(result.model, result.model_path)
        self.runs.stored.emit()
        if result.problems:
            self.state.tell("Some tokens were left out.", result.problems, problem=True)
        elif not self.results.isVisible():
            self.state.tell(f"Trained {run.method}: {run.accuracy:.1%} held out. The Results tab has the rest.")

    def _use_model(self, model: Model, path: Path) -> None:
        """Make a model the current one. If it is of the default method, labelling adopts its settings too."""
        if model.method.name == DEFAULT_METHOD:
            self.state.learning.restart_with(model.method)
        self.state.current_model.use_retrained(model, path)

    def _train_picked(self, pick: Pick) -> None:
        """Train the method and settings that were clicked in a report."""
        self.choices.choose(make_method(pick.method, pick.settings))
        self.train_button.click()

    def _open_run(self, run: Run) -> None:
        """Show a stored run's results, and put its method and settings in the side panel."""
        self.choices.choose(make_method(run.method, run.settings))
        self.show_run(run)
        self.tabs.setCurrentWidget(self.results)

    def _update(self) -> None:
        self.show_body(bool(self.state.contents.sounds))
        disable_because(self.train_button, self._reason_not_to_train())
        disable_because(self.save_button, "" if self.state.model else "Train a model first")

    def _reason_not_to_train(self) -> str:
        """Return why training cannot start, or an empty string if it can."""
        if self.choices.form.problem:
            return self.choices.form.problem
        labels = {token.label for token in self.state.contents.tokens.values() if token.label}
        if len(labels) < 2:
            return "Label two classes first"
        return ""
