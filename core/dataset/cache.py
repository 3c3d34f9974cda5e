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

_FLUSH_BYTES = 8 << 20
_DISK_BYTES = 4 << 30


class FeatureCache:
    """In memory, and also in `file` if one is given. The file can be deleted or damaged at no cost but time."""

    def __init__(self, file: Path | None = None, memory_bytes: int = 2 << 30) -> None:
        self._memory = MemoryCache(memory_bytes)
        self._file = file
        self._disk: sqlite3.Connection | None = None
        self._unsaved: list[tuple[bytes, bytes]] = []
        self._unsaved_bytes = 0
        self._lock = threading.RLock()

    def peek(self, key: str) -> np.ndarray | None:
        """Only what is in memory."""
        return self._memory.get(key)

    def fetch(self, key: str, compute: Callable[[], np.ndarray], lasting: bool = True) -> np.ndarray:
        """What is not `lasting` stays off the disk."""
        if (features := self._memory.get(key)) is None:
            if (features := self._load(key) if lasting else None) is None:
                features = compute()
                if lasting:
                    self._store(key, features)
            self._memory.put(key, features)
        return features

    def flush(self) -> None:
        with self._lock, suppress(sqlite3.Error, OSError):
            rows, self._unsaved, self._unsaved_bytes = self._unsaved, [], 0
            if rows and self._file:
                with self._connection(self._file) as disk:
                    disk.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", rows)
                    if self._file.stat().st_size > _DISK_BYTES:  # the oldest make room for the newest
                        oldest = "SELECT rowid FROM features ORDER BY rowid LIMIT ?"
                        disk.execute(f"DELETE FROM features WHERE rowid IN ({oldest})", [len(rows)])

    def close(self) -> None:
        with self._lock:
            self.flush()
            if self._disk:
                self._disk.close()
            self._file = self._disk = None

    def _connection(self, file: Path) -> sqlite3.Connection:
        if self._disk is None:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._disk = sqlite3.connect(file, timeout=0.2, check_same_thread=False)
            self._disk.execute("CREATE TABLE IF NOT EXISTS features (key BLOB UNIQUE, array BLOB)")
        return self._disk

    def _load(self, key: str) -> np.ndarray | None:
        with self._lock, suppress(sqlite3.Error, OSError, ValueError, EOFError, TypeError):
            if self._file and self._file.exists():
                query = "SELECT array FROM features WHERE key = ?"
                if row := self._connection(self._file).execute(query, [_digest(key)]).fetchone():
                    return np.load(io.BytesIO(row[0]), allow_pickle=False)
        return None

    def _store(self, key: str, features: np.ndarray) -> None:
        if self._file:
            packed = io.BytesIO()
            np.save(packed, features, allow_pickle=False)
            with self._lock:
                self._unsaved.append((_digest(key), packed.getvalue()))
                self._unsaved_bytes += features.nbytes
                if self._unsaved_bytes > _FLUSH_BYTES:
                    self.flush()


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()[:16]
