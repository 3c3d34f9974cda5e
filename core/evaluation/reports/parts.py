"""The parts of a report. The window and the HTML page draw the same ones."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Pick(NamedTuple):
    """The model behind a point or a cell."""

    method: str
    settings: Mapping[str, Any]


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "curve", "dots", "crosses", "paper"] = "line"
    """A line has a mark at each point, and a curve none. The paper's own figures are dashed."""
    picks: Sequence[Pick] = ()


class Figure(NamedTuple):
    title: str
    x: str
    y: str
    series: Sequence[Series]
    note: str = ""

    def table(self) -> list[Sequence[str | float]]:
        return [
            ("series", self.x, self.y),
            *((s.name, float(x), float(y)) for s in self.series for x, y in zip(s.x, s.y, strict=True)),
        ]


class Grid(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    note: str = ""
    shaded: bool = False
    """Its numbers are a heat map."""
    picks: Mapping[tuple[int, int], Pick] = {}
    """By row and column. Column 0 stands for the whole row."""

    def table(self) -> list[Sequence[str | float]]:
        return [self.header, *self.rows]

    def shades(self) -> list[list[float]]:
        """From 0 to 1."""
        numbers = [cell for row in self.rows for cell in row if not isinstance(cell, str)] if self.shaded else []
        low, high = min(numbers, default=0), max(numbers, default=0)
        return [
            [0 if isinstance(cell, str) or high == low else (cell - low) / (high - low) for cell in row]
            for row in self.rows
        ]


Part = Figure | Grid
Finding = tuple[str, bool, str]
"""A paper's conclusion, whether it held, and the evidence."""


class Report(NamedTuple):
    title: str
    parts: Sequence[Part]


def facts(title: str, values: Mapping[str, str | float], notes: Sequence[str] = ()) -> Grid:
    return Grid(title, ["Item", "Value"], [*values.items(), *(("Note", note) for note in notes)])


def conclusions(findings: Sequence[Finding], tested: int, notes: Sequence[str]) -> Grid:
    scale = f"These are plain comparisons, not tests: one token is {100 / tested:.1f} points, so a small gap is chance."
    note = " ".join([scale, *notes])
    rows = [("held" if held else "did not hold", claim, evidence) for claim, held, evidence in findings]
    return Grid("The paper's conclusions, on this data", ["Verdict", "Conclusion", "Evidence"], rows, note)


def cell_text(cell: str | float) -> str:
    return (
        cell
        if isinstance(cell, str)
        else f"{cell:,}"
        if isinstance(cell, int)
        else f"{cell:,.0f}"
        if abs(cell) >= 1e4
        else f"{cell:.4g}"
    )
