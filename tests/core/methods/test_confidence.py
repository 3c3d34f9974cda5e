"""The confidence curve and the threshold, on synthetic scores."""

from dataclasses import replace

import numpy as np
import pytest
from earmark.core.methods.confidence import LEAST_THRESHOLD, ConfidenceCurve, fit_confidence, usual_threshold
from earmark.core.methods.model_file import load_model
from earmark.core.methods.training import train
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.calibration import calibration_curve

CLASSES = 5


def noisy_scores(seed, count, lead):
    random = np.random.default_rng(seed)
    truth = random.integers(CLASSES, size=count)
    return random.normal(size=(count, CLASSES)) + lead * np.eye(CLASSES)[truth], truth


@pytest.mark.parametrize("lead", [0.5, 1.5, 3])
def test_confidence_is_the_share_of_new_sounds_that_are_right(lead):
    curve = fit_confidence(*noisy_scores(0, 3_000, lead), CLASSES)
    scores, truth = noisy_scores(1, 20_000, lead)
    is_right = scores.argmax(axis=1) == truth
    shares_right, confidences = calibration_curve(is_right, curve.of(scores, CLASSES), strategy="quantile")
    assert np.abs(confidences - shares_right).mean() < 0.04


@given(st.integers(0, 999), st.integers(2, 50), st.sampled_from([-3, 0, 2, 50]))
def test_a_higher_best_score_never_lowers_the_confidence(seed, count, lead):
    curve = fit_confidence(*noisy_scores(seed, count, lead), CLASSES)
    rising = np.zeros((20, CLASSES))
    rising[:, 0] = np.linspace(0, 4, 20)
    assert (np.diff(curve.of(rising, CLASSES)) > 0).all()


def test_the_scale_of_the_scores_does_not_matter():
    scores, truth = noisy_scores(0, 200, 2)
    rescaled = 300 * scores - 5_000
    expected = fit_confidence(scores, truth, CLASSES).of(scores, CLASSES)
    assert fit_confidence(rescaled, truth, CLASSES).of(rescaled, CLASSES) == pytest.approx(expected, abs=1e-4)


def test_a_few_tokens_that_are_all_right_claim_no_certainty():
    scores, truth = noisy_scores(0, 6, 50)
    assert 0.6 < fit_confidence(scores, truth, CLASSES).of(scores, CLASSES).max() < 0.95


def test_a_sound_most_like_the_background_is_below_any_threshold():
    confidences = ConfidenceCurve(top=10).of(np.array([[5, 0, 5.1], [5, 0, 4.9]]), classes=2)
    assert confidences[0] < LEAST_THRESHOLD and confidences[1] > 0.99


def test_the_threshold_rejects_about_one_taught_sound_in_twenty():
    held_out, later = expit(np.random.default_rng(0).normal(2, 1, (2, 5_000)))
    assert 0.03 < np.mean(later < usual_threshold(held_out, is_single_take=False)) < 0.06


def test_the_threshold_is_more_lenient_for_few_tokens_or_one_take_but_has_a_floor():
    confidences = np.linspace(0.97, 0.99, 100)
    assert usual_threshold(confidences, is_single_take=False) > 0.97
    assert usual_threshold(confidences[::10], is_single_take=False) < 0.9
    assert usual_threshold(confidences, is_single_take=True) <= 0.7
    assert usual_threshold(np.zeros(100), is_single_take=False) == LEAST_THRESHOLD


def test_a_class_threshold_beats_the_operators_which_beats_the_fitted_one(demo_tokens, tmp_path):
    fitted = replace(train(demo_tokens, "statistics", finder=False), fitted_threshold=0.5)
    replace(fitted, operator_threshold=0.8, class_thresholds={"tool": 0.3}).save(tmp_path / "model")
    chosen = load_model(tmp_path / "model")
    assert [fitted.prediction_of("door", confidence).label for confidence in (0.49, 0.5)] == ["", "door"]
    assert [chosen.prediction_of(best, 0.6).label for best in ("door", "tool")] == ["", "tool"]
    assert replace(chosen, operator_threshold=None).threshold == 0.5
