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
    """The indices of the tokens to train on, and of those to test, in one round of an evaluation."""

    train: np.ndarray
    test: np.ndarray


class Split(NamedTuple):
    """The folds of an evaluation, and the name of the way in which they were made."""

    name: Literal[SplitName, "test set"]
    folds: list[Fold]
    single_take: tuple[str, ...] = ()
    """The classes that lay mostly in one group, and so were split by time. Their scores are optimistic."""


def default_split(tokens: Sequence[Token]) -> SplitName:
    """Return "folds" if every testable token has a fold and there are at least two, or else "groups"."""
    folds = {token.fold for token in tokens if token.is_testable}
    if len(folds) > 1 and "" not in folds:
        return "folds"
    return "groups"


def without_folds(tokens: Sequence[Token]) -> list[Token]:
    """Return the testable tokens that have no fold, provided that some other testable token has one."""
    testable = [token for token in tokens if token.is_testable]
    if not any(token.fold for token in testable):
        return []
    return [token for token in testable if not token.fold]


def make_split(tokens: Sequence[Token], name: SplitName | None = None, seed: int = 0) -> Split:
    """Divide tokens into folds in the named way, or in the way that `default_split` chooses.

    - "folds" follows the tokens' own folds.
    - "groups" is stratified cross-validation in up to five folds, which keeps each group whole.
    - "holdout" trains on about half of the groups and tests on the rest.
    - "jackknife" leaves out one group at a time.

    A token that is not testable is only trained on, and is left out while its own fold or group is tested.
    """
    name = name or default_split(tokens)
    testable = np.array([token.is_testable for token in tokens])
    groups = find_groups(tokens)
    if name == "folds":
        return Split(name, _own_folds(tokens, testable, groups.numbers))

    if name == "jackknife":
        parts = groups.numbers
    else:
        _, class_numbers = np.unique([token.label for token in tokens], return_inverse=True)
        part_count = 2 if name == "holdout" else FOLDS
        parts = assign_groups_to_parts(class_numbers, groups.numbers, part_count, seed)
    folds = _leave_each_part_out(parts, testable)
    if not folds or len(np.unique(parts)) < 2:
        raise EarmarkError("no token can be held out for testing: label more sounds, one by one")
    if name == "holdout":
        folds = folds[:1]
    return Split(name, folds, groups.single_take)


def assign_groups_to_parts(labels: np.ndarray, groups: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """Return a part number for each token, keeping groups whole and spreading each class evenly over the parts.

    `labels` and `groups` give each token's class number and group number. There are fewer than `parts` parts if the
    data are too few. If not even two can be stratified, each group is a part of its own.
    """
    from sklearn.model_selection import StratifiedGroupKFold

    group_count = len(np.unique(groups))
    largest_class_size = int(np.bincount(labels).max())
    parts = min(parts, group_count, largest_class_size)
    if parts < 2:
        return groups

    new_numbers = np.random.default_rng(seed).permutation(groups.max() + 1)
    shuffled_groups = new_numbers[groups]
    token_parts = np.zeros(len(labels), np.int64)
    # scikit-learn warns about small classes, which a run reports in its own words.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        folds = StratifiedGroupKFold(parts).split(X=labels, y=labels, groups=shuffled_groups)
        for part, (_, test) in enumerate(folds):
            token_parts[test] = part
    return token_parts


def _leave_each_part_out(parts: np.ndarray, testable: np.ndarray) -> list[Fold]:
    """Return a fold for each part that has testable tokens, which tests those and trains on all other parts."""
    folds = []
    for part in np.unique(parts[testable]):
        in_part = parts == part
        folds.append(Fold(train=np.flatnonzero(~in_part), test=np.flatnonzero(in_part & testable)))
    return folds


def _own_folds(tokens: Sequence[Token], testable: np.ndarray, groups: np.ndarray) -> list[Fold]:
    """Return the folds that the tokens name. A token with no fold is trained on unless its group is being tested."""
    for token in tokens:
        if token.is_testable and not token.fold:
            raise EarmarkError(f"{token.name} has no fold; give every token one, or split by groups")
    fold_names = np.array([token.fold for token in tokens])
    if len(np.unique(fold_names[testable])) < 2:
        raise EarmarkError("splitting by folds needs at least two folds")

    folds = []
    for train, test in _leave_each_part_out(fold_names, testable):
        has_no_fold = fold_names[train] == ""
        in_tested_group = np.isin(groups[train], groups[test])
        would_leak = has_no_fold & in_tested_group
        folds.append(Fold(train[~would_leak], test))
    return folds
