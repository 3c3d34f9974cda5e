"""Comparing methods and settings, and repeating a stored run."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..common.errors import EarmarkError, UsageError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import find_groups
from ..dataset.splits import SplitName, deal_groups
from ..dataset.token import Token
from ..methods.interface import Method
from ..methods.registry import METHODS, make_method
from .evaluate import evaluate
from .reports.of_runs import percent, ranking, set_up, settings_grid
from .reports.parts import Figure, Grid, Pick, Report, Series
from .run import Run

_MOST_POINTS = 200


def compare_methods(
    tokens: Sequence[Token],
    split: SplitName | None = None,
    test: Sequence[Token] | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
) -> Iterator[Run]:
    """Every method at its defaults, on one split."""
    cache = cache or FeatureCache()
    for number, name in enumerate(METHODS):
        yield evaluate(
            tokens,
            make_method(name),
            split,
            test,
            seed,
            cache,
            progress.part(number / len(METHODS), (number + 1) / len(METHODS)),
        )


def repeat(
    run: Run,
    tokens: Sequence[Token],
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    test: Sequence[Token] | None = None,
) -> Run:
    """The same evaluation again. It gives the same predictions if its `data` is the same."""
    if run.split == "test set" and test is None:
        raise EarmarkError("This run used a separate test set; choose that set again under 'Test by'.")
    if run.split == "third":
        raise EarmarkError("This run was part of a sweep; run the sweep again.")
    split = None if run.split == "test set" else run.split
    return evaluate(
        tokens,
        make_method(run.method, run.settings),
        split,
        None if split else test,
        run.seed,
        cache,
        progress,
        run.snr,
    )


def sweep(
    tokens: Sequence[Token],
    method: Method[Any],
    values: Mapping[str, Sequence[Any]],
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
) -> tuple[Report, Run]:
    """Try one or two settings by cross-validation on two thirds of the groups; test the winner on the other third."""
    cache, names, points = cache or FeatureCache(), list(values), list(product(*values.values()))
    if not (1 <= len(names) <= 2 and 1 < len(points) <= _MOST_POINTS):
        raise UsageError(
            f"a sweep takes one or two settings, and from 2 to {_MOST_POINTS} combinations of their values"
        )
    for name in set(names) - set(type(method.settings).model_fields):
        raise UsageError(f"{method.name} has no setting '{name}' to sweep")
    methods = [
        make_method(method.name, dict(method.settings) | dict(zip(names, point, strict=True))) for point in points
    ]
    tokens = [token for token in tokens if token.label]
    if not tokens:
        raise EarmarkError("no token has a label")
    aside = (
        deal_groups(
            np.unique([t.label for t in tokens], return_inverse=True)[1], find_groups(tokens).numbers, 3, seed
        )
        == 0
    )
    choosing, testing = (
        [token for token, held in zip(tokens, aside, strict=True) if held == side] for side in (False, True)
    )
    scores = [
        percent(evaluate(choosing, each, "groups", None, seed, cache, progress.quiet()).accuracy)
        for each in progress.each(methods, "Sweeping")
    ]
    winner = evaluate(choosing, methods[int(np.argmax(scores))], None, testing, seed, cache, progress.quiet())
    winner = winner.model_copy(update={"split": "third"})
    picks, first = (
        [Pick(each.name, dict(each.settings)) for each in methods],
        [getattr(each.settings, names[0]) for each in methods],
    )
    note = f"Accuracy in percent on the {len(choosing):,} tokens that chose the winner; its highest value is optimistic."
    if len(names) == 1 and not isinstance(first[0], str):
        picture = Figure(
            f"Sweep of {names[0]}",
            names[0],
            "Accuracy (%)",
            [Series(method.name, first, scores, picks=picks)],
            note,
        )
    else:
        across = [str(value) for value in values[names[1]]] if len(names) == 2 else ["Accuracy %"]
        rows = [[str(first[at]), *scores[at : at + len(across)]] for at in range(0, len(scores), len(across))]
        cells = {(at // len(across), at % len(across) + 1): pick for at, pick in enumerate(picks)}
        picture = Grid(f"Sweep of {' and '.join(names)}", [" \\ ".join(names), *across], rows, note, True, cells)
    fair = ranking([winner])._replace(title="The winner, on tokens that did not choose it")
    return Report(f"Sweep of {method.name}", [picture, fair, set_up(winner), settings_grid([winner])]), winner


def parse_values(text: str) -> list[str]:
    """A list such as "1, 2, 5", in which 3-6 stands for 3, 4, 5 and 6."""
    values = []
    for item in text.replace(",", " ").replace(";", " ").split():
        first, _, last = item.partition("-")
        values += (
            map(str, range(int(first), int(last) + 1)[: _MOST_POINTS + 1])
            if first.isdecimal() and last.isdecimal()
            else [item]
        )
    return list(dict.fromkeys(values))
