"""Listening to an input, and recording a take from it when asked."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from ..audio.capture import Input
from ..audio.monitor import Monitor
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dsp.detector import Detector, DetectorSettings, Span
from ..project.project import Project
from ..project.takes import Kept, Take, keep_take


class Recorded(NamedTuple):
    kept: Kept | None
    problems: list[str]


class Recorder:
    """`run` belongs on a thread of its own. Any other may call `start` and `stop`, and read the attributes."""

    def __init__(self, open_input: Callable[[], Input], settings: DetectorSettings | None = None) -> None:
        self._open_input, self._settings = open_input, settings or DetectorSettings()
        self._stopped = False
        self.label: str | None = None
        """The class of the take; empty for none, and None until a take is wanted."""
        self.monitor: Monitor | None = None
        self.take: Take | None = None
        self.sounds: list[Span] = []
        """Detected in the take so far, in the monitor's time."""

    def start(self, label: str = "") -> None:
        self.label = label

    def stop(self) -> None:
        self._stopped = True

    def run(self, project: Project, progress: Progress = SILENT) -> Recorded:
        """Whatever ends the take, what was captured is kept. If cancelled, it is left for `keep_take`."""
        problems = []
        with ExitStack() as held:
            source = self._open_input()
            held.callback(source.close)
            self.monitor = monitor = Monitor(source)
            detector, began = Detector(source.rate, self._settings), 0.0
            try:
                while (block := source.read()) is not None:
                    if self.label is not None and self.take is None:
                        self.take, began = (
                            Take(project, source.rate, source.channels, self.label),
                            monitor.history.seconds,
                        )
                        held.callback(self.take.close)
                    monitor.push(block)
                    if self.take:
                        self.take.write(block)
                        self.sounds += [Span(start + began, end + began) for start, end in detector.push(block)]
                    progress.check()
                    if self._stopped:
                        break
            except EarmarkError as error:
                problems.append(str(error))
        if self.take is None:
            return Recorded(None, problems)
        return Recorded(
            keep_take(project, self.take.path, self._settings, progress), problems + monitor.warnings()
        )
