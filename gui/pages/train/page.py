"""Choose a method, train it, and read how well it does."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QTabWidget

from ....core.common.progress import Progress
from ....core.evaluation.evaluate import evaluate
from ....core.evaluation.run import Run
from ....core.methods.interface import Method
from ....core.methods.learner import Learner
from ....core.methods.model import Model
from ....core.methods.registry import DEFAULT_METHOD, METHODS, method_type
from ....core.methods.training import train
from ....core.project.models import keep_model
from ....core.project.project import Project
from ...commands import Commands
from ...state import State
from ...widgets.controls import (
    Choice,
    button,
    column,
    disable_because,
    empty_notice,
    panel,
    row,
    shortcut,
    side_panel,
    text,
)
from ...widgets.job_bar import JobBar
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Page
from .learning import LearningPane
from .map import MapPane
from .mistakes import MistakesPane
from .results import ResultsPane
from .unknown import UnknownPane

_SPLITS = [
    ("Automatic", None),
    ("The tokens' folds", "folds"),
    ("5 folds of groups", "groups"),
    ("Half held out", "holdout"),
    ("Jackknife", "jackknife"),
]


class TrainPage(Page):
    title, icon = "Train", "school-outline"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        methods = [(method_type(name).title, name) for name in METHODS]
        self.method = Choice("Method", "The front end and classifier to train", methods, self._show_method)
        self.split = Choice(
            "Test by",
            "How tokens are held out. Automatic uses their own folds if all have one, or else five folds of groups.",
            _SPLITS,
        )
        self._summary = text(role="muted", wrap=True)
        self._forms: dict[str, SettingsForm[Any]] = {}
        self._form_place = column()
        self.train_button = button(
            "Train", "Evaluate on held-out tokens, then train on all (Ctrl+T)", self.train, True
        )
        self.save_button = button("Save the model…", "Write the model to a file of its own", commands.save_model)
        self.progress = JobBar(state.jobs, "train")
        self.results = ResultsPane(state, self.train_button.click)
        self.tabs = QTabWidget(documentMode=True)
        self.mistakes, self.learning = MistakesPane(state), LearningPane(state)
        self.unknown, self.map = UnknownPane(state), MapPane(state)
        panes = {
            "Results": self.results,
            "Mistakes": self.mistakes,
            "Learning": self.learning,
            "Unknown": self.unknown,
            "Map": self.map,
        }
        for title, pane in panes.items():
            self.tabs.addTab(pane, title)
        settings = side_panel(text("Method", "heading"), self.method, self._summary, self._form_place, None)
        actions = column(
            form_layout(("Test by", self.split)), self.progress, self.train_button, self.save_button, margin=8
        )
        left = panel(column((settings, 1), actions, spacing=0))
        left.setFixedWidth(settings.width())
        go = button("Label some sounds", "Go to the Label page", lambda: state.page_wanted.emit("Label"), True)
        self.set_faces(
            empty_notice("Nothing to train on yet", "Training needs labelled tokens of at least two classes.", go),
            panel(row(left, (self.tabs, 1), spacing=0)),
        )
        shortcut(self, "Ctrl+T", self.train_button.click)
        state.project_changed.connect(lambda: self.show_run(None))
        self.follow(self._show_method)
        self.follow(self._update, state.contents_changed, state.model_changed, state.jobs.changed)

    @property
    def form(self) -> SettingsForm[Any]:
        name = self.method.value
        if name not in self._forms:
            self._forms[name] = SettingsForm(method_type(name).settings_type())
            self._forms[name].changed.connect(self._update)
            self._form_place.addWidget(self._forms[name])
        return self._forms[name]

    def chosen_method(self) -> Method[Any]:
        return method_type(self.method.value)(self.form.value)

    def show_run(self, run: Run | None) -> None:
        self.results.show_run(run)
        self.mistakes.show_run(run)

    def train(self) -> None:
        method, split = self.chosen_method(), self.split.value

        def work(project: Project, progress: Progress) -> tuple[Run, Model, Path]:
            tokens = project.contents.token_list()
            run = evaluate(tokens, method, split, cache=project.cache, progress=progress.part(0, 0.8))
            model = train(tokens, method, project.cache, progress=progress.part(0.8, 1))
            progress.check()
            return run, model, keep_model(project, model)

        self.state.work("train", work, self._trained, "Training")

    def _trained(self, result: tuple[Run, Model, Path]) -> None:
        run, model, path = result
        self.show_run(run)
        if model.method.name == DEFAULT_METHOD:
            self.state.learner = Learner(model.method)
        self.state.set_model(model, path)
        if run.problems:
            self.state.tell("Some tokens were left out.", run.problems, problem=True)

    def _show_method(self) -> None:
        shown = self.form
        for form in self._forms.values():
            form.setVisible(form is shown)
        self._summary.setText(method_type(self.method.value).summary)
        self._update()

    def _update(self) -> None:
        labels = {token.label for token in self.state.contents.tokens.values()} - {""}
        self.show_full(bool(self.state.contents.tokens))
        disable_because(self.train_button, self.form.problem or "Label two classes first" * (len(labels) < 2))
        disable_because(self.save_button, "" if self.state.model else "Train a model first")
