"""project.sqlite: opening and checking it, and reading and writing its rows."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..common.errors import EarmarkError, naming
from .columns import columns_of, insert_statement, read_contents
from .contents import Changes, Contents
from .migrations import FORMAT, back_up, migrate, stored_format
from .migrations.format_1 import APPLICATION_ID

FILE_NAME = "project.sqlite"
_BUSY_SECONDS = 10  # how long to wait for another program's transaction


class Database:
    """One connection, shared by all threads.

    It keeps SQLite's rollback journal, because the side files of WAL mode get corrupted in synced folders.
    """

    def __init__(self, folder: Path, create: bool, read_only: bool) -> None:
        self._folder = folder
        self._file = folder / FILE_NAME
        self._lock = threading.RLock()
        self._is_closed = False
        with self._naming_errors():
            mode = "rwc" if create else "rw"
            self._connection = _connect(f"{self._file.as_uri()}?mode={mode}")
        try:
            self._prepare(create, read_only)
        except BaseException:
            self._connection.close()
            raise

    def _prepare(self, create: bool, read_only: bool) -> None:
        with self._naming_errors():
            is_empty = self._value("SELECT count(*) FROM sqlite_schema") == 0
            # An empty database beside audio is a project that was lost, and must not pass for a new one.
            is_new = create and is_empty and not (self._folder / "audio").exists()
            if not is_new:
                self._check()
            if stored_format(self._connection) == FORMAT:
                return
            if read_only and not is_new:
                self._switch_to_copy_in_memory()
        with self.transaction() as connection:
            if not (is_new or read_only):
                back_up(connection, self._file)
            migrate(connection)
            self._read(connection)  # a project that turns out to be damaged is left as it was

    def _value(self, query: str) -> Any:
        return self._connection.execute(query).fetchone()[0]

    def _check(self) -> None:
        found_format = stored_format(self._connection)
        if self._value("PRAGMA application_id") != APPLICATION_ID or found_format < 1:
            raise EarmarkError("is damaged, or is not an Earmark project")
        if found_format > FORMAT:
            raise EarmarkError(
                f"was saved by a newer Earmark (format {found_format}; this one reads up to {FORMAT})"
            )
        if self._value("SELECT count(*) FROM sqlite_schema WHERE type IN ('trigger', 'view')"):
            raise EarmarkError("holds triggers or views, which no Earmark project has")
        verdict = self._value("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise EarmarkError(f"is damaged ({' '.join(verdict.split())})")

    def _switch_to_copy_in_memory(self) -> None:
        """Only reading a project must not upgrade its file, which an older Earmark may still be using."""
        with closing(self._connection) as on_disk:
            self._connection = _connect(":memory:")
            on_disk.backup(self._connection)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        with naming(self._file):
            try:
                yield
            except sqlite3.OperationalError as error:
                raise EarmarkError(f"cannot be read or written ({error})") from error
            except (sqlite3.DatabaseError, UnicodeDecodeError, OverflowError) as error:
                raise EarmarkError(f"is damaged, or is not an Earmark project ({error})") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection to one thread. What it does is committed together, or not at all."""
        with self._lock:
            if self._is_closed:
                raise EarmarkError(f"{self._folder}: this project has been closed; open it again")
            with self._naming_errors(), self._connection as connection:
                connection.execute("BEGIN")
                yield connection

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._connection.close()

    def last_ids(self) -> dict[str, int]:
        """Return the highest id that each table has ever held.

        An id is never given twice, so a stored run cannot come to point at another token.
        """
        with self.transaction() as connection:
            return {row["name"]: row["seq"] for row in connection.execute("SELECT name, seq FROM sqlite_sequence")}

    def load(self) -> Contents:
        with self.transaction() as connection:
            return self._read(connection)

    def _read(self, connection: sqlite3.Connection) -> Contents:
        try:
            return read_contents(connection, self._folder)
        except (LookupError, TypeError, ValueError) as error:
            raise EarmarkError(f"is damaged ({error!r})") from error

    def save(self, changes: Changes) -> None:
        """Write and delete rows in one transaction."""
        with self.transaction() as connection:
            for table, rows in changes.items():
                deleted = [[row_id] for row_id, row in rows.items() if row is None]
                connection.executemany(f"DELETE FROM {table} WHERE id = ?", deleted)
                written = [row for row in rows.values() if row is not None]
                if written:
                    statement = insert_statement(table, columns_of(written[0], self._folder))
                    values = (list(columns_of(row, self._folder).values()) for row in written)
                    connection.executemany(statement, values)


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        address, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA trusted_schema = OFF")  # the file may come from a stranger
    return connection
