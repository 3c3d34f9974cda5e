"""Training on some tokens and testing on the others."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import shared_audio
from ..dataset.splits import Fold, Split, SplitName, make_split
from ..dataset.token import Token, class_names
from ..methods.examples import prepare, usable
from ..methods.features import token_copies, token_features
from ..methods.interface import Method
from ..methods.training import bare_model
from .checks import check_split
from .run import Run

_SIDE_BY_SIDE = 4_000  # tokens; larger folds go one at a time, to bound the memory


class _Tested(NamedTuple):
    best: list[dict[int, str]]
    """For each SNR."""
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
    snr: float | None = None,
) -> Run:
    """Evaluate on a split of `tokens`, or train on all of them and test on `test`; in pink noise if `snr` is given."""
    return evaluate_in_noise(tokens, method, [snr], split, test, seed, cache, progress)[0]


def evaluate_in_noise(
    tokens: Sequence[Token],
    method: Method[Any],
    snrs: Sequence[float | None],
    split: SplitName | None = None,
    test: Sequence[Token] | None = None,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
) -> list[Run]:
    """A run for each SNR, from one set of models. None is no noise."""
    cache, problems, share = cache or FeatureCache(), [], 0.1 if method.robust else 0.4
    backgrounds = [token for token in tokens if token.status == "background"]
    # This only fills the cache and finds unusable tokens. Each fold settles its own front end.
    likely, tokens = usable(tokens, method, cache, problems, progress.part(0, share))
    if method.robust:
        token_copies(likely, tokens, [], cache, problems, progress.part(share, share := 0.6))
    if test is None:
        plan = make_split(tokens, split, seed)
    else:
        trained, tokens = len(tokens), [*tokens, *(token for token in test if token.is_testable)]
        plan = Split("test set", [Fold(np.arange(trained), np.arange(trained, len(tokens)))])

    def test_fold(fold: Fold) -> _Tested:
        training, tested, quiet = [tokens[i] for i in fold.train], [tokens[i] for i in fold.test], progress.quiet()
        if len(known := class_names(training)) < 2:  # the only possible answer needs no model
            return _Tested([dict.fromkeys(fold.test.tolist(), known[0]) if known else {}] * len(snrs), 0, 0)
        prepared = prepare(training + _apart(backgrounds, tested, training), method, cache, problems, quiet)
        began = time.perf_counter()
        model = bare_model(prepared, prepared.method.fit(prepared.examples, quiet))
        training_seconds, classifying_seconds, best = time.perf_counter() - began, 0.0, []
        for snr in snrs:
            features = token_features(model.method, tested, cache, problems, quiet, snr)
            began = time.perf_counter()
            predictions = model.decide(model.scores(list(features.values()), quiet))
            best.append(
                {int(fold.test[index]): found.best for index, found in zip(features, predictions, strict=True)}
            )
            classifying_seconds += (time.perf_counter() - began) / len(snrs)
        return _Tested(best, training_seconds, classifying_seconds)

    testing = progress.part(share, 1, "Testing on held-out sounds")
    results = list(
        parallel_map(test_fold, plan.folds, testing)
        if len(tokens) < _SIDE_BY_SIDE
        else map(test_fold, testing.each(plan.folds))
    )
    classes, notes, runs = class_names(tokens), check_split(tokens, plan), []
    told = (
        [(t.audio_key, t.label, t.status) for t in [*tokens, *backgrounds]],
        [fold.test.tolist() for fold in plan.folds],
    )
    data = hashlib.sha256(repr(told).encode()).hexdigest()[:16]
    numbers = {label: number for number, label in enumerate(classes)}
    for level, snr in enumerate(snrs):
        best = dict(sorted(item for result in results for item in result.best[level].items()))
        if not best:
            raise EarmarkError(
                "\n".join(["there is no labelled token that can be tested", *dict.fromkeys(problems)])
            )
        run = Run(
            method=method.name,
            settings=dict(method.settings),
            split=plan.name,
            seed=seed,
            snr=snr,
            data=data,
            classes=list(classes),
            names=[tokens[index].name for index in best],
            token_ids=[tokens[index].id for index in best],
            truth=[numbers[tokens[index].label] for index in best],
            predicted=[numbers[label] for label in best.values()],
            training_seconds=float(np.mean([result.training_seconds for result in results])),
            classifying_seconds=sum(result.classifying_seconds for result in results) / len(best),
            synthetic=any(token.recording.synthetic for token in tokens),
            optimistic=bool(plan.single_take),
            notes=notes,
            problems=list(dict.fromkeys(problems)),
        )
        runs.append(run)
    return runs


def _apart(backgrounds: Sequence[Token], tested: Sequence[Token], training: Sequence[Token]) -> list[Token]:
    """The background that overlaps no tested token, and lies in no group that is only tested."""

    def group(token: Token) -> str:
        return token.group or token.recording.digest

    held = set(map(group, tested)) - set(map(group, training))
    pairs = shared_audio([*backgrounds, *tested]) if backgrounds else ()
    touching = {index for pair in pairs if max(pair) >= len(backgrounds) for index in pair}
    return [token for index, token in enumerate(backgrounds) if group(token) not in held and index not in touching]
