"""Writing tokens as files that other programs read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from ...common.errors import UsageError
from ...common.files import as_path
from ...common.progress import SILENT, Progress
from ...common.skipping import raise_unless_skipping
from ...dataset.cache import FeatureCache
from ...dataset.recording import Recording
from ...dataset.token import Token
from ..contents import Contents
from ..formats.entry import token_entry
from ..project import Project
from .clips import write_clips
from .label_files import write_label_files
from .losses import describe_dropped_fields, exportable_rows
from .table import write_table

Format = Literal["csv", "raven", "audacity", "textgrid", "clips"]


@dataclass
class ExportReport:
    """What an export wrote, and what it could not.

    Attributes
    ----------
    files : list of Path
        The files that were written.
    notes : list of str
        A sentence for each kind of token or field that the format could not hold.
    problems : list of str
        A message for each token or recording that could not be measured or written.

    Examples
    --------
    >>> with em.Project("p", create=True) as project:
    ...     imported = em.import_paths(project, ["sounds"])
    ...     report = em.export_project(project, "clips", "clips")
    >>> report.files[-1].name, report.notes, report.problems
    ('manifest.csv', [], [])
    """

    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def export_project(
    project: Project,
    kind: Format,
    folder: Path | str,
    overwrite: bool = False,
    progress: Progress = SILENT,
    *,
    skip_bad: bool = False,
) -> ExportReport:
    """Write a project's tokens as files that other programs read.

    Parameters
    ----------
    project : Project
        An open project. It may be read-only.
    kind : {"csv", "raven", "audacity", "textgrid", "clips"}
        "csv" writes tokens.csv, with a row of labels and measurements for each token.
        "raven", "audacity" and "textgrid" write a label file for each recording.
        "clips" writes a WAV file for each token, in a folder for each class, and manifest.csv.
    folder : str or Path
        Where to write. It is made if need be.
    overwrite : bool
        Whether to replace files that exist.
    progress : Progress
        Receives the progress, and can cancel the export.
    skip_bad : bool
        Whether to go on past audio that cannot be read, and list it in the report's `problems`.

    Returns
    -------
    ExportReport
        The files written, what the format could not hold, and what failed.

    Raises
    ------
    UsageError
        If `kind` is not one of the formats.
    EarmarkError
        If any of the files exists and `overwrite` is false. Nothing is written in that case.
        Also, unless `skip_bad`, if some audio could not be read. The rest has been written by then.

    Examples
    --------
    >>> with em.Project("p", create=True) as project:
    ...     imported = em.import_paths(project, ["sounds"])
    ...     report = em.export_project(project, "csv", "tables")
    >>> [path.name for path in report.files]
    ['tokens.csv']
    """
    contents = project.contents
    return export_tokens(
        contents.sound_list(),
        kind,
        folder,
        overwrite=overwrite,
        cache=project.cache,
        progress=progress,
        recordings=contents.recording_list(),
        contents=contents,
        skip_bad=skip_bad,
    )


def export_tokens(
    tokens: Sequence[Token],
    kind: Format,
    folder: Path | str,
    overwrite: bool = False,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    recordings: Sequence[Recording] = (),
    contents: Contents | None = None,
    *,
    skip_bad: bool = False,
) -> ExportReport:
    """Write any tokens as `export_project` writes a project's.

    In the formats that have label files, each of `recordings` gets one even if it has no tokens. Otherwise a file
    from an earlier export would still list the tokens that have since been deleted. `contents` is the project
    that says which of the tokens are only proposed.
    """
    if kind not in get_args(Format):
        raise UsageError(f"there is no format '{kind}'; the formats are: {', '.join(get_args(Format))}")
    folder = as_path(folder)
    rows = [(token, token_entry(token, contents)) for token in tokens]
    rows, notes = exportable_rows(rows, kind)
    notes += describe_dropped_fields(rows, kind)
    problems: list[str] = []
    if kind == "csv":
        cache = cache or FeatureCache()
        files = [write_table(rows, folder, cache=cache, overwrite=overwrite, problems=problems, progress=progress)]
    elif kind == "clips":
        files = write_clips(rows, folder, overwrite=overwrite, problems=problems, progress=progress)
    else:
        files = write_label_files(
            rows, recordings, kind, folder, overwrite=overwrite, problems=problems, progress=progress
        )
    raise_unless_skipping(problems, skip_bad)
    return ExportReport(files, notes, problems)
