"""The model that Live and scan use."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.labelling.refitting import keep_operator_choices
from ...core.methods.model import Model
from ...core.methods.model_file import load_model, save_model
from ...core.project.models import saved_models
from ..jobs import Lane
from .workspace import Workspace


class CurrentModel(QObject):
    """Opening a project makes its newest model the current one."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._loading = Lane(workspace.jobs, "loading a model")
        self._saving = Lane(workspace.jobs, "saving the model", outlives_project=True)
        self._model: Model | None = None
        self._path: Path | None = None
        self._unsaved: dict[Path, Model] = {}
        workspace.project_closing.connect(lambda: self.use(None))
        workspace.project_changed.connect(self._open_newest)

    @property
    def model(self) -> Model | None:
        return self._model

    @property
    def path(self) -> Path | None:
        """Where the project keeps the model. It is None for a model from elsewhere."""
        return self._path

    @property
    def is_saving(self) -> bool:
        return self._saving.is_running

    def open(self, path: Path) -> None:
        """Load a model file in the background, and use it."""
        project = self._workspace.project
        is_in_project = project is not None and path.parent == project.folder / "models"
        own_path = path if is_in_project else None
        self._loading.run(lambda _: load_model(path), lambda model: self.use(model, own_path))

    def use(self, model: Model | None, path: Path | None = None) -> None:
        self._loading.cancel()
        self._model = model
        self._path = path
        self.changed.emit()

    def use_retrained(self, model: Model, path: Path | None) -> None:
        """Use a model that was just trained, with the choices that the operator has made up to now."""
        kept = keep_operator_choices(model, self._model)
        self.use(kept, path)
        if kept is not model:
            self._save()

    def adjust(self, model: Model) -> None:
        """Replace the model by a version with other thresholds or another sensitivity, in the project too."""
        self.use(model, self._path)
        self._save()

    def _save(self) -> None:
        path = self._path
        if path is None or self._model is None:
            return
        self._unsaved[path] = self._model

        def save_latest(_: object) -> None:
            # Dragging a slider queues many saves. The first to run writes the latest model, and the rest find none.
            model = self._unsaved.pop(path, None)
            if model:
                save_model(model, path, overwrite=True)

        self._saving.run(save_latest, replace=False)

    def _open_newest(self) -> None:
        project = self._workspace.project
        paths = saved_models(project) if project else []
        if paths:
            self.open(paths[0])
