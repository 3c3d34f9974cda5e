"""The command that measures how well sounds are found in recordings, and how well cut clips are named."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..common.errors import UsageError
from ..common.progress import Progress
from ..methods.registry import DEFAULT_METHOD, make_method
from .console import print_table, progress_bar, reporting_skipped, say
from .figures import describe_tokens, event_headline
from .loading import load_with_notes
from .options import (
    AsJson,
    Assignments,
    BackgroundPaths,
    Complete,
    MethodName,
    Overwrite,
    ReportFolder,
    Seed,
    SourcePath,
    SplitOption,
    parse_assignments,
    refuse_existing_report,
)

if TYPE_CHECKING:
    from ..dataset.dataset import Dataset
    from ..evaluation.run import Run
    from ..methods.finder.event_test import EventTest
    from ..methods.method import Method

_COMPLETE_HINT = "If the label files list every sound already, add --complete."
_LOADING_END = 0.2  # of the progress bar
_CLIPS_END = 0.5  # if the finder is tested too


def evaluate(
    source: SourcePath,
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
    background: BackgroundPaths = None,
    complete: Complete = False,
    split: SplitOption = None,
    test: Annotated[
        Path | None, Option(metavar="SOURCE", help="Train on all of the source; test on this.")
    ] = None,
    seed: Seed = 0,
    snr: Annotated[
        float | None, Option(metavar="DB", min=-60, max=200, help="Test clips in pink noise at this SNR.")
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="The least confidence of an event that counts; 0.5 by default.")
    ] = None,
    finder: Annotated[bool, Option(help="Test the finder too, if there are checked stretches.")] = True,
    as_json: AsJson = False,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a method's accuracy on held-out tokens.

    With checked stretches, also measure how well the sounds are found in them.
    """
    if split and test:
        raise UsageError("give --split or --test, not both")
    if threshold is not None and not 0 <= threshold <= 1:  # the option's range lets NaN through
        raise UsageError("--threshold takes a number from 0 to 1")
    chosen_method = make_method(method, parse_assignments(settings))
    refuse_existing_report(output, overwrite)
    from ..evaluation.evaluate import evaluate as evaluate_clips
    from ..methods.finder.event_test import CLIPS_ONLY, FOR_CLIPS
    from ..methods.finder.finder import THRESHOLD

    with reporting_skipped() as problems:
        with progress_bar() as progress:
            data = load_with_notes(source, problems, progress.part(0, 0.15), background, complete)
            test_data = None
            if test:
                test_data = load_with_notes(test, problems, progress.part(0.15, _LOADING_END), complete=complete)
            tested = data if test_data is None else test_data
            tests_events = finder and snr is None and bool(tested.checked)
            if threshold is not None and not tests_events:
                raise UsageError(
                    "--threshold is for events: it needs checked stretches, and no --snr or --no-finder"
                )
            has_clips = len(data.classes) > 1 and bool(tested.classes)

            run = None
            clips_end = _LOADING_END
            if has_clips or not tests_events:
                clips_end = _CLIPS_END if tests_events else 1
                on_clips = progress.part(_LOADING_END, clips_end)
                run = evaluate_clips(
                    data, chosen_method, split, test_data, seed, progress=on_clips, snr=snr, skip_bad=True
                )
                problems += run.problems
            events = None
            if tests_events:
                on_events = progress.part(clips_end, 1)
                events = _test_events(data, chosen_method, test_data, on_events, may_fail=run is not None)
                problems += events.problems if events else ()

        notes = [*(events.cautions() if events else ()), *(run.notes if run else ())]
        if events is None:
            notes.append(FOR_CLIPS if tested.checked else f"{CLIPS_ONLY} {_COMPLETE_HINT}")
        say(*dict.fromkeys(notes))
        threshold = THRESHOLD if threshold is None else threshold
        _print_results(run, events, threshold, as_json)
        if output:
            _save_report(run, events, threshold, output, overwrite)


def _test_events(
    data: "Dataset", method: "Method", test: "Dataset | None", progress: Progress, may_fail: bool
) -> "EventTest | None":
    """Test the finder. If the sounds do not allow that and it `may_fail`, say why and return None."""
    from ..evaluation.events import NoEventTest, evaluate_finder

    try:
        return evaluate_finder(data, method, test, skip_bad=True, progress=progress)
    except NoEventTest as error:
        if not may_fail:
            raise
        say(str(error))
        return None


def _print_results(run: "Run | None", events: "EventTest | None", threshold: float, as_json: bool) -> None:
    if as_json:
        summary = run.summary() if run else {}
        summary["events"] = events.summary(threshold) if events else None
        print(json.dumps(summary))
        return
    if events:
        _print_events(events, threshold)
    if events and run:
        print("\nOn cut clips:")
    if run:
        _print_accuracy(run)
        _print_class_table(run)


def _save_report(
    run: "Run | None", events: "EventTest | None", threshold: float, folder: Path, overwrite: bool
) -> None:
    from ..evaluation.reports.of_events import event_report
    from ..evaluation.reports.of_runs import run_report
    from ..evaluation.reports.saving import save_report

    if run:
        report = run_report(run, events, threshold)
    else:
        assert events is not None
        report = event_report(events, threshold)
    say(f"Wrote {save_report(report, folder, overwrite)}.")


def _print_events(events: "EventTest", threshold: float) -> None:
    """Print the pooled event figures, and then a table of each class's."""
    print(event_headline(events, threshold))
    print()
    rows = []
    for label, score in events.class_scores(threshold).items():
        percentages = [f"{share:.1%}" for share in (score.precision, score.recall, score.f1)]
        counts = [score.true, score.true - score.hits, score.found - score.hits]
        rows.append([label, *percentages, f"{score.false_alarms_an_hour:.1f}", *counts])
    print_table(["class", "precision", "recall", "F1", "false an hour", "events", "missed", "false"], rows)


def _print_accuracy(run: "Run") -> None:
    """Print a run's accuracy and set-up, which head its table of classes."""
    low, high = run.interval
    tokens = describe_tokens(run.tokens, run.synthetic)
    noise = "" if run.snr is None else f", in pink noise at {run.snr:g} dB SNR"
    print(
        f"Accuracy {run.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) on {tokens}; "
        f"balanced {run.balanced_accuracy:.1%}"
    )
    print(
        f"Method {run.method}, split: {run.split}{noise}. Rows are true classes; numbered columns are predictions."
    )
    print()


def _print_class_table(run: "Run") -> None:
    """Print each class's precision, recall and F1, beside its row of the confusion matrix."""
    figures = run.figures
    confusion = run.confusion
    numbers = [str(index + 1) for index in range(len(run.classes))]
    rows = []
    for index, label in enumerate(run.classes):
        percentages = [f"{values[index]:.1%}" for values in (figures.precision, figures.recall, figures.f1)]
        counts = [str(count) if count else "." for count in confusion[index]]
        rows.append([f"{numbers[index]:>2} {label}", *percentages, *counts])
    print_table(["class", "precision", "recall", "F1", *numbers], rows)
