"""Commands that evaluate, train and use models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from ..common.errors import UsageError
from ..methods.registry import DEFAULT_METHOD, METHODS, make_method, recipe_of
from .console import print_table, progress_bar, reporting_skipped, say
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
    from pydantic.fields import FieldInfo

    from ..evaluation.run import Run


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
        float | None, Option(metavar="DB", min=-60, max=200, help="Test in pink noise at this SNR.")
    ] = None,
    as_json: AsJson = False,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a method's accuracy on held-out tokens."""
    if split and test:
        raise UsageError("give --split or --test, not both")
    chosen_method = make_method(method, parse_assignments(settings))
    refuse_existing_report(output, overwrite)
    from ..evaluation.evaluate import evaluate as evaluate_method

    with reporting_skipped() as problems:
        with progress_bar() as progress:
            data = load_with_notes(source, problems, progress.part(0, 0.15), background, complete)
            test_tokens = None
            if test:
                test_tokens = load_with_notes(test, problems, progress.part(0.15, 0.2)).tokens
            run = evaluate_method(
                data,
                chosen_method,
                split=split,
                test=test_tokens,
                seed=seed,
                progress=progress.part(0.2, 1),
                snr=snr,
                skip_bad=True,
            )
        problems += run.problems
        say(*run.notes)
        if as_json:
            print(json.dumps(run.summary()))
        else:
            _print_accuracy(run)
            _print_class_table(run)
        if output:
            page = run.save_report(output, overwrite)
            say(f"Wrote {page}.")


def _print_accuracy(run: "Run") -> None:
    """Print a run's accuracy and set-up, which head its table of classes."""
    low, high = run.interval
    tokens = _describe_tokens(run.tokens, run.synthetic)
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


def _describe_tokens(count: int, synthetic: bool) -> str:
    """Return a phrase such as "1,200 tokens" or "60 synthetic tokens"."""
    if synthetic:
        return f"{count:,} synthetic tokens"
    return f"{count:,} tokens"


def train(
    source: SourcePath,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
    background: BackgroundPaths = None,
    complete: Complete = False,
    finder: Annotated[
        bool, Option(help="Learn to find the classes in recordings too. Clips do not need it.")
    ] = True,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on every labelled token."""
    chosen_method = make_method(method, parse_assignments(settings))
    from ..common.files import refuse_existing, refuse_input
    from ..methods.model_file import save_model
    from ..methods.training import train as train_model

    if not overwrite:
        refuse_existing(output)
    with reporting_skipped() as problems:
        with progress_bar() as progress:
            data = load_with_notes(source, problems, progress.part(0, 0.2), background, complete)
            model = train_model(data, chosen_method, finder=finder, skip_bad=True, progress=progress.part(0.2, 1))
        problems += model.problems
        audio_paths = {token.recording.path for token in data.tokens}
        audio_paths |= {stretch.recording.path for stretch in data.checked}
        refuse_input(output, [source, *audio_paths])
        save_model(model, output, overwrite)
        tokens = _describe_tokens(model.tokens, model.synthetic)
        say(
            f"Trained {method} on {tokens} of {len(model.classes)} classes, "
            f"at {model.method.rate:,} Hz; wrote {output}."
        )
        say(*model.cautions())


def classify(
    model: Annotated[Path, Argument(help="A model file.")],
    paths: Annotated[list[Path], Argument(help="Audio files and folders. Each file is one sound.")],
) -> None:
    """Classify files; prints CSV: file,label,best,confidence."""
    from ..methods.classifying import classify_files
    from ..methods.model_file import load_model
    from ..project.folders import expand_folders
    from ..project.formats.tables import csv_text

    loaded_model = load_model(model)
    say(*loaded_model.cautions())
    print("file,label,best,confidence")
    with reporting_skipped() as problems, progress_bar() as progress:
        files = expand_folders(paths, problems)
        for name, prediction in classify_files(loaded_model, files, problems, progress):
            row = [name, prediction.label, prediction.best, round(prediction.confidence, 4)]
            print(csv_text([row]), end="")


def methods(name: Annotated[str | None, Argument(help="Show this method's settings.")] = None) -> None:
    """List the methods, or one method's settings."""
    if name is None:
        _print_methods()
    else:
        _print_settings(name)


def _print_methods() -> None:
    """Print each method's name and summary."""
    for name in METHODS:
        heading = f"{name} (default)" if name == DEFAULT_METHOD else name
        _print_entry(heading, recipe_of(name).summary)


def _print_settings(method_name: str) -> None:
    """Print a method's settings, with their defaults and allowed values, and then its presets."""
    settings = make_method(method_name).settings
    for name, field in type(settings).model_fields.items():
        heading = f"{name}={field.default}"
        allowed = _allowed_values(field)
        if allowed:
            heading += f"  ({allowed})"
        _print_entry(heading, field.description)
    for preset, values in recipe_of(method_name).presets.items():
        assignments = " ".join(f"{name}={value}" for name, value in values.items())
        _print_entry(f"preset={preset}", assignments)


def _allowed_values(field: "FieldInfo") -> str:
    """Describe a setting's choices, or its range if it is a number. The text is empty if it has neither."""
    from ..common.settings import hints

    if field.annotation in (int, float):
        hint = hints(field)
        return f"{hint.low:g} to {hint.high:g} {hint.unit}".strip()
    return "|".join(str(choice) for choice in get_args(field.annotation))


def _print_entry(heading: str, description: str | None) -> None:
    """Print a heading, with its description indented below it."""
    print(f"{heading}\n    {description}")
