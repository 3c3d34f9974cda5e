"""Monitoring an input, and recording a take from it when asked."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from ..audio.capture import Input
from ..audio.monitor import Monitor
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dsp.detector import Detector, DetectorSettings
from ..dsp.event import Event
from ..project.project import Project
from ..project.takes import KeptTake, Take, keep_take


class Recorded(NamedTuple):
    kept: KeptTake | None
    """None if nothing was recorded."""
    problems: list[str]


class Recorder:
    """`run` belongs on a thread of its own. Any other may call `start` and `stop`, and read the attributes."""

    def __init__(self, open_input: Callable[[], Input], settings: DetectorSettings | None = None) -> None:
        self._open_input = open_input
        self._settings = settings or DetectorSettings()
        self._stopped = False
        self.label: str | None = None
        """The class of the take. It is empty for a take of no class, and None until a take is wanted."""
        self.monitor: Monitor | None = None
        self.take: Take | None = None
        self.sounds: list[Event] = []
        """Those detected in the take so far, in the monitor's time."""

    def start(self, label: str = "") -> None:
        """Begin a take with the next block."""
        self.label = label

    def stop(self) -> None:
        self._stopped = True

    def run(self, project: Project, progress: Progress = SILENT) -> Recorded:
        """Monitor the input until it is stopped or fails, and add the take to the project.

        If `progress` is cancelled, the take stays on the disk, to be recovered when the project next opens.
        """
        problems = []
        with closing(self._open_input()) as source:
            monitor = Monitor(source)
            self.monitor = monitor
            try:
                self._capture(project, monitor, progress)
            except EarmarkError as error:
                problems.append(str(error))
            finally:
                if self.take:
                    self.take.close()
        if self.take is None:
            return Recorded(None, problems)
        kept = keep_take(project, self.take.path, self._settings, progress)
        return Recorded(kept, problems + monitor.warnings())

    def _capture(self, project: Project, monitor: Monitor, progress: Progress) -> None:
        source = monitor.source
        detector = Detector(source.rate, self._settings)
        take_start = 0.0
        while (block := source.read()) is not None:
            if self.label is not None and self.take is None:
                self.take = Take(project, source.rate, source.channels, self.label)
                take_start = monitor.history.seconds
            monitor.push(block)
            if self.take:
                self.take.write(block)
                self.sounds += [event.shifted(take_start) for event in detector.push(block)]
            progress.check()
            if self._stopped:
                return
