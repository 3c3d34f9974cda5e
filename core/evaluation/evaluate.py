"""Training on some tokens and testing on the others."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.splits import Fold, Split, SplitName, make_split
from ..dataset.survey import survey
from ..dataset.token import Token, class_names
from ..methods.features import token_features
from ..methods.interface import Method
from ..methods.training import require_classes, train
from .checks import check_split
from .run import Run


class _Tested(NamedTuple):
    best: dict[int, str]
    training_seconds: float
    classifying_seconds: float


def evaluate(
    tokens: Sequence[Token],
    method: Method[Any],
    split: SplitName | None = None,
    test: Sequence[Token] | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
) -> Run:
    """Evaluate on a split of `tokens`, or train on all of them and test on `test`."""
    cache, problems = cache or FeatureCache(), []
    tokens = [token for token in tokens if token.label]
    require_classes(tokens)
    # This only fills the cache and finds unusable tokens. Each fold settles its own front end.
    likely = method.adapted(survey(tokens))
    tokens = [tokens[index] for index in token_features(likely, tokens, cache, problems, progress.part(0, 0.5))]
    require_classes(tokens)
    if test is None:
        plan = make_split(tokens, split, seed)
    else:
        trained, tokens = len(tokens), [*tokens, *(token for token in test if token.is_testable)]
        plan = Split("test set", [Fold(np.arange(trained), np.arange(trained, len(tokens)))])

    def test_fold(fold: Fold) -> _Tested:
        training, began = [tokens[index] for index in fold.train], time.perf_counter()
        if len(known := class_names(training)) < 2:  # the only possible answer needs no model
            return _Tested(dict.fromkeys(fold.test.tolist(), known[0]) if known else {}, 0, 0)
        model = train(training, method, cache, problems, progress.quiet())
        training_seconds = time.perf_counter() - began
        features = token_features(model.method, [tokens[i] for i in fold.test], cache, problems, progress.quiet())
        began = time.perf_counter()
        predictions = model.decide(model.scores(list(features.values()), progress.quiet()))
        best = {int(fold.test[index]): found.best for index, found in zip(features, predictions, strict=True)}
        return _Tested(best, training_seconds, time.perf_counter() - began)

    results = list(parallel_map(test_fold, plan.folds, progress.part(0.5, 1, "Testing on held-out sounds")))
    best = dict(sorted(item for result in results for item in result.best.items()))
    if not best:
        raise EarmarkError("there is no labelled token that can be tested")
    classes = class_names(tokens)
    return Run(
        method=method.name,
        settings=dict(method.settings),
        split=plan.name,
        seed=seed,
        classes=list(classes),
        names=[tokens[index].name for index in best],
        token_ids=[tokens[index].id for index in best],
        truth=[classes.index(tokens[index].label) for index in best],
        predicted=[classes.index(label) for label in best.values()],
        training_seconds=float(np.mean([result.training_seconds for result in results])),
        classifying_seconds=sum(result.classifying_seconds for result in results) / len(best),
        synthetic=any(token.recording.synthetic for token in tokens),
        optimistic=bool(plan.single_take),
        notes=check_split(tokens, plan),
        problems=list(dict.fromkeys(problems)),
    )
