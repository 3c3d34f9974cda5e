"""Walking folders for audio files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..audio.reader import AUDIO_SUFFIXES
from ..common.files import readable
from .project import is_project


def walk(folder: Path) -> Iterator[tuple[list[str], list[Path]]]:
    """Each folder's subfolders, which the caller may prune, and files. Hidden files and projects are passed over."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited or (visited and is_project(Path(parent))):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield folders, [Path(parent, name) for name in sorted(files) if not name.startswith(".")]


def audio_files(folder: Path) -> list[Path]:
    """At any depth, in order of name."""
    return [path for _, files in walk(folder) for path in files if path.suffix.lower() in AUDIO_SUFFIXES]


def expand_folders(paths: Sequence[Path], problems: list[str]) -> list[Path]:
    """The paths, with each folder replaced by its audio files."""
    files = []
    for path in paths:
        inside = audio_files(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (it never raises)
        problems += [] if inside else [f"{readable(path)}: holds no audio files"]
        files += inside
    return files
