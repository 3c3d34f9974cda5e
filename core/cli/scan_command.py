"""The command that finds, and names, the sounds in long recordings."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..common.errors import UsageError
from .console import progress_bar, reporting_skipped, say
from .options import Assignments, Overwrite, parse_assignments

if TYPE_CHECKING:
    from ..methods.model import Model
    from ..stream.scan import Scanned


def scan(
    paths: Annotated[list[Path], Argument(help="Audio files and folders.")],
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Without one, sounds are only detected.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write here, and resume if interrupted.")
    ] = None,
    kind: Annotated[
        Literal["csv", "raven", "audacity"], Option("--format", help="For raven and audacity, -o is a folder.")
    ] = "csv",
    settings: Assignments = None,
    continuous: Annotated[bool, Option("--continuous", help="Classify fixed windows, for steady sounds.")] = False,
    score: Annotated[bool, Option("--score", help="Compare with the label files beside the audio.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Find the sounds in recordings, and name them with a model.

    It writes CSV: file,start,end,label,best,confidence,channel,low,high.
    --set takes the detector's sensitivity, low, high, shortest, longest and gap,
    which govern the unknown sounds.
    """
    if continuous and not model:
        raise UsageError("--continuous needs --model")
    if kind != "csv" and not output:
        raise UsageError(f"--format {kind} needs -o FOLDER")
    from ..common.files import refuse_existing, refuse_input
    from ..dataset.cache import FeatureCache
    from ..dsp.detector import DetectorSettings
    from ..methods.model_file import load_model
    from ..project.folders import expand_folders
    from ..stream.after_scan import export_finds
    from ..stream.scan import scan as scan_files

    loaded_model = load_model(model) if model else None
    detector = loaded_model.stream_settings.detector if loaded_model else DetectorSettings()
    detector = detector.changed(**parse_assignments(settings))
    if loaded_model:
        _say_cautions(loaded_model, continuous)
    if output and kind == "csv" and not overwrite:
        refuse_existing(output)
    journal_file = _journal_path(output) if output else None
    journal = FeatureCache(journal_file, memory_bytes=0)
    scans_to_score: list[Scanned] = []

    with reporting_skipped() as problems:
        files = expand_folders(paths, problems)
        refuse_input(output, [*files, model])
        with progress_bar() as progress:
            scanning = scan_files(
                files,
                loaded_model,
                skip_bad=True,
                progress=progress,
                settings=detector,
                continuous=continuous,
                journal=journal,
            )
            scans: Iterable[Scanned] = scanning
            if loaded_model:
                scans = _warn_of_low_rates(scans, loaded_model.method.rate)
            if score:
                scans = _copy_into(scans_to_score, scans)
            if output:
                report = export_finds(scans, kind, output, overwrite)
                problems += report.problems
            else:
                _print_csv(scans)
        problems += scanning.problems
        journal.close()
        if journal_file:
            journal_file.unlink(missing_ok=True)
        if score:
            _say_score(scans_to_score, by_class=loaded_model is not None, problems=problems)


def _say_cautions(model: "Model", continuous: bool) -> None:
    """Print the model's own cautions, and suggest --continuous if it would suit the model."""
    say(*model.cautions())
    if model.stream_settings.steady and not continuous:
        say("This model's sounds are steady: --continuous may suit them better.")


def _journal_path(output: Path) -> Path:
    """Return the hidden file beside `output` that keeps each finished file's result, so that a scan can resume."""
    output = output.absolute()
    return output.with_name(f".{output.name}.resume")


def _warn_of_low_rates(scans: Iterable["Scanned"], model_rate: int) -> Iterator["Scanned"]:
    """Yield each scan as it arrives, after a warning if its sample rate is below the model's."""
    for scanned in scans:
        if scanned.recording.rate < model_rate:
            say(f"{scanned.recording.name}: lacks part of the band that the model learnt at {model_rate:,} Hz.")
        yield scanned


def _copy_into(kept: list["Scanned"], scans: Iterable["Scanned"]) -> Iterator["Scanned"]:
    """Yield each scan as it arrives, and also append it to `kept`."""
    for scanned in scans:
        kept.append(scanned)
        yield scanned


def _print_csv(scans: Iterable["Scanned"]) -> None:
    """Print the header, and then each file's rows as soon as that file has been scanned."""
    from ..project.formats.tables import csv_text
    from ..stream.after_scan import CSV_HEADER, csv_rows

    print(csv_text([CSV_HEADER]), end="")
    for scanned in scans:
        print(csv_text(csv_rows(scanned)), end="", flush=True)


def _say_score(scans: list["Scanned"], by_class: bool, problems: list[str]) -> None:
    """Print how well the scans agree with the label files beside their recordings."""
    from ..methods.finder.matching import score_events
    from ..stream.after_scan import compare_with_labels

    comparisons = compare_with_labels(scans, None, problems)
    if comparisons:
        say(score_events(comparisons, by_class).summary())
    else:
        say("No recording has a label file beside it, so there is nothing to score.")
