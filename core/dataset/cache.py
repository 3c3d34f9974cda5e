"""The feature cache. Features are pure, so they are keyed by audio, span and front-end settings."""

import hashlib
import io
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..common.memory_cache import MemoryCache

_MEMORY_BYTES = 2 * 2**30
_DISK_BYTES = 4 * 2**30  # past this size, each new row replaces an old one
_FLUSH_BYTES = 8 * 2**20  # new arrays are written in batches of about this size
_LOCKED_WAIT_SECONDS = 0.2  # how long to wait for a file that another process has locked
_DIGEST_BYTES = 16

_CREATE_TABLE = "CREATE TABLE IF NOT EXISTS features (key BLOB UNIQUE, array BLOB)"
_SELECT_ARRAY = "SELECT array FROM features WHERE key = ?"
_INSERT_ARRAY = "INSERT OR REPLACE INTO features VALUES (?, ?)"
_DELETE_OLDEST = "DELETE FROM features WHERE rowid IN (SELECT rowid FROM features ORDER BY rowid LIMIT ?)"


class FeatureCache:
    """Keeps computed arrays in memory, and also in the SQLite `file` if one is given. Any thread may use it.

    Errors with the file are ignored: if it is deleted or damaged, the arrays are simply computed again.
    """

    def __init__(self, file: Path | None = None, memory_bytes: int = _MEMORY_BYTES) -> None:
        self._memory = MemoryCache(memory_bytes)
        self._memory_bytes = memory_bytes
        self._file = file
        self._connection: sqlite3.Connection | None = None
        self._unsaved_rows: list[tuple[bytes, bytes]] = []
        self._unsaved_bytes = 0
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[type, tuple[Path | None, int]]:
        """A copy that joblib sends to another process starts with nothing in memory."""
        return FeatureCache, (self._file, self._memory_bytes)

    def peek(self, key: str) -> np.ndarray | None:
        """Return the array for `key` if it is in memory, or else None. This never reads the disk."""
        return self._memory.get(key)

    def fetch(self, key: str, compute: Callable[[], np.ndarray], on_disk: bool = True) -> np.ndarray:
        """Return the read-only array for `key`, calling `compute` to make it if it is not cached.

        If `on_disk` is false, the array is kept in memory only.
        """
        features = self._memory.get(key)
        if features is not None:
            return features
        if on_disk:
            features = self._load(key)
        if features is None:
            features = compute()
            if on_disk:
                self._store(key, features)
        self._memory.put(key, features)
        return features

    def flush(self) -> None:
        """Write the arrays that are waiting to be saved."""
        with self._lock, suppress(sqlite3.Error, OSError):
            rows = self._unsaved_rows
            self._unsaved_rows = []
            self._unsaved_bytes = 0
            if not rows or self._file is None:
                return
            with self._connect(self._file) as connection:
                connection.executemany(_INSERT_ARRAY, rows)
                if self._file.stat().st_size > _DISK_BYTES:
                    connection.execute(_DELETE_OLDEST, [len(rows)])

    def close(self) -> None:
        """Flush and close the file. The cache then goes on working in memory only."""
        with self._lock:
            self.flush()
            if self._connection is not None:
                self._connection.close()
            self._connection = None
            self._file = None

    def _connect(self, file: Path) -> sqlite3.Connection:
        """Return the connection to the file, which is opened or created on first use."""
        if self._connection is None:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(file, timeout=_LOCKED_WAIT_SECONDS, check_same_thread=False)
            self._connection.execute(_CREATE_TABLE)
        return self._connection

    def _load(self, key: str) -> np.ndarray | None:
        """Return the array that the file holds for `key`, or None if it is missing or unreadable."""
        with self._lock, suppress(sqlite3.Error, OSError, ValueError, EOFError, TypeError):
            if self._file is None or not self._file.exists():
                return None
            row = self._connect(self._file).execute(_SELECT_ARRAY, [_digest(key)]).fetchone()
            if row is not None:
                return np.load(io.BytesIO(row[0]), allow_pickle=False)
        return None

    def _store(self, key: str, features: np.ndarray) -> None:
        """Queue an array to be saved, and flush the queue if it has grown large."""
        if self._file is None:
            return
        packed = io.BytesIO()
        np.save(packed, features, allow_pickle=False)
        with self._lock:
            self._unsaved_rows.append((_digest(key), packed.getvalue()))
            self._unsaved_bytes += features.nbytes
            if self._unsaved_bytes > _FLUSH_BYTES:
                self.flush()


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()[:_DIGEST_BYTES]
