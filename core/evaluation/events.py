"""Measuring how well a model's finder finds its classes in checked audio."""

from collections import defaultdict
from typing import NamedTuple

from ..common.errors import EarmarkError
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.checked import lies_in, merged_spans
from ..dataset.dataset import Dataset, as_dataset
from ..dataset.recording import Recording
from ..dataset.token import Token
from ..methods.finder.event_test import TOO_LITTLE_CHECKED, EventTest, Tested
from ..methods.finder.finder import Finder
from ..methods.finder.whole_recording import search_recording
from ..methods.method import Method
from ..methods.registry import DEFAULT_METHOD
from ..methods.training import train

_TRAINING_SHARE = 0.8  # of the progress bar, if a test set is searched afterwards

Span = tuple[float, float]


class NoEventTest(EarmarkError):
    """The sounds could be read, but they do not allow a test of the finder."""


class _Checked(NamedTuple):
    """A recording's checked spans, which are in order and do not overlap, and all of its labelled tokens."""

    recording: Recording
    spans: list[Span]
    tokens: list[Token]


def evaluate_finder(
    data: Dataset,
    method: str | Method = DEFAULT_METHOD,
    test: Dataset | None = None,
    *,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> EventTest:
    """Train a model, and measure how well it finds its classes in checked audio that it was not trained on.

    This is what Live and `scan` will give, whereas `evaluate` tests clips that have been cut out already.

    Parameters
    ----------
    data : Dataset
        One class is enough. Without `test`, at least 8 of its tokens must lie in its checked stretches, and each
        part of those is tested in turn. Very long ones are tested on a sample.
    method : str or Method
        The model's method. Every method has the same finder, so this decides only which tokens can be used.
    test : Dataset, optional
        Train on all of `data`, and search the checked stretches of this. Labels of other classes are ignored.
    skip_bad : bool
        Whether to leave out what cannot be read, and list it in the result's `problems`.
    progress : Progress, optional
        For following or cancelling the work.

    Returns
    -------
    EventTest
        Its `score` gives the precision, recall, F1 and false alarms an hour at any threshold.

    Raises
    ------
    EarmarkError
        If there is too little checked audio; or, unless `skip_bad`, if some audio is missing or damaged.

    Examples
    --------
    >>> scene = em.write_demo_scene("yard.wav")
    >>> _ = scene.with_suffix(".txt").write_text("3.5\\t4.1\\tdoor\\n")
    >>> em.evaluate_finder(em.load("sounds"), test=em.load(scene, complete=True)).score().true
    1
    """
    data = as_dataset(data)
    tested = data if test is None else as_dataset(test)
    if not tested.checked:
        raise NoEventTest("There is no checked stretch to test on. Load complete labels, or mark some as checked.")
    training_end = 1 if test is None else _TRAINING_SHARE
    model = train(data, method, skip_bad=skip_bad, progress=progress.part(0, training_end))
    if model.finder is None:
        raise NoEventTest("These sounds are long and steady, so a model of them has no finder to test.")
    if test is None:
        if model.event_test is None:
            raise NoEventTest(TOO_LITTLE_CHECKED)
        return EventTest(model.classes, model.event_test.stretches, model.event_test.optimistic, model.problems)

    problems = list(model.problems)
    stretches = _search_all(
        model.finder, tested, problems, progress.part(training_end, 1, "Searching the test set")
    )
    raise_unless_skipping(problems, skip_bad)
    if not stretches:
        raise EarmarkError("\n".join(["none of the test set's checked audio can be read", *problems]))
    trained_on = {item.recording.digest for item in [*data.tokens, *data.checked]}
    optimistic = any(stretch.recording.digest in trained_on for stretch in stretches)
    return EventTest(model.classes, stretches, optimistic, problems)


def _search_all(finder: Finder, test: Dataset, problems: list[str], progress: Progress) -> list[Tested]:
    """Search each recording that has a checked stretch. Those that cannot be read are named in `problems`."""
    recordings = {stretch.recording.digest: stretch.recording for stretch in test.checked}
    spans: dict[str, list[Span]] = defaultdict(list)
    for stretch in test.checked:
        spans[stretch.recording.digest].append((stretch.start, min(stretch.end, stretch.recording.duration)))
    tokens: dict[str, list[Token]] = defaultdict(list)
    for token in test.tokens:
        if token.label in finder.classes:
            tokens[token.recording.digest].append(token)
    checked = [_Checked(recording, merged_spans(spans[key]), tokens[key]) for key, recording in recordings.items()]

    def search(each: _Checked) -> Tested:
        return _search_one(finder, each, progress.quiet())

    return [stretch for _, stretch in map_skipping(search, checked, problems, progress)]


def _search_one(finder: Finder, checked: _Checked, progress: Progress) -> Tested:
    recording = checked.recording
    _, last_end = checked.spans[-1]
    events = []
    for advance in search_recording(finder, recording):
        progress.check()
        for event in advance.events:
            is_instant = finder.design.is_instant[finder.classes.index(event.best)]
            if lies_in(checked.spans, event, is_instant):
                events.append(event)
        if advance.seconds >= last_end:
            break
    true = []
    for token in checked.tokens:
        if token.is_testable and lies_in(checked.spans, token, token.is_instant):
            true.append(token)
    unheard = [token for token in checked.tokens if not token.is_testable]
    seconds = sum(end - start for start, end in checked.spans)
    return Tested(recording, seconds, true, unheard, events)
