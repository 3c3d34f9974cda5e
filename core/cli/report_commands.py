"""Commands that compare methods, sweep settings and repeat the papers' studies."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..common.errors import UsageError
from ..common.progress import Progress
from ..methods.registry import DEFAULT_METHOD, make_method
from .console import print_table, progress_bar, reporting_skipped, say
from .loading import load_with_notes
from .options import (
    Assignments,
    MethodName,
    OutputFolder,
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
    from ..evaluation.reports.parts import Part, Report

_LOADING_SHARE = 0.05  # of the progress bar


def study(
    name: Annotated[Literal["woodard", "cowling"], Argument(help="Which paper to repeat.")],
    source: SourcePath,
    output: OutputFolder,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Repeat a paper's experiments; writes report.html and CSV tables."""
    from ..evaluation.studies.registry import run_study

    def experiment(data: "Dataset", problems: list[str], progress: Progress) -> "Report":
        report = run_study(name, data, seed=seed, progress=progress, skip_bad=True)
        problems += report.problems
        return report

    _run_experiment(experiment, source, output, overwrite, printed_parts=1)


def compare(
    source: SourcePath,
    split: SplitOption = None,
    seed: Seed = 0,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Rank every method on one split.

    McNemar's test says whether each differs from the best.
    """
    from ..evaluation.compare import compare_methods
    from ..evaluation.reports.of_runs import comparison_report

    def experiment(data: "Dataset", problems: list[str], progress: Progress) -> "Report":
        runs = list(compare_methods(data, split=split, seed=seed, progress=progress, skip_bad=True))
        problems += runs[0].problems
        return comparison_report(runs)

    _run_experiment(experiment, source, output, overwrite, printed_parts=1)


def sweep(
    source: SourcePath,
    over: Annotated[list[str], Option(metavar="NAME=VALUES", help="Once or twice, as in states=1-5,10.")],
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
    seed: Seed = 0,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Try values of one or two settings, and test the winner on other tokens."""
    from ..evaluation.compare import parse_values
    from ..evaluation.compare import sweep as sweep_settings

    chosen_method = make_method(method, parse_assignments(settings))
    values = {name: parse_values(text) for name, text in parse_assignments(over).items()}
    if len(values) < len(over):
        raise UsageError("give each setting one --over, with all of its values")

    def experiment(data: "Dataset", problems: list[str], progress: Progress) -> "Report":
        report, winner = sweep_settings(data, chosen_method, values, seed=seed, progress=progress, skip_bad=True)
        problems += winner.problems
        return report

    _run_experiment(experiment, source, output, overwrite, printed_parts=2)


def _run_experiment(
    experiment: Callable[["Dataset", list[str], Progress], "Report"],
    source: Path,
    output: Path | None,
    overwrite: bool,
    *,
    printed_parts: int,
) -> None:
    """Load the source, run an experiment on it, and print the first parts of the experiment's report.

    The experiment adds any inputs that it skips to the list that it is given. The whole report is saved in the
    folder `output`, if there is one.
    """
    from ..evaluation.reports.saving import save_report

    refuse_existing_report(output, overwrite)
    with reporting_skipped() as problems:
        with progress_bar() as progress:
            data = load_with_notes(source, problems, progress.part(0, _LOADING_SHARE))
            report = experiment(data, problems, progress.part(_LOADING_SHARE, 1))
        for part in report.parts[:printed_parts]:
            _print_part(part)
        if output:
            page = save_report(report, output, overwrite)
            say(f"Wrote {page}.")


def _print_part(part: "Part") -> None:
    """Print one part of a report as a table, between its title and its note."""
    from ..evaluation.reports.parts import cell_text

    lines = []
    for row in part.table():
        lines.append([cell_text(cell) for cell in row])
    header, *rows = lines
    print(part.title)
    print_table(header, rows)
    print(part.note)
