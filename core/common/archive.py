"""A zip of one JSON header and some .npy arrays. Models, codebooks and listening tests are such files; none can run."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from . import limits
from .errors import EarmarkError, UsageError, naming
from .files import writing

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, KeyError, IndexError, ValueError, TypeError, EOFError, MemoryError,
    RuntimeError, OverflowError, SyntaxError, UsageError,
)  # fmt: skip


def write_archive(
    path: Path, kind: str, header: str, arrays: Mapping[str, np.ndarray], overwrite: bool = False
) -> None:
    with writing(path, overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same content always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(f"{kind}.json"), header)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@contextmanager
def reading_archive(path: Path, kind: str, newest: int) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """The header and the arrays. Whatever the block finds wrong with them is reported as damage."""
    with naming(path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
                    raise EarmarkError(
                        f"unpacks to more than the {limits.MODEL_BYTES // 10**9} GB that a {kind} may hold"
                    )
                with archive.open(f"{kind}.json") as member:
                    header = json.loads(member.read(1 << 22))
                if header["format"] > newest:
                    raise EarmarkError(
                        f"was saved by a newer Earmark (format {header['format']}; this one reads up to {newest})"
                    )
                arrays = {
                    name.removesuffix(".npy"): _array(archive, name)
                    for name in archive.namelist()
                    if name.endswith(".npy")
                }
            try:
                yield header, arrays
            except EarmarkError as error:
                raise ValueError(error) from error
        except _DAMAGE as error:
            raise EarmarkError(f"is damaged, or is not an Earmark {kind} ({error})") from error


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
    if array.dtype.kind not in "fi" or not np.isfinite(array).all():
        raise ValueError(f"{name} holds values that are not finite numbers")
    return array
