"""What the operator can ask of the whole window, from a menu, a key or a button."""

from PySide6.QtWidgets import QWidget

from ..core.common.files import safe_name, unused_path
from ..core.common.progress import Progress
from ..core.common.words import counted
from ..core.methods.model_file import SUFFIX, save_model
from ..core.project.exporting import ExportReport, Format, export_project
from ..core.project.project import Project, is_project
from . import dialogs
from .importing import open_or_import, try_demo
from .state import State


class Commands:
    """The commands that the menus and the pages share. Each asks for the files or folders that it needs."""

    def __init__(self, state: State, window: QWidget) -> None:
        self._state = state
        self._window = window

    def demo(self) -> None:
        """Make a new project of synthetic sounds."""
        try_demo(self._state)

    def new_project(self) -> None:
        """Create a project in a chosen folder, or in a new subfolder if that folder is not empty."""
        folder = dialogs.choose_folder(self._window, "A folder for the new project", self._state.projects_folder())
        if folder is None:
            return
        if is_project(folder) or any(folder.iterdir()):
            folder = unused_path(folder / "Earmark project")
        self._state.open_project(folder, create=True)

    def open_project(self) -> None:
        folder = dialogs.choose_folder(self._window, "Open a project", self._state.projects_folder())
        if folder is not None:
            self._state.open_project(folder)

    def record(self) -> None:
        """Show the recording controls, first making a project if none is open."""
        self._state.with_project("Recordings", self._state.recording_wanted.emit)

    def import_files(self) -> None:
        paths = dialogs.choose_files(self._window, "Import sounds or labels")
        open_or_import(self._state, self._window, paths)

    def import_folder(self) -> None:
        folder = dialogs.choose_folder(self._window, "Import a folder of sounds")
        if folder is not None:
            open_or_import(self._state, self._window, [folder])

    def export(self, kind: Format) -> None:
        """Export the project's tokens into a chosen folder, in the format `kind`."""
        folder = dialogs.choose_folder(self._window, "Export into")
        if folder is None:
            return

        def write(project: Project, progress: Progress) -> ExportReport:
            return export_project(project, kind, folder, progress=progress, skip_bad=True)

        def show_report(report: ExportReport) -> None:
            message = f"Wrote {counted(len(report.files), 'file')} to {folder}."
            self._state.tell(message, report.problems + report.notes, problem=bool(report.problems))

        self._state.work(self._state.export_lane, write, show_report, title="Exporting", replace=False)

    def open_model(self) -> None:
        """Load a chosen model file, first making a project if none is open."""
        path = dialogs.choose_file(self._window, "Open a model", f"Earmark models (*{SUFFIX});;All files (*)")
        if path is not None:
            self._state.with_project(path.stem, lambda: self._state.current_model.open(path))

    def save_model(self) -> None:
        """Write the current model, if there is one, to a chosen file."""
        model = self._state.model
        if model is None:
            return
        project = self._state.project
        stem = safe_name(project.name if project else "model")
        path = dialogs.choose_target(self._window, "Save the model", f"{stem}{SUFFIX}")
        if path is not None:
            self._state.write_out(path, lambda: save_model(model, path, overwrite=True))
