"""Training the finder and searching with it in the background. `core/labelling` has the rules."""

import time
from contextlib import nullcontext
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...core.common.errors import EarmarkError
from ...core.common.parallel import on_one_core
from ...core.common.progress import Progress
from ...core.labelling.finding_more import FINDS_IN_A_ROUND, FinderLoop, Search, teaches_the_same
from ...core.labelling.finds import Shortlist
from ...core.methods.finder.event_test import EventTest
from ...core.methods.finder.training import TrainedFinder
from ...core.project.project import Project
from ..jobs import Lane
from .workspace import Workspace

# A round starts once the operator has paused, or has gone on labelling for the longer time.
_PAUSE_MS = 3_000
_LONGEST_WAIT_MS = 15_000
_GIVE_WAY_SECONDS = (
    0.1  # a round rests for so long when the selection moves, while the new sound is drawn and played
)


class _Outcome(NamedTuple):
    trained: TrainedFinder | None
    shortlist: Shortlist | None
    problems: list[str]


class Finding(QObject):
    """Runs the finder's rounds. A label never cancels one, or a fast operator would see none end.

    A round always refits, which gives the event figures. While `is_searching`, it goes on to search the project.
    """

    changed = Signal()
    """A round is due, began or ended, or the search was turned on or off."""
    test_changed = Signal()
    shortlisted = Signal(object)
    """A `Shortlist` of the best finds so far."""
    _reported = Signal(object, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._lane = Lane(workspace.jobs, "finder")
        self._loop = FinderLoop()
        self._contents = workspace.contents
        self._round: object = None  # stands for the round whose results are awaited
        self._is_stale = False
        self._is_watched = False
        self._rests_until = 0.0
        self._told_problems: set[str] = set()
        self._label: str | None = None
        self.is_searching = False
        self.is_paused = False
        """Whether the operator cancelled a round. No other starts until one is asked for, or a stretch is marked."""
        self.test: EventTest | None = None
        self._pause_timer = QTimer(self, interval=_PAUSE_MS, singleShot=True)
        self._longest_timer = QTimer(self, interval=_LONGEST_WAIT_MS, singleShot=True)

        self._pause_timer.timeout.connect(self._start_if_due)
        self._longest_timer.timeout.connect(self._start_if_due)
        self._reported.connect(self._take_early_result, Qt.ConnectionType.QueuedConnection)
        workspace.jobs.job_ended.connect(self._follow_jobs)
        workspace.contents_changed.connect(self._follow_contents)
        workspace.selection_changed.connect(self._give_way)
        workspace.project_closing.connect(self._forget)

    @property
    def is_working(self) -> bool:
        return self._round is not None

    @property
    def has_work_pending(self) -> bool:
        """Whether a round will start without any further edit."""
        has_purpose = self.is_searching or bool(self._workspace.contents.checked)
        return self._is_stale and self._is_watched and has_purpose and not self.is_paused

    def set_watched(self, is_watched: bool) -> None:
        """Rounds start by themselves only while the Label page shows, to leave the cores to training and Live."""
        self._is_watched = is_watched
        if is_watched and self._is_stale:
            self._pause_timer.start()

    def search(self, label: str | None) -> None:
        """Look for more of one class, or of all, now and after each change to the labels."""
        self.is_searching = True
        self._label = label
        self._start_round(is_awaited=True)

    def stop_searching(self) -> None:
        if self.is_searching and self.is_working:
            self._round = None
            self._is_stale = True
            self._lane.cancel()
        self.is_searching = False
        self.changed.emit()

    def hurry(self) -> None:
        """Start a round that is pending without waiting for a pause."""
        self._pause_timer.stop()
        self._start_if_due()

    def _forget(self) -> None:
        self._loop = FinderLoop()
        self._round = None
        self._told_problems = set()
        self.is_searching = False
        self.is_paused = False
        self._set_test(None)
        self.changed.emit()

    def _follow_contents(self) -> None:
        before = self._contents
        self._contents = self._workspace.contents
        if teaches_the_same(before, self._contents):
            return
        if not self._contents.checked:
            self._set_test(None)
        if before.checked is not self._contents.checked:
            self.is_paused = False
        if not self._is_stale or not self._pause_timer.isActive():
            self._longest_timer.start()
        self._is_stale = True
        self._pause_timer.start()
        self.changed.emit()

    def _follow_jobs(self) -> None:
        if self.is_working and not self._lane.is_busy:  # it was cancelled from the status bar
            self._round = None
            self._is_stale = True
            self.is_paused = True
            self.changed.emit()
        self._start_if_due()

    def _start_if_due(self) -> None:
        must_wait = self._pause_timer.isActive() and self._longest_timer.isActive()
        if self.has_work_pending and not (must_wait or self.is_working):
            self._start_round(is_awaited=False)

    def _start_round(self, is_awaited: bool) -> None:
        """A round that the operator is waiting for takes every core. Any other takes one."""
        this_round = self._round = object()
        self._is_stale = False
        self.is_paused = False
        loop = self._loop
        label = self._label
        is_searching = self.is_searching

        def report(shortlist: Shortlist) -> None:
            self._reported.emit(this_round, shortlist)

        def work(project: Project, job_progress: Progress) -> _Outcome:
            progress = self._giving_way(job_progress)
            problems: list[str] = []
            with nullcontext() if is_awaited else on_one_core():
                trained = loop.refit(project, problems, progress.part(0, 0.5 if is_searching else 1))
                if trained is None or not is_searching:
                    return _Outcome(trained, None, problems)
                self._reported.emit(this_round, trained)
                search = Search(trained.finder, project.contents, label, FINDS_IN_A_ROUND)
                return _Outcome(trained, search.run(problems, progress.part(0.5, 1), report), problems)

        title = "Finding more" if is_searching else "Testing on the checked stretches"
        self._workspace.work(self._lane, work, self._finish_round, title, failed=self._fail_round)
        self.changed.emit()

    def _give_way(self) -> None:
        self._rests_until = time.monotonic() + _GIVE_WAY_SECONDS

    def _giving_way(self, progress: Progress) -> Progress:
        """Return a handle whose reports rest the round. Its many small steps compete with the window for the GIL."""

        def report(fraction: float, text: str) -> None:
            rest = self._rests_until - time.monotonic()
            if rest > 0:
                time.sleep(rest)
            progress.update(fraction, text)

        return Progress(report)

    def _take_early_result(self, of_round: object, result: TrainedFinder | Shortlist) -> None:
        if of_round is not self._round:
            return
        if isinstance(result, Shortlist):
            self.shortlisted.emit(result)
        else:
            self._set_test(result.test)

    def _finish_round(self, outcome: _Outcome) -> None:
        self._round = None
        self._set_test(outcome.trained.test if outcome.trained else None)
        if outcome.shortlist:
            self.shortlisted.emit(outcome.shortlist)
        self._tell_once("Some audio could not be read, and was passed over.", outcome.problems)
        self.changed.emit()

    def _fail_round(self, error: Exception) -> None:
        self._round = None
        self._set_test(None)
        self.changed.emit()
        if self.is_searching or not isinstance(error, EarmarkError):
            self.is_paused = True  # or the same message would follow every label
            self._workspace.jobs.failed.emit(error)

    def _tell_once(self, message: str, problems: list[str]) -> None:
        new = [problem for problem in dict.fromkeys(problems) if problem not in self._told_problems]
        if new:
            self._told_problems.update(new)
            self._workspace.tell(message, new, problem=True)

    def _set_test(self, test: EventTest | None) -> None:
        if test is not self.test:
            self.test = test
            self.test_changed.emit()
