"""Cowling and Sitte's comparison of LVQ and an MLP, beside the methods that they left untested or ruled out."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.splits import Fold, make_split
from ...dataset.token import Token, class_names
from ...methods.examples import prepare, usable
from ...methods.registry import make_method
from ..evaluate import evaluate
from ..reports.of_runs import confusion_grid, percent, ranking, settings_grid
from ..reports.parts import Figure, Grid, Part, Pick, Series, conclusions, facts

_EACH = 6
_PAPER = {  # epochs: percent right, and seconds to train
    "lvq": {150: (41, 35), 300: (58, 42), 450: (63, 64)},
    "mlp": {150: (8, 145), 200: (0, 184), 300: (8, 324), 450: (13, 483), 800: (1, 742), 1_200: (13, 1_087)},
}
_OTHERS = [("dtw", {}), ("statistics", {}), ("vq", {}), ("hmm", {}), ("hmm", {"constraint": "ergodic"})]


def cowling_study(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Iterator[Part]:
    tokens = _drawn(tokens, seed, cache, problems)
    classes, folds = class_names(tokens), make_split(tokens, "jackknife").folds
    values = {
        "Tokens": f"{len(tokens)} of {len(classes)} classes, at most {_EACH} of each; the paper had 6 of each of 8",
        "Split": "jackknife: each token is left out in turn, with any that share its group",
        "Seed": seed,
        "LVQ and "
        "MLP": "the paper's one-second FFT, as square roots at unit length, projected onto the span of the training tokens",
    }
    yield facts("Set-up", values)
    found, series, rows = {}, [], []
    for number, (name, paper) in enumerate(_PAPER.items()):
        epochs = list(paper)
        found[name] = staged = _by_epochs(
            tokens, folds, name, epochs, cache, progress.part(0.1 * number, 0.1 + 0.5 * number, f"Testing {name}")
        )
        picks = [Pick(name, {"preset": "paper", "epochs": count}) for count in epochs]
        series += [
            Series(name.upper(), epochs, [staged[e][0] for e in epochs], picks=picks),
            Series(f"Paper: {name.upper()}", epochs, [paper[e][0] for e in epochs], "paper"),
        ]
        rows += [[name.upper(), e, staged[e][0], paper[e][0], round(staged[e][1], 3), paper[e][1]] for e in epochs]
    yield Figure("Accuracy against epochs", "Epochs", "Accuracy (%)", series)
    yield Grid(
        "LVQ and MLP (Tables 2, 4 and 8)",
        ["Method", "Epochs", "Right %", "Paper's %", "Train s", "Paper's s"],
        rows,
    )
    rest = progress.part(0.6, 1, "Testing the other methods")
    runs = [
        evaluate(tokens, make_method(*other), "jackknife", cache=cache, progress=rest.quiet())
        for other in rest.each(_OTHERS)
    ]
    yield ranking(runs)._replace(title="The methods that the paper did not test")
    best = max(runs, key=lambda run: run.accuracy)
    yield confusion_grid(f"Confusions of {best.method}", best.classes, best.confusion, " ".join(best.notes))
    yield settings_grid(runs)
    lvq, mlp, (dtw, statistics, _, ordered, ergodic) = (
        found["lvq"],
        found["mlp"],
        (percent(run.accuracy) for run in runs),
    )
    chance, top = 100 / len(classes), max(right for right, _ in mlp.values())
    yield conclusions(
        [
            (
                "LVQ is more accurate than an MLP.",
                lvq[450][0] > mlp[450][0],
                f"{lvq[450][0]}% against {mlp[450][0]}% at 450 epochs.",
            ),
            (
                "LVQ trains faster than an MLP.",
                lvq[450][1] < mlp[450][1],
                f"{lvq[450][1]:.2g} s against {mlp[450][1]:.2g} s at 450 epochs.",
            ),
            (
                "LVQ improves with more epochs.",
                lvq[450][0] > lvq[150][0],
                f"{lvq[150][0]}% at 150 and {lvq[450][0]}% at 450.",
            ),
            (
                "An MLP cannot learn these sounds.",
                top < chance + 10,
                f"It reached {top}%, where chance is {chance:.0f}% (held if within 10).",
            ),
            (
                "HMMs do not suit non-speech sounds.",
                max(ordered, ergodic) < lvq[450][0],
                f"Left-to-right {ordered}% and ergodic {ergodic}%, against LVQ's {lvq[450][0]}%.",
            ),
            (
                "DTW and long-term statistics are good candidates.",
                min(dtw, statistics) >= lvq[450][0],
                f"{dtw}% and {statistics}%, against LVQ's {lvq[450][0]}%.",
            ),
        ],
        len(tokens),
        best.notes,
    )


def _drawn(tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str]) -> list[Token]:
    """Twice as many are tried, in case some cannot be read."""

    def first(some: Sequence[Token], count: int) -> list[Token]:
        return [
            token for name in class_names(some) for token in [each for each in some if each.label == name][:count]
        ]

    shuffled = [
        tokens[index]
        for index in np.random.default_rng(seed).permutation(len(tokens))
        if tokens[index].is_testable
    ]
    return first(usable(first(shuffled, 2 * _EACH), make_method("statistics"), cache, problems)[1], _EACH)


def _by_epochs(
    tokens: Sequence[Token],
    folds: Sequence[Fold],
    name: str,
    epochs: list[int],
    cache: FeatureCache,
    progress: Progress,
) -> dict[int, tuple[float, float]]:
    """Percent right, and mean seconds to train, at each number of epochs. One run for each fold serves them all."""
    prepared = prepare(tokens, make_method(name, {"preset": "paper"}), cache, [], progress.quiet())
    examples, method = prepared.examples, cast(Any, prepared.method)

    def one(fold: Fold) -> list[tuple[int, float]]:
        (training, present), began, results = examples.subset(fold.train), time.perf_counter(), []
        if len(present) < 2:
            return [(int((examples.labels[fold.test] == present[0]).sum()), 0.0)] * len(epochs)
        for classifier in method.stages(training, epochs, progress.quiet()):
            best = present[
                classifier.scores([examples.features[index] for index in fold.test.tolist()]).argmax(axis=1)
            ]
            results.append((int((best == examples.labels[fold.test]).sum()), time.perf_counter() - began))
        return results

    # The MLP's small steps hold the GIL, so threads would only take turns.
    totals = np.sum(
        list(map(one, progress.each(folds)) if name == "mlp" else parallel_map(one, folds, progress)), axis=0
    )
    return {
        count: (percent(right / len(tokens)), float(seconds / len(folds)))
        for count, (right, seconds) in zip(epochs, totals, strict=True)
    }
