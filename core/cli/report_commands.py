"""Commands that compare methods, sweep settings and repeat the papers' studies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..common.errors import UsageError
from ..methods.registry import DEFAULT_METHOD, make_method
from .console import print_table, progress_bar, say, skipping
from .model_commands import SplitOption, load
from .options import (
    Assignments,
    MethodName,
    OutputFolder,
    Overwrite,
    ReportFolder,
    Seed,
    Source,
    assigned,
    refuse_report,
)

if TYPE_CHECKING:
    from ..evaluation.reports.parts import Report


def study(
    name: Annotated[Literal["woodard", "cowling"], Argument(help="Which paper to repeat.")],
    source: Source,
    output: OutputFolder,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Repeat a paper's experiments; writes report.html and CSV tables."""
    from ..evaluation.studies.registry import run_study

    refuse_report(output, overwrite)
    with skipping() as problems:
        with progress_bar() as progress:
            loaded = load(source, problems, progress.part(0, 0.05))
            report = run_study(name, loaded.tokens, seed, loaded.cache, problems, progress.part(0.05, 1))
        _deliver(report, 1, output, overwrite)


def compare(
    source: Source,
    split: SplitOption = None,
    seed: Seed = 0,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Rank every method on one split, with McNemar's test against the best."""
    from ..evaluation.compare import compare_methods
    from ..evaluation.reports.of_runs import comparison_report

    refuse_report(output, overwrite)
    with skipping() as problems:
        with progress_bar() as progress:
            loaded = load(source, problems, progress.part(0, 0.05))
            runs = list(compare_methods(loaded.tokens, split, None, seed, loaded.cache, progress.part(0.05, 1)))
        problems += runs[0].problems

        _deliver(comparison_report(runs), 1, output, overwrite)


def sweep(
    source: Source,
    over: Annotated[list[str], Option(metavar="NAME=VALUES", help="Once or twice, as in states=1-5,10.")],
    method: MethodName = DEFAULT_METHOD,
    settings: Assignments = None,
    seed: Seed = 0,
    output: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Try values of one or two settings, and test the winner on other tokens."""
    from ..evaluation.compare import parse_values, sweep

    chosen, values = (
        make_method(method, assigned(settings)),
        {name: parse_values(text) for name, text in assigned(over).items()},
    )
    if len(values) < len(over):
        raise UsageError("give each setting one --over, with all of its values")
    refuse_report(output, overwrite)
    with skipping() as problems:
        with progress_bar() as progress:
            loaded = load(source, problems, progress.part(0, 0.05))
            report, winner = sweep(loaded.tokens, chosen, values, seed, loaded.cache, progress.part(0.05, 1))
        problems += winner.problems
        _deliver(report, 2, output, overwrite)


def _deliver(report: "Report", printed: int, output: Path | None, overwrite: bool) -> None:
    from ..evaluation.reports.parts import cell_text
    from ..evaluation.reports.saving import save_report

    for part in report.parts[:printed]:
        header, *rows = ([cell_text(cell) for cell in row] for row in part.table())
        print(part.title)
        print_table(header, rows)
        print(part.note)
    if output:
        say(f"Wrote {save_report(report, output, overwrite)}.")
