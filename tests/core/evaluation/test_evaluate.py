import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.splits import make_split
from earmark.core.evaluation.checks import check_split
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.evaluation.folds import backgrounds_apart_from
from earmark.core.evaluation.metrics import class_figures, confusion_matrix, mcnemar_p, wilson_interval
from earmark.core.methods.registry import make_method
from earmark.core.project.sources import load_source
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from support.sounds import noise, paper_token, write


@given(st.integers(0, 999), st.integers(1, 60))
def test_metrics_match_scikit_learn_and_scipy(seed, count):
    truth, predicted = np.random.default_rng(seed).integers(0, 5, (2, count))
    confusion = confusion_matrix(truth, predicted, 5)
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(truth, predicted, labels=range(5)))
    expected = metrics.precision_recall_fscore_support(truth, predicted, labels=range(5), zero_division=0)
    np.testing.assert_allclose(class_figures(confusion), expected)
    right = int(np.trace(confusion))
    assert wilson_interval(right, count) == pytest.approx(
        tuple(binomtest(right, count).proportion_ci(method="wilson"))
    )


def test_a_class_with_one_token_is_named_and_counts_as_an_error(demo_tokens):
    run = evaluate(demo_tokens[:13], make_method("vq"))
    assert run.tokens == 13 and run.figures.recall[2] == 0
    assert any("Too few tokens of 'water'" in note for note in run.notes) and run.synthetic


def test_mcnemars_test_matches_scipy():
    right, other = np.random.default_rng(0).random((2, 80)) < [[0.9], [0.7]]
    assert mcnemar_p(right, other) == pytest.approx(
        binomtest(int((right & ~other).sum()), int((right ^ other).sum())).pvalue
    )
    assert mcnemar_p(right, right) == 1


def test_leaks_and_confounds_are_named(demo_tokens):
    tokens = [token._replace(fold=str(index % 2)) for index, token in enumerate(demo_tokens)]
    tokens.append(tokens[0]._replace(start=0.2, fold="1"))
    assert "door-01.wav at 0.200 s" in " ".join(evaluate(tokens, make_method("statistics")).notes)
    assert "Leak" not in " ".join(evaluate(tokens, make_method("statistics"), "groups").notes)
    assert "Leak" in " ".join(evaluate(demo_tokens, make_method("statistics"), test=demo_tokens[:1]).notes)
    odd = [paper_token("take", "tap", n, n + 1) for n in range(6)]
    notes = " ".join(check_split([*demo_tokens, *odd], make_split([*demo_tokens, *odd])))
    assert "sample rate of 'tap (1,000 Hz)'" in notes and "'tap' has one recording" in notes


def test_background_trains_each_fold_of_a_single_take_unless_it_overlaps_a_tested_token():
    clear, under = (paper_token("take", "", at, at + 1, is_background=True) for at in (5, 0.5))
    tested, training = [paper_token("take", "a")], [paper_token("take", "a", 2, 3)]
    assert backgrounds_apart_from(tested, training, [clear, under]) == [clear]
    assert backgrounds_apart_from(tested, [], [clear]) == []


def test_too_few_usable_tokens_names_the_cause(tmp_path):
    write(tmp_path / "a/1.wav", noise())
    write(tmp_path / "b/quiet.wav", np.zeros(999))
    with pytest.raises(EarmarkError, match=r"quiet\.wav: is digital silence"):
        evaluate(load_source(tmp_path).tokens, make_method())


@pytest.fixture(scope="module")
def office(data):
    return load_source(data / "office")


@pytest.mark.parametrize(
    ("method", "floor"),
    [("hmm", 0.82), ("vq", 0.76), ("dtw", 0.87), ("statistics", 0.85), ("lvq", 0.7), ("mlp", 0.7)],
)
def test_the_papers_methods_on_real_recordings(office, method, floor):
    run = evaluate(office.tokens, make_method(method), cache=office.cache)
    assert (run.split, run.tokens) == ("folds", 220) and run.accuracy >= floor
    three = [token for token in office.tokens if token.label in ("doorslam", "keysDrop", "pageturn")]
    assert evaluate(three, make_method(method), cache=office.cache).accuracy >= (
        0.95 if method in ("hmm", "vq") else floor
    )
