"""Scanning files of any length in flat memory. Each file is an independent job."""

import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..common.errors import Cancelled, EarmarkError, UsageError, naming
from ..common.files import as_paths, readable
from ..common.parallel import cores, parallel_map, prefetched, serial_blas
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.recording import Recording, describe
from ..dsp.detector import DetectorSettings
from ..dsp.event import Event
from ..methods.finder.event_finder import Block
from ..methods.model import Model
from ..project.folders import expand_folders
from .journal import Journal
from .listener import Listener

T = TypeVar("T")


class Scanned(NamedTuple):
    """One file's results."""

    recording: Recording
    finds: list[Event]

    def without_unknown(self) -> list[Event]:
        """Return the events that the model named, or all of them if there was no model."""
        return [event for event in self.finds if event.label or event.prediction is None]


class Scan(Generic[T]):
    """An iterator over a scan's results. The work is done as they are taken.

    `problems` lists the files that have been skipped so far, and why.
    """

    def __init__(self, results: Iterator[T], problems: list[str]) -> None:
        self._results = results
        self.problems = problems

    def __iter__(self) -> Iterator[T]:
        return self

    def __next__(self) -> T:
        return next(self._results)


def scan(
    paths: Path | str | Iterable[Path | str],
    model: Model | None = None,
    *,
    settings: DetectorSettings | None = None,
    continuous: bool = False,
    journal: FeatureCache | None = None,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> Scan[Scanned]:
    """Scan files and folders, and give one `Scanned` for each file, in order.

    A file whose events `journal` has from an interrupted scan is not read again. The other parameters are those of
    `earmark.core.scan`, which gives the same events in one sequence.
    """
    if continuous and model is None:
        raise UsageError("a continuous scan needs a model")
    problems: list[str] = []
    sizes = {}
    files = []
    for file in expand_folders(as_paths(paths), problems):
        try:
            with naming(readable(file)):
                sizes[file] = file.stat().st_size
            files.append(file)
        except EarmarkError as error:
            problems.append(str(error))
    # A mistyped path is reported now, and not hours later when its turn comes.
    raise_unless_skipping(problems, skip_bad)
    scanner = _Scanner(sizes, model, settings, continuous, journal or FeatureCache(memory_bytes=0), progress)
    return Scan(scanner.scan_all(files, problems, skip_bad), problems)


class _Scanner:
    """Scans files side by side, and reports the share of all their bytes that is done."""

    def __init__(
        self,
        sizes: dict[Path, int],
        model: Model | None,
        settings: DetectorSettings | None,
        continuous: bool,
        journal: FeatureCache,
        progress: Progress,
    ) -> None:
        self._sizes = sizes
        self._model = model
        self._settings = settings
        self._continuous = continuous
        self._journal = Journal(journal, model, settings, continuous)
        self._progress = progress
        self._total_bytes = max(sum(sizes.values()), 1)
        self._done_bytes = 0.0
        self._fractions_done = dict.fromkeys(sizes, 0.0)
        self._progress_lock = threading.Lock()
        self._is_over = False

    def scan_all(self, files: list[Path], problems: list[str], skip_bad: bool) -> Iterator[Scanned]:
        with closing(self._results(files)) as results:
            try:
                for result in results:
                    if isinstance(result, Scanned):
                        yield result
                    elif skip_bad:
                        problems.append(str(result))
                    else:
                        raise result
            finally:
                self._is_over = True  # so that closing does not wait for files that are still being read

    def _results(self, files: list[Path]) -> Generator[Scanned | EarmarkError, None, None]:
        try:
            yield from parallel_map(self._scan_or_error, files, self._progress.quiet())
        finally:
            self._journal.flush()

    def _scan_or_error(self, path: Path) -> Scanned | EarmarkError:
        try:
            recording, _ = describe(path)
            events = self._journal.events_of(recording, lambda: self._find_events(recording))
        except EarmarkError as error:
            return error
        self._report(path, 1)
        return Scanned(recording, [_placed_in(recording, event) for event in events])

    def _find_events(self, recording: Recording) -> list[Event]:
        listener = Listener(recording.rate, recording.channels, self._model, self._settings, self._continuous)
        blocks = _blocks_of(recording, listener)
        if len(self._sizes) < cores():
            blocks = prefetched(blocks)  # a spare core decodes, resamples and runs the networks
        events = []
        with serial_blas():  # its threads would only compete for these small products
            for block in blocks:
                if self._is_over:
                    raise Cancelled
                self._report(recording.path, listener.finder.history.frames / recording.frames)
                events += listener.finder.push(block)
        return events

    def _report(self, path: Path, fraction: float) -> None:
        with self._progress_lock:
            self._done_bytes += (fraction - self._fractions_done[path]) * self._sizes[path]
            self._fractions_done[path] = fraction
            self._progress.update(min(self._done_bytes / self._total_bytes, 1), "Scanning")


def _blocks_of(recording: Recording, listener: Listener) -> Iterator[Block]:
    with recording.open() as file:
        for frames in file.blocks():
            yield from listener.blocks(frames)
    yield from listener.blocks(np.empty((0, recording.channels)), last=True)


def _placed_in(recording: Recording, event: Event) -> Event:
    """Return the event with its file's name and, if the recording's start is known, its clock time."""
    time = recording.start_time + timedelta(seconds=event.start) if recording.start_time else None
    return event._replace(file=recording.name, time=time)
