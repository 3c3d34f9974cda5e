"""The models that a project keeps, under models/. The newest is the current one."""

from datetime import datetime
from pathlib import Path

from ..methods.model import Model
from ..methods.model_file import SUFFIX, save_model
from .project import Project


def saved_models(project: Project) -> list[Path]:
    """Newest first."""
    return sorted((project.folder / "models").glob(f"[!.]*{SUFFIX}"), reverse=True)


def keep_model(project: Project, model: Model) -> Path:
    numbers = [int(path.name[:4]) for path in saved_models(project) if path.name[:4].isdecimal()]
    name = f"{max(numbers, default=0) + 1:04} {model.method.name} {datetime.now():%Y-%m-%d %H.%M}{SUFFIX}"
    save_model(model, project.folder / "models" / name)
    return project.folder / "models" / name
