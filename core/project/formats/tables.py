"""Reading and writing delimited text, allowing for the ways in which people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...common import limits
from ...common.errors import EarmarkError

NOTE_COLUMNS = ("note", "notes", "comments")
QUOTED_CHARACTERS = 40  # how much of a cell an error message shows
_SEPARATORS = "\t,;|"
_SAMPLED_CHARACTERS = 100_000  # how much of a file is used to recognise its layout
_HEADER_SEARCH_ROWS = 50
# Spreadsheets run a cell that starts like this. Leading apostrophes match too, so that escaping can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


class Line(NamedTuple):
    """One row of a table, with its line number in the file, counted from 1."""

    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Return the text in a column, or "" if the column is None or the row is too short."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column]


class Table(NamedTuple):
    """A header and the rows under it."""

    header: list[str]
    lines: list[Line]
    separator: str

    def column(self, *names: str) -> int | None:
        """Return the index of the first of `names` that is in the header, ignoring case and punctuation."""
        keys = [column_key(name) for name in self.header]
        for name in names:
            key = column_key(name)
            if key not in keys:
                continue
            index = keys.index(key)
            if keys.count(key) > 1:
                raise EarmarkError(f"has two columns named '{self.header[index]}'")
            return index
        return None


def column_key(name: str) -> str:
    """Return a column's name in lower case, without spaces or punctuation, for comparing it with others."""
    return re.sub(r"[\W_]", "", name).casefold()


def read_text(path: Path) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, detecting which it is."""
    from charset_normalizer import from_bytes

    if path.stat().st_size > limits.TEXT_BYTES:
        raise EarmarkError(f"is over the {limits.TEXT_BYTES // 10**6} MB that a table may hold")
    decodings = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    best = decodings.best()
    if best is None:
        raise EarmarkError("is not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)


def split_lines(text: str, separator: str, most: int | None = None) -> list[Line]:
    """Return the rows that are not empty, up to `most` of them, with their cells trimmed."""
    if separator == "\t":
        # Raven and Audacity quote nothing, so between tabs quotation marks count only round a whole cell.
        quoting = csv.QUOTE_NONE
        trim = _strip_and_unquote
    else:
        quoting = csv.QUOTE_MINIMAL
        trim = str.strip
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, quoting=quoting, skipinitialspace=True)
    lines = []
    try:
        for row in reader:
            cells = [trim(cell) for cell in row]
            if any(cells):
                lines.append(Line(reader.line_num, cells))
            if len(lines) == most:
                break
    except csv.Error as error:
        raise EarmarkError(f"line {reader.line_num}: {error}; is a quotation mark left open?") from error
    return lines


def first_lines(text: str, separator: str, most: int) -> list[Line]:
    """Return up to `most` rows from the start of the text, at a cost that does not grow with its length."""
    return split_lines(text[:_SAMPLED_CHARACTERS], separator, most)


def _strip_and_unquote(cell: str) -> str:
    cell = cell.strip()
    quoted = _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def require_closed_quotes(lines: Iterable[Line], separator: str, note_column: int | None = None) -> None:
    """Raise if a quotation mark was left open, so that one cell has swallowed the rows after it.

    Only a note may run over several lines, and only if its further lines do not look like rows.
    """
    for line in lines:
        for column, cell in enumerate(line.cells):
            if "\n" not in cell:
                continue
            first, *further = cell.split("\n")
            # A swallowed row has at least as many separators as come before this column.
            holds_rows = any(text.count(separator) >= max(column, 1) for text in further)
            if column != note_column or holds_rows:
                shown = first[:QUOTED_CHARACTERS]
                raise EarmarkError(f"the quotation mark before '{shown}' is still open on line {line.number}")


def find_table(text: str, is_header: Callable[[set[str]], bool]) -> Table | None:
    """Return the table under the first row whose column keys satisfy `is_header`, or None if no row does.

    Each separator is tried in turn. Rows that repeat the header are left out.
    """
    for separator in _SEPARATORS:
        for position, line in enumerate(first_lines(text, separator, _HEADER_SEARCH_ROWS)):
            keys = {column_key(cell) for cell in line.cells}
            if is_header(keys):
                below = split_lines(text, separator)[position + 1 :]
                rows = [row for row in below if row.cells != line.cells]
                table = Table(line.cells, rows, separator)
                require_closed_quotes(rows, separator, table.column(*NOTE_COLUMNS))
                return table
    return None


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` adds."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    return cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as CSV. Strings that look like formulas are escaped, and None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow([escape_formula(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def tab_text(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as tab-separated text for Raven or Audacity, which run no formulas and need no escaping."""
    lines = ["\t".join(map(_tab_cell, row)) + "\n" for row in rows]
    return "".join(lines)


def _tab_cell(value: object) -> str:
    """Return a value as one line of text. Text that is in quotation marks is quoted again, to keep them."""
    text = " ".join(str(value).split())
    if _QUOTED_CELL.fullmatch(text):
        doubled = text.replace('"', '""')
        return f'"{doubled}"'
    return text
