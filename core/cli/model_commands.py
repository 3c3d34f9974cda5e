"""Commands that train and use models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from ..common.words import counted
from ..methods.registry import DEFAULT_METHOD, METHODS, make_method, recipe_of
from .console import progress_bar, reporting_skipped, say
from .figures import describe_tokens, event_headline
from .loading import load_with_notes
from .options import (
    Assignments,
    BackgroundPaths,
    Complete,
    MethodName,
    Overwrite,
    SourcePath,
    parse_assignments,
)

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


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
        tokens = describe_tokens(model.tokens, model.synthetic)
        classes = counted(len(model.classes), "class", "classes")
        say(f"Trained {method} on {tokens} of {classes}, at {model.method.rate:,} Hz; wrote {output}.")
        say(*model.cautions())
        if model.event_test:
            say(event_headline(model.event_test, model.event_threshold), *model.event_test.cautions())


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
