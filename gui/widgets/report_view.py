"""A report in the window: a list of its parts, and the chosen one as a plot or a table."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...core.evaluation.reports.parts import Figure, Grid, Part, Pick, Report, Series, cell_text
from ...core.project.contents import PALETTE
from .controls import column, panel, splitter, text
from .plot import Line, Plot
from .table import Cell, Column, GridTable, Table

_PICK_RADIUS_PIXELS = 14
_LEGEND_ROOM = 0.25  # the x axis is extended by this share of the data's range, to make room for the legend
_MAX_ROW_CHARACTERS = 600


class _Stroke(NamedTuple):
    """How one style of series is drawn. The fields are those of `Line`."""

    width: float
    dashed: bool = False
    symbol: str | None = None


_STROKES = {
    "line": _Stroke(width=2, symbol="o"),
    "curve": _Stroke(width=1),
    "paper": _Stroke(width=2, dashed=True, symbol="d"),
    "dots": _Stroke(width=0, symbol="s"),
    "crosses": _Stroke(width=0, symbol="+"),
}


class FigurePlot(Plot):
    """A plot of one of a report's figures, whose points can be clicked."""

    picked = Signal(object)
    """Carries the `Pick` of the point that was clicked."""

    def __init__(self) -> None:
        super().__init__("Figure")
        self._figure: Figure | None = None

    def show_figure(self, figure: Figure) -> None:
        self._figure = figure
        self.name = figure.title
        self.set_titles(figure.x, figure.y)
        self.show_lines([_series_line(series, index) for index, series in enumerate(figure.series)])
        all_x = np.concatenate([series.x for series in figure.series])
        self.view.setXRange(all_x.min(), all_x.max() + _LEGEND_ROOM * np.ptp(all_x))

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        if ev.button() != Qt.MouseButton.LeftButton:
            return
        pick = self._pick_near(ev.position())
        if pick is not None:
            self.picked.emit(pick)

    def _pick_near(self, position: QPointF) -> Pick | None:
        """Return the `Pick` of the point nearest to a position in pixels, or None if no point is close enough."""
        if self._figure is None:
            return None
        clicked = self.view.mapSceneToView(position)
        pixel_width, pixel_height = self.view.viewPixelSize()
        nearest = None
        nearest_distance = _PICK_RADIUS_PIXELS
        for series in self._figure.series:
            for x, y, pick in zip(series.x, series.y, series.picks, strict=False):  # a series may have no picks
                distance = math.hypot((x - clicked.x()) / pixel_width, (y - clicked.y()) / pixel_height)
                if distance < nearest_distance:
                    nearest = pick
                    nearest_distance = distance
        return nearest


def _series_line(series: Series, index: int) -> Line:
    """Return the line that draws a series. Its index in the figure chooses its colour."""
    colour = "text" if series.style == "crosses" else PALETTE[index % len(PALETTE)]
    stroke = _STROKES[series.style]
    return Line(
        series.x, series.y, series.name, colour, width=stroke.width, dashed=stroke.dashed, symbol=stroke.symbol
    )


class ReportView(QWidget):
    """Lists a report's parts, and shows the chosen one. `empty` is the text to show while there is no report."""

    picked = Signal(object)
    """Carries the `Pick` of a point or a cell that was clicked."""

    def __init__(self, empty: str) -> None:
        super().__init__()
        self.report = Report("", [])
        self.parts: Table[Part] = Table(
            "Parts of the report", [Column("Part", lambda part: part.title)], empty=empty
        )
        self.parts.horizontalHeader().hide()
        self.plot = FigurePlot()
        self.grid = GridTable("Table")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.grid)
        self._stack.addWidget(self.plot)
        self._note = text(role="muted", wrap=True)
        self._row_text = text(wrap=True)
        chosen_part = panel(column(self._note, (self._stack, 1), self._row_text, margin=4))
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, (self.parts, 2), (chosen_part, 5))))

        self.parts.picked.connect(self._show_part)
        self.plot.picked.connect(self.picked)
        self.grid.picked.connect(self._show_row_text)
        self.grid.clicked.connect(self._pick_cell)
        self.grid.entered.connect(lambda: self._pick_cell(self.grid.currentIndex()))

    def show_report(self, report: Report, position: int = 0) -> None:
        """Show a report, open at the part with the index `position`. A negative index counts from the end."""
        self.report = report
        self.parts.set_rows(report.parts)
        if report.parts:
            index = position % len(report.parts)
            self.parts.mark([index], current=index)
        self._show_part()

    def _show_part(self) -> None:
        part = self.parts.current or Grid("", [], [])
        self._note.setText(part.note + _click_hint(part))
        self._row_text.clear()
        if isinstance(part, Figure):
            self._stack.setCurrentWidget(self.plot)
            self.plot.show_figure(part)
        else:
            self._stack.setCurrentWidget(self.grid)
            self.grid.show_grid(part.header, _grid_cells(part))

    def _show_row_text(self) -> None:
        """Write out the selected row under the table, whose columns may have cut its text short."""
        cells = self.grid.current or ()
        row_text = " · ".join(cell.text for cell in cells)
        self._row_text.setText(row_text[:_MAX_ROW_CHARACTERS])

    def _pick_cell(self, index: QModelIndex) -> None:
        """Emit the cell's `Pick`, or failing that the one in column 0, which stands for the whole row."""
        part = self.parts.current
        if not isinstance(part, Grid):
            return
        pick = part.picks.get((index.row(), index.column())) or part.picks.get((index.row(), 0))
        if pick:
            self.picked.emit(pick)


def _click_hint(part: Part) -> str:
    """Return the sentence to add to a part's note if it can be clicked to train a model, or else nothing."""
    if isinstance(part, Figure) and any(series.picks for series in part.series):
        return " Click a point to train that model."
    if isinstance(part, Grid) and part.picks:
        return " Click a result to train that model."
    return ""


def _grid_cells(grid: Grid) -> list[list[Cell]]:
    """Return the grid's values as rows of formatted and shaded table cells."""
    rows = []
    for values, shades in zip(grid.rows, grid.shades(), strict=True):
        rows.append([Cell(cell_text(value), shade=shade) for value, shade in zip(values, shades, strict=True)])
    return rows
