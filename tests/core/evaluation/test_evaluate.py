import numpy as np
import pytest
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.evaluation.metrics import class_figures, confusion_matrix, wilson_interval
from earmark.core.methods.registry import make_method
from earmark.core.project.sources import load_source
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics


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


@pytest.fixture(scope="module")
def office(data):
    return load_source(data / "office")


@pytest.mark.parametrize(("method", "floor"), [("hmm", 0.82), ("vq", 0.76)])
def test_woodards_methods_on_real_recordings(office, method, floor):
    run = evaluate(office.tokens, make_method(method), cache=office.cache)
    assert (run.split, run.tokens) == ("folds", 220) and run.accuracy >= floor
    three = [token for token in office.tokens if token.label in ("doorslam", "keysDrop", "pageturn")]
    assert evaluate(three, make_method(method), cache=office.cache).accuracy >= 0.95
