"""Choose a method, train it, and read how well it does."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.evaluation.evaluate import evaluate
from ....core.evaluation.reports.parts import Pick
from ....core.evaluation.run import Run
from ....core.evaluation.store import stored_runs
from ....core.methods.learner import Learner
from ....core.methods.model import Model
from ....core.methods.registry import DEFAULT_METHOD, make_method
from ....core.methods.training import train
from ....core.project.models import keep_model
from ....core.project.project import Project
from ...commands import Commands
from ...state import State
from ...widgets.controls import button, column, disable_because, empty_notice, panel, row, shortcut
from ...widgets.job_bar import JobBar
from ..page import Page
from .choices import Choices
from .experiments import ComparePane, StudiesPane
from .learning import LearningPane
from .map import MapPane
from .mistakes import MistakesPane
from .results import ResultsPane
from .runs import RunsPane
from .unknown import UnknownPane


class TrainPage(Page):
    title, icon = "Train", "school-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.choices = Choices()
        self.train_button = button(
            "Train", "Evaluate on held-out tokens, then train on all (Ctrl+T)", self.train, True
        )
        self.save_button = button("Save the model…", "Write the model to a file of its own", commands.save_model)
        self.results, self.mistakes = ResultsPane(state, self.train_button.click), MistakesPane(state)
        self.learning, self.unknown, self.map = LearningPane(state), UnknownPane(state), MapPane(state)
        self.runs, self.compare, self.studies = (
            RunsPane(state, self.choices),
            ComparePane(state, self.choices),
            StudiesPane(state),
        )
        self.tabs = QTabWidget(documentMode=True)
        for name in ("results", "mistakes", "learning", "unknown", "map", "runs", "compare", "studies"):
            self.tabs.addTab(getattr(self, name), name.title())
        actions = column(JobBar(state.jobs, "train"), self.train_button, self.save_button, margin=8)
        left = panel(column((self.choices, 1), actions, spacing=0))
        left.setFixedWidth(264)
        go = button("Add some sounds", "Go to the Label page", lambda: state.page_wanted.emit("Label"), True)
        self.set_faces(
            empty_notice("Nothing to train on yet", "Training needs labelled tokens of at least two classes.", go),
            panel(row(left, (self.tabs, 1), spacing=0)),
        )
        shortcut(self, "Ctrl+T", self.train_button.click)
        for pane in (self.compare, self.studies):
            pane.view.picked.connect(self._make)
        self.compare.stored.connect(self.runs.stored)
        self.runs.opened.connect(self._open)
        state.project_changed.connect(lambda: self.show_run(None))
        self.follow(self._update, state.contents_changed, state.model_changed, self.choices.changed)

    def show_run(self, run: Run | None, guests: list[Token] | None = None) -> None:
        self.state.guests = {token.id: token for token in guests or []}
        self.results.cell_tokens.names = self.mistakes.tokens.names = (
            dict(zip(run.token_ids, run.names, strict=True)) if run else {}
        )
        self.results.show_run(run)
        self.mistakes.show_run(run)

    def train(self) -> None:
        method, testing, problems = self.choices.chosen, self.choices.testing, []

        def work(project: Project, progress: Progress) -> tuple[Run, list[Token] | None, Model, Path]:
            tokens, test = project.contents.token_list(), testing.tokens(problems, progress.quiet())
            run = evaluate(
                tokens, method, testing.split, test, cache=project.cache, progress=progress.part(0, 0.8)
            )
            model = train(tokens, method, project.cache, problems, progress.part(0.8, 1))
            progress.check()
            stored_runs(project).add(run)
            return run, test, model, keep_model(project, model)

        def done(result: tuple[Run, list[Token] | None, Model, Path]) -> None:
            run, test, model, path = result
            self.show_run(run, test)
            if model.method.name == DEFAULT_METHOD:
                self.state.learner = Learner(model.method)
            self.state.set_model(model, path)
            self.runs.stored.emit()
            if left_out := list(dict.fromkeys(run.problems + problems)):
                self.state.tell("Some tokens were left out.", left_out, problem=True)
            elif not self.results.isVisible():
                self.state.tell(
                    f"Trained {run.method}: {run.accuracy:.1%} held out. The Results tab has the rest."
                )

        self.state.work("train", work, done, "Training")

    def _make(self, pick: Pick) -> None:
        self.choices.choose(make_method(*pick))
        self.train_button.click()

    def _open(self, run: Run) -> None:
        self.choices.choose(make_method(run.method, run.settings))
        self.show_run(run)
        self.tabs.setCurrentWidget(self.results)

    def _update(self) -> None:
        labels = {token.label for token in self.state.contents.tokens.values()} - {""}
        self.show_full(bool(self.state.contents.tokens))
        disable_because(
            self.train_button, self.choices.form.problem or "Label two classes first" * (len(labels) < 2)
        )
        disable_because(self.save_button, "" if self.state.model else "Train a model first")
