"""Loading a dataset from a project, a folder or a manifest, without importing it."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..common.errors import EarmarkError, UsageError, naming
from ..common.files import as_path, readable
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..common.words import counted
from ..dataset.cache import FeatureCache
from ..dataset.checked import CheckedStretch, without_spans
from ..dataset.dataset import Dataset
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token
from .contents import Contents
from .importing.completeness import checked_in, require_can_be_complete, unchecked_note
from .importing.fitting import fit_entries
from .importing.gathering import SourceFile, gather
from .project import Project, is_project


def load(
    path: Path | str, *, complete: bool = False, skip_bad: bool = False, progress: Progress = SILENT
) -> Dataset:
    """Load labelled sounds. The audio stays where it is.

    Parameters
    ----------
    path : str or Path
        A project, a folder of class folders, a folder of recordings with label files beside them, or a manifest.
    complete : bool
        Whether the label files list every sound of their classes, so that their recordings are checked throughout. A
        model learns from the rest of that audio what is not one of its classes. An empty label file says that its
        recording holds none. A recording with no label file, or with a bad row in it, is not checked. In a
        project, each recording that has a labelled span counts as checked; the project is not changed.
    skip_bad : bool
        Whether to leave out files and rows that cannot be read, and list them in the dataset's `problems`.
    progress : Progress, optional
        For following or cancelling the work.

    Returns
    -------
    Dataset
        With its `tokens` and `checked` stretches. Proposals that have not been accepted are in neither.

    Raises
    ------
    EarmarkError
        If the path does not exist or holds no audio; if `complete` is given, but no label has times; or, unless
        `skip_bad`, if any file or row is bad.

    Examples
    --------
    >>> em.load("sounds").classes
    ('door', 'tool', 'water')
    """
    data = load_source(path, progress, complete=complete)
    raise_unless_skipping(data.problems, skip_bad)
    return data


def load_source(path: Path | str, progress: Progress = SILENT, *, complete: bool = False) -> Dataset:
    """Load all that can be read, and list the rest in the dataset's `problems`. Raise only if nothing can be."""
    path = as_path(path)
    with naming(path):
        path.stat()
    if is_project(path):
        return _load_project(path, complete)
    gathered = gather([path])
    if complete:
        with naming(readable(path)):
            require_can_be_complete(gathered)
    data = Dataset(notes=gathered.notes, problems=gathered.problems)

    def read(file: SourceFile) -> tuple[Recording, str]:
        recording, repair = describe(file.path)
        return identify(recording, progress.quiet()), repair

    files = list(gathered.files.values())
    checked: dict[str, list[CheckedStretch]] = {}  # by digest, so that a duplicate file counts once
    unchecked: list[SourceFile] = []
    undecided: list[Token] = []
    for file, (recording, repair) in map_skipping(read, files, data.problems, progress.part(0, 1, "Reading")):
        if repair:
            data.notes.append(f"{recording.name}: {repair}")
        fitted = fit_entries(file, recording, data.problems)
        data.tokens += [token for token, entry in fitted if entry.status != "proposed"]
        stretches = checked_in(file, recording, fitted, complete)
        if stretches:
            checked.setdefault(recording.digest, stretches)
            undecided += [token for token, _ in fitted if not token.is_decided]
        else:
            unchecked.append(file)
    data.checked = without_spans(chain.from_iterable(checked.values()), undecided)
    if complete and unchecked:
        data.notes.append(unchecked_note(unchecked))
    if not data.tokens:
        data.notes.append(f"{readable(path)}: has no labels, and no file that is short enough to be one token")
    if data.problems and not data.tokens:
        raise EarmarkError("\n".join(data.problems))
    return data


def _load_project(path: Path, complete: bool) -> Dataset:
    with Project(path, read_only=True) as project:
        # The project's own cache closes with it.
        data = replace(project.dataset(), cache=FeatureCache(project.cache_file))
        contents = project.contents
    if not complete:
        return data
    recording_ids = contents.ids_with_labelled_spans()
    if not (recording_ids or contents.checked):
        raise UsageError(
            f"{readable(path)}: its labels cannot be taken as complete, because no recording has a labelled span; "
            "to mark audio as checked, press C on the Label page"
        )
    data.checked = _checked_throughout(contents, recording_ids).decided_stretches()
    data.notes.append(
        f"Took {counted(len(recording_ids), 'recording')} with labelled spans as checked throughout."
    )
    return data


def _checked_throughout(contents: Contents, recording_ids: set[int]) -> Contents:
    """Return a snapshot in which some recordings are checked from start to end."""
    stretches = [each for each in contents.checked.values() if each.recording.id not in recording_ids]
    for recording_id in recording_ids:
        recording = contents.recordings[recording_id]
        stretches.append(CheckedStretch(recording, 0.0, recording.duration))
    return replace(contents, checked=dict(enumerate(stretches)))
