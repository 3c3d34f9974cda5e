"""Commands that fill a project or write one out."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..common.words import counted
from .console import progress_bar, reporting_skipped, say
from .options import Complete, OutputFolder, Overwrite


def demo(folder: Annotated[Path, Argument(help="Where to write.")], overwrite: Overwrite = False) -> None:
    """Write the synthetic demo set, one folder a class."""
    from ..dataset.demo import write_demo

    with progress_bar() as progress:
        file_count = write_demo(folder, overwrite=overwrite, progress=progress)
    say(f"Wrote {file_count} synthetic sounds to {folder}.")


def import_(
    project: Annotated[Path, Argument(help="The project's folder; made if need be.")],
    paths: Annotated[list[Path], Argument(help="Audio files, folders, manifests and label files.")],
    labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A label file, or a folder of them, in place of those beside the audio."),
    ] = None,
    column: Annotated[str, Option(metavar="NAME", help="The column or tier that holds the label.")] = "",
    link: Annotated[bool, Option("--link", help="Leave the audio where it is.")] = False,
    complete: Complete = False,
) -> None:
    """Add sounds and their labels to a project."""
    from ..project.importing import import_paths
    from ..project.project import Project

    with Project(project, create=True) as opened, reporting_skipped() as problems:
        with progress_bar() as progress:
            report = import_paths(
                opened,
                paths,
                link=link,
                progress=progress,
                labels=labels or [],
                column=column,
                complete=complete,
                skip_bad=True,
            )
        problems += report.problems
        say(*report.notes, report.summary())


def export(
    project: Annotated[Path, Argument(help="The project's folder.")],
    output: OutputFolder,
    kind: Annotated[
        Literal["csv", "raven", "audacity", "textgrid", "clips"], Option("--format", help="What to write.")
    ] = "csv",
    overwrite: Overwrite = False,
) -> None:
    """Write a project's tokens for other programs."""
    from ..project.exporting import export_project
    from ..project.project import Project

    with Project(project, read_only=True) as opened, reporting_skipped() as problems:
        with progress_bar() as progress:
            report = export_project(opened, kind, output, overwrite=overwrite, progress=progress, skip_bad=True)
        problems += report.problems
        say(*report.notes, f"Wrote {counted(len(report.files), 'file')} to {output}.")
