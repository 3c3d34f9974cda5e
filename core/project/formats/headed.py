"""Tables with a header: manifests, Raven selection tables and DCASE's newer lists."""

from collections.abc import Iterator, Sequence
from typing import get_args

from ...common.errors import EarmarkError
from ...dataset.token import clean_label
from . import columns
from .entry import Entry, Labels, Status, read_entries
from .numbers import NumberReader, is_number
from .tables import Line, Table, find_table, tab_text, unescape_formula

_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}
_OFFSET_ROUNDING_SECONDS = 0.01  # a file offset this close to the start is the same time, rounded
_RAVEN_HEADER = (
    "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)",
    "Annotation",
)  # fmt: skip
_RAVEN_EXTRA_FIELDS = ("note", "group", "fold", "status", "proposal")


def read_headed(text: str, column: str = "") -> Labels | None:
    """Parse a table with a header, or return None if the text has no header.

    `column` names the label's column, if it is not the usual one.
    """
    table = find_table(text, lambda keys: columns.is_header(keys, column))
    if table is None:
        return None
    is_raven = table.column("begin time (s)") is not None
    columns.require_times_in_seconds(table)
    label_column = columns.label_column(table, column)
    if is_raven:
        table = _one_row_per_selection(table)
    reader = _RowReader(table, label_column, is_raven)
    entries, problems = read_entries(reader.entry, table.lines)
    return Labels(
        kind="Raven" if is_raven else "CSV",
        entries=entries,
        problems=problems,
        columns=columns.label_choices(table),
        column="" if label_column is None else table.header[label_column],
    )


def _one_row_per_selection(table: Table) -> Table:
    """Drop the rows that Raven repeats for each view. The spectrogram's row is kept, because it has the band."""
    view = table.column("view")
    selection = table.column("selection")
    identity = [selection, table.column("channel"), table.column("begin time (s)"), table.column("begin file")]
    if view is None or selection is None:
        return table
    rows: dict[tuple[str, ...], Line] = {}
    for line in table.lines:
        key = tuple(line.cell(column) for column in identity)
        if key not in rows or "spectrogram" in line.cell(view).casefold():
            rows[key] = line
    return table._replace(lines=list(rows.values()))


class _RowReader:
    """Turns the rows of one table into entries."""

    def __init__(self, table: Table, label_column: int | None, is_raven: bool) -> None:
        self._table = table
        self._is_raven = is_raven
        self._label_column = label_column
        self._number_columns = columns.number_columns(table)
        self._text_columns = columns.text_columns(table)
        self._numbers = NumberReader(self._number_cells())
        self._names_files = self._text_columns.file is not None
        has_end = self._number_columns.end is not None or self._number_columns.duration is not None
        self._has_spans = self._number_columns.start is not None and has_end
        # These two columns mark the output of a scan.
        self._holds_guesses = None not in (table.column("best"), table.column("confidence"))
        if is_raven:
            self._require_file_offsets()

    def entry(self, line: Line) -> Entry:
        """Return a row's entry, or raise an error that names its line."""
        self._require_no_extra_cells(line)
        start, end = self._times(line)
        channel = self._numbers.read(line, self._number_columns.channel, "channel")
        low = self._numbers.read(line, self._number_columns.low, "low")
        high = self._numbers.read(line, self._number_columns.high, "high")
        file_offset = self._numbers.read(line, self._number_columns.file_offset, "file offset")
        self._require_span(line, start, end)
        file = self._text(line, self._text_columns.file)
        if self._names_files and not file:
            raise EarmarkError(f"line {line.number} names no file")
        if file and file_offset is not None and start is not None and end is not None:
            start, end = _span_in_own_file(start, end, file_offset)

        label = self._text(line, self._label_column)
        if self._holds_guesses:
            # A model's guess is only a proposal until the operator accepts it.
            proposal = label
            label = ""
            status = "proposed"
            confidence = self._confidence(line)
        else:
            confidence = None
            proposal = self._text(line, self._text_columns.proposal)
            written_status = self._text(line, self._text_columns.status)
            status = _STATUSES.get(written_status.casefold(), "")
        return Entry(
            label=clean_label(label),
            start=start,
            end=end,
            channel=_channel_index(channel, line),
            low=low,
            high=high,
            group=self._text(line, self._text_columns.group),
            fold=self._text(line, self._text_columns.fold),
            note=self._text(line, self._text_columns.note),
            status=status,
            proposal=clean_label(proposal),
            confidence=confidence,
            file=file,
            line=line.number,
        )

    def _number_cells(self) -> Iterator[str]:
        """Yield every cell of the columns that hold numbers."""
        for column in self._number_columns:
            if column is not None:
                yield from (line.cell(column) for line in self._table.lines)

    def _text(self, line: Line, column: int | None) -> str:
        """Return a cell's text. Formulas are escaped only in CSV files, so Raven's text is left as it is."""
        cell = line.cell(column)
        return cell if self._is_raven else unescape_formula(cell)

    def _confidence(self, line: Line) -> float | None:
        """Return a guess's confidence. The span is still of use if a spreadsheet has turned that into text."""
        column = self._table.column("confidence")
        if not is_number(line.cell(column)):
            return None
        return self._numbers.read(line, column, "confidence")

    def _times(self, line: Line) -> tuple[float | None, float | None]:
        """Return a row's start and end in seconds. The end may come from a duration."""
        start = self._numbers.read(line, self._number_columns.start, "start")
        end = self._numbers.read(line, self._number_columns.end, "end")
        duration = self._numbers.read(line, self._number_columns.duration, "duration")
        if start is not None and duration is not None:
            end = start + duration
        return start, end

    def _require_file_offsets(self) -> None:
        """Raise if a Raven table's times run on across several files, and it gives no time within each file."""
        files = {line.cell(self._text_columns.file) for line in self._table.lines}
        if len(files) > 1 and self._number_columns.file_offset is None:
            raise EarmarkError(
                "covers several files but has no 'File Offset (s)' column; add that measurement in Raven"
            )

    def _require_no_extra_cells(self, line: Line) -> None:
        extra_cells = line.cells[len(self._table.header) :]
        if any(extra_cells):
            advice = f"put quotation marks round any that holds {self._table.separator!r}"
            raise EarmarkError(f"line {line.number} has more cells than the header; {advice}")

    def _require_span(self, line: Line, start: float | None, end: float | None) -> None:
        """Raise if a row lacks a time. In a manifest, a row with neither time stands for the whole file."""
        is_manifest = self._names_files and not self._is_raven
        if is_manifest and start is None and end is None:
            return
        if self._has_spans and (start is None or end is None):
            raise EarmarkError(f"line {line.number} has no start or end time")


def _span_in_own_file(start: float, end: float, file_offset: float) -> tuple[float, float]:
    """Return a span's times within its own file, where the table's times run on from earlier files."""
    # The offset is rounded, so the exact times are kept unless they really differ from it.
    if abs(file_offset - start) > _OFFSET_ROUNDING_SECONDS:
        return file_offset, file_offset + end - start
    return start, end


def _channel_index(channel: float | None, line: Line) -> int | None:
    """Convert a channel number that counts from 1 to an index that counts from 0."""
    if channel is None:
        return None
    if channel < 1 or not channel.is_integer():
        raise EarmarkError(f"line {line.number}: channel {channel:g} does not exist; channels count from 1")
    return int(channel) - 1


def raven_text(entries: Sequence[Entry], rate: int) -> str:
    """Return entries as a Raven selection table for audio at `rate` Hz.

    An entry with no band spans all frequencies. A field that Raven lacks gets a column if any entry uses it.
    """
    extra_fields = [name for name in _RAVEN_EXTRA_FIELDS if any(getattr(entry, name) for entry in entries)]
    header = [*_RAVEN_HEADER, *(name.title() for name in extra_fields)]
    nyquist = rate / 2
    rows: list[Sequence[object]] = [header]
    for selection, entry in enumerate(entries, start=1):
        channel = (entry.channel or 0) + 1
        times = [f"{entry.start:.9f}", f"{entry.end:.9f}"]
        low = entry.low or 0
        high = min(entry.high or nyquist, nyquist)
        extras = [getattr(entry, name) for name in extra_fields]
        rows.append(
            [selection, "Spectrogram 1", channel, *times, f"{low:.3f}", f"{high:.3f}", entry.label, *extras]
        )
    return tab_text(rows)
