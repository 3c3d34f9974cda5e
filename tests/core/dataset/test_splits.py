from itertools import product

import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.splits import make_split
from hypothesis import given
from hypothesis import strategies as st
from support.sounds import paper_token

GROUPED_SPLITS = ["groups", "holdout", "jackknife"]


def tokens_from_three_sites(seed):
    """Return 63 one-second tokens with random groups, recordings and overlaps.

    Sites share no group or recording, and each has a third of every class. So no class can be a single take, which
    is the one case in which a split may cut a group.
    """
    random = np.random.default_rng(seed)
    tokens = []
    for site in range(3):
        for label in "abc" * 7:
            recording = f"site {site} recording {random.integers(4)}"
            group = f"site {site} group {random.integers(13)}"
            start = random.integers(300) / 10
            tokens.append(paper_token(recording, label, start, start + 1, group=group))
    return tokens


def overlap(one, other):
    one_start, one_stop = one.span
    other_start, other_stop = other.span
    return one.recording == other.recording and one_start < other_stop and other_start < one_stop


@pytest.mark.parametrize("name", GROUPED_SPLITS)
@given(seed=st.integers(0, 999))
def test_no_group_and_no_shared_audio_crosses_a_split(name, seed):
    tokens = tokens_from_three_sites(seed)
    split = make_split(tokens, name, seed)
    assert split.single_take == ()
    assert split.folds
    for train, test in split.folds:
        assert len(train) > 0 and len(test) > 0
        assert sorted([*train, *test]) == list(range(len(tokens)))
        for trained, tested in product(train, test):
            assert tokens[trained].group != tokens[tested].group
            assert not overlap(tokens[trained], tokens[tested])


@pytest.mark.parametrize("name", ["groups", "jackknife"])
@given(seed=st.integers(0, 999))
def test_cross_validation_tests_every_token_once(name, seed):
    tokens = tokens_from_three_sites(seed)
    tested = np.concatenate([fold.test for fold in make_split(tokens, name, seed).folds])
    assert sorted(tested) == list(range(len(tokens)))


@pytest.mark.parametrize("name", GROUPED_SPLITS)
def test_a_single_take_of_one_class_leaves_the_recordings_of_another_whole(name):
    several_takes = [paper_token(f"r{n % 6}", "a", 2 * n, 2 * n + 1) for n in range(24)]
    one_take = [paper_token("take", "b", 2 * n, 2 * n + 1) for n in range(10)]
    tokens = several_takes + one_take
    split = make_split(tokens, name)
    assert split.single_take == ("b",)
    for train, test in split.folds:
        trained = {tokens[index].recording.name for index in train}
        tested = {tokens[index].recording.name for index in test}
        assert trained & tested <= {"take"}


def test_a_single_take_is_split_by_time_and_marked():
    tokens = [paper_token(label, label, 2 * n, 2 * n + 1) for label in "ab" for n in range(10)]
    split = make_split(tokens)
    assert split.single_take == ("a", "b")
    for _, test in split.folds:
        assert len(test) == 4 and test[1] - test[0] == test[3] - test[2] == 1


def test_unheard_labels_train_but_are_never_tested():
    tokens = [paper_token(f"r{n}", "ab"[n % 2], origin="unheard" if n < 4 else "ear") for n in range(14)]
    folds = make_split(tokens).folds
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(4, 14))
    assert {0, 1, 2, 3} <= set(np.concatenate([fold.train for fold in folds]))


def test_own_folds_are_the_default_only_if_every_token_has_one():
    tokens = [paper_token(f"r{n}", "ab"[n % 2], fold=str(n // 4)) for n in range(12)]
    assert [fold.test.tolist() for fold in make_split(tokens).folds] == np.arange(12).reshape(3, 4).tolist()
    tokens.append(paper_token("late", "a"))
    assert make_split(tokens).name == "groups"
    with pytest.raises(EarmarkError, match=r"late.* has no fold"):
        make_split(tokens, "folds")
