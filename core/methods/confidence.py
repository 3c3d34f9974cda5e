"""From any method's scores to one confidence, and the threshold below which a sound is unknown."""

import numpy as np

from ..common.settings import Settings

_MARGIN_SHARE = 0.4
_REJECTED = 0.04  # of held-out tokens; sounds from a later occasion score a little lower, which makes it about 5%
_FEW = 60
_MOST_FOR_ONE_TAKE = 0.7
LEAST_THRESHOLD = 0.02
"""Background gets a confidence below this, so that it is always unknown."""


class Confidence(Settings):
    """A logistic function of the best score, which is low for a strange sound, and of its margin over the next."""

    top: float = 0.0
    margin: float = 1.0
    offset: float = 0.0

    def logits(self, top: np.ndarray, rival: np.ndarray) -> np.ndarray:
        return self.top * top + self.margin * (top - rival) + self.offset

    def of(self, scores: np.ndarray, classes: int) -> np.ndarray:
        """A column after the first `classes` is the background's."""
        top, rival = best_and_rival(scores, classes)
        confidence = _logistic(self.logits(top, rival))
        return np.where(rival > top, confidence * LEAST_THRESHOLD / 2, confidence)


def best_and_rival(scores: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    rows, best, others = np.arange(len(scores)), scores[:, :classes].argmax(axis=1), scores.copy()
    others[rows, best] = -np.inf
    return scores[rows, best], others.max(axis=1)


def fit_confidence(scores: np.ndarray, truth: np.ndarray, classes: int) -> Confidence:
    """Platt's fit, to whether each held-out token's best class and its runner-up were right.

    The runners-up give the curve a slope even when every token was right. The mix of score and margin is fixed:
    known sounds alone cannot show how much the score matters for unknown ones.
    """
    top, rival = best_and_rival(scores, classes)
    spread = float(np.concatenate([top, rival]).std()) + 1e-9, float(np.sqrt(np.mean((top - rival) ** 2))) + 1e-9
    mix = Confidence(top=(1 - _MARGIN_SHARE) / spread[0], margin=_MARGIN_SHARE / spread[1])
    values = np.concatenate([mix.logits(top, rival), mix.logits(rival, top)])
    own = scores[np.arange(len(truth)), truth]
    right = np.concatenate([scores[:, :classes].argmax(axis=1) == truth, (own == rival) & (own < top)])
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))
    inputs, line = np.column_stack([values - values.mean(), np.ones(len(values))]), np.zeros(2)
    weights = np.repeat([1, 0.25], len(top))
    for _ in range(30):  # Newton's method, under a weak pull towards a slope of 2
        chances = _logistic(inputs @ line)
        gradient = inputs.T @ (weights * (chances - targets)) + 0.05 * (line - [2, 0])
        line -= np.linalg.solve(
            (inputs.T * weights * chances * (1 - chances)) @ inputs + 0.05 * np.eye(2), gradient
        ).clip(-1, 1)
    slope = max(float(line[0]), 0.05)
    return Confidence(
        top=slope * mix.top, margin=slope * mix.margin, offset=float(line[1] - slope * values.mean())
    )


def usual_threshold(confidences: np.ndarray, optimistic: bool) -> float:
    """It rejects about 5% of known sounds. Few tokens, or one take, understate their spread, so it then allows more."""
    threshold = float(np.quantile(confidences, _REJECTED))
    if optimistic or len(confidences) < _FEW:
        logits = np.log(np.clip(confidences, 1e-9, 1) / np.clip(1 - confidences, 1e-9, 1))
        threshold = min(threshold, float(_logistic(logits.mean() - max(2.5 * logits.std(), 0.5 * logits.mean()))))
    return max(min(threshold, _MOST_FOR_ONE_TAKE if optimistic else 1), LEAST_THRESHOLD)


def _logistic(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(values, -30, 30)))
