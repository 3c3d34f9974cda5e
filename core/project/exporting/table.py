"""Exporting tokens as one CSV table: a manifest that Earmark can import again, followed by measurements."""

import math
from collections.abc import Sequence
from pathlib import Path

from ...common.files import readable, refuse_existing, write_bytes
from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.measurements import Measurements, level_unit, measure_all, time_of_day
from ...dataset.token import Token
from ..formats.entry import Entry, TokenRow
from ..formats.tables import csv_text

_MANIFEST_COLUMNS = "file label start end channel low high group fold note status proposal".split()
_COLUMNS = [*_MANIFEST_COLUMNS, "duration", *Measurements._fields, "level_unit", "time_of_day"]


def write_table(
    rows: Sequence[TokenRow],
    folder: Path,
    *,
    cache: FeatureCache,
    overwrite: bool,
    problems: list[str],
    progress: Progress,
) -> Path:
    """Write tokens.csv in `folder`, and return its path.

    A token that cannot be measured is named in `problems`, and its row has empty cells for the measurements.
    """
    path = folder / "tokens.csv"
    if not overwrite:
        refuse_existing(path)
    measured = measure_all([token for token, _ in rows], cache, problems, progress)
    lines = [_cells(token, entry, measured.get(token)) for token, entry in rows]
    write_bytes(path, csv_text([_COLUMNS, *lines]).encode(), overwrite)
    return path


def _cells(token: Token, entry: Entry, measurements: Measurements | None) -> list[object]:
    """Return a token's cells, in the order of the columns. None is an empty cell."""
    cells = entry._asdict()
    cells["file"] = readable(token.recording.path)
    if token.channel is not None:
        cells["channel"] = token.channel + 1  # files count channels from 1
    cells["duration"] = 0 if token.is_instant else round(token.duration, 6)
    if measurements is not None:
        for name, value in measurements._asdict().items():
            if not math.isnan(value):
                cells[name] = round(value, 2)
    cells["level_unit"] = level_unit(token.recording)
    moment = time_of_day(token)
    if moment is not None:
        cells["time_of_day"] = moment.isoformat(sep=" ", timespec="milliseconds")
    return [cells.get(column) for column in _COLUMNS]
