"""The Train page: choose a method, train it, and read how well it does."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from ....core.dataset.token import Token
from ....core.evaluation.reports.parts import Pick
from ....core.evaluation.run import Run
from ....core.methods.finder.finder import THRESHOLD
from ....core.methods.model import Model
from ....core.methods.registry import DEFAULT_METHOD, make_method
from ...commands import Commands
from ...jobs import Lane
from ...state import State
from ...widgets.controls import button, column, disable_because, empty_notice, panel, row, shortcut
from ...widgets.event_results import EventResults
from ...widgets.job_bar import JobBar
from ..page import Page
from .choices import Choices
from .experiments import ComparePane, StudiesPane
from .learning import LearningPane
from .map import MapPane
from .mistakes import MistakesPane
from .results import ResultsPane
from .runs import RunsPane
from .training import Evaluated, Trained, evaluate_clips, train_and_store, trained_message
from .unknown import UnknownPane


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
        self.results = ResultsPane(state, self.train_button.click, lambda: self.tabs.setCurrentWidget(self.events))
        self.events = EventResults(state)
        self._automatic = button(
            "Automatic",
            "Go back to the thresholds that training chose. Yours otherwise applies to clips too, and is kept.",
            lambda: self._set_threshold(None),
        )
        self.events.controls.addWidget(self._automatic)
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
        self.events.threshold_moved.connect(self._set_threshold)
        state.jobs.changed.connect(self._follow_jobs)
        self.follow(self._show_events, state.current_model.changed)
        state.project_changed.connect(lambda: self.show_run(None))
        self.follow(self._update, state.contents_changed, state.current_model.changed, self.choices.changed)

    def _make_tabs(self) -> QTabWidget:
        tabs = QTabWidget(documentMode=True)
        tabs.addTab(self.results, "Results")
        tabs.addTab(self.events, "Events")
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
            "Nothing to train on yet", "Training needs labelled tokens. One class is enough.", add_sounds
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
        """Evaluate and train the chosen method in the background, and then make its model the current one.

        These are two jobs, so that the results on clips show while the finder is still being trained.
        """
        work = partial(evaluate_clips, self.choices.chosen, self.choices.testing)
        self.state.work(self._lane, work, self._train_on_everything, "Testing on clips")

    def _train_on_everything(self, evaluated: Evaluated) -> None:
        self.show_run(evaluated.run, evaluated.test_tokens)
        self.results.show_training(True)
        self.state.work(self._lane, partial(train_and_store, evaluated), self._finish_training, "Training")

    def _finish_training(self, trained: Trained) -> None:
        self._use_model(trained.model, trained.model_path)
        self.results.show_training(False)
        self.results.show_model(trained.model)
        self.runs.stored.emit()
        has_only_events = trained.run is None and trained.model.event_test is not None
        if has_only_events and self.tabs.currentWidget() is self.results:
            self.tabs.setCurrentWidget(self.events)
        if trained.problems:
            self.state.tell("Some tokens were left out.", trained.problems, problem=True)
        elif not self.results.isVisible() and not self.events.isVisible():
            self.state.tell(trained_message(trained.run, self.state.model or trained.model))

    def _follow_jobs(self) -> None:
        if not self._lane.is_busy:  # it may have been cancelled, or have failed
            self.results.show_training(False)

    def _show_events(self) -> None:
        """Show the current model's event figures, at its own thresholds."""
        model = self.state.model
        if model is None:
            self.events.show_test(None, THRESHOLD)
        else:
            self.events.show_test(model.event_test, model.event_threshold, model.class_thresholds)
            is_automatic = model.operator_threshold is None
            disable_because(
                self._automatic, "The threshold is the one that training chose" if is_automatic else ""
            )

    def _set_threshold(self, threshold: float | None) -> None:
        if self.state.model:
            self.state.current_model.adjust(replace(self.state.model, operator_threshold=threshold))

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
        if not any(token.label for token in self.state.contents.tokens.values()):
            return "Label some tokens first"
        return ""
