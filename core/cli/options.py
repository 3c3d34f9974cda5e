"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.errors import UsageError
from ..common.files import refuse_existing
from ..methods.registry import METHODS

Source = Annotated[
    Path,
    Argument(help="A project, a folder of class folders, a folder of recordings with label files, or a manifest."),
]
MethodName = Annotated[str, Option("--method", metavar="M", help=f"One of: {', '.join(METHODS)}.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting; repeatable.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, help="Shuffles the groups.")]
ReportFolder = Annotated[
    Path | None, Option("-o", "--output", metavar="FOLDER", help="Write report.html and CSV tables here.")
]
OutputFolder = Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to write.")]


def assigned(assignments: list[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not '{assignment}'")
        values[name.strip().replace("-", "_")] = value.strip()
    return values


def refuse_report(folder: Path | None, overwrite: bool) -> None:
    """Before the work, not after it."""
    if folder and not overwrite:
        refuse_existing(folder / "report.html")
