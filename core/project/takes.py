"""Takes: audio that goes to the disk as it is recorded, and enters the project when it ends or is recovered."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from ..audio.decoders import sndfile_name
from ..common.errors import EarmarkError, naming
from ..common.files import readable, safe_name, unused_path, write_bytes
from ..common.progress import SILENT, Progress
from ..dataset.detection import find_spans
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token, clean_label
from ..dsp.detector import DetectorSettings
from .project import Project

_OPEN = ".recording"
"""A file beside a take that is not in the project yet. It holds the take's class, if it has one."""
_SPARE_BYTES = 20 << 20  # left free, so that the project can still take it in
_FULL = "the disk is full, so recording stopped"


class Kept(NamedTuple):
    recording: Recording
    proposals: list[int]


class Take:
    """W64 at 24 bits: unlike WAV it has no 4 GB limit, and unlike FLAC or CAF it reads back whole after a crash."""

    def __init__(self, project: Project, rate: int, channels: int, label: str = "") -> None:
        name = f"{safe_name(label or 'take', 60).replace('.', ' ')} {datetime.now():%Y-%m-%d %H-%M-%S}.w64"
        self.path = unused_path(project.folder / "takes" / name)
        write_bytes(self.path.with_suffix(_OPEN), label.encode(), overwrite=True)
        with naming(self.path):
            self.path.open("xb").close()  # Python names the cause of a failure; libsndfile would not
        try:
            self._file = soundfile.SoundFile(sndfile_name(self.path), "w", rate, channels, "PCM_24", format="W64")
        except soundfile.LibsndfileError as error:
            raise EarmarkError(f"{self.path}: {_FULL}") from error
        self.seconds = self._synced = 0.0

    def write(self, block: np.ndarray) -> None:
        with naming(self.path):
            try:
                self._file.write(np.clip(np.rint(block * 2.0**23), -(2**23), 2**23 - 1).astype(np.int32) << 8)
            except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile asserts on a short write
                raise EarmarkError(_FULL) from error
            self.seconds += len(block) / self._file.samplerate
            if self.seconds - self._synced >= 0.5:
                self._synced = self.seconds
                self._file.flush()
                if not self.path.exists():
                    raise EarmarkError("was removed while it was being recorded")
                if shutil.disk_usage(self.path.parent).free < _SPARE_BYTES:
                    raise EarmarkError(_FULL)

    def close(self) -> None:
        with suppress(soundfile.LibsndfileError):  # the audio is whole without its final header
            self._file.close()


def open_takes(project: Project) -> list[Path]:
    """Takes that a crash, or the closing of the project, cut off."""
    return sorted(marker.with_suffix(".w64") for marker in (project.folder / "takes").glob(f"*{_OPEN}"))


def keep_take(
    project: Project, path: Path, settings: DetectorSettings | None = None, progress: Progress = SILENT
) -> Kept | None:
    """Add a closed take. If it has a class, each sound in it is proposed as that. None if it holds nothing new."""
    marker, kept = path.with_suffix(_OPEN), None
    with naming(path):
        label = clean_label("" if marker.is_symlink() else marker.read_bytes()[:1_000].decode(errors="replace"))
        empty = not path.exists() or path.stat().st_size <= 200
        if empty:
            path.unlink(missing_ok=True)
    if not empty and all(row.path != path for row in project.contents.recordings.values()):
        recording = identify(describe(path, readable(path.name))[0], progress.part(0, 0.5))
        spans = (
            find_spans(recording, settings or DetectorSettings(), project.cache, progress.part(0.5, 1))
            if label
            else []
        )
        with project.edit("Keep a take", undoable=False) as edit:  # one undo too many must not lose audio
            recording = edit.add(recording._replace(storage="copied"))
        with project.edit("Propose a take's sounds") as edit:
            proposed: dict[str, Any] = {"status": "proposed", "proposal": label and edit.ensure_class(label).name}
            kept = Kept(recording, [edit.add(Token(recording, *span, **proposed)).id for span in spans])
    with naming(marker):
        marker.unlink()
    return kept
