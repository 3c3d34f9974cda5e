"""A preview of label files before they are imported, in which the operator says how to read them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ..core.common.files import readable
from ..core.common.words import counted, listed
from ..core.project.formats.entry import Entry, Labels
from ..core.project.formats.labels import read_labels
from . import dialogs
from .jobs import Lane
from .state import State
from .widgets.controls import Choice, check, disable_because, panel, text
from .widgets.settings_form import form_layout
from .widgets.table import Column, Table

_MAX_SUMMARY_CHARACTERS = 300
_COMPLETE_TIP = (
    "Their recordings are then checked throughout, and a model learns from the rest of that audio what is not one of "
    "its classes. An empty label file says that its recording holds none."
)


class LabelChoices(NamedTuple):
    """What the operator said about the label files."""

    columns: dict[Path, str]
    """The chosen column for each file that has it. It is empty if the operator kept the default column."""
    complete: bool = False


def preview_labels(
    state: State, parent: QWidget, files: Mapping[Path, Labels], can_be_complete: bool
) -> LabelChoices | None:
    """Preview one of the label files in a dialog, and let the operator choose the column or tier of the labels.

    With `can_be_complete`, the operator may also say that the files list every sound. Return None if the operator
    cancels.
    """
    path = _file_to_preview(files)
    previewed = files[path]
    table = _entry_table()
    summary = text(role="muted", wrap=True)
    choice = _column_choice(previewed)
    complete = check("The label files list every sound of their classes", _COMPLETE_TIP)
    disable_because(complete, "" if can_be_complete else "These labels give no times within their recordings")

    def show_labels(labels: Labels) -> None:
        table.set_rows(labels.entries)
        summary.setText(_summary(labels))

    lane = Lane(state.jobs, "label preview")

    def read_chosen_column() -> None:
        column = choice.value
        lane.run(lambda _: read_labels(path, column), show_labels)

    choice.currentIndexChanged.connect(read_chosen_column)
    show_labels(previewed)

    heading = f"{readable(path.name)} ({previewed.kind})"
    if len(files) > 1:
        heading += f" and {counted(len(files) - 1, 'other file')}"
    widgets: list[QWidget] = [text(heading, "heading", wrap=True)]
    if previewed.columns:
        widgets.append(panel(form_layout(("Label from", choice))))
    widgets += [summary, table, complete]

    accepted = dialogs.ask(parent, "Import labels", widgets, action="Import")
    lane.cancel()
    if not accepted:
        return None
    columns = {}
    if choice.value != previewed.column:
        columns = {file: choice.value for file, labels in files.items() if choice.value in labels.columns}
    return LabelChoices(columns, complete.isChecked())


def _file_to_preview(files: Mapping[Path, Labels]) -> Path:
    """Return the file with the most columns. Among equals, prefer one that is not empty."""
    return max(files, key=lambda path: (len(files[path].columns), bool(files[path].entries)))


def _column_choice(labels: Labels) -> Choice:
    """Return a drop-down list of the file's columns, set to the one from which its labels were read."""
    options = [(column, column) for column in labels.columns]
    if not labels.column:
        options.append(("None", ""))
    choice = Choice("Label from", "The column or tier that holds each token's class", options)
    choice.choose(labels.column)
    return choice


def _entry_table() -> Table[Entry]:
    columns = [
        Column("Label", lambda entry: entry.label),
        Column("Start s", lambda entry: _seconds_text(entry.start), width=90, numeric=True),
        Column("End s", lambda entry: _seconds_text(entry.end), width=90, numeric=True),
        Column("Band Hz", _band_text, width=120, numeric=True),
        Column("File", lambda entry: entry.file, width=180),
    ]
    table: Table[Entry] = Table("Preview", columns, empty="This file holds no labels.")
    table.setMinimumSize(680, 300)
    return table


def _seconds_text(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.3f}"


def _band_text(entry: Entry) -> str:
    if not entry.high:
        return ""
    return f"{entry.low or 0:,.0f}–{entry.high:,.0f}"


def _summary(labels: Labels) -> str:
    """Return a line that counts the file's events and names its classes."""
    names = sorted({entry.label for entry in labels.entries if entry.label})
    row_count = counted(len(labels.entries), "row")
    class_count = counted(len(names), "class", "classes")
    summary = f"{row_count}, {class_count}: {listed(names)}"
    return summary[:_MAX_SUMMARY_CHARACTERS]
