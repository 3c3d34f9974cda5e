"""Opening or importing the files that the operator chooses, drops or names on the command line."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.common.progress import Progress
from ..core.methods.model_file import SUFFIX
from ..core.project.audio_store import finish_recordings, unfinished_recordings
from ..core.project.demo_project import add_demo
from ..core.project.formats.entry import Labels
from ..core.project.importing import ImportReport, import_gathered
from ..core.project.importing.completeness import can_be_complete
from ..core.project.importing.gathering import Gathered, gather
from ..core.project.project import Project, is_project, project_folder
from .label_preview import LabelChoices, preview_labels
from .state import State


def open_or_import(state: State, window: QWidget, paths: Sequence[Path]) -> None:
    """Open a single project or model file. Import anything else, first making a project if none is open."""
    if not paths:
        return
    if len(paths) == 1 and is_project(paths[0]):
        state.open_project(project_folder(paths[0]))
    elif len(paths) == 1 and paths[0].suffix == SUFFIX:
        state.with_project(paths[0].stem, lambda: _open_model_on_live_page(state, paths[0]))
    else:
        state.with_project(_project_name(paths), lambda: _import_paths(state, window, paths))


def try_demo(state: State) -> None:
    """Make a new project and fill it with the synthetic demo sounds."""

    def fill() -> None:
        state.work(
            state.import_lane, add_demo, lambda report: _show_report(state, report), "Making the synthetic demo"
        )

    state.new_project("Synthetic demo", fill)


def finish_copies(state: State) -> None:
    """Start a background job that copies any long recordings which are not yet in the project's folder.

    It is called after an import, and also when a project opens, in case an earlier copy was interrupted.
    """

    def show_problems(problems: list[str]) -> None:
        if problems:
            message = "Some long recordings could not be read through or copied. Any with tokens stay linked."
            state.tell(message, problems, problem=True)

    if state.project and unfinished_recordings(state.project):
        state.work(state.copy_lane, finish_recordings, show_problems, "Copying audio", replace=False)


def _open_model_on_live_page(state: State, path: Path) -> None:
    state.current_model.open(path)
    state.page_wanted.emit("Live")


def _project_name(paths: Sequence[Path]) -> str:
    """Return a name for a new project that will hold these files or folders."""
    first = paths[0]
    has_own_name = len(paths) == 1 and first.stem != "manifest"
    name = first.stem if has_own_name else first.parent.name
    return name or "Sounds"


def _import_paths(state: State, window: QWidget, paths: Sequence[Path]) -> None:
    """Find the sounds and labels in `paths`, let the operator preview the label files, and then import them."""
    link = bool(state.preferences.value("link", False, bool))
    shown_recording = state.shown_recording.value

    def find_sounds(project: Project, columns: dict[Path, str]) -> Gathered:
        return gather(paths, column=columns, known=project.contents.recording_list(), shown=shown_recording)

    def preview_and_import(found: Gathered) -> None:
        label_files = _label_files_to_preview(found, paths)
        choices = LabelChoices(columns={})
        if label_files:
            choices = preview_labels(state, window, label_files, can_be_complete(found))
        if choices is None:
            return
        columns, complete = choices

        def add_sounds(project: Project, progress: Progress) -> ImportReport:
            # The label files must be read again if the operator chose other columns.
            gathered = find_sounds(project, columns) if columns else found
            return import_gathered(project, gathered, link, progress, complete=complete, skip_bad=True)

        state.work(
            state.import_lane, add_sounds, lambda report: _show_report(state, report), "Importing", replace=False
        )

    state.work(
        state.import_lane,
        lambda project, _: find_sounds(project, {}),
        preview_and_import,
        "Looking for sounds",
        replace=False,
    )


def _label_files_to_preview(gathered: Gathered, chosen_paths: Sequence[Path]) -> dict[Path, Labels]:
    """Return the label files that the operator should see before they are imported.

    These are the files chosen by name, except for manifests, and any file whose label column is in doubt.
    """
    to_preview = {}
    for path, labels in gathered.label_files.items():
        is_manifest = all(entry.file for entry in labels.entries)
        column_in_doubt = labels.column.casefold() != "label" and len(labels.columns) > 1
        if (path in chosen_paths and not is_manifest) or column_in_doubt:
            to_preview[path] = labels
    return to_preview


def _show_report(state: State, report: ImportReport) -> None:
    """Say what was imported, select the first new token on the Label page, and start any copying that remains."""
    state.tell(report.summary(), report.problems + report.notes, problem=bool(report.problems))
    state.page_wanted.emit("Label")
    new_ids = report.tokens or report.proposals
    if new_ids:
        state.select(new_ids[:1])
    finish_copies(state)
