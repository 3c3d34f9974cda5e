"""Takes: audio that goes to the disk as it is recorded, and enters the project when it ends or is recovered."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from ..audio.decoders import sndfile_name
from ..common.errors import EarmarkError, naming
from ..common.files import readable, safe_name, unused_path, write_bytes
from ..common.progress import SILENT, Progress
from ..dataset.checked import CheckedStretch
from ..dataset.detection import detect_in_recording
from ..dataset.proposal import Proposal
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token, clean_label
from ..dsp.detector import DetectorSettings
from .project import Project

_MARKER_SUFFIX = ".recording"
"""A file of this kind lies beside each take that is not in the project yet. It holds the take's class, if any."""
_BACKGROUND_MARKER = b"\0"  # what the marker of a room holds; no class can have this name
_MOST_MARKER_BYTES = 1_000
_MOST_NAME_BYTES = 60
_HEADER_BYTES = 200  # a W64 file no larger than this holds no audio
_FULL_SCALE = 2**23  # of a 24-bit sample
_FLUSH_SECONDS = 0.5
_SPARE_BYTES = 20 << 20  # left free on the disk, so that the project can still take the recording in
_DISK_FULL = "the disk is full, so recording stopped"


class KeptTake(NamedTuple):
    recording: Recording
    proposals: list[int]
    """The ids of the sounds that were proposed in it."""
    background: int | None = None
    """The id of the background token that covers it, if it is of a room."""


class Take:
    """A file being recorded, as 24-bit W64. WAV ends at 4 GB, and FLAC and CAF are unreadable after a crash."""

    def __init__(
        self, project: Project, rate: int, channels: int, label: str = "", is_background: bool = False
    ) -> None:
        """A take that `is_background` is of a room, and holds none of the classes."""
        name = "room" if is_background else label or "take"
        stem = safe_name(name, _MOST_NAME_BYTES).replace(".", " ")
        self.path = unused_path(project.folder / "takes" / f"{stem} {datetime.now():%Y-%m-%d %H-%M-%S}.w64")
        marker_bytes = _BACKGROUND_MARKER if is_background else label.encode()
        write_bytes(self.path.with_suffix(_MARKER_SUFFIX), marker_bytes, overwrite=True)
        with naming(self.path):
            self.path.open("xb").close()  # Python names the cause of a failure; libsndfile would not
        try:
            self._file = soundfile.SoundFile(sndfile_name(self.path), "w", rate, channels, "PCM_24", format="W64")
        except soundfile.LibsndfileError as error:
            raise EarmarkError(f"{self.path}: {_DISK_FULL}") from error
        self.seconds = 0.0
        self._flushed_seconds = 0.0

    def write(self, block: np.ndarray) -> None:
        """Append a block shaped (frames, channels)."""
        steps = np.clip(np.rint(block * float(_FULL_SCALE)), -_FULL_SCALE, _FULL_SCALE - 1)
        with naming(self.path):
            try:
                self._file.write(steps.astype(np.int32) << 8)  # libsndfile keeps the top 24 bits
            except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile asserts on a short write
                raise EarmarkError(_DISK_FULL) from error
            self.seconds += len(block) / self._file.samplerate
            if self.seconds - self._flushed_seconds >= _FLUSH_SECONDS:
                self._flush()

    def _flush(self) -> None:
        self._flushed_seconds = self.seconds
        self._file.flush()
        if not self.path.exists():
            raise EarmarkError("was removed while it was being recorded")
        if shutil.disk_usage(self.path.parent).free < _SPARE_BYTES:
            raise EarmarkError(_DISK_FULL)

    def close(self) -> None:
        with suppress(soundfile.LibsndfileError):  # the audio is whole without its final header
            self._file.close()

    def delete(self) -> None:
        """Remove a closed take that is not wanted, so that it is not recovered."""
        with naming(self.path):
            self.path.unlink(missing_ok=True)
            self.path.with_suffix(_MARKER_SUFFIX).unlink(missing_ok=True)


def is_take(project: Project, recording: Recording) -> bool:
    """Whether a recording was made in Earmark."""
    return recording.path.parent == project.folder / "takes"


def open_takes(project: Project) -> list[Path]:
    """Return the takes that were cut off by a crash, or by the closing of the project."""
    markers = (project.folder / "takes").glob(f"*{_MARKER_SUFFIX}")
    return sorted(marker.with_suffix(".w64") for marker in markers)


def keep_take(
    project: Project, path: Path, settings: DetectorSettings | None = None, progress: Progress = SILENT
) -> KeptTake | None:
    """Add a closed take to the project. If it has a class, each sound in it is proposed as that class.

    A take with such sounds is also marked as checked, because its pauses hold none of the classes.
    A take of a room is marked as background.
    Returns None if the take is empty, or is in the project already.
    """
    marker = path.with_suffix(_MARKER_SUFFIX)
    with naming(path):
        marker_bytes = _read_marker(marker)
        is_empty = not path.exists() or path.stat().st_size <= _HEADER_BYTES
        if is_empty:
            path.unlink(missing_ok=True)
    is_known = any(recording.path == path for recording in project.contents.recordings.values())
    kept = None
    if not (is_empty or is_known):
        if marker_bytes == _BACKGROUND_MARKER:
            kept = _add_room(project, path, progress)
        else:
            label = clean_label(marker_bytes.decode(errors="replace"))
            kept = _add_take(project, path, label, settings or DetectorSettings(), progress)
    with naming(marker):
        marker.unlink()
    return kept


def _read_marker(marker: Path) -> bytes:
    if marker.is_symlink():  # in a stranger's project, it could point at a private file
        return b""
    return marker.read_bytes()[:_MOST_MARKER_BYTES]


def _add_recording(project: Project, recording: Recording) -> Recording:
    with project.edit("Keep a take", undoable=False) as edit:  # one undo too many must not lose audio
        return edit.add(recording._replace(storage="copied"))


def _add_room(project: Project, path: Path, progress: Progress) -> KeptTake:
    recording, _ = describe(path, readable(path.name))
    recording = _add_recording(project, identify(recording, progress))
    with project.edit("Learn a room") as edit:
        token = edit.add(Token(recording, 0.0, recording.duration, is_background=True))
    return KeptTake(recording, [], token.id)


def _add_take(
    project: Project, path: Path, label: str, settings: DetectorSettings, progress: Progress
) -> KeptTake:
    recording, _ = describe(path, readable(path.name))
    recording = identify(recording, progress.part(0, 0.5))
    events = []
    if label:
        events = detect_in_recording(recording, settings, project.cache, progress.part(0.5, 1))
    recording = _add_recording(project, recording)
    with project.edit("Propose a take's sounds") as edit:
        if label:
            edit.ensure_class(label)
        if events:  # if the detector found nothing, the examples are hidden in what seem to be pauses
            edit.add(CheckedStretch(recording, 0.0, recording.duration))
        proposals = [Proposal(recording, event._replace(label=label, best=label), "take") for event in events]
        return KeptTake(recording, [edit.add(proposal).id for proposal in proposals])
