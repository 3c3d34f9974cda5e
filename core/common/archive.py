"""A zip file of one JSON header and some .npy arrays. Models, codebooks and blind tests are saved in this form.

Nothing is pickled, so opening such a file cannot run code.
"""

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

_MOST_HEADER_BYTES = 4 * 2**20

# What zipfile, json, numpy and the caller's own checks raise on a damaged file.
_DAMAGE_ERRORS = (
    zipfile.BadZipFile, zlib.error, KeyError, IndexError, ValueError, TypeError, EOFError, MemoryError,
    RuntimeError, OverflowError, SyntaxError, UsageError,
)  # fmt: skip


def write_archive(
    path: Path, kind: str, header: str, arrays: Mapping[str, np.ndarray], overwrite: bool = False
) -> None:
    """Write the JSON text `header` as the member `KIND.json`, and each array as `NAME.npy`."""
    with writing(path, overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same content always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(f"{kind}.json"), header)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@contextmanager
def reading_archive(path: Path, kind: str, newest: int) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """Yield an archive's header and its arrays by name. A format number above `newest` is refused.

    The caller checks the contents inside the `with` block. An error raised there, such as a missing key or a wrong
    shape, is reported as damage to the file.
    """
    with naming(path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _refuse_oversized(archive, kind)
                header = _read_header(archive, kind, newest)
                arrays = _read_arrays(archive)
            try:
                yield header, arrays
            except EarmarkError as error:
                # The caller's errors count as damage, unlike the refusals above, which keep their own messages.
                raise ValueError(error) from error
        except _DAMAGE_ERRORS as error:
            raise EarmarkError(f"is damaged, or is not an Earmark {kind} ({error})") from error


def _refuse_oversized(archive: zipfile.ZipFile, kind: str) -> None:
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if unpacked_bytes > limits.MODEL_BYTES:
        raise EarmarkError(f"unpacks to more than the {limits.MODEL_BYTES // 10**9} GB that a {kind} may hold")


def _read_header(archive: zipfile.ZipFile, kind: str, newest: int) -> dict[str, Any]:
    with archive.open(f"{kind}.json") as member:
        header = json.loads(member.read(_MOST_HEADER_BYTES))
    if header["format"] > newest:
        raise EarmarkError(
            f"was saved by a newer Earmark (format {header['format']}; this one reads up to {newest})"
        )
    return header


def _read_arrays(archive: zipfile.ZipFile) -> dict[str, np.ndarray]:
    """Return the archive's arrays by name. Each must hold only finite floats or signed integers."""
    arrays = {}
    for name in archive.namelist():
        if not name.endswith(".npy"):
            continue
        with archive.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        if array.dtype.kind not in ("f", "i") or not np.isfinite(array).all():
            raise ValueError(f"{name} holds values that are not finite numbers")
        arrays[name.removesuffix(".npy")] = array
    return arrays
