import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.splits import make_split
from hypothesis import given
from hypothesis import strategies as st
from support.sounds import paper_token


@given(st.integers(0, 999), st.sampled_from(["groups", "holdout", "jackknife"]))
def test_no_group_and_no_shared_audio_crosses_a_split(seed, name):
    random = np.random.default_rng(seed)
    starts = random.uniform(0, 30, 60)
    tokens = [
        paper_token(f"r{random.integers(12)}", "abc"[n % 3], start, start + 1, group=f"g{random.integers(40)}")
        for n, start in enumerate(starts)
    ]
    split = make_split(tokens, name, seed)
    for train, test in split.folds:
        for one, other in ((tokens[i], tokens[j]) for i in train for j in test):
            assert split.single_take or one.group != other.group
            assert one.recording != other.recording or abs(one.start - other.start) > 0.99
    tested = sorted(np.concatenate([fold.test for fold in split.folds]))
    assert name == "holdout" or tested == list(range(60))


def test_a_single_take_is_split_by_time_and_marked():
    tokens = [paper_token(label, label, 2 * n, 2 * n + 1) for label in "ab" for n in range(10)]
    split = make_split(tokens)
    assert split.single_take == ("a", "b")
    for _, test in split.folds:
        assert len(test) == 4 and test[1] - test[0] == test[3] - test[2] == 1


def test_unheard_labels_train_but_are_never_tested():
    tokens = [paper_token(f"r{n}", "ab"[n % 2], status="unheard" if n < 4 else "") for n in range(14)]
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


def test_the_cache_outlives_the_process_and_survives_damage(tmp_path):
    def fetch(value):
        cache = FeatureCache(tmp_path / "cache")
        found = cache.fetch("key", lambda: np.array([value]))
        cache.close()
        return found[0]

    assert (fetch(1), fetch(2)) == (1, 1)
    (tmp_path / "cache").write_bytes(b"junk" * 999)
    assert fetch(3) == 3
