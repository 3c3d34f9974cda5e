"""A report in the window: a list of its parts, and the chosen one as a plot or a table."""

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...core.evaluation.reports.parts import Figure, Grid, Part, Pick, Report, cell_text
from ...core.project.contents import PALETTE
from .controls import column, panel, splitter, text
from .plot import Line, Plot
from .table import Cell, Column, GridTable, Table

_REACH = 14  # pixels
_LOOKS = {
    "line": (2, False, "o"),
    "curve": (1, False, None),
    "paper": (2, True, "d"),
    "dots": (0, False, "s"),
    "crosses": (0, False, "+"),
}


class FigurePlot(Plot):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Figure")
        self._figure: Figure | None = None

    def show_figure(self, figure: Figure) -> None:
        self._figure, self.name = figure, figure.title
        self.set_titles(figure.x, figure.y)
        colours = [
            "text" if series.style == "crosses" else PALETTE[n % len(PALETTE)]
            for n, series in enumerate(figure.series)
        ]
        self.show_lines(
            [
                Line(s.x, s.y, s.name, colour, *_LOOKS[s.style])
                for s, colour in zip(figure.series, colours, strict=True)
            ]
        )
        across = np.concatenate([series.x for series in figure.series])
        self.view.setXRange(across.min(), across.max() + 0.25 * np.ptp(across))  # room for the legend

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        at, (wide, high) = self.view.mapSceneToView(ev.position()), self.view.viewPixelSize()
        points = [
            point
            for series in (self._figure.series if self._figure else ())
            for point in zip(series.x, series.y, series.picks, strict=False)
        ]
        distances = [np.hypot((x - at.x()) / wide, (y - at.y()) / high) for x, y, _ in points]
        if ev.button() == Qt.MouseButton.LeftButton and min(distances, default=np.inf) < _REACH:
            self.picked.emit(points[int(np.argmin(distances))][2])


class ReportView(QWidget):
    picked = Signal(object)
    """The `Pick` of a point or a cell that was clicked."""

    def __init__(self, empty: str) -> None:
        super().__init__()
        self.report = Report("", [])
        self.parts: Table[Part] = Table(
            "Parts of the report", [Column("Part", lambda part: part.title)], empty=empty
        )
        self.parts.horizontalHeader().hide()
        self.plot, self.grid, self._shown = FigurePlot(), GridTable("Table"), QStackedWidget()
        self._shown.addWidget(self.grid)
        self._shown.addWidget(self.plot)
        self._note, self._row = text(role="muted", wrap=True), text(wrap=True)
        self.setLayout(
            column(
                splitter(
                    Qt.Orientation.Horizontal,
                    (self.parts, 2),
                    (panel(column(self._note, (self._shown, 1), self._row, margin=4)), 5),
                )
            )
        )
        self.parts.picked.connect(self._show_part)
        self.plot.picked.connect(self.picked)
        self.grid.picked.connect(
            lambda: self._row.setText(" · ".join(cell.text for cell in self.grid.current or ())[:600])
        )
        self.grid.clicked.connect(self._pick_cell)
        self.grid.entered.connect(lambda: self._pick_cell(self.grid.currentIndex()))

    def show_report(self, report: Report, position: int = 0) -> None:
        self.report = report
        self.parts.set_rows(report.parts)
        if report.parts:
            self.parts.mark([position % len(report.parts)], position % len(report.parts))
        self._show_part()

    def _show_part(self) -> None:
        part = self.parts.current or Grid("", [], [])
        picks = any(series.picks for series in part.series) if isinstance(part, Figure) else bool(part.picks)
        self._note.setText(
            part.note
            + f" Click a {'point' if isinstance(part, Figure) else 'result'} to train that model." * picks
        )
        self._row.clear()
        self._shown.setCurrentIndex(isinstance(part, Figure))
        if isinstance(part, Figure):
            self.plot.show_figure(part)
        else:
            rows = [
                [Cell(cell_text(cell), shade=shade) for cell, shade in zip(*pair, strict=True)]
                for pair in zip(part.rows, part.shades(), strict=True)
            ]
            self.grid.show_grid(part.header, rows)

    def _pick_cell(self, index: QModelIndex) -> None:
        if isinstance(part := self.parts.current, Grid):
            pick: Pick | None = part.picks.get((index.row(), index.column())) or part.picks.get((index.row(), 0))
            if pick:
                self.picked.emit(pick)
