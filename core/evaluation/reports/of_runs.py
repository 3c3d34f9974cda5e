"""The parts that describe runs."""

from collections.abc import Sequence

import numpy as np

from ...methods.registry import METHODS, make_method
from ..metrics import mcnemar_p
from ..run import SPLITS, Run
from .parts import Figure, Grid, Part, Pick, Report, Series, facts

_SETTINGS = "Settings"


def percent(share: float) -> float:
    return round(100 * float(share), 1)


def described(run: Run) -> str:
    """The method, and the settings that are not its defaults."""
    usual = dict(make_method(run.method).settings) if run.method in METHODS else {}
    return " ".join(
        [run.method, *(f"{name}={value}" for name, value in run.settings.items() if usual.get(name) != value)]
    )


def set_up(run: Run) -> Grid:
    values = {
        "Tested tokens": run.tokens,
        "Classes": len(run.classes),
        "Split": SPLITS[run.split],
        "Seed": run.seed,
        "Data digest": run.data,
    }
    return facts(
        "Set-up",
        values | ({} if run.snr is None else {"Pink noise, SNR in dB": run.snr}),
        run.notes + run.problems[:20],
    )


def ranking(runs: Sequence[Run]) -> Grid:
    """McNemar's test is on the tokens that both runs tested."""
    ranked = sorted(runs, key=lambda run: -run.accuracy)
    best, rows = ranked[0], []
    for run in ranked:
        comparable = run is not best and run.names == best.names and run.truth == best.truth
        low, high = map(percent, run.interval)
        p = float(f"{mcnemar_p(run.right, best.right):.2g}") if comparable else ""
        times = round(run.training_seconds, 3), round(1000 * run.classifying_seconds, 3)
        rows.append(
            [described(run), percent(run.accuracy), f"{low} to {high}", percent(run.balanced_accuracy), p, *times]
        )
    header = ["Method", "Accuracy %", "95% interval", "Balanced %", "McNemar p", "Train s", "Classify ms"]
    note = "p under 0.05 means that the gap to the best is unlikely to be chance. The best was picked on these same tokens."
    return Grid(
        "Accuracy",
        header,
        rows,
        " ".join([*[note] * (len(runs) > 1), *best.notes]),
        picks={(n, 0): Pick(run.method, run.settings) for n, run in enumerate(ranked)},
    )


def confusion_grid(title: str, classes: Sequence[str], counts: np.ndarray, note: str = "") -> Grid:
    return Grid(
        title,
        ["True \\ predicted", *classes],
        [[name, *row] for name, row in zip(classes, counts.tolist(), strict=True)],
        note,
        True,
    )


def settings_grid(runs: Sequence[Run]) -> Grid:
    return Grid(
        _SETTINGS,
        ["Method", _SETTINGS],
        [[run.method, " ".join(f"{name}={value}" for name, value in run.settings.items())] for run in runs],
    )


def noise_figure(runs: Sequence[Run]) -> Figure:
    noisy = [run for run in runs if run.snr is not None]
    series = Series(described(runs[0]), [run.snr or 0 for run in noisy], [percent(run.accuracy) for run in noisy])
    return Figure(
        "Accuracy against SNR",
        "SNR in pink noise (dB)",
        "Accuracy (%)",
        [series],
        "Only the tested tokens have this noise.",
    )


def run_report(run: Run) -> Report:
    figures = zip(
        run.classes,
        *(map(percent, values) for values in run.figures[:3]),
        run.figures.support.tolist(),
        strict=True,
    )
    wrong = [
        [name, run.classes[t], run.classes[p]]
        for name, t, p in zip(run.names, run.truth, run.predicted, strict=True)
        if t != p
    ]
    parts: list[Part] = [
        ranking([run]),
        set_up(run),
        confusion_grid("Confusion matrix", run.classes, run.confusion),
        Grid("Each class", ["Class", "Precision %", "Recall %", "F1 %", "Tokens"], list(figures)),
        settings_grid([run]),
        Grid("Mistakes", ["Token", "Label", "Taken for"], wrong),
    ]
    return Report(f"Evaluation of {run.method}", parts)


def comparison_report(runs: Sequence[Run]) -> Report:
    recalls = zip(runs[0].classes, *(map(percent, run.figures.recall) for run in runs), strict=False)
    by_class = Grid(
        "Recall of each class, %", ["Class", *(run.method for run in runs)], list(recalls), shaded=True
    )
    return Report("Comparison of methods", [ranking(runs), set_up(runs[0]), by_class, settings_grid(runs)])
