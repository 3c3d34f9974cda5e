"""Tokens as a file describes them, before their audio has been looked at."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar

from ...common.errors import EarmarkError
from ...dataset.token import Token
from ..contents import Contents

Row = TypeVar("Row")

Status = Literal["", "unheard", "background", "proposed"]
"""The values of a file's `status` column. "proposed" marks a span that has not been accepted."""


class Entry(NamedTuple):
    """One token as a label file or manifest describes it. Times are in seconds and frequencies in Hz."""

    label: str = ""
    start: float | None = None
    """None means the start of the audio file."""
    end: float | None = None
    """None means the end of the audio file. An end that equals the start marks an instant."""
    channel: int | None = None
    """Counted from 0."""
    low: float | None = None
    high: float | None = None
    group: str = ""
    fold: str = ""
    note: str = ""
    status: Status = ""
    proposal: str = ""
    """The class that is proposed for it."""
    confidence: float | None = None
    """A model's confidence in that class."""
    file: str = ""
    """The audio file's name as it is written in the row, if the format has one."""
    line: int = 0
    """The row's line number, counted from 1, or 0 if it is not known."""


TokenRow = tuple[Token, Entry]
"""A token, beside what a file says about it."""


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


def token_entry(token: Token, contents: Contents | None = None) -> Entry:
    """Return what a file should say about a token. `contents` is its project, which knows of any proposal for it."""
    proposal = contents.proposals.get(token.id) if contents else None
    return Entry(
        label=token.label,
        start=token.start,
        end=token.start if token.is_instant else token.end,
        channel=token.channel,
        low=token.low,
        high=token.high,
        group=token.group,
        fold=token.fold,
        note=token.note,
        status=_status_of(token, contents),
        proposal=proposal.event.label if proposal else "",
        confidence=proposal.event.confidence if proposal else None,
    )


def _status_of(token: Token, contents: Contents | None) -> Status:
    if contents and contents.is_proposed_span(token.id):
        return "proposed"
    if token.is_background:
        return "background"
    if token.origin == "unheard":
        return "unheard"
    return ""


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
