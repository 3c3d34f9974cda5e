"""The reports of one run and of several, and the tables and figures in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...methods.finder.event_test import CLIPS_ONLY, FOR_CLIPS, EventTest
from ...methods.registry import METHODS, make_method
from ..metrics import mcnemar_p
from ..run import SPLITS, Run
from .of_events import event_report
from .parts import Cell, Figure, Grid, Part, Pick, Report, Row, Series, facts

_MOST_PROBLEMS = 20  # listed in the set-up table
_MCNEMAR_NOTE = (
    "p under 0.05 means that the gap to the best is unlikely to be chance. "
    "The best was picked on these same tokens."
)


def run_report(run: Run, events: EventTest | None = None, threshold: float = 0.5) -> Report:
    """Describe one evaluation in tables.

    Parameters
    ----------
    run : Run
        The result of `evaluate`.
    events : EventTest, optional
        The result of `evaluate_finder`. The parts of its `event_report` then come first.
    threshold : float
        The least confidence of an event that counts.

    Returns
    -------
    Report
        Tables of the accuracy, the set-up, the confusion matrix, each class's figures, the settings and the
        misclassified tokens. `save_report` writes them to a folder.

    Examples
    --------
    >>> run = em.evaluate(em.load("sounds"), "vq")
    >>> report = em.run_report(run)
    >>> [part.title for part in report.parts]
    ['Accuracy', 'Set-up', 'Confusion matrix', 'Each class', 'Settings', 'Mistakes']
    """
    accuracy = ranking([run])
    note = " ".join([FOR_CLIPS if events else CLIPS_ONLY, *run.notes])
    event_parts = event_report(events, threshold).parts if events else []
    parts: list[Part] = [
        *event_parts,
        accuracy._replace(note=note),
        set_up(run),
        confusion_grid("Confusion matrix", run.classes, run.confusion),
        _class_grid(run),
        settings_grid([run]),
        _mistakes_grid(run),
    ]
    return Report(f"Evaluation of {run.method}", parts)


def comparison_report(runs: Sequence[Run]) -> Report:
    """Rank several evaluations, and test each against the most accurate.

    Parameters
    ----------
    runs : sequence of Run
        One or more results of `evaluate`, normally on the same tokens and split. McNemar's test is given only for
        runs that tested the same tokens as the most accurate one.

    Returns
    -------
    Report
        Tables of the ranking, the first run's set-up, each class's recall in each run, and the settings.
        `save_report` writes them to a folder.

    Examples
    --------
    >>> data = em.load("sounds")
    >>> runs = [em.evaluate(data, method) for method in ("vq", "statistics")]
    >>> report = em.comparison_report(runs)
    >>> [part.title for part in report.parts]
    ['Accuracy', 'Set-up', 'Recall of each class, %', 'Settings']
    """
    parts = [ranking(runs), set_up(runs[0]), _recall_grid(runs), settings_grid(runs)]
    return Report("Comparison of methods", parts)


def percent(share: float) -> float:
    """Return a share from 0 to 1 as a percentage, rounded to one decimal place."""
    return round(100 * float(share), 1)


def described(run: Run) -> str:
    """Return the name of a run's method, followed by those of its settings that differ from the defaults."""
    defaults = dict(make_method(run.method).settings) if run.method in METHODS else {}
    changed = {name: value for name, value in run.settings.items() if defaults.get(name) != value}
    return " ".join([run.method, *_assignments(changed)])


def set_up(run: Run) -> Grid:
    """Return a table of what a run tested and how, with its notes and the first of its problems."""
    values: dict[str, Cell] = {
        "Tested tokens": run.tokens,
        "Classes": len(run.classes),
        "Split": SPLITS[run.split],
        "Seed": run.seed,
        "Data digest": run.data,
    }
    if run.snr is not None:
        values["Pink noise, SNR in dB"] = run.snr
    return facts("Set-up", values, notes=run.notes + run.problems[:_MOST_PROBLEMS])


def ranking(runs: Sequence[Run]) -> Grid:
    """Return a table of the runs' accuracies and timings, with the most accurate run first."""
    ranked = sorted(runs, key=lambda run: run.accuracy, reverse=True)
    best = ranked[0]
    notes = [_MCNEMAR_NOTE, *best.notes] if len(runs) > 1 else best.notes
    return Grid(
        "Accuracy",
        header=["Method", "Accuracy %", "95% interval", "Balanced %", "McNemar p", "Train s", "Classify ms"],
        rows=[_ranking_row(run, best) for run in ranked],
        note=" ".join(notes),
        picks={(row, 0): Pick(run.method, run.settings) for row, run in enumerate(ranked)},
    )


def confusion_grid(title: str, classes: Sequence[str], counts: np.ndarray, note: str = "") -> Grid:
    """Return a shaded table of a confusion matrix, whose counts are indexed [true class, predicted class]."""
    rows = [[name, *row] for name, row in zip(classes, counts.tolist(), strict=True)]
    return Grid(title, header=["True \\ predicted", *classes], rows=rows, note=note, shaded=True)


def settings_grid(runs: Sequence[Run]) -> Grid:
    """Return a table of every setting of each run."""
    rows = [[run.method, " ".join(_assignments(run.settings))] for run in runs]
    return Grid("Settings", header=["Method", "Settings"], rows=rows)


def noise_figure(runs: Sequence[Run]) -> Figure:
    """Return a plot of accuracy against SNR for runs of one method. A run without added noise is left out."""
    snrs = []
    accuracies = []
    for run in runs:
        if run.snr is not None:
            snrs.append(run.snr)
            accuracies.append(percent(run.accuracy))
    return Figure(
        "Accuracy against SNR",
        x="SNR in pink noise (dB)",
        y="Accuracy (%)",
        series=[Series(described(runs[0]), snrs, accuracies)],
        note="Only the tested tokens have this noise.",
    )


def _assignments(settings: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value}" for name, value in settings.items()]


def _ranking_row(run: Run, best: Run) -> Row:
    """Return one run's row of the ranking. It has a p-value only if the run tested the same tokens as the best."""
    p_value: Cell = ""
    if run is not best and run.names == best.names and run.truth == best.truth:
        p_value = float(f"{mcnemar_p(run.right, best.right):.2g}")  # two significant digits
    low, high = run.interval
    return [
        described(run),
        percent(run.accuracy),
        f"{percent(low)} to {percent(high)}",
        percent(run.balanced_accuracy),
        p_value,
        round(run.training_seconds, 3),
        round(1000 * run.classifying_seconds, 3),
    ]


def _class_grid(run: Run) -> Grid:
    """Return a table of each class's precision, recall, F1 score and number of tested tokens."""
    figures = run.figures
    rows = []
    for index, name in enumerate(run.classes):
        precision = percent(figures.precision[index])
        recall = percent(figures.recall[index])
        f1 = percent(figures.f1[index])
        rows.append((name, precision, recall, f1, int(figures.support[index])))
    return Grid("Each class", header=["Class", "Precision %", "Recall %", "F1 %", "Tokens"], rows=rows)


def _mistakes_grid(run: Run) -> Grid:
    """Return a table of the misclassified tokens."""
    rows = []
    for name, true_class, predicted_class in zip(run.names, run.truth, run.predicted, strict=True):
        if true_class != predicted_class:
            rows.append([name, run.classes[true_class], run.classes[predicted_class]])
    return Grid("Mistakes", header=["Token", "Label", "Taken for"], rows=rows)


def _recall_grid(runs: Sequence[Run]) -> Grid:
    """Return a shaded table of each class's recall in each run. A cell is empty if its run lacks the class."""
    rows: dict[str, list[Cell]] = {}
    for column, run in enumerate(runs):
        for name, recall in zip(run.classes, run.figures.recall, strict=True):
            cells = rows.setdefault(name, [""] * len(runs))
            cells[column] = percent(recall)
    return Grid(
        "Recall of each class, %",
        header=["Class", *(run.method for run in runs)],
        rows=[(name, *cells) for name, cells in rows.items()],
        shaded=True,
    )
