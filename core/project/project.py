"""An open project. Every edit is one undoable transaction, on the disk before it returns."""

import dataclasses
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from filelock import FileLock, Timeout

from ..audio.reader import AUDIO_SUFFIXES
from ..common import limits
from ..common.errors import EarmarkError, naming
from ..common.files import readable
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from .contents import PALETTE, TABLES, Contents, Row, SoundClass
from .database import FILE_NAME, Database

R = TypeVar("R", bound=Row)
Rows = dict[str, dict[int, Any]]
"""By table and id: a row, or None for no row."""


class Edit:
    """The rows that one transaction will write. `contents` is the project as it stood before."""

    def __init__(self, contents: Contents, last_ids: dict[str, int]) -> None:
        self.contents = contents
        self.rows: Rows = defaultdict(dict)
        self._last_ids = last_ids
        self._classes = {sound_class.name: sound_class for sound_class in contents.classes.values()}

    def add(self, row: R) -> R:
        """Add a row under a new id."""
        table = TABLES[type(row)]
        self._last_ids[table] = self._last_ids.get(table, 0) + 1
        return self.put(row._replace(id=self._last_ids[table]))  # pyright: ignore[reportReturnType]

    def put(self, row: R) -> R:
        """Replace the row with this id. A token's label becomes a class if it is not one yet."""
        if isinstance(row, SoundClass):
            self._classes[row.name] = row
        elif isinstance(row, Token) and row.label:
            self.ensure_class(row.label)
        self.rows[TABLES[type(row)]][row.id] = row
        return row

    def remove(self, row: Row) -> None:
        self.rows[TABLES[type(row)]][row.id] = None

    def ensure_class(self, name: str) -> SoundClass:
        if name not in self._classes:
            if len(self._classes) >= limits.CLASSES:
                raise EarmarkError(f"a project holds at most {limits.CLASSES:,} classes")
            colours, keys = ([getattr(c, part) for c in self._classes.values()] for part in ("colour", "key"))
            key = next((digit for digit in "123456789" if digit not in keys), "")
            self.add(SoundClass(name, min(PALETTE, key=colours.count), key))
        return self._classes[name]


class _Step(NamedTuple):
    description: str
    before: Rows
    after: Rows


class Project:
    """A folder of project.sqlite, audio/ and models/. Only one program at a time may edit it."""

    def __init__(self, folder: Path | str, create: bool = False, read_only: bool = False) -> None:
        self.folder = project_folder(Path(folder)).absolute()
        self.read_only = read_only
        self._lock = threading.RLock()
        self._done: deque[_Step] = deque(maxlen=10_000)
        self._undone: list[_Step] = []
        with ExitStack() as held:
            with naming(self.folder):
                if create and not is_project(self.folder):
                    _refuse_sound_folder(self.folder)
                    self.folder.mkdir(parents=True, exist_ok=True)
                elif not is_project(self.folder):
                    raise EarmarkError(f"is not an Earmark project: it has no {FILE_NAME}")
                _refuse_links(self.folder)
                if not read_only:
                    held.callback(_take_lock(self.folder).release)
            self.database = Database(self.folder, create)
            held.callback(self.database.close)
            self.contents = self.database.load()
            self._last_ids = self.database.last_ids()
            self.cache_file = self.folder / "cache.sqlite"
            self.cache = FeatureCache(self.cache_file)
            held.callback(self.cache.close)
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._held.close()

    @property
    def name(self) -> str:
        return readable(self.folder.name)

    @contextmanager
    def edit(self, description: str, undoable: bool = True) -> Iterator[Edit]:
        """Collect rows and commit them together. If anything fails, nothing has changed."""
        if self.read_only:
            raise EarmarkError(f"{self.folder}: is open for reading only")
        with self._lock:
            edit = Edit(self.contents, self._last_ids)
            yield edit
            step = self._commit(description, edit.rows)
            if undoable and step.after:
                self._done.append(step)
                self._undone.clear()

    @property
    def undo_description(self) -> str:
        return next((step.description for step in list(self._done)[-1:]), "")

    @property
    def redo_description(self) -> str:
        return next((step.description for step in self._undone[-1:]), "")

    def undo(self) -> list[int]:
        """Take back the last edit, and return the ids of the tokens that it touched."""
        return self._reverse(self._done, self._undone)

    def redo(self) -> list[int]:
        return self._reverse(self._undone, self._done)

    def _reverse(self, source: "deque[_Step] | list[_Step]", target: "deque[_Step] | list[_Step]") -> list[int]:
        with self._lock:
            if not source:
                return []
            step, rows = source[-1], {}
            for table, before in step.before.items():
                now = getattr(self.contents, table)
                rows[table] = {
                    key: _reverted(now.get(key), row, step.after[table][key]) for key, row in before.items()
                }
            target.append(self._commit(step.description, rows))
            source.pop()
            return list(rows.get("tokens", ()))

    def _commit(self, description: str, rows: Rows) -> _Step:
        step, tables = _Step(description, {}, {}), {}
        for table, wanted in rows.items():
            now = getattr(self.contents, table)
            if changed := {key: row for key, row in wanted.items() if row != now.get(key)}:
                step.before[table], step.after[table] = {key: now.get(key) for key in changed}, changed
                tables[table] = now | changed
                for key in [key for key, row in changed.items() if row is None]:
                    del tables[table][key]
        if not tables:
            return step
        if len(tables.get("tokens", ())) > limits.TOKENS:
            raise EarmarkError(f"a project holds at most {limits.TOKENS:,} tokens")
        contents = _rebound(dataclasses.replace(self.contents, **tables), step.after)
        self.database.save(step.after)
        self.contents = contents
        return step


def _reverted(now: Any, before: Any, after: Any) -> Any:
    """Put back only the fields that the edit changed; a copy may since have moved a recording's audio."""
    if now is None or before is None or after is None:
        return before
    return type(now)(*(old if old != new else kept for kept, old, new in zip(now, before, after, strict=True)))


def _rebound(contents: Contents, changed: Rows) -> Contents:
    """The contents with each token holding the current row of its recording."""
    recordings, tokens = contents.recordings, contents.tokens
    suspects = tokens.values() if "recordings" in changed else filter(None, changed.get("tokens", {}).values())
    stale = {}
    for token in suspects:
        if (recording := recordings.get(token.recording.id)) is None:
            raise EarmarkError(f"{token.recording.name}: is no longer in the project")
        if recording is not token.recording:
            stale[token.id] = token._replace(recording=recording)
    return dataclasses.replace(contents, tokens={**tokens, **stale}) if stale else contents


def project_folder(path: Path) -> Path:
    return path.parent if path.name == FILE_NAME else path


def is_project(path: Path) -> bool:
    return (project_folder(path) / FILE_NAME).is_file()


def _refuse_sound_folder(folder: Path) -> None:
    """It is what swapped arguments look like, and a project inside it would hide its sounds from imports."""
    paths = islice(chain(folder.glob("*"), folder.glob("*/*")), 10_000)
    if any(path.suffix.lower() in AUDIO_SUFFIXES for path in paths):
        raise EarmarkError("holds sounds, not a project; name a new or empty folder for the project")


def _refuse_links(folder: Path) -> None:
    """Through a link, a stranger's project could make Earmark write outside its folder."""
    for name in (FILE_NAME, "project.lock", "cache.sqlite", "audio", "models", "takes", "events", "listening"):
        if (folder / name).is_symlink():
            raise EarmarkError(f"its '{name}' is a link to somewhere else; a project must hold its own files")


def _take_lock(folder: Path) -> FileLock:
    lock = FileLock(folder / "project.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise EarmarkError("is open in another Earmark; close it there first") from None
    return lock
