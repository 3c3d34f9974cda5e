"""Refitting the current model in the background, with a line that shows it going on."""

from PySide6.QtWidgets import QWidget

from ....core.common.progress import Progress
from ....core.common.words import listed
from ....core.labelling import refitting
from ....core.labelling.refitting import Refitted, classes_without_tokens, refit_and_keep
from ....core.methods.model import Model
from ....core.project.project import Project
from ...jobs import Lane
from ...state import State
from ...widgets.controls import row, text
from ...widgets.job_bar import JobBar


class RefitBar(QWidget):
    """A refit cancels any that is under way, so changes in a row make one new model. It hides while there is none."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._lane = Lane(state.jobs, "live refit")
        self._old: Model | None = None
        self.message = text()
        self.setLayout(row(self.message, (JobBar(state.jobs, self._lane), 1)))
        self.hide()
        state.jobs.changed.connect(self._show_if_busy)
        state.current_model.changed.connect(self._cancel_if_replaced)

    def after_correction(self) -> None:
        self._start("Learning from your changes.", refitting.CORRECTION_PAUSE_SECONDS)

    def after_room(self) -> None:
        self._start("Learning the room.", 0, "The model has learnt this room.")

    def _start(self, doing: str, pause_seconds: float, when_done: str = "") -> None:
        """The old model is used until the new one is ready, and stays in the project."""
        old = self._state.model
        if old is None:
            return
        missing = classes_without_tokens(old, self._state.contents)
        if missing:
            self._lane.cancel()
            self._state.tell(
                f"The change was kept. The model was not refitted: this project has no tokens of {listed(missing)}."
            )
            return

        def work(project: Project, progress: Progress) -> Refitted:
            return refit_and_keep(project, old, pause_seconds, progress)

        def done(refitted: Refitted) -> None:
            self._state.current_model.use_retrained(refitted.model, refitted.path)
            if refitted.problem:
                self._state.tell("The new model is in use, but was not saved.", [refitted.problem], problem=True)
            elif when_done:
                self._state.tell(when_done)

        self._old = old
        self.message.setText(f"{doing} The present model works until the new one is ready.")
        self._state.work(self._lane, work, done, "Refitting the model")

    def _show_if_busy(self) -> None:
        self.setVisible(self._lane.is_busy)

    def _cancel_if_replaced(self) -> None:
        """A refit must not oust a model that the operator has chosen or trained since. A new threshold is no matter."""
        model = self._state.model
        if self._old is not None and (model is None or model.classifier is not self._old.classifier):
            self._old = None
            self._lane.cancel()
