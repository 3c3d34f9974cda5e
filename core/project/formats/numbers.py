"""Reading the numbers in a table, with either decimal mark, with thousands separators, or as clock times."""

import math
import re
from collections.abc import Iterable

from ...common.errors import EarmarkError
from .tables import QUOTED_CHARACTERS, Line

_DECIMAL_MARKS = frozenset(".,")
_MISSING_VALUES = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "-"})
_UNICODE_MINUS = "\u2212"
# Such as 12, -1.5, 1,5 or 2e-3.
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
# Such as 1,234.5, 1.234,5 or 1 234 567.
_GROUPED_NUMBER = re.compile(
    r"[+-]?[1-9]\d{0,2}"
    r"(?P<separator>[.,' \u00a0\u202f’])\d{3}"
    r"(?:(?P=separator)\d{3})*"
    r"(?:(?!(?P=separator))[.,]\d+)?"  # the decimal mark differs from the thousands separator
)
# Such as 2:03.5 or 1:02:03.
_CLOCK_TIME = re.compile(r"(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>\d\d(?:[.,]\d+)?)")


def is_number(cell: str) -> bool:
    """Return whether a cell is a number, with or without thousands separators. A clock time is not one."""
    return bool(_PLAIN_NUMBER.fullmatch(cell) or _GROUPED_NUMBER.fullmatch(cell))


class NumberReader:
    """Reads the numbers of one file.

    A cell such as 1,234 is ambiguous. Its mark separates thousands if the unambiguous `cells` all use the other
    mark for decimals. Otherwise it is a decimal mark.
    """

    def __init__(self, cells: Iterable[str]) -> None:
        decimal_marks = _decimal_marks_in(cells)
        self._thousands_marks = _DECIMAL_MARKS - decimal_marks if len(decimal_marks) == 1 else frozenset()

    def read(self, line: Line, column: int | None, meaning: str) -> float | None:
        """Return the number in a cell, or None if the cell is empty or says that the value is missing.

        A clock time is returned in seconds. Any other text raises an error, which calls the value `meaning`.
        """
        cell = line.cell(column).replace(_UNICODE_MINUS, "-")
        if cell.casefold() in _MISSING_VALUES:
            return None
        plain = self._without_thousands_separators(cell)
        if _PLAIN_NUMBER.fullmatch(plain):
            value = float(plain.replace(",", "."))
            if math.isfinite(value):
                return value
        clock = _CLOCK_TIME.fullmatch(cell)
        if clock:
            hours = int(clock["hours"] or 0)
            minutes = int(clock["minutes"])
            seconds = float(clock["seconds"].replace(",", "."))
            return hours * 3600 + minutes * 60 + seconds
        raise EarmarkError(f"line {line.number}: {meaning} '{cell[:QUOTED_CHARACTERS]}' is not a number")

    def _without_thousands_separators(self, cell: str) -> str:
        grouped = _GROUPED_NUMBER.fullmatch(cell)
        if not grouped:
            return cell
        separator = grouped["separator"]
        if separator in self._thousands_marks or not _PLAIN_NUMBER.fullmatch(cell):
            return cell.replace(separator, "")
        return cell


def _decimal_marks_in(cells: Iterable[str]) -> set[str]:
    """Return the marks, of "." and ",", that some cell uses where only a decimal mark can stand."""
    marks: set[str] = set()
    for cell in cells:
        grouped = _GROUPED_NUMBER.fullmatch(cell)
        if grouped:
            marks |= _DECIMAL_MARKS.intersection(cell) - {grouped["separator"]}
        elif _PLAIN_NUMBER.fullmatch(cell):
            marks |= _DECIMAL_MARKS.intersection(cell)
    return marks
