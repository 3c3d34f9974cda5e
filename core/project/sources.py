"""Loading a dataset from a project, a folder or a manifest, without importing it."""

from pathlib import Path

from ..common.errors import EarmarkError, naming
from ..common.files import as_path, readable
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Dataset
from ..dataset.recording import Recording, describe, identify
from .importing.fitting import fit_entries
from .importing.gathering import SourceFile, gather
from .project import Project, is_project


def load(path: Path | str, *, skip_bad: bool = False, progress: Progress = SILENT) -> Dataset:
    """Load labelled sounds. The audio stays where it is.

    Parameters
    ----------
    path : str or Path
        A project, a folder of class folders, a folder of recordings with label files beside them, or a manifest.
    skip_bad : bool
        Whether to leave out files and rows that cannot be read, and list them in the dataset's `problems`.
    progress : Progress, optional
        For following or cancelling the work.

    Returns
    -------
    Dataset
        With its `tokens`. Proposals that have not been accepted are not among them.

    Raises
    ------
    EarmarkError
        If the path does not exist or holds no audio; or, unless `skip_bad`, if any file or row is bad.

    Examples
    --------
    >>> em.load("sounds").classes
    ('door', 'tool', 'water')
    """
    data = load_source(path, progress)
    raise_unless_skipping(data.problems, skip_bad)
    return data


def load_source(path: Path | str, progress: Progress = SILENT) -> Dataset:
    """Load all that can be read, and list the rest in the dataset's `problems`. Raise only if nothing can be."""
    path = as_path(path)
    with naming(path):
        path.stat()
    if is_project(path):
        with Project(path, read_only=True) as project:
            return Dataset(project.contents.token_list(), cache=FeatureCache(project.cache_file))
    gathered = gather([path])
    data = Dataset(notes=gathered.notes, problems=gathered.problems)

    def read(file: SourceFile) -> tuple[Recording, str]:
        recording, repair = describe(file.path)
        return identify(recording, progress.quiet()), repair

    files = list(gathered.files.values())
    for file, (recording, repair) in map_skipping(read, files, data.problems, progress.part(0, 1, "Reading")):
        if repair:
            data.notes.append(f"{recording.name}: {repair}")
        for token, entry in fit_entries(file, recording, data.problems):
            if entry.status != "proposed":
                data.tokens.append(token)
    if not data.tokens:
        data.notes.append(f"{readable(path)}: has no labels, and no file that is short enough to be one token")
    if data.problems and not data.tokens:
        raise EarmarkError("\n".join(data.problems))
    return data
