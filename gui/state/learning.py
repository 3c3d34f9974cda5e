"""Running the refit loop in the background while the operator labels. `core/labelling` has its rules."""

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.common.progress import Progress
from ...core.dataset.token import Token
from ...core.labelling.guesses import Guesses, guess_classes_on_one_core
from ...core.labelling.learner import Learner, RunningModel
from ...core.labelling.refit_loop import RefitLoop, Round
from ...core.methods.method import Method
from ...core.project.project import Project
from ..jobs import Lane
from .workspace import Workspace

_ROUND_DELAY_MS = 25  # lets the next token be drawn and played first
_GUESSES_IN_A_ROUND = 1_000
_PAUSE_MS = 1_500  # the other sounds are guessed at once the operator has paused for this long


class Learning(QObject):
    """Starts a round after each edit. A round is never cancelled by the next, or a fast operator would see none end."""

    model_changed = Signal()
    guesses_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._loop = RefitLoop()
        self._running_model: RunningModel | None = None
        self._guesses: Guesses = {}
        self._remaining: list[Token] = []
        self._round_is_wanted = False
        self._round_lane = Lane(workspace.jobs, "refit")
        self._remaining_lane = Lane(workspace.jobs, "guesses")
        self._round_timer = QTimer(self, interval=_ROUND_DELAY_MS, singleShot=True)
        self._pause_timer = QTimer(self, interval=_PAUSE_MS, singleShot=True)

        self._round_timer.timeout.connect(self._start_round_if_free)
        self._pause_timer.timeout.connect(self._guess_at_remaining)
        workspace.jobs.job_ended.connect(self._start_round_if_free)
        workspace.contents_changed.connect(self._want_round)
        workspace.project_closing.connect(self._forget)

    @property
    def running_model(self) -> RunningModel | None:
        return self._running_model

    @property
    def guesses(self) -> Guesses:
        return self._guesses

    @property
    def learner(self) -> Learner:
        return self._loop.learner

    @property
    def has_work_pending(self) -> bool:
        """Whether it will start a job without any further edit."""
        return self._round_is_wanted or self._pause_timer.isActive()

    def restart_with(self, settled_method: Method) -> None:
        """Start again with the front end of a model that has just been trained."""
        self._loop = RefitLoop(settled_method)
        self._want_round()

    def _forget(self) -> None:
        self._loop = RefitLoop()
        self._pause_timer.stop()
        self._set_running_model(None)
        self._set_guesses({})

    def _want_round(self) -> None:
        self._round_is_wanted = True
        self._pause_timer.stop()
        self._remaining_lane.cancel()
        self._round_timer.start()

    def _start_round_if_free(self) -> None:
        must_wait = (
            self._round_timer.isActive() or self._round_lane.is_busy or self._workspace.jobs.has_urgent_work
        )
        if must_wait or not self._round_is_wanted:
            return
        self._round_is_wanted = False
        loop = self._loop
        current = self._workspace.token
        current_id = current.id if current else 0

        def run_round(project: Project, progress: Progress) -> Round:
            return loop.run_round(project, current_id, _GUESSES_IN_A_ROUND, progress)

        # Only the first round is slow enough to be worth a progress bar.
        title = "" if self._running_model else "Learning from your labels"
        self._workspace.work(self._round_lane, run_round, self._show_round, title)

    def _show_round(self, finished: Round) -> None:
        self._set_running_model(finished.running_model)
        self._remaining = finished.remaining
        if not finished.remaining:
            self._set_guesses(finished.guesses)
            return
        self._add_guesses(finished.guesses)  # the remaining sounds keep their older guesses for now
        if not self._round_is_wanted:
            self._pause_timer.start()

    def _guess_at_remaining(self) -> None:
        if self._running_model is None:
            return
        model = self._running_model.model
        remaining = self._remaining

        def guess(project: Project, progress: Progress) -> Guesses:
            return guess_classes_on_one_core(model, remaining, project.cache, progress)

        self._workspace.work(self._remaining_lane, guess, self._add_guesses, "Proposing classes")

    def _set_running_model(self, running_model: RunningModel | None) -> None:
        if running_model is not self._running_model:
            self._running_model = running_model
            self.model_changed.emit()

    def _add_guesses(self, guesses: Guesses) -> None:
        self._set_guesses({**self._guesses, **guesses})

    def _set_guesses(self, guesses: Guesses) -> None:
        if guesses or self._guesses:
            self._guesses = guesses
            self.guesses_changed.emit()
