"""A running job's progress, with a button to cancel it."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from ...core.common.words import clock
from ..jobs import Job, JobRunner, Lane
from .controls import Tool, described, row, squeezable, text

_BAR_STEPS = 1000
_UPDATE_INTERVAL_MS = 100
# The time left is estimated only once a job has run this long and come this far.
_ESTIMATE_AFTER_SECONDS = 3
_ESTIMATE_AFTER_FRACTION = 0.01


class JobBar(QWidget):
    """Shows the newest job that has a title, in one lane or by default in any. It hides while there is none."""

    def __init__(self, jobs: JobRunner, lane: Lane | None = None) -> None:
        super().__init__()
        self._jobs = jobs
        self._lane = lane
        self._status = squeezable(text(role="muted"))
        self._bar = described(QProgressBar(maximum=_BAR_STEPS, textVisible=False), "Progress")
        self._bar.setFixedWidth(72 if lane else 160)
        self.cancel = Tool("close-circle-outline", "Cancel", self._cancel_newest)
        self._timer = QTimer(self, interval=_UPDATE_INTERVAL_MS)
        self._timer.timeout.connect(self._update)
        self.setLayout(row(self._bar, self.cancel, (self._status, 1), spacing=4))
        jobs.changed.connect(self._update)
        self.hide()

    def _running_jobs(self) -> list[Job]:
        """Return the jobs that this bar may show, oldest first."""
        jobs = [job for job in self._jobs.active if job.title and not job.progress.cancelled]
        if self._lane:
            return [job for job in jobs if job.lane is self._lane]
        return jobs

    def _cancel_newest(self) -> None:
        running = self._running_jobs()
        if running:
            self._jobs.cancel_where(lambda job: job is running[-1])

    def _update(self) -> None:
        running = self._running_jobs()
        self.setVisible(bool(running))
        if not running:
            self._timer.stop()
            return
        job = running[-1]
        phrases = [job.detail or job.title]
        elapsed = time.monotonic() - job.began
        if elapsed > _ESTIMATE_AFTER_SECONDS and job.fraction > _ESTIMATE_AFTER_FRACTION:
            remaining = elapsed / job.fraction - elapsed
            phrases.append(f"about {clock(remaining)} left")
        if len(running) > 1:
            phrases.append(f"{len(running) - 1} more running")
        self._status.setText(" · ".join(phrases))
        self._bar.setValue(round(_BAR_STEPS * job.fraction))
        self._timer.start()
