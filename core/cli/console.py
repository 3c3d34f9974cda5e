"""Results go to stdout; progress and messages go to stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from ..common.progress import Progress


def say(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.TimeRemainingColumn()
    with rich.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=1)
        yield Progress(lambda done, text: bar.update(task, completed=done, description=text))


@contextmanager
def skipping() -> Iterator[list[str]]:
    """A list for the inputs that were skipped. They are named at the end, and the exit code is then 1."""
    problems: list[str] = []
    try:
        yield problems
    finally:
        say(*(f"Skipped {problem}" for problem in dict.fromkeys(problems)))
    if problems:
        raise typer.Exit(1)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of figures are flush right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    columns = list(zip(*lines, strict=True))
    sides = [">" if all(not cell.strip("0123456789.,%-e") for cell in column[1:]) else "<" for column in columns]
    styles = [f"{side}{max(map(len, column))}" for side, column in zip(sides, columns, strict=True)]
    for line in lines:
        print("  ".join(map(format, line, styles)).rstrip())
