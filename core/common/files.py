"""Writes that either finish or leave the old file as it was."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import EarmarkError, naming

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def refuse_existing(path: Path) -> None:
    with naming(path):
        if path.exists():
            raise EarmarkError("already exists; choose another name, or ask to overwrite it")


def refuse_input(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Even when told to overwrite."""
    if output and output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise EarmarkError(f"{output}: is one of the inputs; choose another name")


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is whole and on the disk."""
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
    with writing(path, overwrite) as file:
        file.write(data)


def readable(name: object) -> str:
    """A file name as text that can be stored and shown, even if the disk holds it in no known encoding."""
    return os.fsencode(str(name)).decode("utf-8", "replace")


def safe_name(text: str, most_bytes: int = 120) -> str:
    """`text` as one file or folder name that every system accepts."""
    name = _UNSAFE.sub("_", readable(text)).encode()[:most_bytes].decode(errors="ignore").strip(" .")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def unused_path(path: Path) -> Path:
    """`path`, or the first of "name 2", "name 3"… that is free."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.stem} {number}{path.suffix}")
    return candidate
