"""The ways in which sounds enter the window."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.methods.model_file import SUFFIX
from ..core.project.audio_store import settle, unsettled
from ..core.project.demo_project import add_demo
from ..core.project.gathering import Gathered, gather
from ..core.project.importing import ImportReport, admit
from ..core.project.project import Project, is_project, project_folder
from .label_preview import choose_columns
from .state import State


def open_or_import(state: State, window: QWidget, paths: Sequence[Path]) -> None:
    if len(paths) == 1 and is_project(paths[0]):
        state.open_project(project_folder(paths[0]))
    elif len(paths) == 1 and paths[0].suffix == SUFFIX:
        state.with_project(paths[0].stem, lambda: (state.open_model(paths[0]), state.page_wanted.emit("Live")))
    elif paths:
        name = paths[0].stem if len(paths) == 1 and paths[0].stem != "manifest" else paths[0].parent.name
        state.with_project(name or "Sounds", lambda: _import(state, window, paths))


def try_demo(state: State) -> None:
    def fill() -> None:
        state.work("import", add_demo, lambda report: _show(state, report), "Making the synthetic demo")

    state.new_project("Synthetic demo", fill)


def finish_copies(state: State) -> None:
    """Long recordings are copied behind the operator's back, and again after an interruption."""

    def report(problems: list[str]) -> None:
        if problems:
            state.tell(
                "Some long recordings could not be read through or copied. Any with tokens stay linked.",
                problems,
                True,
            )

    if state.project and unsettled(state.project):
        state.work("copy", settle, report, "Copying audio", replace=False)


def _import(state: State, window: QWidget, paths: Sequence[Path]) -> None:
    link, shown = bool(state.preferences.value("link", False, bool)), state.shown

    def look(project: Project, columns: dict[Path, str]) -> Gathered:
        return gather(paths, (), columns, project.contents.recording_list(), shown)

    def preview(gathered: Gathered) -> None:
        """Label files chosen by name are always shown; those found beside audio, if there is a choice to make."""
        files = {
            path: labels
            for path, labels in gathered.label_files.items()
            if (path in paths and not all(entry.file for entry in labels.entries))
            or (labels.column.casefold() != "label" and len(labels.columns) > 1)
        }
        columns = choose_columns(state, window, files) if files else {}
        if columns is not None:
            state.work(
                "import",
                lambda project, progress: admit(
                    project, look(project, columns) if columns else gathered, link, progress
                ),
                lambda report: _show(state, report),
                "Importing",
                replace=False,
            )

    state.work("import", lambda project, _: look(project, {}), preview, "Looking for sounds", replace=False)


def _show(state: State, report: ImportReport) -> None:
    state.tell(report.summary(), report.problems + report.notes, bool(report.problems))
    state.page_wanted.emit("Label")
    if report.tokens:
        state.select(report.tokens[:1])
    finish_copies(state)
