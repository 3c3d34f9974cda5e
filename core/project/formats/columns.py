"""Recognising a table's columns by the names that other programs and data sets give them."""

import re
from collections.abc import Iterable
from itertools import chain, product
from typing import NamedTuple

from ...common.errors import EarmarkError
from ...common.words import listed
from .numbers import is_number
from .tables import NOTE_COLUMNS, Table, column_key


def _time_names(*words: str) -> tuple[str, ...]:
    """Return each word with and without "time", and with each way of writing the unit of seconds."""
    parts = product(words, (" time", ""), ("", " (s)", " sec", " secs", " seconds"))
    return tuple("".join(name) for name in parts)


def _keys(*groups: Iterable[str]) -> frozenset[str]:
    """Return the column keys of all the names in the groups."""
    return frozenset(column_key(name) for name in chain(*groups))


# The names that a column may have in each role, in order of preference.
_LABEL_NAMES = (
    "label", "event_label", "category", "annotation", "species", "common name", "tags", "class", "sound type",
    "call type", "type", "text", "name",
)  # fmt: skip
_NUMBER_NAMES = {
    "start": _time_names("begin", "start", "onset", "tmin", "xmin", "from"),
    "end": _time_names("end", "offset", "stop", "tmax", "xmax", "to"),
    "duration": _time_names("duration", "length", "delta"),
    "channel": ("channel",),
    "low": ("low freq (Hz)", "low", "low (Hz)"),
    "high": ("high freq (Hz)", "high", "high (Hz)"),
    "file_offset": ("file offset (s)",),
}
_TEXT_NAMES = {
    "file": ("file", "filename", "path", "file path", "slice_file_name", "begin path", "begin file"),
    "group": ("group", "src_file", "fsID"),
    "fold": ("fold",),
    "note": NOTE_COLUMNS,
    "proposal": ("proposal",),
    "status": ("status",),
}
_PERSON_NAMES = ("analyst", "annotator", "observer", "user", "author")

_START_KEYS = _keys(_NUMBER_NAMES["start"])
_END_OR_DURATION_KEYS = _keys(_NUMBER_NAMES["end"], _NUMBER_NAMES["duration"])
_FILE_KEYS = _keys(_TEXT_NAMES["file"])
_LABEL_KEYS = _keys(_LABEL_NAMES)
# These columns are not offered as the label's column.
_NEVER_LABEL_KEYS = _keys(*_NUMBER_NAMES.values(), _TEXT_NAMES["file"], ("selection", "view"))
# These are offered, but are never picked by default.
_UNLIKELY_LABEL_KEYS = _keys(*_TEXT_NAMES.values(), _PERSON_NAMES, ("end file", "end path"))

_TIME_IN_OTHER_UNITS = re.compile(
    r"^(start|begin|onset|end|stop|offset)[\W_]*(ms|samples?|frames?|min\w*)\W*$", re.IGNORECASE
)


class NumberColumns(NamedTuple):
    """The index of each column that holds numbers, or None where the table has no such column."""

    start: int | None
    end: int | None
    duration: int | None
    channel: int | None
    low: int | None
    high: int | None
    file_offset: int | None


class TextColumns(NamedTuple):
    """The index of each column that holds text, other than the label, or None where the table has none."""

    file: int | None
    group: int | None
    fold: int | None
    note: int | None
    proposal: int | None
    status: int | None


def is_header(keys: set[str], label_name: str = "") -> bool:
    """Return whether a row names the columns of either a time span, or a file and a label.

    `keys` are the row's cells after `column_key`. `label_name` is another heading to accept for the label.
    """
    if keys & _START_KEYS and keys & _END_OR_DURATION_KEYS:
        return True
    label_keys = _LABEL_KEYS | {column_key(label_name or "label")}
    return bool(keys & _FILE_KEYS and keys & label_keys)


def require_times_in_seconds(table: Table) -> None:
    """Raise if the table's only times are in another unit, such as milliseconds or samples."""
    in_other_units = [name for name in table.header if _TIME_IN_OTHER_UNITS.search(name)]
    if not in_other_units:
        return
    if table.column(*_NUMBER_NAMES["start"]) is None and table.column(*_NUMBER_NAMES["end"]) is None:
        raise EarmarkError(
            f"has times in {listed(in_other_units)}; name those columns 'start' and 'end', in seconds"
        )


def number_columns(table: Table) -> NumberColumns:
    """Find the columns of numbers. A duration is used only where there is a start and no end."""
    columns = NumberColumns(**{role: table.column(*names) for role, names in _NUMBER_NAMES.items()})
    if table.column("slice_file_name") is not None:
        # UrbanSound8K's times are in the recording that a clip was cut from, not in the clip.
        columns = columns._replace(start=None, end=None)
    if columns.start is None or columns.end is not None:
        columns = columns._replace(duration=None)
    return columns


def text_columns(table: Table) -> TextColumns:
    """Find the columns of text other than the label."""
    return TextColumns(**{role: table.column(*names) for role, names in _TEXT_NAMES.items()})


def label_choices(table: Table) -> tuple[str, ...]:
    """Return the names of the columns from which the label could be taken."""
    return tuple(name for name in table.header if name and column_key(name) not in _NEVER_LABEL_KEYS)


def label_column(table: Table, name: str = "") -> int | None:
    """Return the index of the label's column: the one called `name`, or the likeliest if no name is given."""
    if not name:
        return _likeliest_label_column(table)
    column = table.column(name)
    if column is None:
        raise EarmarkError(f"has no column '{name}'; its columns are {listed(label_choices(table), most=20)}")
    return column


def _likeliest_label_column(table: Table) -> int | None:
    """Return the first filled column that has a usual name for labels, or else the first column of words."""
    found = [table.column(name) for name in _LABEL_NAMES]
    usual = [column for column in found if column is not None]
    named_label = table.column("label")
    if named_label is not None:
        return named_label  # even if it is empty, which means that the tokens have no labels
    for column in usual:
        if any(line.cell(column) for line in table.lines):
            return column
    for name in label_choices(table):
        column = table.header.index(name)
        if column_key(name) not in _UNLIKELY_LABEL_KEYS and _has_words(table, column):
            return column
    return usual[0] if usual else None


def _has_words(table: Table, column: int) -> bool:
    cells = (line.cell(column) for line in table.lines)
    return any(cell[:1].isalpha() and not is_number(cell) for cell in cells)
