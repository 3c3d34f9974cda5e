"""Manifests: a table with a row for each token."""

from typing import get_args

from ...common.errors import EarmarkError
from ...dataset.token import Status, clean_label
from .entry import Entry
from .tables import Line, Numbers, Table, column_key, find_table, unguard

FILE_COLUMNS = ("file", "filename", "path", "file path", "slice_file_name")
LABEL_COLUMNS = ("label", "event_label", "category", "class")
_NUMBERS = {
    "start": ("start", "onset", "start time", "start (s)", "begin"),
    "end": ("end", "offset", "end time", "end (s)", "stop"),
    "channel": ("channel",),
    "low": ("low", "low (Hz)"),
    "high": ("high", "high (Hz)"),
}
_TEXTS = {
    "file": FILE_COLUMNS,
    "group": ("group", "src_file", "fsID"),
    "fold": ("fold",),
    "note": ("note", "notes"),
    "proposal": ("proposal",),
}


def read_manifest(text: str) -> list[Entry]:
    files, labels = set(map(column_key, FILE_COLUMNS)), set(map(column_key, LABEL_COLUMNS))
    table = find_table(text, lambda keys: bool(keys & files and keys & labels))
    if table is None:
        raise EarmarkError("is not a manifest: no header row has the columns 'file' and 'label'")
    return table_entries(table, table.column(*LABEL_COLUMNS))


def table_entries(table: Table, label_column: int | None) -> list[Entry]:
    numeric = {name: table.column(*aliases) for name, aliases in _NUMBERS.items()}
    if table.column("slice_file_name") is not None:  # UrbanSound8K's times are in the source, not the clip
        numeric["start"] = numeric["end"] = None
    textual = {name: table.column(*aliases) for name, aliases in _TEXTS.items()}
    status_column = table.column("status")
    numbers = Numbers(line.cell(column) for line in table.lines for column in numeric.values())
    entries = []
    for line in table.lines:
        start, end, channel, low, high = (numbers.read(line, column, name) for name, column in numeric.items())
        status: Status = next((s for s in get_args(Status) if s == line.cell(status_column).casefold()), "")
        file, group, fold, note, proposal = (unguard(line.cell(column)) for column in textual.values())
        label = clean_label(unguard(line.cell(label_column)))
        channel = channel_index(line, channel)
        entries.append(
            Entry(label, start, end, channel, low, high, group, fold, note, status, proposal, file, line.number)
        )
    return entries


def channel_index(line: Line, channel: float | None) -> int | None:
    if channel is not None and (channel < 1 or channel % 1):
        raise EarmarkError(f"line {line.number}: channel {channel:g} does not exist; channels count from 1")
    return None if channel is None else int(channel) - 1
