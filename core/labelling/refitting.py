"""Refitting a model that is in use, without losing what the operator chose for it."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.token import class_names
from ..methods.model import Model
from ..methods.training import train
from ..project.contents import Contents
from ..project.event_log import LogEntry
from ..project.models import keep_model
from ..project.project import Project

CORRECTION_PAUSE_SECONDS = 2.0
"""A refit waits this long after a correction, since another is likely to follow and cancel it."""
_CANCEL_CHECK_SECONDS = 0.05


class Refitted(NamedTuple):
    model: Model
    path: Path | None
    """Where the project keeps it. None if it could not be saved."""
    problem: str = ""
    """Why it could not be saved."""


def with_sensitivity(model: Model, sensitivity: int) -> Model:
    """Return the model with another sensitivity for its detector."""
    detector = model.stream_settings.detector.changed(sensitivity=sensitivity)
    return replace(model, stream_settings=model.stream_settings.changed(detector=detector))


def keep_operator_choices(new: Model, old: Model | None) -> Model:
    """Return a newly trained model with the thresholds and the sensitivity that the operator set on the old one.

    They carry over only to the same method with some of the same classes. If nothing differs, `new` itself is returned.
    """
    if old is None or old.method.name != new.method.name or set(old.classes).isdisjoint(new.classes):
        return new
    class_thresholds = {label: value for label, value in old.class_thresholds.items() if label in new.classes}
    sensitivity = old.stream_settings.detector.sensitivity
    if (
        new.operator_threshold == old.operator_threshold
        and new.class_thresholds == class_thresholds
        and new.stream_settings.detector.sensitivity == sensitivity
    ):
        return new
    kept = replace(new, operator_threshold=old.operator_threshold, class_thresholds=class_thresholds)
    return with_sensitivity(kept, sensitivity)


def corrections(entries: Iterable[LogEntry], contents: Contents) -> dict[int, str]:
    """Return the label of each token that reviewing these events made, by its id. Background's is empty.

    A live model is refitted whenever this changes, so undoing a review refits it too.
    """
    labels = {}
    for entry in entries:
        if entry.token_id is not None and entry.token_id in contents.tokens:
            labels[entry.token_id] = contents.tokens[entry.token_id].label
    return labels


def classes_without_tokens(model: Model, contents: Contents) -> list[str]:
    """Return the classes that a refit would forget, as when the model came from another project."""
    taught = class_names(contents.tokens.values())
    return [label for label in model.classes if label not in taught]


def refit(project: Project, old: Model, progress: Progress = SILENT) -> Model:
    """Train a live model's method again on the project, keeping what the operator chose for it."""
    new = train(project.dataset(), old.method, augment=old.augmented, skip_bad=True, progress=progress)
    return keep_operator_choices(new, old)


def refit_and_keep(project: Project, old: Model, pause_seconds: float, progress: Progress = SILENT) -> Refitted:
    """After a pause, refit a model and save it as the project's newest. It is returned even if the disk is full."""
    start_time = time.monotonic() + pause_seconds
    while time.monotonic() < start_time:
        progress.check()
        time.sleep(_CANCEL_CHECK_SECONDS)
    model = refit(project, old, progress)
    progress.check()  # a cancelled refit must store nothing
    try:
        return Refitted(model, keep_model(project, model))
    except EarmarkError as error:
        return Refitted(model, None, str(error))
