"""From any classifier's scores to a confidence between 0 and 1, and the threshold below which a sound is unknown."""

import numpy as np
from scipy.special import expit, logit

from ..common.settings import Settings

LEAST_THRESHOLD = 0.02
"""A sound that is most like the background gets a confidence below this, so that it is always unknown."""

# The curve's input mixes the best score with its margin. The mix is fixed, because the taught sounds alone cannot
# show how much the score itself matters for unknown ones.
_MARGIN_SHARE = 0.4
_RUNNER_UP_WEIGHT = 0.25  # in the fit, against 1 for a token's best class
_USUAL_SLOPE_AND_OFFSET = np.array([2.0, 0.0])  # the fit is pulled towards these, which matters with few tokens
_PULL = 0.05
_LEAST_SLOPE = 0.05  # a higher score must never give a lower confidence
_TINY = 1e-9

_REJECTED_SHARE = 0.04  # of held-out tokens; later sounds score a little lower, which makes it about 5% of those
# Few tokens, or one take, understate how much a class varies, so the threshold then leaves a wider allowance:
# the mean logit, less the greater of so many standard deviations and a share of that mean.
_FEW_TOKENS = 60
_ALLOWED_DEVIATIONS = 2.5
_ALLOWED_SHARE_OF_MEAN = 0.5
_HIGHEST_FOR_ONE_TAKE = 0.7


class ConfidenceCurve(Settings):
    """A logistic function of the best score, which is low for a strange sound, and of its margin over the next."""

    top: float = 0.0
    """The weight of the best score."""
    margin: float = 1.0
    """The weight of the margin."""
    offset: float = 0.0

    def logits(self, best: np.ndarray, runner_up: np.ndarray) -> np.ndarray:
        return self.top * best + self.margin * (best - runner_up) + self.offset

    def of(self, scores: np.ndarray, classes: int) -> np.ndarray:
        """Return the confidence in each row's best class. A column after the first `classes` is the background's."""
        best, runner_up = best_and_runner_up(scores, classes)
        confidences = expit(self.logits(best, runner_up))
        background_wins = runner_up > best
        return np.where(background_wins, confidences * LEAST_THRESHOLD / 2, confidences)


def best_and_runner_up(scores: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's highest score among the first `classes` columns, and its highest among all the others."""
    rows = np.arange(len(scores))
    best_columns = scores[:, :classes].argmax(axis=1)
    others = scores.copy()
    others[rows, best_columns] = -np.inf
    return scores[rows, best_columns], others.max(axis=1)


def fit_confidence(scores: np.ndarray, truth: np.ndarray, classes: int) -> ConfidenceCurve:
    """Fit the curve to held-out scores by Platt scaling. `truth` is each row's true class.

    Each token gives two points: whether its best class was right, and whether its runner-up was. The runners-up
    give the curve a slope even when every token was right.
    """
    best, runner_up = best_and_runner_up(scores, classes)
    score_spread = float(np.concatenate([best, runner_up]).std()) + _TINY
    margin_spread = float(np.sqrt(np.mean((best - runner_up) ** 2))) + _TINY
    mix = ConfidenceCurve(top=(1 - _MARGIN_SHARE) / score_spread, margin=_MARGIN_SHARE / margin_spread)

    true_scores = scores[np.arange(len(truth)), truth]
    best_is_right = scores[:, :classes].argmax(axis=1) == truth
    runner_up_is_right = (true_scores == runner_up) & (true_scores < best)
    inputs = np.concatenate([mix.logits(best, runner_up), mix.logits(runner_up, best)])
    is_right = np.concatenate([best_is_right, runner_up_is_right])
    weights = np.repeat([1, _RUNNER_UP_WEIGHT], len(truth))

    centre = float(inputs.mean())
    slope, offset = _fit_logistic(inputs - centre, _platt_targets(is_right), weights)
    slope = max(slope, _LEAST_SLOPE)
    return ConfidenceCurve(top=slope * mix.top, margin=slope * mix.margin, offset=offset - slope * centre)


def _platt_targets(is_right: np.ndarray) -> np.ndarray:
    """Return targets a little inside 0 and 1, by Laplace's rule, so that a few tokens cannot claim certainty."""
    right = is_right.sum()
    wrong = len(is_right) - right
    return np.where(is_right, (right + 1) / (right + 2), 1 / (wrong + 2))


def _fit_logistic(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the slope and offset of the logistic curve with the least weighted cross-entropy."""
    from scipy.optimize import minimize  # slow to import, and classifying does not need it

    design = np.column_stack([inputs, np.ones(len(inputs))])

    def loss_and_gradient(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ line
        departure = line - _USUAL_SLOPE_AND_OFFSET
        loss = weights @ (np.logaddexp(0, logits) - targets * logits) + _PULL / 2 * departure @ departure
        gradient = design.T @ (weights * (expit(logits) - targets)) + _PULL * departure
        return float(loss), gradient

    slope, offset = minimize(loss_and_gradient, _USUAL_SLOPE_AND_OFFSET, jac=True, method="BFGS").x
    return float(slope), float(offset)


def usual_threshold(confidences: np.ndarray, is_single_take: bool) -> float:
    """Return a threshold that rejects about 5% of taught sounds, given the confidences of held-out tokens."""
    threshold = float(np.quantile(confidences, _REJECTED_SHARE))
    if is_single_take or len(confidences) < _FEW_TOKENS:
        logits = logit(np.clip(confidences, _TINY, 1 - _TINY))
        allowance = max(_ALLOWED_DEVIATIONS * logits.std(), _ALLOWED_SHARE_OF_MEAN * logits.mean())
        threshold = min(threshold, float(expit(logits.mean() - allowance)))
    if is_single_take:
        threshold = min(threshold, _HIGHEST_FOR_ONE_TAKE)
    return max(threshold, LEAST_THRESHOLD)
