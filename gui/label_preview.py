"""A look at label files before they are imported, in which the operator picks the label's column."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.common.files import readable
from ..core.common.words import counted, listed
from ..core.project.formats.entry import Entry, Labels
from ..core.project.formats.labels import read_labels
from . import dialogs
from .state import State
from .widgets.controls import Choice, panel, text
from .widgets.settings_form import form_layout
from .widgets.table import Column, Table


def choose_columns(state: State, parent: QWidget, files: Mapping[Path, Labels]) -> dict[Path, str] | None:
    """The column or tier to use for each file that has it; None if the operator cancels."""
    path, first = max(files.items(), key=lambda item: (len(item[1].columns), bool(item[1].entries)))
    columns = [
        Column("Label", lambda entry: entry.label),
        Column("Start s", lambda entry: "" if entry.start is None else f"{entry.start:.3f}", 90, True),
        Column("End s", lambda entry: "" if entry.end is None else f"{entry.end:.3f}", 90, True),
        Column(
            "Band Hz", lambda entry: f"{entry.low or 0:,.0f}–{entry.high:,.0f}" if entry.high else "", 120, True
        ),
        Column("File", lambda entry: entry.file, 180),
    ]
    table: Table[Entry] = Table("Preview", columns, empty="This file holds no events.")
    table.setMinimumSize(680, 300)
    summary = text(role="muted", wrap=True)

    def show(labels: Labels) -> None:
        table.set_rows(labels.entries)
        names = sorted({entry.label for entry in labels.entries} - {""})
        summary.setText(
            f"{counted(len(labels.entries), 'event')}, {counted(len(names), 'class', 'classes')}: {listed(names)}"[
                :300
            ]
        )

    def reread() -> None:
        name = choice.value
        state.jobs.run("label preview", lambda _: read_labels(path, name), show)

    choice = Choice(
        "Label from",
        "The column or tier that holds each token's class",
        [*((n, n) for n in first.columns), *[("None", "")] * (not first.column)],
    )
    choice.choose(first.column)
    choice.currentIndexChanged.connect(reread)
    show(first)
    others = f" and {counted(len(files) - 1, 'other file')}" * (len(files) > 1)
    chooser = [panel(form_layout(("Label from", choice)))] * bool(first.columns)
    heading = text(f"{readable(path.name)} ({first.kind}){others}", "heading", wrap=True)
    accepted = dialogs.ask(parent, "Import labels", [heading, *chooser, summary, table], "Import")
    state.jobs.cancel("label preview")
    changed = choice.value != first.column
    return (
        {each: choice.value for each, labels in files.items() if changed and choice.value in labels.columns}
        if accepted
        else None
    )
