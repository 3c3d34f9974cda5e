"""The report of how well a finder found its classes in held-out checked audio."""

from ...dataset.token import Token
from ...methods.finder.event_test import EventTest
from ...methods.finder.matching import EventScore
from .parts import Cell, Figure, Grid, Report, Row, Series

_PLOTTED_PERCENTS = range(5, 100, 5)
_SCORE_HEADER = ["Precision %", "Recall %", "F1 %", "False alarms an hour", "Labelled", "Found", "Hits"]
_PLACE_HEADER = ["File", "Start s", "End s"]


def event_report(test: EventTest, threshold: float = 0.5) -> Report:
    """Describe a test of a finder in tables.

    Parameters
    ----------
    test : EventTest
        The result of `evaluate_finder`.
    threshold : float
        The least confidence of an event that counts.

    Returns
    -------
    Report
        The figures pooled and for each class, a plot of them against the threshold, and the missed and false
        events. `save_report` writes them to a folder.

    Examples
    --------
    >>> report = em.event_report(em.EventTest(("door",), []))
    >>> [part.title for part in report.parts]
    ['Events', 'Events of each class', 'Events against the threshold', 'Missed events', 'False events']
    """
    note = " ".join([f"On {test.basis()}.", *test.cautions()])
    pooled = [threshold, *_score_cells(test.score(threshold)), round(test.seconds, 1)]
    of_classes = [[label, *_score_cells(score)] for label, score in test.class_scores(threshold).items()]
    missed, false = test.mistakes(threshold)
    missed_rows: list[Row] = [[*_place_cells(token), token.label] for token in missed]
    false_rows: list[Row] = []
    for token, confidence in false:
        false_rows.append([*_place_cells(token), token.label, confidence, ", ".join(test.labels_at(token))])
    parts = [
        Grid("Events", ["Threshold", *_SCORE_HEADER, "Tested s"], [pooled], note),
        Grid("Events of each class", ["Class", *_SCORE_HEADER], of_classes),
        _threshold_figure(test),
        Grid("Missed events", [*_PLACE_HEADER, "Label"], missed_rows),
        Grid(
            "False events",
            [*_PLACE_HEADER, "Taken for", "Confidence", "Labelled there"],
            false_rows,
            "Listen to the most confident: a false event is often a true one that has no label.",
        ),
    ]
    return Report("Evaluation of the finder", parts)


def _score_cells(score: EventScore) -> list[Cell]:
    percents = [round(100 * share, 1) for share in (score.precision, score.recall, score.f1)]
    return [*percents, round(score.false_alarms_an_hour, 1), score.true, score.found, score.hits]


def _place_cells(token: Token) -> list[Cell]:
    """The times are text, because a report shows numbers to only four significant digits."""
    return [token.recording.name, f"{token.start:.3f}", f"{token.end:.3f}"]


def _threshold_figure(test: EventTest) -> Figure:
    scores = {percent: test.score(percent / 100) for percent in _PLOTTED_PERCENTS}
    precisions = {percent: round(100 * score.precision, 1) for percent, score in scores.items() if score.found}
    recalls = {percent: round(100 * score.recall, 1) for percent, score in scores.items()}
    series = [Series.from_points("Recall", recalls)]
    if precisions:
        series.append(Series.from_points("Precision", precisions))
    return Figure("Events against the threshold", "Threshold (% confidence)", "Held-out events (%)", series)
