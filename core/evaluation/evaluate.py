"""Training on some tokens and testing on the others."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.errors import EarmarkError, UsageError
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Tokens, as_dataset
from ..dataset.splits import Fold, Split, SplitName, make_split
from ..dataset.token import Token, class_names
from ..methods.augmentation import varied_copies
from ..methods.method import Method
from ..methods.registry import DEFAULT_METHOD, as_method, will_augment
from ..methods.training_set import settle_front_end
from ..project.formats.entry import token_entry
from .checks import check_split, require_two_classes
from .folds import FoldResult, FoldTester
from .run import Run

_MOST_SIDE_BY_SIDE = 4_000  # tokens; the folds of a larger set are tested one at a time, to bound the memory
_SPLIT_NAMES = ("folds", "groups", "holdout", "jackknife")


def evaluate(
    tokens: Tokens,
    method: str | Method = DEFAULT_METHOD,
    split: SplitName | None = None,
    test: Tokens | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    snr: float | None = None,
    *,
    augment: bool | None = None,
    skip_bad: bool = False,
    **settings: Any,
) -> Run:
    """Measure a method's accuracy on tokens that it was not trained on.

    The figure is for clips that have been cut out already. `evaluate_finder` measures finding them in recordings.

    Parameters
    ----------
    tokens : Dataset or list of Token
        They must have at least two classes.
    method : str or Method
        A name that `earmark-cli methods` lists, such as "hmm". The default is "modulation".
    split : {"folds", "groups", "holdout", "jackknife"}, optional
        How to hold tokens out: by their own folds, by five folds of whole groups, by one half, or group by group.
        The default is "folds" if every token has a fold, and otherwise "groups".
    test : Dataset or list of Token, optional
        Train on all of `tokens` and test on these, in place of a split.
    seed : int
        Shuffles the groups.
    cache : FeatureCache, optional
        Where features are kept. By default, a dataset's own cache.
    progress : Progress, optional
        For following or cancelling the work.
    snr : float, optional
        Add pink noise to the tested tokens, at this signal-to-noise ratio in dB.
    augment : bool, optional
        Whether to train on noisy, reverberant and recut copies too. By default only modulation does.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in the run's `problems`.
    **settings
        The method's settings, such as `states=3`. `earmark-cli methods NAME` lists them.

    Returns
    -------
    Run
        With the `accuracy` from 0 to 1, its 95% `interval`, and the `confusion` matrix. Read its `notes`, which say
        when the figures are optimistic.

    Raises
    ------
    EarmarkError
        If there is one class, or no token can be held out; or, unless `skip_bad`, if a token is missing, damaged or
        silent.

    Examples
    --------
    >>> run = em.evaluate(em.load("sounds"), "hmm", states=3)
    >>> run.tokens, run.confusion.shape
    (18, (3, 3))
    """
    method = as_method(method, settings)
    [run] = evaluate_in_noise(
        tokens, method, [snr], split, test, seed, cache, progress, augment=augment, skip_bad=skip_bad
    )
    return run


def evaluate_in_noise(
    tokens: Tokens,
    method: Method,
    snrs: Sequence[float | None],
    split: SplitName | None = None,
    test: Tokens | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    *,
    augment: bool | None = None,
    skip_bad: bool = False,
) -> list[Run]:
    """Return a run for each SNR, all from one set of models. An SNR of None is no noise. See `evaluate`."""
    if split is not None and split not in _SPLIT_NAMES:
        raise UsageError(f"there is no split '{split}'; the splits are: {', '.join(_SPLIT_NAMES)}")
    if split is not None and test is not None:
        raise UsageError("give a split or a test set, not both")
    data = as_dataset(tokens, cache)
    is_augmented = will_augment(method, augment)
    problems: list[str] = []

    analysis_end = 0.6 if is_augmented else 0.4
    labelled = _analyse_all(
        data.tokens, method, is_augmented, data.cache, problems, progress.part(0, analysis_end)
    )
    raise_unless_skipping(problems, skip_bad)
    backgrounds = [token for token in data.tokens if token.is_background]
    if test is None:
        plan = make_split(labelled, split, seed)
    else:
        labelled, plan = _with_test_set(labelled, as_dataset(test).tokens)

    tester = FoldTester(labelled, backgrounds, method, is_augmented, snrs, data.cache, problems, progress.quiet())
    testing = progress.part(analysis_end, 1, "Testing on held-out sounds")
    if len(labelled) < _MOST_SIDE_BY_SIDE:
        results = list(parallel_map(tester.test, plan.folds, testing))
    else:
        results = [tester.test(fold) for fold in testing.each(plan.folds)]
    raise_unless_skipping(problems, skip_bad)

    in_common = {
        "method": method.name,
        "settings": dict(method.settings),
        "augment": augment,
        "split": plan.name,
        "seed": seed,
        "data": _data_digest(labelled + backgrounds, plan),
        "synthetic": any(token.recording.synthetic for token in labelled),
        "optimistic": bool(plan.single_take),
        "notes": check_split(labelled, plan),
        "problems": list(dict.fromkeys(problems)),
    }
    return [_run_at(snr, labelled, results, in_common) for snr in snrs]


def _analyse_all(
    tokens: Sequence[Token],
    method: Method,
    augment: bool,
    cache: FeatureCache,
    problems: list[str],
    progress: Progress,
) -> list[Token]:
    """Return the labelled tokens that can be analysed, and fill the cache for the front end that folds will likely use.

    Nothing is learnt here: each fold settles its own front end, on its training tokens alone.
    """
    require_two_classes(tokens)
    features_end = 1 / 6 if augment else 1
    likely, labelled = settle_front_end(method, tokens, cache, problems, progress.part(0, features_end))
    require_two_classes(labelled, problems)
    if augment:
        varied_copies(likely.front_end, labelled, [], cache, problems, progress.part(features_end, 1))
    return labelled


def _with_test_set(training: list[Token], test: Sequence[Token]) -> tuple[list[Token], Split]:
    """Return both sets in one list, and the split that divides them again."""
    tokens = training + [token for token in test if token.is_testable]
    fold = Fold(train=np.arange(len(training)), test=np.arange(len(training), len(tokens)))
    return tokens, Split("test set", [fold])


def _data_digest(tokens: Sequence[Token], plan: Split) -> str:
    """Return a hash of the audio, the labels and the split. Stored runs hold it, so what it hashes must not change."""
    described = []
    for token in tokens:
        place = f"{token.recording.digest} {token.span} {token.channel}"
        described.append((place, token.label, token_entry(token).status))
    tested = [fold.test.tolist() for fold in plan.folds]
    return hashlib.sha256(repr((described, tested)).encode()).hexdigest()[:16]


def _run_at(snr: float | None, tokens: list[Token], results: list[FoldResult], in_common: dict[str, Any]) -> Run:
    """Pool the folds' answers at one SNR."""
    answers: dict[int, str] = {}
    for result in results:
        answers |= result.best[snr]
    if not answers:
        raise EarmarkError("\n".join(["there is no labelled token that can be tested", *in_common["problems"]]))
    tested = sorted(answers)
    classes = class_names(tokens)
    numbers = {label: number for number, label in enumerate(classes)}
    return Run(
        **in_common,
        snr=snr,
        classes=list(classes),
        names=[tokens[index].name for index in tested],
        token_ids=[tokens[index].id for index in tested],
        truth=[numbers[tokens[index].label] for index in tested],
        predicted=[numbers[answers[index]] for index in tested],
        training_seconds=float(np.mean([result.training_seconds for result in results])),
        classifying_seconds=sum(result.classifying_seconds for result in results) / len(tested),
    )
