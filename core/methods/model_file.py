"""The model file: a zip of model.json and .npy arrays. Nothing in it can run."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ..audio.clip import Clip
from ..common import limits
from ..common.archive import reading_archive, write_archive
from ..common.settings import Settings
from .confidence import Confidence
from .listening import Listening
from .model import HeldOut, Model
from .registry import make_method

FORMAT = 1
SUFFIX = ".earmark"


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
    optimistic: bool


_MODEL_FIELDS = [name for name in Header.model_fields if name not in ("format", "method", "settings")]


def save_model(model: Model, path: Path | str, overwrite: bool = False) -> None:
    shared = {name: getattr(model, name) for name in _MODEL_FIELDS}
    header = Header(format=FORMAT, method=model.method.name, settings=dict(model.method.settings), **shared)
    held_out = {f"held_out.{name}": array for name, array in model.held_out._asdict().items()}
    write_archive(
        Path(path), "model", header.model_dump_json(indent=2), model.classifier.arrays() | held_out, overwrite
    )


def load_model(path: Path | str) -> Model:
    with reading_archive(Path(path), "model", FORMAT) as (fields, arrays):
        header = Header.parse(fields)
        method = make_method(header.method, header.settings)
        model = Model(
            method=method,
            classifier=method.restore(arrays, len(header.classes) + header.knows_background),
            held_out=HeldOut(*(arrays[f"held_out.{name}"] for name in HeldOut._fields)),
            **{name: getattr(header, name) for name in _MODEL_FIELDS},
        )
        _try_out(model)
        return model


def _try_out(model: Model) -> None:
    """Arrays that do not fit one another fail here, and not later in the middle of a batch."""
    truth, best, confidence = model.held_out
    if not (
        truth.shape == best.shape == confidence.shape == (truth.size,)
        and truth.dtype.kind == best.dtype.kind == "i"
    ):
        raise ValueError("its held-out results do not fit one another")
    if model.method.rate < limits.LOWEST_RATE:
        raise ValueError("it has no rate")
    if not np.isin([truth, best], range(len(model.classes))).all():
        raise ValueError("its held-out results name classes that it lacks")
    noise = Clip(np.random.default_rng(0).normal(0, 0.1, 2_000), 16_000)
    with np.errstate(all="ignore"):
        if not np.isfinite(model.classify(noise).confidence):
            raise ValueError("it gives no finite score")
