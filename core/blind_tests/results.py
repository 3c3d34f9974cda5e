"""The statistics of a blind test. Only listeners who finished count, so that nobody can stop while ahead."""

from typing import NamedTuple

import numpy as np

# scipy.special imports much faster than scipy.stats.
from scipy.special import bdtrc, stdtrit

from ..project.formats.tables import csv_text
from .plan import REFERENCE, Plan, Trial, trials_of
from .store import Answers

_SIGNIFICANCE_LEVEL = 0.05
_TOP_RATING = 100
# A listener is left out who rates the hidden reference below this rating in more than this share of the trials.
_LEAST_REFERENCE_RATING = 90
_MOST_MISSED_REFERENCES = 0.15


class Confusions(NamedTuple):
    """The confusion matrices for one condition, with a row for each true class and a column for each answer."""

    listeners: np.ndarray
    model: np.ndarray


class Results(NamedTuple):
    """A test's outcome, ready to show: a sentence and a table."""

    verdict: str
    header: list[str]
    rows: list[list[str]]
    confusions: dict[str, Confusions]
    """The matrices of an identification test, by condition. It is empty for the other kinds."""


class _Response(NamedTuple):
    """A trial, and the values of the answer that a listener gave to it."""

    trial: Trial
    values: list[int]

    @property
    def choice(self) -> int:
        """The button that was chosen in an ABX trial, or the class in an identification trial."""
        return self.values[0]


_Responses = dict[str, list[_Response]]
"""Each listener's responses, by name."""


def binomial_p(right: int, trials: int) -> float:
    """Return the exact probability that guessing between two answers gets at least `right` of `trials` right."""
    return float(bdtrc(right - 1, trials, 0.5))


def results(plan: Plan, answers: Answers) -> Results:
    """Return the results of a test, from the listeners who have answered all its trials."""
    finished: _Responses = {}
    for listener, given in answers.items():
        if len(given) >= plan.trials:
            finished[listener] = _responses(plan, listener, given)
    if not finished:
        return Results("Results show once a listener has finished.", header=[], rows=[], confusions={})
    if plan.kind == "abx":
        return _abx_results(plan, finished)
    if plan.kind == "mushra":
        return _mushra_results(plan, finished)
    return _identification_results(plan, finished)


def _responses(plan: Plan, listener: str, given: dict[int, list[int]]) -> list[_Response]:
    """Return the trials that a listener has answered, in order, each with its answer."""
    trials = trials_of(plan, listener)
    return [_Response(trial, given[number]) for number, trial in enumerate(trials) if number in given]


class _AbxRow(NamedTuple):
    """The cells of one row in the table of an ABX test."""

    listener: str
    score: str
    p_value: str
    verdict: str


def _abx_results(plan: Plan, finished: _Responses) -> Results:
    """Test each listener's score, and the pooled score, against guessing."""
    rows = []
    total_right = 0
    for listener, responses in finished.items():
        right = len([response for response in responses if _identified_x(response)])
        rows.append(list(_abx_row(listener, right, plan.trials)))
        total_right += right
    pooled = _abx_row("All listeners", total_right, plan.trials * len(finished))
    rows.append(list(pooled))
    verdict = f"{pooled.verdict.capitalize()}: {pooled.score} right, p = {pooled.p_value}."
    return Results(verdict, ["Listener", "Right", "p", "Verdict"], rows, confusions={})


def _identified_x(response: _Response) -> bool:
    *a_and_b, x_condition = response.trial.conditions
    return a_and_b[response.choice] == x_condition


def _abx_row(listener: str, right: int, trials: int) -> _AbxRow:
    p_value = binomial_p(right, trials)
    verdict = "difference heard" if p_value <= _SIGNIFICANCE_LEVEL else "no difference shown"
    return _AbxRow(listener, f"{right} of {trials}", f"{p_value:.2g}", verdict)


def _mushra_results(plan: Plan, finished: _Responses) -> Results:
    """Give each condition's mean rating and its interval, from the listeners who recognised the reference."""
    all_ratings = [_ratings_by_condition(responses) for responses in finished.values()]
    kept = [ratings for ratings in all_ratings if _recognised_reference(ratings)]
    verdict = (
        f"{len(kept)} of {len(all_ratings)} listeners count; "
        f"those who often rated the hidden reference under {_LEAST_REFERENCE_RATING} do not."
    )
    if not kept:
        return Results(verdict, header=[], rows=[], confusions={})
    if len(kept) == 1:
        varies_over = "tokens"
        observations = kept[0]
    else:
        varies_over = "listeners"
        observations = np.array([ratings.mean(axis=0) for ratings in kept])
    means = observations.mean(axis=0)
    intervals = _rating_intervals(observations)
    rows = [
        [condition, f"{mean:.1f}", interval]
        for condition, mean, interval in zip(plan.conditions, means, intervals, strict=True)
    ]
    return Results(verdict, ["Condition", "Mean", f"95% interval over {varies_over}"], rows, confusions={})


def _ratings_by_condition(responses: list[_Response]) -> np.ndarray:
    """Return one listener's ratings, shaped (trials, conditions), with the conditions in the plan's order."""
    rows = []
    for response in responses:
        _, *hidden = response.trial.conditions
        rows.append(np.array(response.values)[np.argsort(hidden)])
    return np.array(rows)


def _recognised_reference(ratings: np.ndarray) -> bool:
    """Return whether a listener rated the hidden reference highly in enough of the trials to count."""
    missed = ratings[:, REFERENCE] < _LEAST_REFERENCE_RATING
    return bool(missed.mean() <= _MOST_MISSED_REFERENCES)


def _rating_intervals(observations: np.ndarray) -> list[str]:
    """Return the 95% t interval of each column's mean as text, or dashes if there is only one row."""
    count, conditions = observations.shape
    if count == 1:
        return ["–"] * conditions
    critical_t = stdtrit(count - 1, 0.975)
    half_widths = critical_t * observations.std(axis=0, ddof=1) / np.sqrt(count)
    means = observations.mean(axis=0)
    lows = np.maximum(means - half_widths, 0)
    highs = np.minimum(means + half_widths, _TOP_RATING)
    return [f"{low:.1f} to {high:.1f}" for low, high in zip(lows, highs, strict=True)]


def _identification_results(plan: Plan, finished: _Responses) -> Results:
    """Give the accuracy and the confusion matrix of the listeners and of the model, in each condition."""
    shape = (len(plan.conditions), len(plan.classes), len(plan.classes))
    listener_counts = np.zeros(shape, np.int64)
    for responses in finished.values():
        for response in responses:
            [condition] = response.trial.conditions
            true_class = plan.truth[response.trial.item]
            listener_counts[condition, true_class, response.choice] += 1
    model_counts = np.zeros(shape, np.int64)
    for true_class, guesses in zip(plan.truth, plan.model, strict=True):
        for condition, guess in enumerate(guesses):
            model_counts[condition, true_class, guess] += 1
    rows = []
    confusions = {}
    for name, by_listeners, by_model in zip(plan.conditions, listener_counts, model_counts, strict=True):
        rows.append([name, _accuracy_text(by_listeners), _accuracy_text(by_model)])
        confusions[name] = Confusions(by_listeners, by_model)
    verdict = f"Accuracy on {len(plan.items)} held-out tokens."
    return Results(verdict, ["Condition", "Listeners", "Model"], rows, confusions)


def _accuracy_text(confusion: np.ndarray) -> str:
    return f"{np.trace(confusion) / confusion.sum():.0%}"


def answers_csv(plan: Plan, answers: Answers) -> str:
    """Return every answer or rating as a row of CSV, including those of listeners who have not finished."""
    rows: list[list[object]] = [["listener", "finished", "trial", "token", "condition", "answer", "right"]]
    for listener, given in answers.items():
        finished = len(given) >= plan.trials
        for number, response in enumerate(_responses(plan, listener, given), start=1):
            token = plan.items[response.trial.item]
            for cells in _answer_cells(plan, response):
                rows.append([listener, finished, number, token, *cells])
    return csv_text(rows)


def _answer_cells(plan: Plan, response: _Response) -> list[list[object]]:
    """Return the "condition", "answer" and "right" cells for each CSV row of one response."""
    heard = [plan.conditions[index] for index in response.trial.conditions]
    if plan.kind == "abx":
        *a_and_b, x_condition = heard
        return [[x_condition, a_and_b[response.choice], _identified_x(response)]]
    if plan.kind == "identify":
        [condition] = heard
        is_right = response.choice == plan.truth[response.trial.item]
        return [[condition, plan.classes[response.choice], is_right]]
    _, *hidden = heard
    return [[condition, rating, None] for condition, rating in zip(hidden, response.values, strict=True)]
