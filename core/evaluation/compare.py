"""Comparing methods and settings, and repeating a stored run."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..common.errors import EarmarkError, UsageError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Tokens, as_dataset
from ..dataset.groups import find_groups
from ..dataset.splits import SplitName, assign_groups_to_parts
from ..dataset.token import Token
from ..methods.method import Method
from ..methods.registry import METHODS, as_method, make_method
from .evaluate import evaluate
from .reports.of_runs import percent, ranking, set_up, settings_grid
from .reports.parts import Figure, Grid, Pick, Report, Series
from .run import Run

_MOST_COMBINATIONS = 200  # bounds the time of a sweep, in which each combination is a whole cross-validation


def compare_methods(
    tokens: Tokens,
    split: SplitName | None = None,
    test: Tokens | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    *,
    skip_bad: bool = False,
) -> Iterator[Run]:
    """Evaluate every method, at its default settings, on the same split.

    Parameters
    ----------
    tokens : Dataset or list of Token
        The labelled sounds.
    split : {"folds", "groups", "holdout", "jackknife"} or None
        How to hold tokens out. By default, the tokens' own folds, or else five folds of whole groups.
    test : Dataset or list of Token or None
        If given, each method trains on all of `tokens` and is tested on these, in place of a split.
    seed : int
        Shuffles the groups.
    cache : FeatureCache or None
        Keeps the features for later calls.
    progress : Progress
        Receives the progress, and can cancel the comparison.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in each run's `problems`.

    Yields
    ------
    Run
        One for each method. A method is evaluated only when its run is asked for.

    Raises
    ------
    EarmarkError
        If no token can be held out and tested; or, unless `skip_bad`, if a token is missing, damaged or silent.

    Examples
    --------
    >>> data = em.load("sounds")
    >>> runs = em.compare_methods(data, split="holdout")
    >>> next(runs).method
    'modulation'
    """
    data = as_dataset(tokens, cache)
    for index, name in enumerate(METHODS):
        method_progress = progress.part(index / len(METHODS), (index + 1) / len(METHODS))
        yield evaluate(data, name, split, test, seed, progress=method_progress, skip_bad=skip_bad)


def repeat(
    run: Run,
    tokens: Sequence[Token],
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    test: Sequence[Token] | None = None,
) -> Run:
    """Evaluate again with the method, settings, split, seed and noise of `run`.

    The predictions are the same if the two runs have the same `data`. `test` is used only if `run` had a test set.
    """
    if run.split == "third":
        raise EarmarkError("This run was part of a sweep; run the sweep again.")
    if run.split == "test set":
        if test is None:
            raise EarmarkError("This run used a separate test set; choose that set again under 'Test by'.")
        split = None
    else:
        split = run.split
        test = None
    method = make_method(run.method, run.settings)
    return evaluate(
        tokens,
        method,
        split=split,
        test=test,
        seed=run.seed,
        cache=cache,
        progress=progress,
        snr=run.snr,
        augment=run.augment,
        skip_bad=True,
    )


def sweep(
    tokens: Tokens,
    method: str | Method,
    values: Mapping[str, Sequence[Any]],
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    *,
    skip_bad: bool = False,
) -> tuple[Report, Run]:
    """Try every combination of the values of one or two settings, and test the winner on other tokens.

    The combinations are scored by cross-validation on two thirds of the groups. The best of those scores is
    optimistic, so the winner is then trained on the two thirds and tested on the remaining third.

    Parameters
    ----------
    tokens : Dataset or list of Token
        The sounds. Those without a label are ignored.
    method : str or Method
        The method, which gives the values of the settings that are not swept.
    values : mapping of str to sequence
        The values to try, or their text, for each of one or two settings. They must make 2 to 200 combinations.
    seed : int
        Shuffles the groups.
    cache : FeatureCache or None
        Keeps the features for later calls.
    progress : Progress
        Receives the progress, and can cancel the sweep.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in the winner's `problems`.

    Returns
    -------
    report : Report
        The accuracy of each combination, in percent, followed by the winner's result.
    winner : Run
        The best combination, tested on the third that was set aside.

    Raises
    ------
    UsageError
        If a setting does not exist, a value is not allowed, or there are too few or too many combinations.
    EarmarkError
        If no token has a label, or none can be held out and tested.

    Examples
    --------
    >>> data = em.load("sounds")
    >>> report, winner = em.sweep(data, "vq", {"bits": [1, 3]})
    >>> report.title, winner.tokens
    ('Sweep of vq', 6)
    """
    data = as_dataset(tokens, cache)
    method = as_method(method, {})
    candidates = _candidates(method, values)
    tuning_tokens, test_tokens = _set_aside_a_third(data.tokens, seed)
    quiet = progress.quiet()

    accuracies = []
    for candidate in progress.each(candidates, "Sweeping"):
        run = evaluate(tuning_tokens, candidate, "groups", None, seed, data.cache, quiet, skip_bad=skip_bad)
        accuracies.append(percent(run.accuracy))

    best = candidates[int(np.argmax(accuracies))]
    winner = evaluate(tuning_tokens, best, None, test_tokens, seed, data.cache, quiet, skip_bad=skip_bad)
    winner = winner.model_copy(update={"split": "third"})

    note = (
        f"Accuracy in percent on the {len(tuning_tokens):,} tokens that chose the winner; "
        "its highest value is optimistic."
    )
    parts = [
        _accuracy_chart(values, candidates, accuracies, note),
        ranking([winner])._replace(title="The winner, on tokens that did not choose it"),
        set_up(winner),
        settings_grid([winner]),
    ]
    return Report(f"Sweep of {method.name}", parts), winner


def _candidates(method: Method, values: Mapping[str, Sequence[Any]]) -> list[Method]:
    """Return the method with each combination of the values. The last setting varies fastest."""
    combinations = list(product(*values.values()))
    if len(values) not in (1, 2) or not 2 <= len(combinations) <= _MOST_COMBINATIONS:
        raise UsageError(
            f"a sweep takes one or two settings, and from 2 to {_MOST_COMBINATIONS} combinations of their values"
        )
    for name in values:
        if name not in type(method.settings).model_fields:
            raise UsageError(f"{method.name} has no setting '{name}' to sweep")
    candidates = []
    for combination in combinations:
        changes = dict(zip(values, combination, strict=True))
        candidates.append(make_method(method.name, dict(method.settings) | changes))
    return candidates


def _set_aside_a_third(tokens: Sequence[Token], seed: int) -> tuple[list[Token], list[Token]]:
    """Return the labelled tokens of about two thirds of the groups, and those of the other groups."""
    labelled = [token for token in tokens if token.label]
    if not labelled:
        raise EarmarkError("no token has a label")
    _, class_numbers = np.unique([token.label for token in labelled], return_inverse=True)
    thirds = assign_groups_to_parts(class_numbers, find_groups(labelled).numbers, parts=3, seed=seed)
    kept = [labelled[index] for index in np.flatnonzero(thirds != 0)]
    set_aside = [labelled[index] for index in np.flatnonzero(thirds == 0)]
    return kept, set_aside


def _accuracy_chart(
    values: Mapping[str, Sequence[Any]], candidates: Sequence[Method], accuracies: list[float], note: str
) -> Figure | Grid:
    """Show a sweep's accuracies as a line if one numeric setting was swept, and otherwise as a shaded grid."""
    names = list(values)
    title = f"Sweep of {' and '.join(names)}"
    picks = [Pick(candidate.name, dict(candidate.settings)) for candidate in candidates]
    # `values` may hold text, so the first setting's values are read back from the parsed settings.
    first_values = [getattr(candidate.settings, names[0]) for candidate in candidates]
    if len(names) == 1 and not isinstance(first_values[0], str):
        series = Series(candidates[0].name, first_values, accuracies, picks=picks)
        return Figure(title, x=names[0], y="Accuracy (%)", series=[series], note=note)

    columns = ["Accuracy %"]
    if len(names) == 2:
        columns = [str(value) for value in values[names[1]]]
    rows = []
    for start in range(0, len(accuracies), len(columns)):
        rows.append([str(first_values[start]), *accuracies[start : start + len(columns)]])
    picks_by_cell = {}
    for index, pick in enumerate(picks):
        row, column = divmod(index, len(columns))
        picks_by_cell[row, column + 1] = pick  # column 0 holds the first setting's value
    corner = " \\ ".join(names)
    return Grid(title, [corner, *columns], rows, note, shaded=True, picks=picks_by_cell)


def parse_values(text: str) -> list[str]:
    """Split a list such as "1, 2, 5" into its distinct values. A range such as 3-6 stands for 3, 4, 5 and 6."""
    values = []
    for item in text.replace(",", " ").replace(";", " ").split():
        first, _, last = item.partition("-")
        if first.isdecimal() and last.isdecimal():
            numbers = range(int(first), int(last) + 1)
            # A huge range is cut short to save memory, but is left long enough for the sweep to refuse it.
            values += [str(number) for number in numbers[: _MOST_COMBINATIONS + 1]]
        else:
            values.append(item)
    return list(dict.fromkeys(values))
