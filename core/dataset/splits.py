"""Ways to divide tokens into those that train and those that test."""

import warnings
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from .groups import find_groups
from .token import Token

SplitName = Literal["folds", "groups", "holdout", "jackknife"]
FOLDS = 5


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


class Split(NamedTuple):
    name: Literal[SplitName, "test set"]
    folds: list[Fold]
    single_take: tuple[str, ...] = ()


def default_split(tokens: Sequence[Token]) -> SplitName:
    """The tokens' own folds, if every testable one has a fold."""
    folds = {token.fold for token in tokens if token.is_testable}
    return "folds" if len(folds) > 1 and "" not in folds else "groups"


def without_folds(tokens: Sequence[Token]) -> list[Token]:
    """The testable tokens that have no fold although others do."""
    testable = [token for token in tokens if token.is_testable]
    return [token for token in testable if not token.fold] if any(token.fold for token in testable) else []


def make_split(tokens: Sequence[Token], name: SplitName | None = None, seed: int = 0) -> Split:
    """Only testable tokens are tested. The others train, except alongside a test token's group."""
    name = name or default_split(tokens)
    testable = np.array([token.is_testable for token in tokens])
    groups = find_groups(tokens)
    if name == "folds":
        return Split(name, _own_folds(tokens, testable, groups.numbers))
    labels = np.unique([token.label for token in tokens], return_inverse=True)[1]
    if name == "jackknife":
        parts = groups.numbers
    else:
        parts = deal_groups(labels, groups.numbers, 2 if name == "holdout" else FOLDS, seed)
    folds = _folds(parts, testable)
    if not folds or len(np.unique(parts)) < 2:
        raise EarmarkError("no token can be held out for testing: label more sounds, one by one")
    return Split(name, folds[:1] if name == "holdout" else folds, groups.single_take)


def deal_groups(labels: np.ndarray, groups: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """A part number for each token, keeping groups whole and the classes' shares even."""
    from sklearn.model_selection import StratifiedGroupKFold

    parts = min(parts, len(np.unique(groups)), int(np.bincount(labels).max()))
    if parts < 2:
        return groups
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    dealt = np.zeros(len(labels), np.int64)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a small class; runs say so
        for part, (_, test) in enumerate(StratifiedGroupKFold(parts).split(labels, labels, shuffled)):
            dealt[test] = part
    return dealt


def _folds(parts: np.ndarray, testable: np.ndarray) -> list[Fold]:
    return [
        Fold(np.flatnonzero(parts != part), np.flatnonzero((parts == part) & testable))
        for part in np.unique(parts[testable])
    ]


def _own_folds(tokens: Sequence[Token], testable: np.ndarray, groups: np.ndarray) -> list[Fold]:
    for token in tokens:
        if token.is_testable and not token.fold:
            raise EarmarkError(f"{token.name} has no fold; give every token one, or split by groups")
    names = np.array([token.fold for token in tokens])
    if len(np.unique(names[testable])) < 2:
        raise EarmarkError("splitting by folds needs at least two folds")
    folds = []
    for train, test in _folds(names, testable):
        stray = (names[train] == "") & np.isin(groups[train], groups[test])
        folds.append(Fold(train[~stray], test))
    return folds
