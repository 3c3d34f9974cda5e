"""A token as a file describes it, before its audio has been looked at."""

from typing import NamedTuple

from ...dataset.token import Status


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
