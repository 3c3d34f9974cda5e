"""A recording: one audio file, never altered."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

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

Storage = Literal["copied", "linked", "copying", "removed"]
"""Where a project keeps a recording's audio. One that is "copying" is read in place until its copy is whole."""

_PROVISIONAL = "new-"  # starts the stand-in digest of a recording that has not been read through yet
_decoded = MemoryCache(384 << 20)


@dataclass(frozen=True, eq=False)
class InMemory:
    """The audio of a recording that has no file. The wrapper lets recordings be compared and hashed."""

    frames: np.ndarray


class Recording(NamedTuple):
    """What is known about one audio file, and the way to read it."""

    name: str
    path: Path
    digest: str
    """A hash of the decoded samples, so the same audio has the same digest in any lossless format."""
    rate: int
    channels: int
    frames: int
    start_time: datetime | None = None
    synthetic: bool = False
    full_scale_db: float | None = None
    """The sound pressure level of a sample value of 1, if the recording is calibrated."""
    reference_micropascals: float = 20.0
    id: int = 0
    """Its number in a project, or 0 outside one."""
    storage: Storage = "linked"
    in_memory: InMemory | None = None

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.frames / self.rate

    @property
    def is_short(self) -> bool:
        """Whether it is small enough to be decoded whole."""
        return self.frames * self.channels <= SHORT_SAMPLES

    @property
    def is_identified(self) -> bool:
        """Whether it has been read through, so that its digest is the real one."""
        return not self.digest.startswith(_PROVISIONAL)

    @property
    def is_take(self) -> bool:
        """Whether it was recorded into a project."""
        return self.storage == "copied" and self.path.parent.name == "takes"

    @contextmanager
    def open(self) -> Iterator[AudioFile]:
        """Open the file. Errors inside the block are given the recording's name."""
        with naming(self.name):
            if not self.path.exists():
                raise EarmarkError(f"its audio is missing from {readable(self.path)}")
            with AudioFile(self.path) as file:
                if file.rate != self.rate or file.channels != self.channels or file.frames < self.frames:
                    raise self._changed_error()
                yield file

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Return frames `start` to `stop`, shaped (frames, channels)."""
        stop = self.frames if stop is None else min(stop, self.frames)
        if self.in_memory:
            return self.in_memory.frames[start:stop]
        whole = _decoded.get(self.digest)
        if whole is not None:
            return whole[start:stop]
        if self.is_short:
            return self._decode_whole()[start:stop]
        with self.open() as file:
            return file.read(start, stop)

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        """Yield all its frames in blocks of at most `size`, each shaped (frames, channels)."""
        if self.in_memory:
            for first in range(0, self.frames, size):
                yield self.read(first, first + size)
            return
        with self.open() as file:
            yield from file.blocks(0, self.frames, size)

    def _decode_whole(self) -> np.ndarray:
        with self.open() as file:
            whole = file.read(0, self.frames)
            # A lossy file may decode a little differently with another version of its codec.
            if self.is_identified and file.lossless and _digest_of(whole, self.rate) != self.digest:
                raise self._changed_error()
        _decoded.put(self.digest, whole)
        return whole

    def _changed_error(self) -> EarmarkError:
        return EarmarkError(f"{readable(self.path)} has changed since it was imported")


def describe(path: Path, name: str = "") -> tuple[Recording, str]:
    """Read a file's header. Return its recording, with a stand-in digest, and a note of any repair it needed."""
    name = name or readable(path)
    with naming(name), AudioFile(path) as file:
        recording = Recording(
            name=name,
            path=path,
            digest=_PROVISIONAL + uuid.uuid4().hex,
            rate=file.rate,
            channels=file.channels,
            frames=file.frames,
            start_time=start_time(path, file.comment),
            synthetic=file.comment.startswith(SYNTHETIC_COMMENT),
        )
        return recording, file.repair


def identify(recording: Recording, progress: Progress = SILENT) -> Recording:
    """Read every sample, and return the recording with its real digest and length. This finds any damage."""
    with recording.open() as file:
        if recording.is_short:
            whole = file.read()
            frames = len(whole)
            digest = _digest_of(whole, file.rate)
            _decoded.put(digest, whole)
        else:
            digest, frames = _digest_in_blocks(file, progress)
        if frames == 0:
            raise EarmarkError("holds no audio")
    return recording._replace(digest=digest, frames=frames)


def recording_in_memory(name: str, frames: np.ndarray, rate: int) -> Recording:
    """Make a recording with no file from float32 (frames, channels). It has the digest that a file of them would."""
    frames.flags.writeable = False
    digest = _digest_of(frames, rate)
    return Recording(name, Path(), digest, rate, frames.shape[1], len(frames), in_memory=InMemory(frames))


def _new_hasher(rate: int, channels: int) -> "hashlib._Hash":
    return hashlib.sha256(f"{rate} {channels} ".encode())


def _digest_of(frames: np.ndarray, rate: int) -> str:
    hasher = _new_hasher(rate, frames.shape[1])
    hasher.update(frames.tobytes())
    return hasher.hexdigest()


def _digest_in_blocks(file: AudioFile, progress: Progress) -> tuple[str, int]:
    """Return the digest of a long file and its number of frames."""
    hasher = _new_hasher(file.rate, file.channels)
    frames = 0
    for block in file.blocks():
        progress.update(frames / file.frames)
        hasher.update(np.ascontiguousarray(block).data)
        frames += len(block)
    return hasher.hexdigest(), frames
