"""Scanning files of any length in flat memory, each an independent job."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..common.errors import EarmarkError, naming
from ..common.parallel import ahead, cores, map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.recording import Recording, describe
from ..dataset.token import Token
from ..dsp.detector import DetectorSettings
from ..methods.model import Model
from .listener import Block, Listener


class Find(NamedTuple):
    start: float
    end: float
    label: str = ""
    best: str = ""
    confidence: float | None = None


class Scanned(NamedTuple):
    recording: Recording
    finds: list[Find]

    def tokens(self) -> list[Token]:
        """The finds that the model named, or all of them if there was no model."""
        named = (find for find in self.finds if find.label or not find.best)
        return [
            Token(self.recording, find.start, find.end, find.label, confidence=find.confidence) for find in named
        ]

    def rows(self) -> list[list[object]]:
        return [
            [
                self.recording.name,
                round(f.start, 4),
                round(f.end, 4),
                f.label,
                f.best,
                f.confidence and round(f.confidence, 4),
            ]
            for f in self.finds
        ]


COLUMNS = ["file", "start", "end", "label", "best", "confidence"]


class Timeline(NamedTuple):
    origin: datetime | None
    """None unless every recording has a start time; they are then laid end to end."""
    edges: np.ndarray
    counts: dict[str, np.ndarray]


def timeline(scans: Sequence[Scanned], most_bins: int = 60) -> Timeline:
    """How many events of each class fall in each stretch of time."""
    starts = [scan.recording.start_time for scan in scans if scan.recording.start_time]
    origin, lengths = (
        min(starts) if len(starts) == len(scans) else None,
        np.array([scan.recording.duration for scan in scans]),
    )
    offsets = (
        np.array([(start - origin).total_seconds() for start in starts])
        if origin
        else np.cumsum(lengths) - lengths
    )
    end, times = float((offsets + lengths).max()), defaultdict(list)
    step = next(
        (step for step in (1, 5, 15, 60, 300, 900, 3_600, 21_600, 86_400) if end / step <= most_bins),
        end / most_bins,
    )
    for scanned, offset in zip(scans, offsets, strict=True):
        for token in scanned.tokens():
            times[token.label].append(offset + token.start)
    edges = np.arange(0, end + step, step)
    return Timeline(origin, edges, {label: np.histogram(some, edges)[0] for label, some in sorted(times.items())})


def scan(
    paths: Sequence[Path],
    model: Model | None = None,
    problems: list[str] | None = None,
    progress: Progress = SILENT,
    settings: DetectorSettings | None = None,
    continuous: bool = False,
    journal: FeatureCache | None = None,
) -> Iterator[Scanned]:
    """Each file's finds, in order. A file that `journal` has from an interrupted scan is not read again."""
    journal, fingerprint = (
        journal or FeatureCache(memory_bytes=0),
        f"{_fingerprint(model)} {settings} {continuous}",
    )
    sizes = {path: max(path.stat().st_size, 1) if path.is_file() else 1 for path in paths}
    total, done, lock = sum(sizes.values()), 0.0, threading.Lock()

    def one(path: Path) -> Scanned:
        recording, reached = describe(path)[0], 0.0

        def report(fraction: float) -> None:
            nonlocal done, reached
            with lock:
                done, reached = done + (fraction - reached) * sizes[path], fraction
                progress.update(min(done / total, 1), "Scanning")

        def listen() -> np.ndarray:
            listener, rows = Listener(recording.rate, recording.channels, model, settings, continuous), []
            blocks = _blocks(recording, listener)
            for block in ahead(blocks) if len(paths) < cores() else blocks:
                report(listener.history.frames / recording.frames)
                for start, end, found, *_ in listener.hear(block):
                    rows.append(
                        [
                            start,
                            end,
                            *((model.classes.index(found.best), found.confidence) if model and found else (0, 0)),
                        ]
                    )
            return np.array(rows).reshape(-1, 4)

        with naming(recording.name):
            status = path.stat()
        rows = journal.fetch(
            f"scan {str(path.absolute())!a} {status.st_size} {status.st_mtime_ns} {fingerprint}", listen
        )
        if recording.duration > 30:
            journal.flush()
        report(1)
        return Scanned(recording, [_find(row, model) for row in rows.tolist()])

    try:
        for _, scanned in map_skipping(one, paths, [] if problems is None else problems, progress.quiet()):
            yield scanned
    finally:
        journal.flush()


def _blocks(recording: Recording, listener: Listener) -> Iterator[Block]:
    with recording.open() as file:
        for frames in file.blocks():
            yield from listener.blocks(frames)
    yield from listener.blocks(np.empty((0, recording.channels)), last=True)


def _find(row: list[float], model: Model | None) -> Find:
    start, end, index, confidence = row
    if model is None:
        return Find(start, end)
    if not 0 <= index < len(model.classes):
        raise EarmarkError("the record of an earlier scan is damaged")
    best = model.classes[int(index)]
    return Find(start, end, best * (confidence >= model.threshold_of(best)), best, confidence)


def _fingerprint(model: Model | None) -> str:
    """Of all that decides a find, but for the thresholds."""
    if model is None:
        return ""
    digest = hashlib.sha256(
        f"{model.method.name} {model.method.settings} {model.confidence} {model.listening}".encode()
    )
    for array in model.classifier.arrays().values():
        digest.update(array.ravel()[:: 1 + array.size // 100_000].tobytes())
    return digest.hexdigest()
