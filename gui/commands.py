"""What the operator can ask of the whole window, from a menu, a key or a button."""

from PySide6.QtWidgets import QWidget

from ..core.common.files import safe_name, unused_path
from ..core.common.words import counted
from ..core.methods.model_file import SUFFIX, save_model
from ..core.project.exporting import ExportReport, Format, export_project
from ..core.project.project import is_project
from . import dialogs
from .importing import open_or_import, try_demo
from .state import State


class Commands:
    def __init__(self, state: State, window: QWidget) -> None:
        self._state, self._window = state, window

    def demo(self) -> None:
        try_demo(self._state)

    def new_project(self) -> None:
        if folder := dialogs.choose_folder(
            self._window, "A folder for the new project", self._state.projects_folder()
        ):
            in_use = is_project(folder) or any(folder.iterdir())
            self._state.open_project(unused_path(folder / "Earmark project") if in_use else folder, create=True)

    def open_project(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Open a project", self._state.projects_folder()):
            self._state.open_project(folder)

    def record(self) -> None:
        self._state.with_project("Recordings", self._state.recording_wanted.emit)

    def import_files(self) -> None:
        open_or_import(self._state, self._window, dialogs.choose_files(self._window, "Import sounds or labels"))

    def import_folder(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Import a folder of sounds"):
            open_or_import(self._state, self._window, [folder])

    def export(self, kind: Format) -> None:
        def done(report: ExportReport) -> None:
            message = f"Wrote {counted(len(report.files), 'file')} to {folder}."
            self._state.tell(message, report.problems + report.notes, bool(report.problems))

        if folder := dialogs.choose_folder(self._window, "Export into"):
            self._state.work(
                "export",
                lambda p, progress: export_project(p, kind, folder, progress=progress),
                done,
                "Exporting",
                replace=False,
            )

    def open_model(self) -> None:
        if path := dialogs.choose_file(self._window, "Open a model", f"Earmark models (*{SUFFIX});;All files (*)"):
            self._state.with_project(path.stem, lambda: self._state.open_model(path))

    def save_model(self) -> None:
        model, project = self._state.model, self._state.project
        name = f"{safe_name(project.name if project else 'model')}{SUFFIX}"
        if model and (path := dialogs.choose_target(self._window, "Save the model", name)):
            self._state.write_out(path, lambda: save_model(model, path, True))
