"""The figures and tables that make up a report. The window and the HTML page draw the same ones."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

Cell = str | float
Row = Sequence[Cell]
Style = Literal["line", "curve", "dots", "crosses", "paper"]

_WHOLE_FROM = 10_000  # four significant digits would need an exponent from here on


class Pick(NamedTuple):
    """The method and settings behind a point or a cell, so that a click on it can train that model."""

    method: str
    settings: Mapping[str, Any]


class Series(NamedTuple):
    """One named set of points in a figure."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Style = "line"
    """A "line" marks each point and a "curve" does not. "paper" is a dashed line, for published results."""
    picks: Sequence[Pick] = ()
    """The model behind each point, if the points are results of models."""

    @classmethod
    def from_points(cls, name: str, points: Mapping[int, float], style: Style = "line") -> "Series":
        """Return the series of a mapping from x values to y values."""
        return cls(name, list(points), list(points.values()), style)


class Figure(NamedTuple):
    """A plot of one or more series. `x` and `y` are the titles of its axes."""

    title: str
    x: str
    y: str
    series: Sequence[Series]
    note: str = ""

    def table(self) -> list[Row]:
        """Return a header, and then a row for each point: its series' name, x and y."""
        rows: list[Row] = [("series", self.x, self.y)]
        for series in self.series:
            for x, y in zip(series.x, series.y, strict=True):
                rows.append((series.name, float(x), float(y)))
        return rows


class Grid(NamedTuple):
    """A table of text and numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    shaded: bool = False
    """Whether its numbers are drawn as a heat map."""
    picks: Mapping[tuple[int, int], Pick] = {}
    """The model behind a cell, by row and column. A pick in column 0 applies to the whole row."""

    def table(self) -> list[Row]:
        """Return the header, and then the rows."""
        return [self.header, *self.rows]

    def shades(self) -> list[list[float]]:
        """Return the heat map's strength in each cell, from 0 at the least number to 1 at the greatest.

        It is 0 for text, and for every cell of a grid that is not shaded.
        """
        numbers = []
        for row in self.rows:
            numbers.extend(cell for cell in row if not isinstance(cell, str))
        low = min(numbers, default=0)
        high = max(numbers, default=0)

        def shade(cell: Cell) -> float:
            if not self.shaded or isinstance(cell, str) or high == low:
                return 0
            return (cell - low) / (high - low)

        return [[shade(cell) for cell in row] for row in self.rows]


Part = Figure | Grid


class Report(NamedTuple):
    """A title, and figures and tables in the order in which they are shown."""

    title: str
    parts: Sequence[Part]
    problems: Sequence[str] = ()
    """The tokens that a study skipped, and why."""


def facts(title: str, values: Mapping[str, Cell], notes: Sequence[str] = ()) -> Grid:
    """Return a two-column table with a row for each named value, and then one for each note."""
    note_rows = [("Note", note) for note in notes]
    return Grid(title, header=["Item", "Value"], rows=[*values.items(), *note_rows])


def cell_text(cell: Cell) -> str:
    """Return a cell as it is shown: integers and large numbers whole, other numbers to four significant digits."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    if abs(cell) >= _WHOLE_FROM:
        return f"{cell:,.0f}"
    return f"{cell:.4g}"
