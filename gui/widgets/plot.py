"""The plot that every page uses: it follows the theme, and exports as PNG, SVG and CSV."""

import html
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QGraphicsScene, QMenu

from ...core.common.files import safe_name, write_bytes
from ...core.common.words import clock
from ...core.project.formats.tables import csv_text
from .. import dialogs
from ..theme import theme
from .controls import add_action
from .legend import Legend

Rows = Iterator[Sequence[object]]


class Line(NamedTuple):
    x: Any
    y: Any
    name: str
    colour: str
    width: float = 1
    dashed: bool = False
    symbol: str | None = None


class TimeAxis(pg.AxisItem):
    """Seconds, as m:ss from a minute on."""

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> Any:
        least = (maxVal - minVal) * 90 / max(size, 1)
        if least < 10:
            return super().tickSpacing(minVal, maxVal, size)
        steps = (15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
        return [(next((step for step in steps if step >= least), 86400), 0)]

    def tickStrings(self, values: Any, scale: float, spacing: float) -> list[str]:
        decimals = max(0, int(np.ceil(-np.log10(spacing))))
        in_seconds = self.range[1] < 60
        return [f"{value:.{decimals}f}" if in_seconds else clock(max(value, 0), decimals) for value in values]


class Plot(pg.GraphicsView):
    """A colour is given as text: a hex colour, or the name of one of the theme's."""

    def __init__(self, name: str, x: str = "", y: str = "", view: pg.ViewBox | None = None) -> None:
        super().__init__()
        self.name, self._titles = name, {"bottom": x, "left": y}
        self.view: Any = view or pg.ViewBox(enableMenu=False, enableMouse=False)
        axes: Any = {"bottom": TimeAxis("bottom")} if x.startswith("Time") else None
        self.item: Any = pg.PlotItem(viewBox=self.view, axisItems=axes, enableMenu=False)
        self.setCentralItem(self.item)
        self.scene().setItemIndexMethod(
            QGraphicsScene.ItemIndexMethod.NoIndex
        )  # it would keep pointers to items that resize
        self.item.hideButtons()
        self.item.layout.setContentsMargins(6, 6, 10, 2)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(120, 48)
        self._series: list[tuple[Any, str, dict[str, Any]]] = []
        self.legend = Legend(self.view)
        self._looks: object = None
        for side in self._titles:
            self.axis(side).enableAutoSIPrefix(False)
            self.axis(side).setStyle(maxTickLevel=1, tickLength=3)
        self.axis("left").setWidth(58)
        theme.changed.connect(self.restyle)
        Plot.restyle(self)

    def axis(self, side: str) -> Any:
        return self.item.getAxis(side)

    def set_titles(self, x: str, y: str) -> None:
        self._titles = {"bottom": x, "left": y}
        self.restyle()

    def line(
        self, name: str, colour: str, width: float = 1, dashed: bool = False, symbol: str | None = None
    ) -> Any:
        """A new curve, to be given its points with `setData`. A width of 0 leaves only its symbols."""
        plain = width == 1 and not symbol  # smoothing costs too much on a waveform's thousands of strokes
        curve = (
            pg.PlotDataItem(name=name, antialias=not plain, dynamicRangeLimit=None)
            if symbol
            else pg.PlotCurveItem(name=name, antialias=not plain)
        )
        self.view.addItem(curve)
        self._series.append((curve, colour, {"width": width, "dashed": dashed, "symbol": symbol}))
        self._paint(*self._series[-1])
        return curve

    def show_lines(self, lines: Sequence[Line], legend: bool = True) -> None:
        """Draw just these. Curves are reused while their looks stay the same, which is much quicker."""
        if (looks := [line[2:] for line in lines]) != self._looks:
            self.clear_lines()
            self._looks = looks
            for line in lines:
                self.line(*line[2:])
            if legend:
                self.show_legend()
        for (curve, *_), line in zip(self._series, lines, strict=True):
            curve.setData(np.asarray(line.x, float), np.asarray(line.y, float))

    def clear_lines(self) -> None:
        self._looks = None
        for curve, *_ in self._series:
            self.view.removeItem(curve)
        self._series.clear()

    def show_legend(self) -> None:
        """Name the curves that have names."""
        self.legend.entries = [
            (curve.name(), colour, style["dashed"]) for curve, colour, style in self._series if curve.name()
        ]
        self.legend.update()

    def sizeHint(self) -> QSize:
        """Small, so that layouts share the room by their stretch factors."""
        return QSize(160, 64)

    def restyle(self) -> None:
        self.setBackground(theme.colours.base)
        for side, title in self._titles.items():
            self.axis(side).setPen(theme.colours.faint)
            self.axis(side).setTextPen(theme.colours.muted)
            self.axis(side).setLabel(html.escape(title), color=theme.colours.muted)
        for series in self._series:
            self._paint(*series)

    def _paint(self, curve: Any, colour: str, style: dict[str, Any]) -> None:
        colour = getattr(theme.colours, colour, colour)
        dashes = Qt.PenStyle.DashLine if style["dashed"] else Qt.PenStyle.SolidLine
        # Pens count device pixels. One of them is kept for waveforms, because Qt draws it much faster.
        width = style["width"] * (self.devicePixelRatioF() if style["width"] > 1 else 1)
        curve.setPen(pg.mkPen(colour, width=width, style=dashes) if width else None)
        if style["symbol"]:
            curve.opts |= {
                "symbol": style["symbol"],
                "symbolSize": 3 if style["symbol"] == "s" else 7,
                "symbolPen": None,
            }
            curve.setSymbolBrush(colour)

    # Export

    def table(self) -> Rows:
        """What the plot shows, as rows."""
        yield "series", self._titles["bottom"] or "Time (s)", self._titles["left"]
        for curve, *_ in self._series:
            x, y = curve.getData()
            if x is not None:
                yield from ((curve.name(), *point) for point in zip(x.tolist(), y.tolist(), strict=True))

    def encoded(self, kind: str) -> bytes:
        if kind == "csv":
            return csv_text(self.table()).encode()
        buffer = QBuffer()
        if kind == "png":
            picture: Any = self.grab()
            picture.save(buffer, "PNG")
        else:  # pyqtgraph's own SVG exporter fails on the paths that this Qt writes
            from PySide6.QtSvg import QSvgGenerator

            drawing = QSvgGenerator()
            drawing.setOutputDevice(buffer)
            drawing.setSize(self.size())
            drawing.setViewBox(QRectF(self.rect()))
            drawing.setResolution(self.logicalDpiX())
            with QPainter(drawing) as painter:
                self.render(painter)
        return bytes(buffer.data().data())

    def export(self, kind: str) -> None:
        if path := dialogs.choose_target(self, "Export plot", f"{safe_name(self.name)}.{kind}"):
            write_bytes(path, self.encoded(kind), overwrite=True)

    def add_exports(self, menu: QMenu) -> None:
        for kind in ("png", "svg", "csv"):
            add_action(menu, f"Export as {kind.upper()}…", lambda kind=kind: self.export(kind))

    def show_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.add_exports(menu)
        menu.popup(position)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.show_menu(event.globalPos())
