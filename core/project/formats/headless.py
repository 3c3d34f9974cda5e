"""Lists with no header: Audacity's `start end text` and DCASE's `[file] [scene] onset offset label`."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, zip_longest
from typing import NamedTuple

from ...common.errors import EarmarkError
from ...dataset.token import clean_label
from .entry import Entry, Labels, read_entries
from .numbers import NumberReader, is_number
from .tables import Line, first_lines, require_closed_quotes, split_lines, tab_text

_BAND_MARK = "\\"  # Audacity gives a label's band on the next line, as `\ low high`
_SEPARATORS = "\t;|, "  # in order of preference; the comma comes late because it may be a decimal mark
_START_COLUMNS = (0, 1, 2)  # a file and a scene may come before the start time
_SAMPLED_ROWS = 200
_LEAST_SCORE = 0.2  # if no layout scores this much, the text is not a list of times
_SHARE_OF_BEST_SCORE = 0.6  # the most preferred layout that reaches this share of the best score is used


class _Layout(NamedTuple):
    """How a list's cells are separated, and which of them is the start time."""

    separator: str
    start_column: int

    @property
    def end_column(self) -> int:
        return self.start_column + 1

    @property
    def names_files(self) -> bool:
        """Whether each row begins with its audio file's name, as in DCASE's lists."""
        return self.start_column > 0


class _Row(NamedTuple):
    """A label's line, and the line after it if that gives the label's frequency band."""

    line: Line
    band: Line | None


def read_headless(text: str) -> Labels | None:
    """Parse a list with no header, or return None if no separator gives rows of times."""
    if not text.strip():
        return Labels("Audacity", entries=[], problems=[])
    layout = _detect_layout(text)
    if layout is None:
        return None
    all_lines = split_lines(text, layout.separator)
    lines = list(dropwhile(lambda line: _is_title(line, layout), all_lines))
    require_closed_quotes(lines, layout.separator)
    reader = _RowReader(lines, layout)
    entries, problems = read_entries(reader.entry, _rows(lines))
    kind = "DCASE" if layout.names_files else "Audacity"
    return Labels(kind, entries, problems)


def _detect_layout(text: str) -> _Layout | None:
    """Return the layout under which the first rows read as times, or None if there is none."""
    scores: dict[_Layout, float] = {}
    for separator in _SEPARATORS:
        lines = [line for line in first_lines(text, separator, _SAMPLED_ROWS) if not _is_band(line)]
        if not lines:
            continue
        for start_column in _START_COLUMNS:
            total = sum(_line_score(line, start_column) for line in lines)
            scores[_Layout(separator, start_column)] = total / len(lines)
    best = max(scores.values(), default=0)
    if best < _LEAST_SCORE:
        return None
    return next(layout for layout, score in scores.items() if score >= _SHARE_OF_BEST_SCORE * best)


def _line_score(line: Line, start_column: int) -> float:
    """Return 1 for a line with two times, 0.5 for a line with only a start, and 0 for any other."""
    if not _has_times(line, start_column):
        return 0
    # A wrong separator easily gives one number, but seldom two.
    return 1 if is_number(line.cell(start_column + 1)) else 0.5


def _has_times(line: Line, start_column: int) -> bool:
    """Return whether a line has a start time in that column. After a file's name it needs an end time too."""
    has_start = is_number(line.cell(start_column))
    if start_column == 0:
        return has_start and len(line.cells) > 1
    return has_start and is_number(line.cell(start_column + 1)) and not is_number(line.cell(0))


def _is_title(line: Line, layout: _Layout) -> bool:
    """Return whether a line at the top of the file is a title, which is skipped without a message."""
    if _has_times(line, layout.start_column):
        return False
    if layout.separator == " ":
        return True  # any word of a title may be a number
    # A row with one good time and one bad one is not a title, and must be reported.
    return not is_number(line.cell(layout.start_column)) and not is_number(line.cell(layout.end_column))


def _is_band(line: Line) -> bool:
    return line.cell(0) == _BAND_MARK


def _rows(lines: Sequence[Line]) -> Iterator[_Row]:
    """Yield each label's line together with its band's line, if it has one."""
    for line, following in zip_longest(lines, lines[1:]):
        if _is_band(line):
            continue
        has_band = following is not None and _is_band(following)
        yield _Row(line, following if has_band else None)


class _RowReader:
    """Turns the rows of one list into entries."""

    def __init__(self, lines: Sequence[Line], layout: _Layout) -> None:
        self._layout = layout
        starts = [line.cell(layout.start_column) for line in lines]
        ends = [line.cell(layout.end_column) for line in lines]
        self._numbers = NumberReader(starts + ends)
        # Two cells are a time and a label, unless every row of two cells reads as a start and an end.
        self._pairs_are_spans = all(self._reads_as_span(line) for line in lines if len(line.cells) == 2)

    def entry(self, row: _Row) -> Entry:
        """Return a row's entry, or raise an error that names its line."""
        line = row.line
        layout = self._layout
        start = self._numbers.read(line, layout.start_column, "start")
        if self._is_point(line):
            end = start
            label_cells = line.cells[layout.start_column + 1 :]
        else:
            end = self._numbers.read(line, layout.end_column, "end")
            label_cells = line.cells[layout.end_column + 1 :]
        if start is None or end is None:
            raise EarmarkError(f"line {line.number} has no start or end time")
        low = high = None
        if row.band is not None:
            low = self._numbers.read(row.band, 1, "frequency")
            high = self._numbers.read(row.band, 2, "frequency")
        label = _label(label_cells, layout.separator)
        file = line.cell(0) if layout.names_files else ""
        return Entry(label, start, end, low=low, high=high, file=file, line=line.number)

    def _reads_as_span(self, line: Line) -> bool:
        """Return whether both cells of a two-cell line are numbers, and the second is not the smaller."""
        if not all(is_number(cell) for cell in line.cells):
            return False
        start = self._numbers.read(line, 0, meaning="") or 0
        end = self._numbers.read(line, 1, meaning="") or 0
        return start <= end

    def _is_point(self, line: Line) -> bool:
        """Return whether a line gives one time and a label, and no end time."""
        if self._layout.names_files:
            return False
        if len(line.cells) == 2:
            return not self._pairs_are_spans
        return not is_number(line.cell(1)) and not line.cell(2)


def _label(cells: Sequence[str], separator: str) -> str:
    """Return the label in the cells after the times. A label that was split at commas or spaces is rejoined."""
    words = [cell for cell in cells if cell]
    if not words:
        return ""
    if separator == ",":
        return clean_label(", ".join(words))
    if separator == " ":
        return clean_label(" ".join(words))
    return clean_label(words[0])


def audacity_text(entries: Sequence[Entry]) -> str:
    """Return entries as an Audacity label track, with a second line for each entry that has a band."""
    rows = []
    for entry in entries:
        rows.append([f"{entry.start:.6f}", f"{entry.end:.6f}", entry.label])
        if entry.high is not None:
            rows.append([_BAND_MARK, f"{entry.low or 0:.6f}", f"{entry.high:.6f}"])
    return tab_text(rows)
