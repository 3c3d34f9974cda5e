"""The plot that every page uses: it follows the theme, and exports as PNG, SVG and CSV."""

import html
import math
from collections.abc import Iterator, Sequence
from functools import partial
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
from .legend import Legend, LegendEntry

Rows = Iterator[Sequence[object]]

_EXPORT_KINDS = ("png", "svg", "csv")
_MIN_TICK_GAP_PIXELS = 90
_DECIMAL_TICKS_BELOW_SECONDS = 10  # ticks closer than this are left to pyqtgraph, which uses decimal steps
_CLOCK_STEPS_SECONDS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_DAY_SECONDS = 86_400


class CurveStyle(NamedTuple):
    """Everything about a curve except its points. The fields are those of `Line`."""

    name: str
    colour: str
    width: float
    dashed: bool
    symbol: str | None


class Line(NamedTuple):
    """The points and the style of one curve, for `Plot.show_lines`. It can be made on any thread."""

    x: Any
    y: Any
    name: str
    """A curve with an empty name is left out of the legend."""
    colour: str
    width: float = 1
    """The pen's width in pixels. A width of 0 draws only the symbols."""
    dashed: bool = False
    symbol: str | None = None
    """The pyqtgraph symbol to draw at each point, such as "o", "x" or "s"."""

    @property
    def style(self) -> CurveStyle:
        return CurveStyle(self.name, self.colour, self.width, self.dashed, self.symbol)


class _Series(NamedTuple):
    """A pyqtgraph curve in a plot, with the style to apply again when the theme changes."""

    curve: Any
    style: CurveStyle


class TimeAxis(pg.AxisItem):
    """An axis in seconds, whose labels become m:ss once its range reaches a minute."""

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> Any:
        """Return the (spacing, offset) of each level of ticks, using steps that are round on a clock."""
        min_step = (maxVal - minVal) * _MIN_TICK_GAP_PIXELS / max(size, 1)
        if min_step < _DECIMAL_TICKS_BELOW_SECONDS:
            return super().tickSpacing(minVal, maxVal, size)
        for step in _CLOCK_STEPS_SECONDS:
            if step >= min_step:
                return [(step, 0)]
        return [(_DAY_SECONDS, 0)]

    def tickStrings(self, values: Any, scale: float, spacing: float) -> list[str]:
        decimals = max(0, math.ceil(-np.log10(spacing)))
        _, end = self.range
        if end < 60:
            return [f"{value:.{decimals}f}" for value in values]
        return [clock(max(value, 0), decimals) for value in values]


class Plot(pg.GraphicsView):
    """A pair of axes with curves, a legend and an export menu.

    `x` and `y` are the axes' titles; an `x` that starts with "Time" gets a `TimeAxis`. Every colour is given
    as text: either a hex colour, or the name of one of the theme's colours, such as "muted".
    """

    def __init__(self, name: str, x: str = "", y: str = "", view: pg.ViewBox | None = None) -> None:
        super().__init__()
        self.name = name
        self._titles = {"bottom": x, "left": y}
        self.view: Any = view or pg.ViewBox(enableMenu=False, enableMouse=False)
        axes: Any = {"bottom": TimeAxis("bottom")} if x.startswith("Time") else None
        self.item: Any = pg.PlotItem(viewBox=self.view, axisItems=axes, enableMenu=False)
        self.setCentralItem(self.item)
        # The scene's index would keep stale pointers to items that resize.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.item.hideButtons()
        self.item.layout.setContentsMargins(6, 6, 10, 2)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(120, 48)
        self._series: list[_Series] = []
        self._shown_styles: list[CurveStyle] | None = None
        self.legend = Legend(self.view)
        for side in self._titles:
            self.axis(side).enableAutoSIPrefix(False)
            self.axis(side).setStyle(maxTickLevel=1, tickLength=3)
        self.axis("left").setWidth(58)
        theme.changed.connect(self.restyle)
        Plot.restyle(self)  # a subclass's override may need attributes that do not exist yet

    def axis(self, side: str) -> Any:
        """Return the pyqtgraph axis on the "bottom" or the "left" side."""
        return self.item.getAxis(side)

    def set_titles(self, x: str, y: str) -> None:
        """Change the titles of the axes."""
        self._titles = {"bottom": x, "left": y}
        self.restyle()

    def line(
        self, name: str, colour: str, width: float = 1, dashed: bool = False, symbol: str | None = None
    ) -> Any:
        """Add an empty curve and return it, to be given its points with `setData`. The arguments are as in `Line`."""
        return self._add_styled_curve(CurveStyle(name, colour, width, dashed, symbol))

    def _add_styled_curve(self, style: CurveStyle) -> Any:
        if style.symbol:
            curve = pg.PlotDataItem(name=style.name, antialias=True, dynamicRangeLimit=None)
        else:
            # Waveforms have a width of 1, and antialiasing their thousands of strokes costs too much.
            curve = pg.PlotCurveItem(name=style.name, antialias=style.width != 1)
        self.view.addItem(curve)
        self._series.append(_Series(curve, style))
        self._apply_curve_style(curve, style)
        return curve

    def show_lines(self, lines: Sequence[Line], legend: bool = True) -> None:
        """Replace all curves with `lines`. If only the points differ, the curves are reused, which is much quicker."""
        styles = [line.style for line in lines]
        if styles != self._shown_styles:
            self.clear_lines()
            self._shown_styles = styles
            for style in styles:
                self._add_styled_curve(style)
            if legend:
                self.show_legend()
        for series, line in zip(self._series, lines, strict=True):
            series.curve.setData(np.asarray(line.x, float), np.asarray(line.y, float))

    def clear_lines(self) -> None:
        self._shown_styles = None
        for series in self._series:
            self.view.removeItem(series.curve)
        self._series.clear()

    def show_legend(self) -> None:
        """Fill the legend with the curves that have names."""
        self.legend.entries = [
            LegendEntry(style.name, style.colour, style.dashed) for _, style in self._series if style.name
        ]
        self.legend.update()

    def sizeHint(self) -> QSize:
        """Return a small size, so that layouts share out the room by their stretch factors."""
        return QSize(160, 64)

    def restyle(self) -> None:
        """Apply the theme's present colours to the background, the axes and the curves."""
        self.setBackground(theme.colours.base)
        for side, title in self._titles.items():
            axis = self.axis(side)
            axis.setPen(theme.colours.faint)
            axis.setTextPen(theme.colours.muted)
            axis.setLabel(html.escape(title), color=theme.colours.muted)
        for curve, style in self._series:
            self._apply_curve_style(curve, style)

    def _apply_curve_style(self, curve: Any, style: CurveStyle) -> None:
        colour = theme.resolve(style.colour)
        # A pen's width counts device pixels. Thin lines stay one pixel wide, because Qt draws those much faster.
        width = style.width
        if width > 1:
            width *= self.devicePixelRatioF()
        if width:
            pen_style = Qt.PenStyle.DashLine if style.dashed else Qt.PenStyle.SolidLine
            curve.setPen(pg.mkPen(colour, width=width, style=pen_style))
        else:
            curve.setPen(None)
        if style.symbol:
            size = 3 if style.symbol == "s" else 7  # squares serve as the small dots of scatter plots
            curve.opts.update(symbol=style.symbol, symbolSize=size, symbolPen=None)
            curve.setSymbolBrush(colour)

    # Export

    def table(self) -> Rows:
        """Yield the plotted data as rows for a CSV file, starting with a header."""
        yield "series", self._titles["bottom"] or "Time (s)", self._titles["left"]
        for series in self._series:
            xs, ys = series.curve.getData()
            if xs is None:
                continue
            for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
                yield series.style.name, x, y

    def encoded(self, kind: str) -> bytes:
        """Return the plot as the contents of a "png", "svg" or "csv" file."""
        if kind == "csv":
            return csv_text(self.table()).encode()
        buffer = QBuffer()
        if kind == "png":
            picture: Any = self.grab()
            picture.save(buffer, "PNG")
        else:
            self._write_svg(buffer)
        return bytes(buffer.data().data())

    def _write_svg(self, buffer: QBuffer) -> None:
        # pyqtgraph's own SVG exporter fails on the paths that this version of Qt writes.
        from PySide6.QtSvg import QSvgGenerator

        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(self.size())
        drawing.setViewBox(QRectF(self.rect()))
        drawing.setResolution(self.logicalDpiX())
        with QPainter(drawing) as painter:
            self.render(painter)

    def export(self, kind: str) -> None:
        """Ask for a file name, and write the plot there as "png", "svg" or "csv"."""
        path = dialogs.choose_target(self, "Export plot", f"{safe_name(self.name)}.{kind}")
        if path is not None:
            write_bytes(path, self.encoded(kind), overwrite=True)

    def add_exports(self, menu: QMenu) -> None:
        """Add an item for each export format to a menu."""
        for kind in _EXPORT_KINDS:
            add_action(menu, f"Export as {kind.upper()}…", partial(self.export, kind))

    def show_menu(self, position: QPoint) -> None:
        """Pop up the export menu at a position on the screen."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.add_exports(menu)
        menu.popup(position)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.show_menu(event.globalPos())
