"""Filling a project with the synthetic demo sounds."""

import tempfile

from ..common.progress import SILENT, Progress
from ..dataset.demo import write_demo
from .importing import ImportReport, import_paths
from .project import Project


def add_demo(project: Project, progress: Progress = SILENT) -> ImportReport:
    with tempfile.TemporaryDirectory() as folder:
        write_demo(folder, progress=progress.part(0, 0.7))
        return import_paths(project, [folder], progress=progress.part(0.7, 1))
