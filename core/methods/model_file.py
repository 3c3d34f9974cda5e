"""The model file: a zip of model.json and .npy arrays. Nothing in it can run."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ..audio.clip import Clip
from ..common import limits
from ..common.errors import EarmarkError, UsageError, naming
from ..common.files import writing
from ..common.settings import Settings
from .confidence import Confidence
from .listening import Listening
from .model import HeldOut, Model
from .registry import make_method

FORMAT = 1
SUFFIX = ".earmark"
_HEADER = "model.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, KeyError, IndexError, ValueError, TypeError, EOFError, MemoryError,
    RuntimeError, OverflowError, SyntaxError, UsageError,
)  # fmt: skip


class Header(Settings):
    format: int
    method: str
    settings: dict[str, Any]
    classes: tuple[str, ...] = Field(min_length=2, max_length=limits.CLASSES)
    knows_background: bool
    listening: Listening
    confidence: Confidence
    threshold: float
    class_thresholds: dict[str, float]
    tokens: int
    synthetic: bool


_MODEL_FIELDS = [name for name in Header.model_fields if name not in ("format", "method", "settings")]


def save_model(model: Model, path: Path | str, overwrite: bool = False) -> None:
    shared = {name: getattr(model, name) for name in _MODEL_FIELDS}
    header = Header(format=FORMAT, method=model.method.name, settings=dict(model.method.settings), **shared)
    with writing(Path(path), overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), header.model_dump_json(indent=2))
        held_out = {f"held_out.{name}": array for name, array in model.held_out._asdict().items()}
        for name, array in (model.classifier.arrays() | held_out).items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_model(path: Path | str) -> Model:
    with naming(path), Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except _DAMAGE as error:
            raise EarmarkError(f"is damaged, or is not an Earmark model ({error})") from error


def _read(archive: zipfile.ZipFile) -> Model:
    if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
        raise EarmarkError(f"unpacks to more than the {limits.MODEL_BYTES // 10**9} GB that a model may hold")
    with archive.open(_HEADER) as member:
        fields = json.loads(member.read(1 << 22))
    if fields["format"] > FORMAT:
        raise EarmarkError(
            f"was saved by a newer Earmark (format {fields['format']}; this one reads up to {FORMAT})"
        )
    header = Header.parse(fields)
    arrays = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as member:
                array = arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
            if array.dtype.kind not in "fi" or not np.isfinite(array).all():
                raise ValueError(f"{name} holds values that are not finite numbers")
    method = make_method(header.method, header.settings)
    try:
        model = Model(
            method=method,
            classifier=method.restore(arrays, len(header.classes) + header.knows_background),
            held_out=HeldOut(*(arrays[f"held_out.{name}"] for name in HeldOut._fields)),
            **{name: getattr(header, name) for name in _MODEL_FIELDS},
        )
        _try_out(model)
    except EarmarkError as error:
        raise ValueError(error) from error
    return model


def _try_out(model: Model) -> None:
    """Arrays that do not fit one another fail here, and not later in the middle of a batch."""
    truth, best, confidence = model.held_out
    if not (
        truth.shape == best.shape == confidence.shape == (truth.size,)
        and truth.dtype.kind == best.dtype.kind == "i"
    ):
        raise ValueError("its held-out results do not fit one another")
    if not np.isin([truth, best], range(len(model.classes))).all():
        raise ValueError("its held-out results name classes that it lacks")
    noise = Clip(np.random.default_rng(0).normal(0, 0.1, 2_000), 16_000)
    with np.errstate(all="ignore"):
        if not np.isfinite(model.classify(noise).confidence):
            raise ValueError("it gives no finite score")
