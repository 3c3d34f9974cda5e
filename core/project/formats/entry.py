"""Tokens as a file describes them, before their audio has been looked at."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ...common.errors import EarmarkError
from ...dataset.token import Status, Token

T = TypeVar("T")


class Entry(NamedTuple):
    label: str = ""
    start: float | None = None
    end: float | None = None
    """None is the start or the end of the file. Equal times mark a point."""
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
    """The audio file, as written, if the format names it."""
    line: int = 0


def token_entry(token: Token) -> Entry:
    return Entry(**{name: getattr(token, name) for name in Entry._fields if name in Token._fields})


class Labels(NamedTuple):
    """What one label file or manifest holds."""

    kind: str
    entries: list[Entry]
    problems: list[str]
    """Rows that were skipped, and why."""
    columns: tuple[str, ...] = ()
    """The columns or tiers from which the label could be taken."""
    column: str = ""


def each_entry(read: Callable[[T], Entry], rows: Iterable[T]) -> tuple[list[Entry], list[str]]:
    """A bad row spoils no other."""
    entries, problems = [], []
    for row in rows:
        try:
            entries.append(read(row))
        except EarmarkError as error:
            problems.append(str(error))
    return entries, problems
