"""Choosing the tokens for Cowling and Sitte's study, and training and testing each method on them by jackknife."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.splits import Fold
from ...dataset.survey import survey
from ...dataset.token import Token, class_names
from ...methods.classifiers.base import EpochClassifier, Examples
from ...methods.method import Method
from ...methods.registry import make_method
from ...methods.training_set import make_training_set, settle_front_end
from ..checks import require_two_classes
from ..evaluate import evaluate
from ..reports.of_runs import percent
from ..run import Run

TOKENS_PER_CLASS = 6  # as in the paper


class Result(NamedTuple):
    """How a network did after some number of epochs."""

    accuracy: float
    """In percent."""
    seconds: float
    """The mean time to train it on one fold."""


class OtherRuns(NamedTuple):
    """The runs of the methods that the paper did not test."""

    dtw: Run
    statistics: Run
    vq: Run
    left_to_right_hmm: Run
    ergodic_hmm: Run


class _FoldResult(NamedTuple):
    """How many of a fold's test tokens a network got right, and how long it had trained by then."""

    right: int
    seconds: float


def draw_tokens(tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str]) -> list[Token]:
    """Return up to `TOKENS_PER_CLASS` random tokens of each class that can be tested and analysed."""
    order = np.random.default_rng(seed).permutation(len(tokens))
    shuffled = [tokens[index] for index in order if tokens[index].is_testable]
    candidates = _first_of_each_class(shuffled, 2 * TOKENS_PER_CLASS)  # spares, in case some cannot be read
    _, readable = settle_front_end(make_method("statistics"), candidates, cache, problems)
    require_two_classes(readable, problems)
    return _first_of_each_class(readable, TOKENS_PER_CLASS)


def network_results(
    name: str,
    epochs: Sequence[int],
    tokens: Sequence[Token],
    folds: Sequence[Fold],
    cache: FeatureCache,
    progress: Progress,
) -> dict[int, Result]:
    """Return the result of "lvq" or "mlp", with the paper's settings, after each of these numbers of epochs."""
    method = make_method(name, {"preset": "paper"}).settled(survey(tokens))
    training_set = make_training_set(method.front_end, tokens, cache, [], progress.quiet(), augment=False)
    test_fold = partial(
        _test_fold, method=method, examples=training_set.examples, epochs=epochs, progress=progress.quiet()
    )
    if name == "mlp":
        # The MLP's small steps hold the GIL, so threads would only take turns.
        by_fold = [test_fold(fold) for fold in progress.each(folds)]
    else:
        by_fold = list(parallel_map(test_fold, folds, progress))

    results = {}
    for count in epochs:
        right = sum(of_fold[count].right for of_fold in by_fold)
        seconds = sum(of_fold[count].seconds for of_fold in by_fold)
        results[count] = Result(accuracy=percent(right / len(tokens)), seconds=seconds / len(folds))
    return results


def run_other_methods(tokens: Sequence[Token], cache: FeatureCache, progress: Progress) -> OtherRuns:
    """Evaluate by jackknife the methods that the paper left untested or ruled out."""
    methods = {
        "dtw": make_method("dtw"),
        "statistics": make_method("statistics"),
        "vq": make_method("vq"),
        "left_to_right_hmm": make_method("hmm"),
        "ergodic_hmm": make_method("hmm", {"constraint": "ergodic"}),
    }
    runs = {}
    for name in progress.each(list(methods)):
        runs[name] = evaluate(tokens, methods[name], "jackknife", cache=cache, progress=progress.quiet())
    return OtherRuns(**runs)


def _first_of_each_class(tokens: Sequence[Token], count: int) -> list[Token]:
    """Return the first `count` tokens of each class, in order of class name."""
    chosen = []
    for name in class_names(tokens):
        of_class = [token for token in tokens if token.label == name]
        chosen.extend(of_class[:count])
    return chosen


def _test_fold(
    fold: Fold, method: Method, examples: Examples, epochs: Sequence[int], progress: Progress
) -> dict[int, _FoldResult]:
    """Train a network once on a fold, pausing to test it after each of these numbers of epochs."""
    assert issubclass(method.classifier_type, EpochClassifier)
    training, trained_labels = examples.subset(fold.train)
    truth = examples.labels[fold.test]
    if len(trained_labels) < 2:
        # A network cannot be trained on one class, and that class is the only possible answer.
        right = int((truth == trained_labels[0]).sum())
        return dict.fromkeys(epochs, _FoldResult(right, seconds=0.0))

    test_features = [examples.features[index] for index in fold.test.tolist()]
    results = {}
    started = time.perf_counter()
    stages = method.classifier_type.stages(training, method.classifier_settings, epochs, progress)
    for count, classifier in zip(epochs, stages, strict=True):
        predicted = trained_labels[classifier.scores(test_features).argmax(axis=1)]
        right = int((predicted == truth).sum())
        results[count] = _FoldResult(right, seconds=time.perf_counter() - started)
    return results
