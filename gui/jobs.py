"""The one job runner. Work happens on threads, and results arrive on the GUI thread unless they come too late."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from ..core.common.errors import Cancelled
from ..core.common.progress import Progress

T = TypeVar("T")


class Job:
    """One piece of work, with what to call on the GUI thread when it is done or has failed."""

    def __init__(
        self,
        lane: "Lane",
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None,
        failed: Callable[[Exception], object] | None,
        title: str,
    ) -> None:
        self.lane = lane
        self.work = work
        self.done = done
        self.failed = failed
        self.title = title
        self.began = time.monotonic()
        self.fraction = 0.0
        self.detail = ""
        self.progress = Progress(self._note_progress)

    def _note_progress(self, fraction: float, detail: str) -> None:
        """The progress bar reads these on a timer, so a job may report as often as it likes."""
        self.fraction = fraction
        self.detail = detail or self.detail


class Lane:
    """A queue whose jobs run in turn, on a thread of its own. Whoever starts the jobs holds the lane."""

    def __init__(
        self, runner: "JobRunner", name: str, outlives_project: bool = False, urgent: bool = False
    ) -> None:
        """`name` names the thread. A lane's jobs are cancelled when the project closes, unless it `outlives_project`.

        An `urgent` lane draws what the operator is waiting to see, and background work gives way to it.
        """
        self.name = name
        self.outlives_project = outlives_project
        self.urgent = urgent
        self._runner = runner
        self._waiting: deque[Job] = deque()
        self._has_thread = False
        self._lock = threading.Lock()

    def run(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        title: str = "",
        replace: bool = True,
    ) -> Job:
        """Queue `work`. It cancels the lane's earlier jobs if `replace`. A `title` shows it in the status bar."""
        if replace:
            self.cancel()
        job = Job(self, work, done, failed, title)
        self._runner.add(job)
        with self._lock:
            self._waiting.append(job)
            needs_thread = not self._has_thread
            self._has_thread = True
        if needs_thread:
            self._runner.start_thread(self._serve, self.name)
        return job

    def cancel(self) -> None:
        self._runner.cancel_where(lambda job: job.lane is self)

    @property
    def is_busy(self) -> bool:
        """Whether a result is still to come."""
        return any(job.lane is self and not job.progress.cancelled for job in self._runner.active)

    @property
    def is_running(self) -> bool:
        """Whether its thread is still at work. Unlike `is_busy`, this needs no event loop to turn false."""
        return self._has_thread

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._has_thread = False
                    return
                job = self._waiting.popleft()
            self._runner.execute(job)


class JobRunner(QObject):
    """Keeps track of every lane's jobs, and brings their results to the GUI thread."""

    changed = Signal()
    """A job with a title began, ended or was cancelled."""
    job_ended = Signal()
    """Any job ended, in any way."""
    failed = Signal(Exception)
    """A job failed, and had no `failed` callback of its own."""
    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.active: list[Job] = []
        """The jobs that are waiting, running or on their way back, the oldest first."""
        self._threads: list[threading.Thread] = []
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def has_urgent_work(self) -> bool:
        return any(job.lane.urgent for job in self.active)

    def cancel_where(self, is_chosen: Callable[[Job], bool]) -> None:
        jobs = [job for job in self.active if is_chosen(job)]
        for job in jobs:
            job.progress.cancel()
        if any(job.title for job in jobs):
            self.changed.emit()

    def join(self, seconds: float) -> bool:
        """Wait for the threads when the window closes. Return False if one is still running after `seconds`."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    # What lanes use

    def add(self, job: Job) -> None:
        self.active.append(job)
        if job.title:
            self.changed.emit()

    def start_thread(self, serve: Callable[[], None], name: str) -> None:
        # It is a daemon, because a frozen sound device can block its thread for ever.
        thread = threading.Thread(target=serve, name=f"earmark {name}", daemon=True)
        self._threads = [other for other in self._threads if other.is_alive()]
        self._threads.append(thread)
        thread.start()

    def execute(self, job: Job) -> None:
        """Do a job's work on the calling thread, and send the outcome to the GUI thread."""
        try:
            job.progress.check()
            result = job.work(job.progress)
        except Exception as error:
            self._finished.emit(job, None, error)
        else:
            self._finished.emit(job, result, None)

    def _deliver(self, job: Job, result: Any, error: Exception | None) -> None:
        self.active.remove(job)
        try:
            if job.progress.cancelled or isinstance(error, Cancelled):
                return
            if error is None:
                if job.done:
                    job.done(result)
            elif job.failed:
                job.failed(error)
            else:
                self.failed.emit(error)
        finally:
            if job.title:
                self.changed.emit()
            self.job_ended.emit()
