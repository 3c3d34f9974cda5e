"""The one job runner. Work happens on threads; results arrive on the GUI thread, unless they come too late."""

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
    def __init__(
        self,
        lane: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None,
        failed: Callable[[Exception], object] | None,
        title: str,
    ) -> None:
        self.lane, self.work, self.done, self.failed, self.title = lane, work, done, failed, title
        self.fraction, self.detail = 0.0, ""
        self.began = time.monotonic()
        self.progress = Progress(self._note)

    def _note(self, fraction: float, detail: str) -> None:
        """The window polls these, so a job may report as often as it likes."""
        self.fraction, self.detail = fraction, detail or self.detail


class JobRunner(QObject):
    """Jobs of one lane run in turn, on a thread of that lane's own."""

    changed = Signal()
    """A job with a title began or ended."""
    failed = Signal(Exception)
    """A job failed, and had no `failed` of its own."""
    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.active: list[Job] = []
        self._waiting: dict[str, deque[Job]] = {}
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        lane: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        title: str = "",
        replace: bool = True,
    ) -> Job:
        """Run `work`, cancelling the lane's earlier jobs unless told not to. A title shows it in the status bar."""
        if replace:
            self.cancel(lane)
        job = Job(lane, work, done, failed, title)
        self.active.append(job)
        with self._lock:
            idle = lane not in self._waiting
            self._waiting.setdefault(lane, deque()).append(job)
        if idle:
            # A daemon, because a frozen sound device can block its thread for ever.
            thread = threading.Thread(target=self._serve, args=[lane], name=f"earmark {lane}", daemon=True)
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            thread.start()
        if title:
            self.changed.emit()
        return job

    def find(self, lane: str) -> Job | None:
        return next((job for job in self.active if job.lane == lane and not job.progress.cancelled), None)

    def is_working(self, lane: str) -> bool:
        return lane in self._waiting

    def cancel(self, lane: str) -> None:
        self.cancel_where(lambda job: job.lane == lane)

    def cancel_where(self, chosen: Callable[[Job], bool]) -> None:
        jobs = [job for job in self.active if chosen(job)]
        for job in jobs:
            job.progress.cancel()
        if any(job.title for job in jobs):
            self.changed.emit()

    def join(self, seconds: float) -> bool:
        """Wait for the threads when the window closes. False if one is stuck."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def _serve(self, lane: str) -> None:
        while True:
            with self._lock:
                if not self._waiting[lane]:
                    del self._waiting[lane]
                    return
                job = self._waiting[lane].popleft()
            try:
                job.progress.check()
                self._finished.emit(job, job.work(job.progress), None)
            except Exception as error:
                self._finished.emit(job, None, error)

    def _deliver(self, job: Job, result: Any, error: Exception | None) -> None:
        self.active.remove(job)
        try:
            if job.progress.cancelled or isinstance(error, Cancelled):
                return
            if error is not None:
                (job.failed or self.failed.emit)(error)
            elif job.done:
                job.done(result)
        finally:
            if job.title:
                self.changed.emit()
