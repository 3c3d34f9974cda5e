"""The first steps of training: settling the front end, and turning tokens into examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import find_groups
from ..dataset.survey import survey
from ..dataset.token import Token, class_names
from .augmentation import copies_to_use, plain_noises, stranger_tokens, varied_copies
from .classifiers.base import Examples
from .features import token_features
from .front_ends.base import FrontEnd
from .method import Method

BACKGROUND = "\0background"
"""The name of the extra class that background is trained as. No label can hold its first character."""

_SHORTEST_PIECE_SECONDS = 0.25  # of a background token that is cut into pieces
_FEWEST_PIECES = 3
_MOST_PIECES = 20


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Tokens and their examples. Each token has its own example, followed by those of any varied copies."""

    tokens: list[Token]
    examples: Examples
    single_take: tuple[str, ...]
    """The classes that come mostly from one take, whose held-out figures are optimistic."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that a model will report. Background, if there is any, comes after them in the examples."""
        return tuple(name for name in self.examples.classes if name != BACKGROUND)

    @property
    def own_examples(self) -> np.ndarray:
        """The index of each token's own example."""
        return np.arange(len(self.tokens)) * self._examples_per_token

    @property
    def labels(self) -> np.ndarray:
        """Each token's index into the examples' classes."""
        return self.examples.labels[self.own_examples]

    @property
    def groups(self) -> np.ndarray:
        """Each token's group number."""
        return self.examples.groups[self.own_examples]

    @property
    def _examples_per_token(self) -> int:
        return len(self.examples.features) // len(self.tokens)

    def subset(self, chosen: np.ndarray) -> "TrainingSet":
        """Return the tokens at these indices, with their copies."""
        indices = self.own_examples[chosen, None] + np.arange(self._examples_per_token)
        examples, _ = self.examples.subset(indices.ravel())
        return replace(self, tokens=[self.tokens[index] for index in chosen.tolist()], examples=examples)


def require_classes(tokens: Sequence[Token], problems: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the tokens' classes, or raise if there are none or too many. `problems` may explain why."""
    classes = class_names(tokens)
    if not classes:
        raise EarmarkError(
            "\n".join(["there is nothing to train on: no usable token has a label", *dict.fromkeys(problems)])
        )
    if len(classes) > limits.CLASSES:
        raise EarmarkError(f"there are {len(classes):,} classes; the limit is {limits.CLASSES:,}")
    return classes


def settle_front_end(
    method: Method, tokens: Sequence[Token], cache: FeatureCache, problems: list[str], progress: Progress = SILENT
) -> tuple[Method, list[Token]]:
    """Return the method with its front end settled on the labelled tokens that can be analysed, and those tokens.

    Their features are left in the cache. The other labelled tokens are named in `problems`.
    """
    labelled = [token for token in tokens if token.label]
    require_classes(labelled, problems)
    settled = method.settled(survey(labelled))
    features = token_features(settled.front_end, labelled, cache, problems, progress)
    if len(features) == len(labelled):
        return settled, labelled
    # A token that is left out must have no say in the front end, so start again without it.
    usable = [labelled[index] for index in features]
    return settle_front_end(method, usable, cache, problems, progress.quiet())


def make_training_set(
    front_end: FrontEnd[Any],
    tokens: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
    *,
    augment: bool,
    mix_background: bool = True,
) -> TrainingSet:
    """Make examples of the labelled tokens and the marked background, with a front end that is settled already.

    `augment` adds varied copies and plain noise. `mix_background` lets one copy of each token be mixed with marked
    background. One class alone is set against synthetic strangers. Tokens that cannot be analysed are left out and
    named in `problems`.
    """
    labelled = [token for token in tokens if token.label]
    is_one_class = len(require_classes(labelled, problems)) == 1
    marked = _cut_into_pieces([token for token in tokens if token.is_background], labelled)
    noises = plain_noises(labelled, front_end.rate, cache) if augment else []
    if is_one_class:
        noises += stranger_tokens(labelled, front_end.rate)
    candidates = labelled + marked + noises

    features_share = 0.2 if augment else 1
    features = token_features(front_end, candidates, cache, problems, progress.part(0, features_share))
    usable = [candidates[index] for index in features]
    require_classes(usable, problems)
    rows = [[own] for own in features.values()]

    if augment:
        backgrounds = []
        if mix_background:
            backgrounds = [token for token in usable if token.is_background and token not in noises]
        copies = varied_copies(front_end, usable, backgrounds, cache, problems, progress.part(features_share, 1))
        usable = [usable[index] for index in copies]
        require_classes(usable, problems)
        chosen_copies = copies_to_use(list(copies.values()))
        rows = [rows[index] + chosen for index, chosen in zip(copies, chosen_copies, strict=True)]
    return _assemble(front_end, usable, rows)


def _assemble(front_end: FrontEnd[Any], tokens: list[Token], rows: list[list[np.ndarray]]) -> TrainingSet:
    """`rows` has the same number of feature arrays for each token. They all get the token's label and group."""
    classes = class_names(tokens)
    if any(not token.label for token in tokens):
        classes = (*classes, BACKGROUND)
    numbers = {name: number for number, name in enumerate(classes)}
    labels = [numbers[token.label or BACKGROUND] for token in tokens]
    groups = find_groups(tokens)
    features = []
    for own in rows:
        features += own
    per_token = len(rows[0])
    examples = Examples(
        features, np.repeat(labels, per_token), np.repeat(groups.numbers, per_token), classes, front_end
    )
    return TrainingSet(tokens, examples, groups.single_take)


def _cut_into_pieces(backgrounds: Sequence[Token], labelled: Sequence[Token]) -> list[Token]:
    """Replace each long stretch of background by several pieces of about a labelled token's length."""
    if not backgrounds:
        return []
    typical_seconds = max(median(token.duration for token in labelled), _SHORTEST_PIECE_SECONDS)
    # A power of two seldom changes as tokens are added, so the pieces' features stay in the cache.
    piece_seconds = 2.0 ** math.ceil(math.log2(typical_seconds))
    pieces = []
    for token in backgrounds:
        count = min(int(token.duration / piece_seconds), _MOST_PIECES)
        if count < _FEWEST_PIECES:
            pieces.append(token)
            continue
        for start in np.linspace(token.start, token.end - piece_seconds, count).tolist():
            pieces.append(token._replace(start=start, end=start + piece_seconds))
    return pieces
