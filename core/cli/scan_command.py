"""The command that finds, and names, the sounds in long recordings."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..common.errors import UsageError
from .console import progress_bar, say, skipping
from .options import Assignments, Overwrite, assigned

if TYPE_CHECKING:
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
    """Find sounds; writes CSV: file,start,end,label,best,confidence.

    --set takes the detector's sensitivity, low, high, shortest, longest and gap.
    """
    if (kind != "csv" and not output) or (continuous and not model):
        raise UsageError(
            "--continuous needs --model" if continuous and not model else f"--format {kind} needs -o FOLDER"
        )
    from ..common.files import refuse_existing, refuse_input
    from ..dataset.cache import FeatureCache
    from ..dsp.detector import DetectorSettings
    from ..methods.model_file import load_model
    from ..project.folders import expand_folders
    from ..stream.scan import scan

    loaded = load_model(model) if model else None
    detector = (loaded.listening.detector if loaded else DetectorSettings()).changed(**assigned(settings))
    if loaded:
        say(*loaded.cautions())
        say(
            *["This model's sounds are steady: --continuous may suit them better."]
            * (loaded.listening.steady and not continuous)
        )
    if output and kind == "csv" and not overwrite:
        refuse_existing(output)
    journal_file = output and output.absolute().with_name(f".{output.absolute().name}.resume")
    journal, kept = FeatureCache(journal_file, memory_bytes=0), []

    def keeping(scans: Iterable["Scanned"]) -> Iterator["Scanned"]:
        for scanned in scans:
            if loaded and scanned.recording.rate < loaded.method.rate:
                say(
                    f"{scanned.recording.name}: lacks part of the band that the model learnt at {loaded.method.rate:,} Hz."
                )
            kept.extend([scanned] * score)
            yield scanned

    with skipping() as problems:
        files = expand_folders(paths, problems)
        refuse_input(output, [*files, model])
        with progress_bar() as progress:
            _write(
                keeping(scan(files, loaded, problems, progress, detector, continuous, journal)),
                kind,
                output,
                overwrite,
                problems,
            )
        journal.close()
        if journal_file:
            journal_file.unlink(missing_ok=True)
        if score:
            _score(kept, loaded is not None, problems)


def _write(
    scans: Iterable["Scanned"],
    kind: Literal["csv", "raven", "audacity"],
    output: Path | None,
    overwrite: bool,
    problems: list[str],
) -> None:
    from ..project.formats.tables import csv_text
    from ..stream.review import export_finds
    from ..stream.scan import COLUMNS

    if output:
        problems += export_finds(scans, kind, output, overwrite).problems
        return
    print(csv_text([COLUMNS]), end="")
    for scanned in scans:
        print(csv_text(scanned.rows()), end="", flush=True)


def _score(scans: list["Scanned"], by_class: bool, problems: list[str]) -> None:
    from ..evaluation.events import score_events
    from ..stream.review import reference_tokens

    pairs = reference_tokens(scans, None, problems)
    score = score_events(((scan.recording.duration, true, scan.tokens()) for scan, true in pairs), by_class)
    say(score.summary() if pairs else "No recording has a label file beside it, so there is nothing to score.")
