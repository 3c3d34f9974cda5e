"""Safe file names, and writes that either finish or leave the old file as it was."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import EarmarkError, naming

_UNSAFE_CHARACTER = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def as_path(path: os.PathLike[str] | str) -> Path:
    """Return a path that a script gave, with a leading ~ replaced by the home folder."""
    # Path.expanduser would raise for a file whose name merely starts with ~.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def as_paths(paths: Path | str | Iterable[Path | str]) -> list[Path]:
    """Return one path, or several, as a list. A string is one path, and not a sequence of letters."""
    if isinstance(paths, str | os.PathLike):
        return [as_path(paths)]
    return [as_path(path) for path in paths]


def refuse_existing(path: Path) -> None:
    """Raise `EarmarkError` if the path exists."""
    with naming(path):
        if path.exists():
            raise EarmarkError("already exists; choose another name, or ask to overwrite it")


def refuse_input(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Raise `EarmarkError` if `output` is the same file as any of `inputs`, which must never be overwritten."""
    if output is None or not output.exists():
        return
    for path in inputs:
        if path is not None and path.exists() and output.samefile(path):
            raise EarmarkError(f"{output}: is one of the inputs; choose another name")


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """Yield a temporary file, which is flushed to the disk and renamed to `path` when the block ends.

    If the block raises, the temporary file is deleted and `path` is untouched. Missing folders are created.
    """
    if not overwrite:
        refuse_existing(path)
    partial = path.parent / f".{uuid.uuid4().hex[:12]}.partial"
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("w+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, data: bytes, overwrite: bool = False) -> None:
    """Write a whole file, or leave `path` as it was if the write fails."""
    with writing(path, overwrite) as file:
        file.write(data)


def readable(name: object) -> str:
    """Return a file name as text that can be stored and shown. Bytes that are not UTF-8 become U+FFFD."""
    return os.fsencode(str(name)).decode("utf-8", "replace")


def safe_name(text: str, most_bytes: int = 120) -> str:
    """Return `text` as one file or folder name that Linux, macOS and Windows all accept."""
    name = _UNSAFE_CHARACTER.sub("_", readable(text))
    name = name.encode()[:most_bytes].decode(errors="ignore")  # the cut may fall inside a character
    name = name.strip(" .")
    if not name or _WINDOWS_DEVICE_NAME.match(name):
        return f"_{name}"
    return name


def unused_path(path: Path) -> Path:
    """Return `path` if it does not exist, or else the first of "name 2", "name 3"… that does not."""
    candidate = path
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.stem} {number}{path.suffix}")
    return candidate
