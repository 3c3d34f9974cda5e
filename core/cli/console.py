"""Printing for the commands. Results go to stdout; progress and messages go to stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from ..common.progress import Progress

_NUMBER_CHARACTERS = frozenset("0123456789.,%-e")


def say(*messages: str) -> None:
    """Print each message on a line of its own on stderr."""
    for message in messages:
        print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a `Progress` that draws a bar if stderr is a terminal, and otherwise draws nothing."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        task = bar.add_task("", total=1)
        yield Progress(lambda fraction, text: bar.update(task, completed=fraction, description=text))


@contextmanager
def reporting_skipped() -> Iterator[list[str]]:
    """Yield a list for messages about skipped inputs. If there are any at the end, print them and exit with 1."""
    problems: list[str] = []
    try:
        yield problems
    finally:
        for problem in dict.fromkeys(problems):
            say(f"Skipped {problem}")
    if problems:
        raise typer.Exit(1)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table on stdout, with columns of numbers aligned to the right and the others to the left."""
    lines = [list(header)]
    for row in rows:
        lines.append([str(cell) for cell in row])
    columns = [_aligned(column) for column in zip(*lines, strict=True)]
    for cells in zip(*columns, strict=True):
        print("  ".join(cells).rstrip())


def _aligned(column: Sequence[str]) -> list[str]:
    """Pad the cells of a column, of which the first is its heading, to one width."""
    width = max(len(cell) for cell in column)
    holds_numbers = all(_NUMBER_CHARACTERS.issuperset(cell) for cell in column[1:])
    if holds_numbers:
        return [cell.rjust(width) for cell in column]
    return [cell.ljust(width) for cell in column]
