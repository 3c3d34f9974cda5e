"""Tokens as a file describes them, before their audio has been looked at."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ...common.errors import EarmarkError
from ...dataset.token import Status, Token

Row = TypeVar("Row")


class Entry(NamedTuple):
    """One token as a label file or manifest describes it. Times are in seconds and frequencies in Hz."""

    label: str = ""
    start: float | None = None
    """None means the start of the audio file."""
    end: float | None = None
    """None means the end of the audio file. An end that equals the start marks a point in time."""
    channel: int | None = None
    """Counted from 0."""
    low: float | None = None
    high: float | None = None
    group: str = ""
    fold: str = ""
    note: str = ""
    status: Status = ""
    proposal: str = ""
    file: str = ""
    """The audio file's name as it is written in the row, if the format has one."""
    line: int = 0
    """The row's line number, counted from 1, or 0 if it is not known."""


class Labels(NamedTuple):
    """The contents of one label file or manifest."""

    kind: str
    """The format: "CSV", "Raven", "Audacity", "DCASE" or "TextGrid"."""
    entries: list[Entry]
    problems: list[str]
    """A message for each row that was skipped."""
    columns: tuple[str, ...] = ()
    """The columns or tiers from which the label could be taken."""
    column: str = ""
    """The column or tier from which it was taken."""


def token_entry(token: Token) -> Entry:
    """Return an entry with every field that it has in common with the token."""
    shared = {name: getattr(token, name) for name in Entry._fields if name in Token._fields}
    return Entry(**shared)


def read_entries(read_row: Callable[[Row], Entry], rows: Iterable[Row]) -> tuple[list[Entry], list[str]]:
    """Return the entries of the rows that can be read, and an error message for each of the others."""
    entries = []
    problems = []
    for row in rows:
        try:
            entries.append(read_row(row))
        except EarmarkError as error:
            problems.append(str(error))
    return entries, problems
