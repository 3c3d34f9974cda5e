"""Bringing audio and its tokens into a project, as one undoable edit.

The steps are: gather the files and what their label files say, examine the audio, fit the labels to it, copy it, and
merge it all into the project.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...common.files import as_paths, readable
from ...common.parallel import map_skipping
from ...common.progress import SILENT, Progress
from ...common.skipping import raise_unless_skipping
from ...dataset.checked import CheckedStretch
from ...dataset.recording import Recording
from ..audio_store import copy_in, finish_recordings
from ..checked_edits import add_checked, new_class_caution
from ..project import Project
from .completeness import checked_in, require_can_be_complete, unchecked_note
from .examining import examine
from .fitting import fit_entries
from .gathering import Gathered, SourceFile, gather
from .merging import Merger
from .report import ImportReport


def import_paths(
    project: Project,
    paths: Path | str | Iterable[Path | str],
    link: bool = False,
    progress: Progress = SILENT,
    labels: Path | str | Iterable[Path | str] = (),
    column: str = "",
    *,
    complete: bool = False,
    skip_bad: bool = False,
) -> ImportReport:
    """Add sounds and their labels to a project. Importing the same thing again adds nothing.

    Parameters
    ----------
    project : Project
    paths : str or Path, or a list of them
        Audio files, folders, manifests and label files. A folder's subfolders are classes.
    link : bool
        Whether to leave the audio where it is. By default it is copied into the project.
    progress : Progress, optional
        For following or cancelling the work.
    labels : str or Path, or a list of them
        Label files, or folders of them, to use in place of those beside the audio.
    column : str
        The column or tier that holds the label, if it is not the usual one.
    complete : bool
        Whether the label files list every sound of their classes, so that their recordings are checked throughout. A
        model learns from the rest of that audio what is not one of its classes. An empty label file says that its
        recording holds none. A recording with no label file, or with a bad row in it, is not checked.
    skip_bad : bool
        Whether to leave out files and rows that cannot be read, and list them in the report's `problems`.

    Returns
    -------
    ImportReport
        With the ids of the new `tokens` and `proposals`, and any `notes` and `problems`.

    Raises
    ------
    EarmarkError
        If a file or row is bad, unless `skip_bad`. Nothing is imported then, except when damage deep inside a long
        recording shows only as it is copied. Also if `complete` is given, but no label file gives times.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     em.import_paths(project, "sounds").summary()
    'Imported 18 recordings and 18 tokens.'
    """
    gathered = gather(as_paths(paths), as_paths(labels), column, project.contents.recording_list())
    report = import_gathered(project, gathered, link, progress.part(0, 0.5), complete=complete, skip_bad=skip_bad)
    report.problems += finish_recordings(project, progress.part(0.5, 1))
    raise_unless_skipping(report.problems, skip_bad)
    return report


def import_gathered(
    project: Project,
    gathered: Gathered,
    link: bool,
    progress: Progress = SILENT,
    *,
    complete: bool = False,
    skip_bad: bool,
) -> ImportReport:
    """Import what `gather` found. Long recordings can be used at once; `finish_recordings` copies them later."""
    if complete:
        require_can_be_complete(gathered)
    report = ImportReport(notes=list(gathered.notes), problems=list(gathered.problems))
    examined = examine(project, list(gathered.files.values()), report, progress.part(0, 0.6, "Reading"))
    fitted = [fit_entries(file, recording, report.problems) for file, recording in examined]
    raise_unless_skipping(report.problems, skip_bad)

    recordings = [recording for _, recording in examined]
    stored = _store_audio(project, recordings, link, report.problems, progress.part(0.6, 1, "Copying"))
    raise_unless_skipping(report.problems, skip_bad)

    with project.edit("Import") as edit:
        merger = Merger(edit, report)
        checked: list[CheckedStretch] = []
        unchecked: list[SourceFile] = []
        for (file, examined_recording), tokens in zip(examined, fitted, strict=True):
            if examined_recording.digest not in stored:
                continue
            recording = merger.add_file(file, stored[examined_recording.digest], tokens)
            if recording.storage == "removed":
                continue
            stretches = checked_in(file, recording, tokens, complete)
            checked += stretches
            if not stretches:
                unchecked.append(file)
        add_checked(edit, checked)
    report.checked = sorted({stretch.recording.id for stretch in checked})
    if complete and unchecked:
        report.notes.append(unchecked_note(unchecked))
    if caution := new_class_caution(edit.contents, project.contents):
        report.notes.append(caution)
    return report


def _store_audio(
    project: Project, recordings: Sequence[Recording], link: bool, problems: list[str], progress: Progress
) -> dict[str, Recording]:
    """Copy or link the audio that the project lacks. Return, by digest, all the audio that it then has."""
    stored = {recording.digest: recording for recording in project.contents.recordings.values()}
    lacking: dict[str, Recording] = {}
    for recording in recordings:
        if recording.digest not in stored or not stored[recording.digest].path.is_file():
            lacking.setdefault(recording.digest, recording)

    def store(recording: Recording) -> Recording:
        recording = recording._replace(name=readable(recording.path.name), path=recording.path.resolve())
        if link:
            return recording
        if recording.is_short:
            return copy_in(project, recording)
        return recording._replace(storage="copying")

    for _, recording in map_skipping(store, list(lacking.values()), problems, progress):
        stored[recording.digest] = recording
    return stored
