"""A running job's progress, with a button to cancel it."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from ...core.common.words import clock
from ..jobs import Job, JobRunner
from .controls import Tool, described, row, squeezable, text


class JobBar(QWidget):
    def __init__(self, jobs: JobRunner, lane: str = "") -> None:
        """It shows the job of one lane, or the newest of any."""
        super().__init__()
        self._jobs, self._lane = jobs, lane
        self._words = squeezable(text(role="muted"))
        self._bar = described(QProgressBar(maximum=1000, textVisible=False), "Progress")
        self._bar.setFixedWidth(72 if lane else 160)
        self.cancel = Tool("close-circle-outline", "Cancel", self._cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._update)
        self.setLayout(row(self._bar, self.cancel, (self._words, 1), spacing=4))
        jobs.changed.connect(self._update)
        self.hide()

    def _running(self) -> list[Job]:
        jobs = self._jobs.active
        return [job for job in jobs if job.title and self._lane in ("", job.lane) and not job.progress.cancelled]

    def _cancel(self) -> None:
        chosen = self._running()[-1:]
        self._jobs.cancel_where(lambda job: job in chosen)

    def _update(self) -> None:
        running = self._running()
        self.setVisible(bool(running))
        if not running:
            self._timer.stop()
            return
        job, elapsed = running[-1], time.monotonic() - running[-1].began
        words = [job.detail or job.title]
        if elapsed > 3 and job.fraction > 0.01:
            words.append(f"about {clock(elapsed / job.fraction - elapsed)} left")
        if len(running) > 1:
            words.append(f"{len(running) - 1} more running")
        self._words.setText(" · ".join(words))
        self._bar.setValue(round(1000 * job.fraction))
        self._timer.start()
