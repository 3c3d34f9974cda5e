"""A report as one self-contained HTML page, and a CSV file for each of its parts."""

from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from ...common.files import refuse_existing, safe_name, write_bytes
from ...project.contents import PALETTE
from ...project.formats.tables import csv_text
from .parts import Figure, Report, cell_text

PAGE = "report.html"
_AREA = 58, 10, 490, 270  # left, top, right and bottom of a figure's plot, in its SVG


def save_report(report: Report, folder: Path | str, overwrite: bool = False) -> Path:
    contents = {
        f"{n:02} {safe_name(part.title, 80)}.csv": csv_text(part.table()) for n, part in enumerate(report.parts, 1)
    }
    contents[PAGE] = report_html(report)
    for name in [] if overwrite else contents:
        refuse_existing(Path(folder, name))
    for name, text in contents.items():
        write_bytes(Path(folder, name), text.encode(), overwrite)
    return Path(folder, PAGE)


def report_html(report: Report) -> str:
    from jinja2 import Environment

    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        files("earmark.resources").joinpath("report.html").read_text(encoding="utf-8")
    )
    return template.render(
        report=report, drawn=_drawn, text=cell_text, area=_AREA, version=version("earmark"), now=datetime.now()
    )


def _drawn(figure: Figure) -> dict[str, Any]:
    """The figure in the SVG's own coordinates."""
    left, top, right, bottom = _AREA
    xs, ys = (_ticks(np.concatenate([[], *(getattr(series, axis) for series in figure.series)])) for axis in "xy")

    def across(values: Any) -> list[float]:
        return np.interp(values, xs[[0, -1]], [left, right]).round(1).tolist()

    def up(values: Any) -> list[float]:
        return np.interp(values, ys[[0, -1]], [bottom, top]).round(1).tolist()

    return {
        "xs": [(at, f"{value:g}") for at, value in zip(across(xs), xs, strict=True)],
        "ys": [(at, f"{value:g}") for at, value in zip(up(ys), ys, strict=True)],
        "series": [
            (
                series,
                "#222" if series.style == "crosses" else PALETTE[n % len(PALETTE)],
                list(zip(across(series.x), up(series.y), strict=True)),
            )
            for n, series in enumerate(figure.series)
        ],
    }


def _ticks(values: np.ndarray) -> np.ndarray:
    """Round numbers that cover the values."""
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    span = high - low or 1
    step = next(step for step in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(span / 8)) if span / step <= 8)
    return (np.arange(np.floor(low / step), max(np.ceil(high / step), np.floor(low / step) + 1) + 1) * step).round(
        10
    ) + 0.0
