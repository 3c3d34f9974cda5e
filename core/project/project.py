"""An open project. Every edit is one undoable transaction, which is on the disk before it returns."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout

from ..audio.reader import AUDIO_SUFFIXES
from ..common import limits
from ..common.errors import EarmarkError, naming
from ..common.files import as_path, readable
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Dataset
from .contents import Changes
from .database import FILE_NAME, Database
from .transaction import Edit

_MOST_UNDO_STEPS = 10_000
_MOST_FILES_LOOKED_AT = 10_000  # when checking that a new project's folder holds no sounds
_OWN_NAMES = [FILE_NAME, "project.lock", "cache.sqlite", "audio", "models", "takes", "events", "listening"]


class _Step(NamedTuple):
    """One committed edit: the rows that it changed, as they were before and after it."""

    description: str
    before: Changes
    after: Changes


class Project:
    """A folder that holds recordings, tokens and models. Only one program at a time may edit it.

    Use it in a `with` block, or call `close`. Opening a project of an older format for editing backs it up and
    upgrades it.

    Parameters
    ----------
    folder : str or Path
        The project's folder.
    create : bool
        Whether to make the project if there is none.
    read_only : bool
        Whether to open it without taking the lock, so that the window may keep it open too.

    Attributes
    ----------
    contents : Contents
        A snapshot, replaced after each edit. Its `tokens`, `proposals`, `recordings` and `classes` map ids to rows.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     report = em.import_paths(project, "sounds")
    ...     len(project.contents.tokens)
    18
    """

    def __init__(self, folder: Path | str, create: bool = False, read_only: bool = False) -> None:
        self.folder = project_folder(as_path(folder)).absolute()
        self.read_only = read_only
        self._lock = threading.RLock()
        self._undo_steps: deque[_Step] = deque(maxlen=_MOST_UNDO_STEPS)
        self._redo_steps: deque[_Step] = deque()
        with ExitStack() as resources:
            with naming(self.folder):
                _prepare_folder(self.folder, create)
                if not read_only:
                    resources.callback(_take_lock(self.folder).release)
            self.database = Database(self.folder, create, read_only)
            resources.callback(self.database.close)
            self.contents = self.database.load()
            self._last_ids = self.database.last_ids()
            self.cache_file = self.folder / "cache.sqlite"
            self.cache = FeatureCache(self.cache_file)
            resources.callback(self.cache.close)
            self._resources = resources.pop_all()  # nothing failed, so they stay open

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the project. Every edit is on the disk already."""
        with self._lock:
            self._resources.close()

    @property
    def name(self) -> str:
        return readable(self.folder.name)

    def dataset(self) -> Dataset:
        """Return the project's tokens, checked stretches and cache, to train or test on.

        The spans of proposals and of unlabelled tokens are left out of the checked stretches, since they may yet turn
        out to be one of the classes.

        Examples
        --------
        >>> with em.Project("more doors", create=True) as project:
        ...     report = em.import_paths(project, "sounds")
        ...     project.dataset()
        <Dataset of 18 tokens in 3 classes>
        """
        contents = self.contents  # one snapshot, since another thread may be editing
        return Dataset(contents.token_list(), cache=self.cache, checked=contents.decided_stretches())

    @contextmanager
    def edit(self, description: str, undoable: bool = True) -> Iterator[Edit]:
        """Collect changes, and commit them together at the end of the block. If it fails, nothing has changed."""
        if self.read_only:
            raise EarmarkError(f"{self.folder}: is open for reading only")
        with self._lock:
            edit = Edit(self.contents, self._last_ids)
            yield edit
            step = self._commit(description, edit.changes)
            if undoable and step.after:
                self._undo_steps.append(step)
                self._redo_steps.clear()

    @property
    def undo_description(self) -> str:
        """What `undo` would take back, or an empty string."""
        return _latest_description(self._undo_steps)

    @property
    def redo_description(self) -> str:
        """What `redo` would do again, or an empty string."""
        return _latest_description(self._redo_steps)

    def undo(self) -> list[int]:
        """Take back the last edit, and return the ids of the tokens and proposals that it touched."""
        return self._reverse_latest(self._undo_steps, self._redo_steps)

    def redo(self) -> list[int]:
        """Make the last undone edit again, and return the ids of the tokens and proposals that it touched."""
        return self._reverse_latest(self._redo_steps, self._undo_steps)

    def _reverse_latest(self, steps: deque[_Step], reversed_steps: deque[_Step]) -> list[int]:
        with self._lock:
            if not steps:
                return []
            step = steps[-1]
            changes: Changes = {}
            for table, rows_before in step.before.items():
                rows_now = self.contents.table(table)
                changes[table] = {}
                for row_id, before in rows_before.items():
                    changes[table][row_id] = _reverted(rows_now.get(row_id), before, step.after[table][row_id])
            self._drop_stranded_proposals(changes)
            reversed_steps.append(self._commit(step.description, changes))
            steps.pop()
            touched = changes.get("tokens", {}) | changes.get("proposals", {})
            return list(touched)

    def _drop_stranded_proposals(self, changes: Changes) -> None:
        """Proposals that were made outside the undo history go when their recording does."""
        recordings = changes.get("recordings", {})
        gone = {row_id for row_id, row in recordings.items() if row is None or row.storage == "removed"}
        if not gone:
            return
        for proposal in self.contents.proposals.values():
            if proposal.recording.id in gone:
                changes.setdefault("proposals", {})[proposal.id] = None

    def _commit(self, description: str, changes: Changes) -> _Step:
        """Write the rows that really differ, and only then replace the snapshot."""
        step = _Step(description, before={}, after={})
        for table, rows in changes.items():
            rows_now = self.contents.table(table)
            different = {row_id: row for row_id, row in rows.items() if row != rows_now.get(row_id)}
            if different:
                step.before[table] = {row_id: rows_now.get(row_id) for row_id in different}
                step.after[table] = different
        if not step.after:
            return step
        contents = self.contents.with_changes(step.after)
        if len(contents.sounds) > limits.TOKENS:
            raise EarmarkError(f"a project holds at most {limits.TOKENS:,} tokens")
        self.database.save(step.after)
        self.contents = contents
        return step


def _latest_description(steps: deque[_Step]) -> str:
    try:
        return steps[-1].description
    except IndexError:  # another thread may empty the steps at any moment
        return ""


def _reverted(now: Any, before: Any, after: Any) -> Any:
    """Return a row with only those fields put back that the edit changed. None stands for no row.

    Other fields may have changed since, outside the undo history, as when a recording's audio was copied in.
    """
    if now is None or before is None or after is None:
        return before
    old_values = {}
    for name, old, new in zip(now._fields, before, after, strict=True):
        if old != new:
            old_values[name] = old
    return now._replace(**old_values)


def project_folder(path: Path) -> Path:
    """Return the project's folder, given that or its project.sqlite."""
    return path.parent if path.name == FILE_NAME else path


def is_project(path: Path) -> bool:
    return (project_folder(path) / FILE_NAME).is_file()


def _prepare_folder(folder: Path, create: bool) -> None:
    if not is_project(folder):
        if not create:
            raise EarmarkError(f"is not an Earmark project: it has no {FILE_NAME}")
        _refuse_folder_of_sounds(folder)
        folder.mkdir(parents=True, exist_ok=True)
    _refuse_links(folder)


def _refuse_folder_of_sounds(folder: Path) -> None:
    """This is usually a command with its arguments swapped. A project there would also hide the sounds from imports."""
    paths = islice(chain(folder.glob("*"), folder.glob("*/*")), _MOST_FILES_LOOKED_AT)
    if any(path.suffix.lower() in AUDIO_SUFFIXES for path in paths):
        raise EarmarkError("holds sounds, not a project; name a new or empty folder for the project")


def _refuse_links(folder: Path) -> None:
    """Through a link, a stranger's project could make Earmark write outside its folder."""
    for name in _OWN_NAMES:
        if (folder / name).is_symlink():
            raise EarmarkError(f"its '{name}' is a link to somewhere else; a project must hold its own files")


def _take_lock(folder: Path) -> FileLock:
    lock = FileLock(folder / "project.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise EarmarkError("is open in another Earmark; close it there first") from None
    return lock
