"""A project's runs."""

from ..project.documents import Documents
from ..project.project import Project
from .run import Run


def stored_runs(project: Project) -> Documents[Run]:
    return Documents(project, "run", Run)
