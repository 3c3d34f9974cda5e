"""Whether more labels would help, and for which class; and what a threshold costs."""

from typing import NamedTuple

import numpy as np

from ..common.progress import SILENT, Progress
from ..common.words import listed
from ..methods.learner import Lesson
from ..methods.model import Model
from ..methods.training import held_out_scores


class ClassNeed(NamedTuple):
    label: str
    tokens: int
    recall: float
    """Held out; NaN if none of its tokens can be tested."""
    single_take: bool


class Operating(NamedTuple):
    """For each class, among held-out tokens, when a rejected token counts as missed."""

    precision: np.ndarray
    recall: np.ndarray
    overall_precision: float
    overall_recall: float
    rejected: float


def class_needs(lesson: Lesson) -> list[ClassNeed]:
    """The class that most needs labels comes first."""
    (truth, best, _), counts = lesson.model.held_out, np.bincount(lesson.prepared.examples.labels)
    needs = [
        ClassNeed(
            label,
            int(counts[c]),
            float(np.mean(best[truth == c] == c)) if c in truth else np.nan,
            label in lesson.prepared.single_take,
        )
        for c, label in enumerate(lesson.model.classes)
    ]
    return sorted(needs, key=lambda need: (np.nan_to_num(need.recall) * need.tokens + 1) / (need.tokens + 2))


def advice(lesson: Lesson) -> str:
    if takes := lesson.prepared.single_take:
        return f"Optimistic: record a second take of {listed(takes, 2)}."
    neediest = class_needs(lesson)[0]
    return (
        f"More '{neediest.label}' would help most."
        if neediest.tokens < 10 or not neediest.recall >= 0.95
        else "Every class is doing well."
    )


def learning_curve(lesson: Lesson, progress: Progress = SILENT) -> list[tuple[int, float]]:
    """Held-out accuracy against the number of labels, from random shares of each class."""
    prepared, labels = lesson.prepared, lesson.prepared.examples.labels
    testable = np.array([token.is_testable for token in prepared.tokens])
    points = []
    for share in progress.each([1 / 16, 1 / 8, 1 / 4, 1 / 2]):
        if len(labels) * share < 2 * len(prepared.classes):
            continue
        right = []
        for seed in range(max(1, min(round(1 / share), 600 // len(labels) + 1))):
            random = np.random.default_rng(seed)
            rows = (random.permutation(np.flatnonzero(labels == label)) for label in range(labels.max() + 1))
            chosen = np.concatenate([some[: max(2, round(len(some) * share))] for some in rows])
            examples, _ = prepared.examples.subset(chosen)
            fit = prepared.method.fit(examples, progress.quiet())
            scores = held_out_scores(prepared._replace(examples=examples), fit, progress.quiet())
            right += (scores[:, : len(prepared.classes)].argmax(axis=1) == examples.labels)[
                testable[chosen]
            ].tolist()
        points += [(round(lesson.model.tokens * share), float(np.mean(right)))] if right else []
    return points + ([] if lesson.accuracy is None else [(lesson.model.tokens, lesson.accuracy)])


def operating_point(model: Model, thresholds: np.ndarray | float | None = None) -> Operating:
    """At the model's own thresholds, or at those given for each class."""
    truth, best, confidence = model.held_out
    cuts = np.array([model.threshold_of(label) for label in model.classes]) if thresholds is None else thresholds
    kept = confidence >= np.broadcast_to(cuts, len(model.classes))[best]
    right, named, present = (
        np.bincount(some, minlength=len(model.classes))
        for some in (best[kept & (best == truth)], best[kept], truth)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return Operating(
            right / named,
            right / present,
            right.sum() / named.sum(),
            right.sum() / present.sum(),
            1 - named.sum() / present.sum(),
        )
