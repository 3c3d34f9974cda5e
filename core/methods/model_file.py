"""The model file: a zip of model.json and .npy arrays. Nothing in it can run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ..audio.clip import Clip
from ..common import limits
from ..common.archive import reading_archive, write_archive
from ..common.errors import EarmarkError
from ..common.files import as_path
from ..common.settings import Settings
from .confidence import ConfidenceCurve, usual_threshold
from .finder.finder import Finder, FinderHeader
from .finder.search import Lookout
from .finder.stream_settings import StreamSettings
from .method import Method
from .model import HeldOut, Model
from .registry import make_method

FORMAT = 2
SUFFIX = ".earmark"


class _Header(Settings):
    """The contents of model.json."""

    format: int
    method: str
    settings: dict[str, Any]
    front_end_revision: int = Field(ge=1)
    classes: tuple[str, ...] = Field(min_length=1, max_length=limits.CLASSES)
    knows_background: bool
    stream_settings: StreamSettings
    finder: FinderHeader | None = None
    confidence: ConfidenceCurve
    fitted_threshold: float
    operator_threshold: float | None
    class_thresholds: dict[str, float]
    tokens: int
    augmented: bool
    synthetic: bool
    optimistic: bool


def save_model(model: Model, path: Path | str, overwrite: bool = False) -> None:
    """Write a model to a file, as `Model.save` does. The file appears only once it is whole."""
    header = _Header(
        format=FORMAT,
        method=model.method.name,
        settings=dict(model.method.settings),
        front_end_revision=model.method.front_end.revision,
        classes=model.classes,
        knows_background=model.knows_background,
        stream_settings=model.stream_settings,
        finder=model.finder.header() if model.finder else None,
        confidence=model.confidence,
        fitted_threshold=model.fitted_threshold,
        operator_threshold=model.operator_threshold,
        class_thresholds=dict(model.class_thresholds),
        tokens=model.tokens,
        augmented=model.augmented,
        synthetic=model.synthetic,
        optimistic=model.optimistic,
    )
    held_out = {f"held_out.{name}": array for name, array in model.held_out._asdict().items()}
    arrays = model.classifier.arrays() | held_out
    if model.finder:
        arrays |= model.finder.arrays()
    write_archive(as_path(path), "model", header.model_dump_json(indent=2), arrays, overwrite)


def load_model(path: Path | str) -> Model:
    """Open a model that this or an earlier Earmark saved.

    Parameters
    ----------
    path : str or Path
        The model file.

    Returns
    -------
    Model

    Raises
    ------
    EarmarkError
        If the file is missing or damaged, or was saved by a newer Earmark.

    Examples
    --------
    >>> em.train(em.load("sounds"), "vq").save("doors.earmark")
    >>> em.load_model("doors.earmark").classes
    ('door', 'tool', 'water')
    """
    with reading_archive(as_path(path), "model", FORMAT) as (fields, arrays):
        held_out = _read_held_out(arrays)
        if fields["format"] == 1:
            fields = _upgraded_from_format_1(fields, held_out)
        header = _Header.parse(fields)
        method = make_method(header.method, header.settings)
        latest_revision = method.front_end.latest_revision
        if header.front_end_revision <= latest_revision:
            return _restore(header, method, arrays, held_out)
    # Inside the block, this would be reported as damage.
    raise EarmarkError(
        f"{path}: was saved by a newer Earmark (its front end is at revision {header.front_end_revision}; "
        f"this one has up to {latest_revision})"
    )


def _upgraded_from_format_1(fields: dict[str, Any], held_out: HeldOut) -> dict[str, Any]:
    """Format 1 had front ends of revision 1, and did not say who had chosen its threshold."""
    upgraded = dict(fields, front_end_revision=1)
    upgraded["augmented"] = fields["method"] == "modulation"
    upgraded["stream_settings"] = upgraded.pop("listening")
    threshold = upgraded.pop("threshold")
    # The window's slider set whole thousandths. Training gave such a value only at its two bounds.
    is_operators = round(threshold, 3) == threshold and threshold not in (0.02, 0.7)
    upgraded["operator_threshold"] = threshold if is_operators else None
    upgraded["fitted_threshold"] = threshold
    if is_operators and len(held_out.confidence) > 0:
        upgraded["fitted_threshold"] = usual_threshold(held_out.confidence, upgraded["optimistic"])
    return upgraded


def _read_held_out(arrays: dict[str, np.ndarray]) -> HeldOut:
    truth = arrays["held_out.truth"]
    best = arrays["held_out.best"]
    confidence = arrays["held_out.confidence"]
    shapes_agree = truth.ndim == 1 and truth.shape == best.shape == confidence.shape
    if not shapes_agree or truth.dtype.kind != "i" or best.dtype.kind != "i":
        raise ValueError("its held-out results do not fit one another")
    return HeldOut(truth, best, confidence)


def _restore(header: _Header, method: Method, arrays: dict[str, np.ndarray], held_out: HeldOut) -> Model:
    front_end = type(method.front_end)(method.front_end.settings, header.front_end_revision)
    score_columns = len(header.classes) + 1 if header.knows_background else len(header.classes)
    model = Model(
        method=replace(method, front_end=front_end),
        classes=header.classes,
        classifier=method.classifier_type.from_arrays(arrays, method.classifier_settings, score_columns),
        knows_background=header.knows_background,
        confidence=header.confidence,
        fitted_threshold=header.fitted_threshold,
        operator_threshold=header.operator_threshold,
        class_thresholds=header.class_thresholds,
        held_out=held_out,
        stream_settings=header.stream_settings,
        finder=Finder.from_arrays(arrays, header.finder, header.classes) if header.finder else None,
        tokens=header.tokens,
        augmented=header.augmented,
        synthetic=header.synthetic,
        optimistic=header.optimistic,
    )
    _try_out(model)
    return model


def _try_out(model: Model) -> None:
    """Classify some noise, so that parts which do not fit one another fail now and not in the middle of a batch."""
    if model.method.rate < limits.LOWEST_RATE:
        raise ValueError("it has no rate")
    if not np.isin([model.held_out.truth, model.held_out.best], range(len(model.classes))).all():
        raise ValueError("its held-out results name classes that it lacks")
    noise = Clip(np.random.default_rng(0).normal(0, 0.1, 2_000), 16_000)
    with np.errstate(all="ignore"):
        confidence = model.classify(noise).confidence
    if not np.isfinite(confidence):
        raise ValueError("it gives no finite score")
    if model.finder is not None:
        with np.errstate(all="ignore"):
            outputs = Lookout(model.finder, channels=1).push(noise.samples[:, None], last=True).outputs
        if not np.isfinite(outputs).all():
            raise ValueError("its finder gives no finite output")
