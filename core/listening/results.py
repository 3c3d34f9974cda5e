"""What the answers show. Only listeners who finished count, so that nobody can stop while ahead."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, stdtrit

from ..project.formats.tables import csv_text
from .plan import Plan, Trial, trials_of
from .store import Answers

LEVEL = 0.05


class Results(NamedTuple):
    verdict: str
    header: list[str]
    rows: list[list[str]]
    confusions: dict[str, tuple[np.ndarray, np.ndarray]]
    """For identification, by condition: the listeners' matrix and the model's."""


def binomial_p(right: int, trials: int) -> float:
    """One-sided and exact: the chance that guessing does at least this well."""
    return float(bdtrc(right - 1, trials, 0.5))


def results(plan: Plan, answers: Answers) -> Results:
    finished = {
        name: list(_answered(plan, name, given)) for name, given in answers.items() if len(given) >= plan.trials
    }
    if not finished:
        return Results("Results show once a listener has finished.", [], [], {})
    return {"abx": _abx, "mushra": _mushra, "identify": _identification}[plan.kind](plan, finished)


Finished = dict[str, list[tuple[Trial, list[int]]]]


def _answered(plan: Plan, listener: str, given: dict[int, list[int]]) -> Iterator[tuple[Trial, list[int]]]:
    return ((trial, given[number]) for number, trial in enumerate(trials_of(plan, listener)) if number in given)


def _abx(plan: Plan, finished: Finished) -> Results:
    def row(name: str, right: int, trials: int) -> list[str]:
        p = binomial_p(right, trials)
        return [
            name,
            f"{right} of {trials}",
            f"{p:.2g}",
            "difference heard" if p <= LEVEL else "no difference shown",
        ]

    right = {
        name: sum(trial.conditions[values[0]] == trial.conditions[2] for trial, values in some)
        for name, some in finished.items()
    }
    pooled = row("All listeners", sum(right.values()), plan.trials * len(right))
    rows = [*(row(name, count, plan.trials) for name, count in right.items()), pooled]
    return Results(
        f"{pooled[3].capitalize()}: {pooled[1]} right, p = {pooled[2]}.",
        ["Listener", "Right", "p", "Verdict"],
        rows,
        {},
    )


def _mushra(plan: Plan, finished: Finished) -> Results:

    ratings = {
        name: np.array([np.array(values)[np.argsort(trial.conditions[1:])] for trial, values in some])
        for name, some in finished.items()
    }
    kept = [table for table in ratings.values() if np.mean(table[:, 0] < 90) <= 0.15]
    verdict = f"{len(kept)} of {len(ratings)} listeners count; those who often rated the hidden reference under 90 do not."
    if not kept:
        return Results(verdict, [], [], {})
    units = kept[0] if len(kept) == 1 else np.array([table.mean(axis=0) for table in kept])
    spreads = (
        stdtrit(len(units) - 1, 0.975) * units.std(axis=0, ddof=1) / np.sqrt(len(units))
        if len(units) > 1
        else units[0] * np.nan
    )
    rows = [
        [
            name,
            f"{mean:.1f}",
            f"{max(mean - spread, 0):.1f} to {min(mean + spread, 100):.1f}" if spread == spread else "–",
        ]
        for name, mean, spread in zip(plan.conditions, units.mean(axis=0), spreads, strict=True)
    ]
    return Results(
        verdict,
        ["Condition", "Mean", f"95% interval over {'tokens' if len(kept) == 1 else 'listeners'}"],
        rows,
        {},
    )


def _identification(plan: Plan, finished: Finished) -> Results:
    counts = np.zeros((len(plan.conditions), 2, len(plan.classes), len(plan.classes)), np.int64)
    for trial, values in (pair for some in finished.values() for pair in some):
        counts[trial.conditions[0], 0, plan.truth[trial.item], values[0]] += 1
    for truth, named in zip(plan.truth, plan.model, strict=True):
        counts[np.arange(len(named)), 1, truth, named] += 1
    rows = [
        [name, *(f"{np.trace(matrix) / matrix.sum():.0%}" for matrix in pair)]
        for name, pair in zip(plan.conditions, counts, strict=True)
    ]
    confusions = {name: (pair[0], pair[1]) for name, pair in zip(plan.conditions, counts, strict=True)}
    return Results(
        f"Accuracy on {len(plan.items)} held-out tokens.", ["Condition", "Listeners", "Model"], rows, confusions
    )


def answers_csv(plan: Plan, answers: Answers) -> str:
    """A row for each answer or rating."""
    rows: list[list[object]] = [["listener", "finished", "trial", "token", "condition", "answer", "right"]]
    for name, given in answers.items():
        for number, (trial, values) in enumerate(_answered(plan, name, given), 1):
            heard, start = (
                [plan.conditions[each] for each in trial.conditions],
                [name, len(given) >= plan.trials, number, plan.items[trial.item]],
            )
            if plan.kind == "abx":
                rows.append([*start, heard[2], heard[values[0]], heard[2] == heard[values[0]]])
            elif plan.kind == "identify":
                rows.append([*start, heard[0], plan.classes[values[0]], values[0] == plan.truth[trial.item]])
            else:
                rows += [
                    [*start, condition, rating, None] for condition, rating in zip(heard[1:], values, strict=True)
                ]
    return csv_text(rows)
