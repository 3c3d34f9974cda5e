"""The models that a project keeps, under models/. The newest is the current one."""

from datetime import datetime
from pathlib import Path

from ..methods.model import Model
from ..methods.model_file import SUFFIX, save_model
from .project import Project

_DIGITS = 4  # each file's name starts with a rising number, so that the names sort by age


def saved_models(project: Project) -> list[Path]:
    """Return the model files, the newest first."""
    return sorted((project.folder / "models").glob(f"[!.]*{SUFFIX}"), reverse=True)


def keep_model(project: Project, model: Model) -> Path:
    """Save a model as the project's newest, and return its path."""
    prefixes = [path.name[:_DIGITS] for path in saved_models(project)]
    number = max((int(prefix) for prefix in prefixes if prefix.isdecimal()), default=0) + 1
    name = f"{number:0{_DIGITS}} {model.method.name} {datetime.now():%Y-%m-%d %H.%M}{SUFFIX}"
    path = project.folder / "models" / name
    save_model(model, path)
    return path
