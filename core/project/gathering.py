"""Finding the audio files, and the tokens they come with, in whatever the operator points at."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..audio.reader import AUDIO_SUFFIXES
from ..common.errors import EarmarkError, naming
from ..common.files import readable
from ..dataset.token import clean_label
from .formats.entry import Entry
from .formats.manifest import read_manifest
from .formats.tables import read_text
from .project import is_project

_NOT_CLASSES = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval", "audio"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}


@dataclass
class Arrival:
    """An audio file and what is said about it."""

    path: Path
    entries: list[Entry] = field(default_factory=list)
    folder_label: str = ""
    """The class folder that it lies in; used only if there are no entries."""


@dataclass
class Gathered:
    arrivals: dict[Path, Arrival] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def arrival(self, path: Path) -> Arrival:
        return self.arrivals.setdefault(Path(os.path.abspath(path)), Arrival(path))  # noqa: PTH100


def audio_files(folder: Path) -> list[Path]:
    """At any depth, in order of name. Hidden files and projects are passed over."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited or (visited and is_project(Path(parent))):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
    return found


def expand_folders(paths: Sequence[Path], problems: list[str]) -> list[Path]:
    """The paths, with each folder replaced by its audio files."""
    files = []
    for path in paths:
        inside = audio_files(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (it never raises)
        problems += [] if inside else [f"{readable(path)}: holds no audio files"]
        files += inside
    return files


def gather(paths: Sequence[Path]) -> Gathered:
    gathered = Gathered()
    for path in paths:
        try:
            with naming(readable(path)):
                if path.is_dir():
                    _gather_folder(path, gathered, is_class=sum(map(os.path.isdir, paths[:50])) > 1)
                elif path.suffix.lower() in _TABLE_SUFFIXES:
                    _gather_manifest(path, gathered)
                else:
                    gathered.arrival(path)
        except EarmarkError as error:
            gathered.problems.append(str(error))
    return gathered


def _gather_folder(folder: Path, gathered: Gathered, is_class: bool) -> None:
    """Subfolders are classes. So is the folder itself, if it is one of several."""
    for manifest in (path for path in folder.iterdir() if path.name.casefold() == "manifest.csv"):
        with naming(manifest.name):
            return _gather_manifest(manifest, gathered)
    files = audio_files(folder)
    if not files:
        raise EarmarkError("holds no audio files")
    for path in files:
        folders = path.parent.relative_to(folder).parts or ((folder.resolve().name,) if is_class else ())
        label = next((name for name in folders if name.casefold() not in _NOT_CLASSES), "")
        gathered.arrival(path).folder_label = clean_label(readable(label))
    return None


def _gather_manifest(manifest: Path, gathered: Gathered) -> None:
    entries = read_manifest(read_text(manifest))
    if not entries:
        raise EarmarkError("has a header but no rows")
    located: dict[str, Path] = {}
    for entry in entries:
        if not entry.file:
            gathered.problems.append(f"{readable(manifest)}: line {entry.line} names no file")
            continue
        if entry.file not in located:
            located[entry.file] = _locate(entry, manifest.parent)
        gathered.arrival(located[entry.file]).entries.append(entry)


def _locate(entry: Entry, folder: Path) -> Path:
    """Beside the manifest, or where ESC-50 and UrbanSound8K keep their audio."""
    name = entry.file.replace("\\", "/").replace("\0", "")
    homes = folder, folder / "audio", folder.parent / "audio", folder.parent / "audio" / f"fold{entry.fold}"
    return next((home / name for home in homes if os.path.isfile(home / name)), folder / name)  # noqa: PTH113
