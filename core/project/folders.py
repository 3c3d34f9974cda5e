"""Walking folders for audio files."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..audio.reader import AUDIO_SUFFIXES
from ..common.files import readable
from .project import is_project


class Listing(NamedTuple):
    """What one folder holds, in order of name."""

    subfolders: list[str]
    """Remove names from this list to keep `walk` out of those folders."""
    files: list[Path]


def walk(folder: Path) -> Iterator[Listing]:
    """Yield the listing of a folder and of every folder below it.

    Links are followed, but no folder is listed twice. Hidden files and projects below the folder are skipped.
    """
    visited = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        real_path = os.path.realpath(parent)
        is_top = not visited
        if real_path in visited or (not is_top and is_project(Path(parent))):
            subfolders.clear()
            continue
        visited.add(real_path)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        files = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        yield Listing(subfolders, files)


def is_folder(path: Path) -> bool:
    """Return whether a path is a folder. Unlike `Path.is_dir`, this never raises."""
    return os.path.isdir(path)  # noqa: PTH112


def with_suffix_in(paths: Iterable[Path], suffixes: Container[str]) -> list[Path]:
    """Return the paths that have one of the lower-case suffixes, in any letter case."""
    return [path for path in paths if path.suffix.lower() in suffixes]


def files_below(folder: Path, suffixes: Container[str]) -> list[Path]:
    """Return a folder's files that have one of the suffixes, at any depth and in order of name."""
    files = []
    for listing in walk(folder):
        files += with_suffix_in(listing.files, suffixes)
    return files


def audio_files(folder: Path) -> list[Path]:
    """Return a folder's audio files, at any depth and in order of name."""
    return files_below(folder, AUDIO_SUFFIXES)


def expand_folders(paths: Sequence[Path], problems: list[str]) -> list[Path]:
    """Return the paths with each folder replaced by its audio files. A folder with none is added to `problems`."""
    files = []
    for path in paths:
        if not is_folder(path):
            files.append(path)
            continue
        inside = audio_files(path)
        if not inside:
            problems.append(f"{readable(path)}: holds no audio files")
        files += inside
    return files
