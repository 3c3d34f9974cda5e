"""Delimited text as people and spreadsheets really save it."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...common import limits
from ...common.errors import EarmarkError

SEPARATORS = "\t,;|"
_SEARCHED_ROWS = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([.,' \u00a0\u202f’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    header: list[str]
    lines: list[Line]
    separator: str

    def column(self, *names: str) -> int | None:
        """The first of `names` that is a column, whatever its letter case and punctuation."""
        keys = [column_key(name) for name in self.header]
        for name in map(column_key, names):
            if keys.count(name) > 1:
                raise EarmarkError(f"has two columns named '{self.header[keys.index(name)]}'")
            if name in keys:
                return keys.index(name)
        return None


def column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    if path.stat().st_size > limits.TEXT_BYTES:
        raise EarmarkError(f"is over the {limits.TEXT_BYTES // 10**6} MB that a table may hold")
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise EarmarkError("is not text in UTF-8, UTF-16 or Windows-1252")
    return str(text)


def split_lines(text: str, separator: str, most: int | None = None) -> list[Line]:
    """The rows that hold anything, with their cells trimmed.

    Raven and Audacity quote nothing, so between tabs a quotation mark counts only round a whole cell.
    """
    tabs = separator == "\t"
    quoting = csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, quoting=quoting, skipinitialspace=True
    )
    trim = _unwrapped if tabs else str.strip
    lines = (Line(reader.line_num, [trim(cell) for cell in row]) for row in reader)
    try:
        return list(islice((line for line in lines if any(line.cells)), most))
    except csv.Error as error:
        raise EarmarkError(f"line {reader.line_num}: {error}; is a quotation mark left open?") from error


def _unwrapped(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell := cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def require_closed_quotes(lines: Iterable[Line], separator: str, notes: int | None = None) -> None:
    """An open quotation mark swallows the rows after it. Only a note may run over several lines."""
    for line in lines:
        for column, cell in enumerate(line.cells):
            first, *others = cell.split("\n")
            if others and (column != notes or any(other.count(separator) >= max(column, 1) for other in others)):
                raise EarmarkError(f"the quotation mark before '{first[:40]}' is still open on line {line.number}")


def find_table(text: str, is_header: Callable[[set[str]], bool]) -> Table | None:
    """The table under the first row whose column keys satisfy `is_header`, with any separator."""
    for separator in SEPARATORS:
        for position, line in enumerate(split_lines(text[:100_000], separator, _SEARCHED_ROWS)):
            if is_header(set(map(column_key, line.cells))):
                rows = [row for row in split_lines(text, separator)[position + 1 :] if row.cells != line.cells]
                table = Table(line.cells, rows, separator)
                require_closed_quotes(rows, separator, table.column("note", "notes", "comments"))
                return table
    return None


def is_number(cell: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(cell) or _GROUPED_NUMBER.fullmatch(cell))


class Numbers:
    """Reads a file's numbers. Its unambiguous cells settle whether 1,234 has a decimal comma."""

    def __init__(self, cells: Iterable[str]) -> None:
        marks = set()
        for cell in cells:
            grouped = _GROUPED_NUMBER.fullmatch(cell)
            if grouped or _PLAIN_NUMBER.fullmatch(cell):
                marks |= set(cell) & ({".", ","} - {grouped[1] if grouped else ""})
        self._group_marks = {".", ","} - marks if len(marks) == 1 else set()

    def read(self, line: Line, column: int | None, meaning: str) -> float | None:
        """None for an empty cell."""
        cell = text = line.cell(column).replace("−", "-")
        if not cell or cell.casefold() in ("na", "n/a", "nan", "null", "none", "#n/a", "-"):
            return None
        grouped = _GROUPED_NUMBER.fullmatch(cell)
        if grouped and (grouped[1] in self._group_marks or not _PLAIN_NUMBER.fullmatch(cell)):
            text = cell.replace(grouped[1], "")
        if _PLAIN_NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
            return value
        if clock := re.fullmatch(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)", cell):
            return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
        raise EarmarkError(f"line {line.number}: {meaning} '{cell[:40]}' is not a number")


def guard(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as CSV. Strings are guarded, numbers are left as numbers, and None is an empty cell."""
    text = io.StringIO()
    cells = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(cells)
    return text.getvalue()


def tab_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows for Raven or Audacity, which show their text as it stands."""

    def cell(value: object) -> str:
        text = " ".join(str(value).split())
        return '"' + text.replace('"', '""') + '"' if _QUOTED.fullmatch(text) else text

    return "".join("\t".join(map(cell, row)) + "\n" for row in rows)
