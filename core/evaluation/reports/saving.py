"""Saving a report as one self-contained HTML page, and a CSV file for each of its parts."""

from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from ...common.files import as_path, refuse_existing, safe_name, write_bytes
from ...project.formats.tables import csv_text
from .figure_layout import lay_out
from .parts import Report, cell_text

PAGE = "report.html"
_MOST_TITLE_BYTES = 80  # in the name of a CSV file


def save_report(report: Report, folder: Path | str, overwrite: bool = False) -> Path:
    """Write a report to a folder, as `report.html` and a numbered CSV file for each table or figure.

    Parameters
    ----------
    report : Report
        The result of `run_report`, `comparison_report` or `run_study`.
    folder : str or Path
        Where to write the files. It is created if it does not exist.
    overwrite : bool
        Whether to replace files of the same names.

    Returns
    -------
    Path
        The HTML page. It needs no other file and no network.

    Raises
    ------
    EarmarkError
        If a file cannot be written. Also if one exists and `overwrite` is false; nothing is written then.

    Examples
    --------
    >>> run = em.evaluate(em.load("sounds"), "vq")
    >>> page = em.save_report(em.run_report(run), "report")
    >>> page.name
    'report.html'
    >>> sorted(path.name for path in page.parent.iterdir())[:2]
    ['01 Accuracy.csv', '02 Set-up.csv']
    """
    folder = as_path(folder)
    texts: dict[Path, str] = {}
    for number, part in enumerate(report.parts, start=1):
        name = f"{number:02} {safe_name(part.title, _MOST_TITLE_BYTES)}.csv"
        texts[folder / name] = csv_text(part.table())
    texts[folder / PAGE] = report_html(report)

    if not overwrite:
        for path in texts:
            refuse_existing(path)
    for path, text in texts.items():
        write_bytes(path, text.encode(), overwrite)
    return folder / PAGE


def report_html(report: Report) -> str:
    """Return a report as an HTML page, with its figures as inline SVG."""
    from jinja2 import Environment

    source = files("earmark.resources").joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        report=report, lay_out=lay_out, cell_text=cell_text, version=version("earmark"), now=datetime.now()
    )
