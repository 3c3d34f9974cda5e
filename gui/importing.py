"""The ways in which sounds enter the window."""

from collections.abc import Sequence
from pathlib import Path

from ..core.project.audio_store import settle, unsettled
from ..core.project.demo_project import add_demo
from ..core.project.gathering import gather
from ..core.project.importing import ImportReport, admit
from ..core.project.project import is_project, project_folder
from .state import State


def open_or_import(state: State, paths: Sequence[Path]) -> None:
    if len(paths) == 1 and is_project(paths[0]):
        state.open_project(project_folder(paths[0]))
    elif paths:
        name = paths[0].stem if len(paths) == 1 and paths[0].stem != "manifest" else paths[0].parent.name
        state.with_project(name or "Sounds", lambda: _import(state, paths))


def try_demo(state: State) -> None:
    def fill() -> None:
        state.work("import", add_demo, lambda report: _show(state, report), "Making the synthetic demo")

    state.new_project("Synthetic demo", fill)


def finish_copies(state: State) -> None:
    """Long recordings are copied behind the operator's back, and again after an interruption."""

    def report(problems: list[str]) -> None:
        if problems:
            state.tell("Some audio could not be copied into the project, and is still linked.", problems, True)

    if state.project and unsettled(state.project):
        state.work("copy", settle, report, "Copying audio", replace=False)


def _import(state: State, paths: Sequence[Path]) -> None:
    link = bool(state.preferences.value("link", False, bool))
    state.work(
        "import",
        lambda project, progress: admit(project, gather(paths), link, progress),
        lambda report: _show(state, report),
        "Importing",
        replace=False,
    )


def _show(state: State, report: ImportReport) -> None:
    state.tell(report.summary(), report.problems + report.notes, bool(report.problems))
    state.page_wanted.emit("Label")
    if report.tokens:
        state.select(report.tokens[:1])
    finish_copies(state)
