"""Training and testing one fold. Nothing is learnt from its test tokens, not even the front end's settings."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..common.progress import Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import shared_audio
from ..dataset.splits import Fold
from ..dataset.survey import survey
from ..dataset.token import Token, class_names
from ..methods.features import token_features
from ..methods.method import Method
from ..methods.training import assemble_model
from ..methods.training_set import make_training_set


class FoldResult(NamedTuple):
    best: dict[float | None, dict[int, str]]
    """For each SNR, the class given to each tested token, by the token's index."""
    training_seconds: float = 0.0
    classifying_seconds: float = 0.0
    """For all the tested tokens at one SNR. Neither time includes the features."""


@dataclass(frozen=True)
class FoldTester:
    """What all the folds of one evaluation share. A fold holds indices into `tokens`."""

    tokens: Sequence[Token]
    backgrounds: Sequence[Token]
    method: Method
    augment: bool
    snrs: Sequence[float | None]
    cache: FeatureCache
    problems: list[str]
    progress: Progress

    def test(self, fold: Fold) -> FoldResult:
        training = [self.tokens[index] for index in fold.train]
        tested = [self.tokens[index] for index in fold.test]
        classes = class_names(training)
        if len(classes) < 2:  # the only possible answer needs no model
            answers = dict.fromkeys(fold.test.tolist(), classes[0]) if classes else {}
            return FoldResult(dict.fromkeys(self.snrs, answers))

        method = self.method.settled(survey(training))
        training += backgrounds_apart_from(tested, training, self.backgrounds)
        training_set = make_training_set(
            method.front_end, training, self.cache, self.problems, self.progress, augment=self.augment
        )
        began = time.perf_counter()
        classifier = method.trainer().fit(training_set.examples, self.progress)
        training_seconds = time.perf_counter() - began
        model = assemble_model(method, training_set, classifier)

        best = {}
        classifying_seconds = 0.0
        for snr in self.snrs:
            features = token_features(method.front_end, tested, self.cache, self.problems, self.progress, snr)
            began = time.perf_counter()
            predictions = model.decide(model.scores(list(features.values()), self.progress))
            classifying_seconds += time.perf_counter() - began
            indices = fold.test[list(features)].tolist()
            best[snr] = {index: prediction.best for index, prediction in zip(indices, predictions, strict=True)}
        return FoldResult(best, training_seconds, classifying_seconds / len(self.snrs))


def backgrounds_apart_from(
    tested: Sequence[Token], training: Sequence[Token], backgrounds: Sequence[Token]
) -> list[Token]:
    """Return the background that a fold may train on.

    It overlaps no tested token, and is in no group that is only tested.
    """
    if not backgrounds:
        return []
    only_tested = {_group_of(token) for token in tested} - {_group_of(token) for token in training}
    overlapping = set()
    for pair in shared_audio([*backgrounds, *tested]):
        has_a_tested_token = max(pair) >= len(backgrounds)
        if has_a_tested_token:
            overlapping.update(pair)
    apart = []
    for index, token in enumerate(backgrounds):
        if index not in overlapping and _group_of(token) not in only_tested:
            apart.append(token)
    return apart


def _group_of(token: Token) -> str:
    return token.group or token.recording.digest
