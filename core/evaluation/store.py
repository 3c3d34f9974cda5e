"""The runs that a project stores."""

from ..project.documents import Documents
from ..project.project import Project
from .run import Run


def stored_runs(project: Project) -> Documents[Run]:
    """Return the store through which a project's runs are added and read."""
    return Documents(project, "run", Run)
