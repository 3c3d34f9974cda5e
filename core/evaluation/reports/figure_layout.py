"""Placing a figure's ticks and points in the coordinates of the SVG that resources/report.html draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...project.contents import PALETTE
from .parts import Figure, Series

_MOST_STEPS = 8  # the data's range spans at most this many steps between ticks
_ROUND_MULTIPLES = (1, 2, 5, 10)  # a step is one of these times a power of ten
_CROSS_COLOUR = "#222"


class Area(NamedTuple):
    """The edges of a rectangle in SVG coordinates, in which y grows downwards."""

    left: int
    top: int
    right: int
    bottom: int


# The template's view box is 640 by 310. The margins hold the axes' labels and, on the right, the legend.
_PLOT_AREA = Area(left=58, top=10, right=490, bottom=270)


class Tick(NamedTuple):
    """A labelled position along an axis, in SVG coordinates."""

    position: float
    label: str


class Trace(NamedTuple):
    """A series as it is drawn, with its points as (x, y) in SVG coordinates."""

    name: str
    style: str
    colour: str
    points: list[tuple[float, float]]


class Layout(NamedTuple):
    """Everything that the template needs to draw a figure's plot."""

    area: Area
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    traces: list[Trace]


class _Axis:
    """A linear scale that covers some values, with its first tick at `start` and its last at `end`."""

    def __init__(self, values: np.ndarray, start: int, end: int) -> None:
        self._tick_values = _tick_values(values)
        self._ends = [start, end]

    def positions(self, values: Sequence[float] | np.ndarray) -> list[float]:
        """Return the SVG coordinate of each value."""
        limits = [self._tick_values[0], self._tick_values[-1]]
        positions = np.interp(np.asarray(values), limits, self._ends)
        return positions.round(1).tolist()

    def ticks(self) -> list[Tick]:
        positions = self.positions(self._tick_values)
        return [Tick(position, f"{value:g}") for position, value in zip(positions, self._tick_values, strict=True)]


def lay_out(figure: Figure) -> Layout:
    """Choose axes that cover all of a figure's points, and place the points on them."""
    x_values = []
    y_values = []
    for series in figure.series:
        x_values.extend(series.x)
        y_values.extend(series.y)
    x_axis = _Axis(np.array(x_values, float), start=_PLOT_AREA.left, end=_PLOT_AREA.right)
    y_axis = _Axis(np.array(y_values, float), start=_PLOT_AREA.bottom, end=_PLOT_AREA.top)

    traces = []
    for index, series in enumerate(figure.series):
        points = list(zip(x_axis.positions(series.x), y_axis.positions(series.y), strict=True))
        traces.append(Trace(series.name, series.style, _colour(series, index), points))
    return Layout(_PLOT_AREA, x_axis.ticks(), y_axis.ticks(), traces)


def _colour(series: Series, index: int) -> str:
    if series.style == "crosses":
        return _CROSS_COLOUR
    return PALETTE[index % len(PALETTE)]


def _tick_values(values: np.ndarray) -> np.ndarray:
    """Return two or more evenly spaced round numbers that cover the values, or 0 to 1 if there are none."""
    if len(values) == 0:
        values = np.array([0, 1])
    low = values.min()
    high = values.max()
    step = _tick_step(high - low if high > low else 1)
    first = np.floor(low / step)
    last = max(np.ceil(high / step), first + 1)
    ticks = (np.arange(first, last + 1) * step).round(10)  # so that 3 * 0.1 is 0.3
    return ticks + 0.0  # turns -0.0, which would be labelled "-0", into 0.0


def _tick_step(span: float) -> float:
    """Return the least round number that divides the span into at most `_MOST_STEPS` steps."""
    power_of_ten = 10 ** np.floor(np.log10(span / _MOST_STEPS))
    steps = [multiple * power_of_ten for multiple in _ROUND_MULTIPLES]
    return next(step for step in steps if span / step <= _MOST_STEPS)
