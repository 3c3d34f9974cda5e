"""One audio file, never altered."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..audio.reader import AudioFile
from ..audio.start_time import start_time
from ..common.errors import EarmarkError, naming
from ..common.files import readable
from ..common.memory_cache import MemoryCache
from ..common.progress import SILENT, Progress

SYNTHETIC_COMMENT = "Synthetic sound made by Earmark"
SHORT_SAMPLES = 1 << 22
"""A file of up to this many samples is decoded whole, and kept in memory for a while."""

_PROVISIONAL = "new-"
_decoded = MemoryCache(384 << 20)


class Recording(NamedTuple):
    name: str
    path: Path
    digest: str
    """Of the decoded samples, so the same audio has the same digest in any lossless format."""
    rate: int
    channels: int
    frames: int
    start_time: datetime | None = None
    synthetic: bool = False
    full_scale_db: float | None = None
    """The sound pressure level of a sample value of 1, if the recording is calibrated."""
    reference_micropascals: float = 20.0
    id: int = 0
    storage: str = "linked"
    """In a project: copied, linked, copying (linked until the copy is whole) or removed."""

    @property
    def duration(self) -> float:
        return self.frames / self.rate

    @property
    def is_short(self) -> bool:
        return self.frames * self.channels <= SHORT_SAMPLES

    @property
    def is_identified(self) -> bool:
        return not self.digest.startswith(_PROVISIONAL)

    @contextmanager
    def open(self) -> Iterator[AudioFile]:
        with naming(self.name):
            if not self.path.exists():
                raise EarmarkError(f"its audio is missing from {readable(self.path)}")
            with AudioFile(self.path) as file:
                if (file.rate, file.channels) != (self.rate, self.channels) or file.frames < self.frames:
                    raise EarmarkError(f"{readable(self.path)} has changed since it was imported")
                yield file

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Frames `start` to `stop`, shaped (frames, channels)."""
        stop = self.frames if stop is None else min(stop, self.frames)
        if (whole := _decoded.get(self.digest)) is None:
            with self.open() as file:
                if not self.is_short:
                    return file.read(start, stop)
                whole = file.read(0, self.frames)
                if self.is_identified and _digest_of(whole, self.rate) != self.digest and file.lossless:
                    raise EarmarkError(f"{readable(self.path)} has changed since it was imported")
            _decoded.put(self.digest, whole)
        return whole[start:stop]


def describe(path: Path, name: str = "") -> tuple[Recording, str]:
    """What a file's header says, under a provisional digest; and any repair that reading it needed."""
    name = name or readable(path)
    with naming(name), AudioFile(path) as file:
        digest, began = _PROVISIONAL + uuid.uuid4().hex, start_time(path, file.comment)
        synthetic = file.comment.startswith(SYNTHETIC_COMMENT)
        return Recording(name, path, digest, file.rate, file.channels, file.frames, began, synthetic), file.repair


def identify(recording: Recording, progress: Progress = SILENT) -> Recording:
    """Read every sample, which finds any damage, the true length and the lasting digest."""
    with recording.open() as file:
        if recording.is_short:
            whole = file.read()
            digest, frames = _digest_of(whole, file.rate), len(whole)
            _decoded.put(digest, whole)
        else:
            hasher, frames = _hasher(file.rate, file.channels), 0
            for block in file.blocks():
                progress.update(frames / file.frames)
                hasher.update(np.ascontiguousarray(block).data)
                frames += len(block)
            digest = hasher.hexdigest()
        if frames == 0:
            raise EarmarkError("holds no audio")
    return recording._replace(digest=digest, frames=frames)


def _hasher(rate: int, channels: int) -> "hashlib._Hash":
    return hashlib.sha256(f"{rate} {channels} ".encode())


def _digest_of(frames: np.ndarray, rate: int) -> str:
    hasher = _hasher(rate, frames.shape[1])
    hasher.update(frames.tobytes())
    return hasher.hexdigest()
