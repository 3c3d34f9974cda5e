"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..common.errors import UsageError
from ..common.files import refuse_existing
from ..methods.registry import METHODS

SourcePath = Annotated[
    Path,
    Argument(help="A project, a folder of class folders, a folder of recordings with label files, or a manifest."),
]
MethodName = Annotated[str, Option("--method", metavar="M", help=f"One of: {', '.join(METHODS)}.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting; repeatable.")
]
SplitOption = Annotated[
    Literal["folds", "groups", "holdout", "jackknife"] | None,
    Option(help="By default the source's own folds, or else five folds of whole groups."),
]
BackgroundPaths = Annotated[
    list[Path] | None,
    Option("--background", metavar="PATH", help="Audio that holds none of the classes; repeatable."),
]
Complete = Annotated[
    bool,
    Option(
        "--complete",
        help="Label files list every sound of their classes, so their recordings are checked throughout.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, help="Shuffles the groups.")]
ReportFolder = Annotated[
    Path | None, Option("-o", "--output", metavar="FOLDER", help="Write report.html and CSV tables here.")
]
OutputFolder = Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to write.")]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    """Turn NAME=VALUE arguments into a dictionary. A hyphen in a name is read as an underscore."""
    values = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not '{assignment}'")
        setting = name.strip().replace("-", "_")
        values[setting] = value.strip()
    return values


def refuse_existing_report(folder: Path | None, overwrite: bool) -> None:
    """Raise if a report in `folder` would be replaced unasked. Commands check this before they start their work."""
    if folder and not overwrite:
        refuse_existing(folder / "report.html")
