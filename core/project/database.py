"""project.sqlite: its schema, and rows to and from it."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from ..common.errors import EarmarkError, naming
from ..dataset.recording import Recording
from ..dataset.token import Token
from .contents import TABLES, Contents, Imported, Row, SoundClass

FILE_NAME = "project.sqlite"
FORMAT = 1
_APPLICATION_ID = 0x4541524D  # "EARM"
_ID = "id INTEGER PRIMARY KEY AUTOINCREMENT"
# The first four tables have the columns of their row types, in the same order.
_SCHEMA = f"""
BEGIN;
CREATE TABLE recordings (
    name TEXT NOT NULL, path BLOB NOT NULL, digest TEXT NOT NULL, rate INTEGER NOT NULL,
    channels INTEGER NOT NULL, frames INTEGER NOT NULL, start_time TEXT, synthetic INTEGER NOT NULL,
    full_scale_db REAL, reference_micropascals REAL NOT NULL, {_ID}, storage TEXT NOT NULL,
    CHECK (rate > 0 AND channels > 0 AND frames > 0)
) STRICT;
CREATE TABLE classes (name TEXT NOT NULL, colour TEXT NOT NULL, key TEXT NOT NULL, {_ID}) STRICT;
CREATE TABLE tokens (
    recording INTEGER NOT NULL, start REAL NOT NULL, end REAL NOT NULL, label TEXT NOT NULL, channel INTEGER,
    low REAL, high REAL, "group" TEXT NOT NULL, fold TEXT NOT NULL, note TEXT NOT NULL, status TEXT NOT NULL,
    proposal TEXT NOT NULL, confidence REAL, source TEXT NOT NULL, {_ID},
    CHECK (0 <= start AND start < end)
) STRICT;
CREATE TABLE imported (recording INTEGER NOT NULL, signature TEXT NOT NULL, {_ID}) STRICT;
CREATE TABLE documents (kind TEXT NOT NULL, body TEXT NOT NULL, {_ID}) STRICT;
CREATE INDEX documents_by_kind ON documents (kind);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Database:
    """It keeps SQLite's rollback journal: the side files of WAL mode get corrupted in synced folders."""

    def __init__(self, folder: Path, create: bool) -> None:
        self._folder, self._file = folder, folder / FILE_NAME
        self._lock = threading.RLock()
        with self._errors():
            address = f"{self._file.as_uri()}?mode={'rwc' if create else 'rw'}"
            self._connection = sqlite3.connect(
                address, timeout=10, isolation_level=None, check_same_thread=False, uri=True
            )
            try:
                self._connection.execute("PRAGMA trusted_schema = OFF")
                # An empty file beside audio is a project that was lost, not one that was never finished.
                if (
                    create
                    and not self._value("SELECT count(*) FROM sqlite_schema")
                    and not (folder / "audio").exists()
                ):
                    self._connection.executescript(_SCHEMA)
                self._check()
            except BaseException:
                self._connection.close()
                raise

    def _value(self, query: str) -> Any:
        return self._connection.execute(query).fetchone()[0]

    def _check(self) -> None:
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise EarmarkError("is damaged, or is not an Earmark project")
        if (found := self._value("PRAGMA user_version")) > FORMAT:
            raise EarmarkError(f"was saved by a newer Earmark (format {found}; this one reads up to {FORMAT})")
        if self._value("SELECT count(*) FROM sqlite_schema WHERE type IN ('trigger', 'view')"):
            raise EarmarkError("holds triggers or views, which no Earmark project has")
        if (verdict := self._value("PRAGMA quick_check(1)")) != "ok":
            raise EarmarkError(f"is damaged ({' '.join(verdict.split())})")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with naming(self._file):
            try:
                yield
            except sqlite3.OperationalError as error:
                raise EarmarkError(f"cannot be read or written ({error})") from error
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                raise EarmarkError(f"is damaged, or is not an Earmark project ({error})") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(), self._connection as connection:
            connection.execute("BEGIN")
            yield connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def last_ids(self) -> dict[str, int]:
        """An id is never given twice, so a stored run cannot come to point at another token."""
        with self.transaction() as connection:
            return dict(connection.execute("SELECT name, seq FROM sqlite_sequence"))

    def load(self) -> Contents:
        with self.transaction() as connection:
            rows = {table: connection.execute(f"SELECT * FROM {table} ORDER BY id") for table in TABLES.values()}
            try:
                recordings = _by_id(self._recording(Recording(*row)) for row in rows["recordings"])
                tokens = _by_id(Token(recordings[row[0]], *row[1:]) for row in rows["tokens"])
                classes, imported = map(SoundClass._make, rows["classes"]), map(Imported._make, rows["imported"])
                for token in tokens.values():
                    if not 0 <= (token.channel or 0) < token.recording.channels or not token.end < 1e9:
                        raise ValueError(f"token {token.id} lies outside its recording")
                return Contents(recordings, _by_id(classes), tokens, _by_id(imported))
            except (KeyError, TypeError, ValueError) as error:
                raise EarmarkError(f"is damaged ({error!r})") from error

    def save(self, tables: Mapping[str, Mapping[int, Row | None]]) -> None:
        """Write rows, or delete them where they are None, all or nothing."""
        with self.transaction() as connection:
            for table, rows in tables.items():
                gone = [(row_id,) for row_id, row in rows.items() if row is None]
                connection.executemany(f"DELETE FROM {table} WHERE id = ?", gone)
                if kept := [self._columns(row) for row in rows.values() if row is not None]:
                    places = ", ".join("?" * len(kept[0]))
                    connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({places})", kept)

    def _recording(self, stored: Any) -> Recording:
        return stored._replace(
            path=self._folder / os.fsdecode(stored.path),
            start_time=stored.start_time and datetime.fromisoformat(stored.start_time),
            synthetic=bool(stored.synthetic),
        )

    def _columns(self, row: Any) -> tuple[Any, ...]:
        if isinstance(row, Token):
            return row.recording.id, *row[1:]
        if isinstance(row, Recording):
            # Audio inside the project is stored by a relative path, so that the project can move.
            path = row.path.relative_to(self._folder) if row.path.is_relative_to(self._folder) else row.path
            began = row.start_time and row.start_time.isoformat()
            return tuple((row._asdict() | {"path": os.fsencode(path.as_posix()), "start_time": began}).values())
        return row


def _by_id(rows: Iterator[Any]) -> dict[int, Any]:
    return {row.id: row for row in rows}
