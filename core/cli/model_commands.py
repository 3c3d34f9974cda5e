"""Commands that evaluate, train and use models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Option

from ..common.errors import UsageError
from ..methods.registry import DEFAULT_METHOD, METHODS, make_method, method_type
from .console import print_table, progress_bar, say, skipping
from .options import (
    AsJson,
    Assignments,
    MethodName,
    Overwrite,
    ReportFolder,
    Seed,
    Source,
    assigned,
    refuse_report,
)

if TYPE_CHECKING:
    from ..common.progress import Progress
    from ..evaluation.run import Run
    from ..project import sources

SplitOption = Annotated[
    Literal["folds", "groups", "holdout", "jackknife"] | None,
    Option(help="By default the source's own folds, or else five folds of whole groups."),
]


def load(path: Path, problems: list[str], progress: "Progress") -> "sources.Source":
    from ..project.sources import load_source

    source = load_source(path, progress)
    problems += source.problems
    say(*source.notes)
    return source


def evaluate(
    source: Source,
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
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
    chosen = make_method(method, assigned(settings))
    refuse_report(output, overwrite)
    from ..evaluation.evaluate import evaluate

    with skipping() as problems:
        with progress_bar() as progress:
            loaded = load(source, problems, progress.part(0, 0.15))
            tested = load(test, problems, progress.part(0.15, 0.2)).tokens if test else None
            run = evaluate(loaded.tokens, chosen, split, tested, seed, loaded.cache, progress.part(0.2, 1), snr)
        problems += run.problems
        say(*run.notes)
        if as_json:
            print(json.dumps(run.summary()))
        else:
            _print_run(run)
        if output:
            from ..evaluation.reports.of_runs import run_report
            from ..evaluation.reports.saving import save_report

            say(f"Wrote {save_report(run_report(run), output, overwrite)}.")


def _print_run(run: "Run") -> None:
    (low, high), noise = run.interval, "" if run.snr is None else f", in pink noise at {run.snr:g} dB SNR"
    print(
        f"Accuracy {run.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) on {run.tokens:,} "
        f"{'synthetic ' * run.synthetic}tokens; balanced {run.balanced_accuracy:.1%}"
    )
    print(
        f"Method {run.method}, split: {run.split}{noise}. Rows are true classes; numbered columns are predictions.\n"
    )
    numbers = [str(number + 1) for number in range(len(run.classes))]
    rows = [
        [f"{number:>2} {label}", *(f"{value:.1%}" for value in figures), *(count or "." for count in counts)]
        for number, label, counts, *figures in zip(
            numbers, run.classes, run.confusion, *run.figures[:3], strict=True
        )
    ]
    print_table(["class", "precision", "recall", "F1", *numbers], rows)


def train(
    source: Source,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on every labelled token."""
    chosen = make_method(method, assigned(settings))
    from ..common.files import refuse_existing, refuse_input
    from ..methods.model_file import save_model
    from ..methods.training import train

    if not overwrite:
        refuse_existing(output)
    with skipping() as problems:
        with progress_bar() as progress:
            loaded = load(source, problems, progress.part(0, 0.2))
            model = train(loaded.tokens, chosen, loaded.cache, problems, progress.part(0.2, 1))
        refuse_input(output, [source, *{token.recording.path for token in loaded.tokens}])
        save_model(model, output, overwrite)
        tokens = f"{model.tokens:,} {'synthetic ' * model.synthetic}tokens"
        say(
            f"Trained {method} on {tokens} of {len(model.classes)} classes, at {model.method.rate:,} Hz; wrote {output}."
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

    loaded = load_model(model)
    say(*loaded.cautions())
    print("file,label,best,confidence")
    with skipping() as problems, progress_bar() as progress:
        for name, found in classify_files(loaded, expand_folders(paths, problems), problems, progress):
            print(csv_text([[name, found.label, found.best, round(found.confidence, 4)]]), end="")


def methods(name: Annotated[str | None, Argument(help="Show this method's settings.")] = None) -> None:
    """List the methods, or one method's settings."""
    if name is None:
        for listed in METHODS:
            print(f"{listed}{' (default)' * (listed == DEFAULT_METHOD)}\n    {method_type(listed).summary}")
        return
    from ..common.settings import hints

    for setting, field in method_type(name).settings_type.model_fields.items():
        hint = hints(field)
        bounds = f"{hint.low:g} to {hint.high:g} {hint.unit}".strip() if field.annotation in (int, float) else ""
        allowed = "|".join(map(str, get_args(field.annotation))) or bounds
        print(f"{setting}={field.default}{f'  ({allowed})' * bool(allowed)}\n    {field.description}")
    for preset, values in method_type(name).presets.items():
        print(f"preset={preset}\n    {' '.join(f'{setting}={value}' for setting, value in values.items())}")
