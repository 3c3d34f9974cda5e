"""Format 1: the first tables. Later steps alter them."""

import sqlite3

APPLICATION_ID = 0x4541524D  # "EARM"

_STATEMENTS = [
    """CREATE TABLE recordings (
        name TEXT NOT NULL, path BLOB NOT NULL, digest TEXT NOT NULL, rate INTEGER NOT NULL,
        channels INTEGER NOT NULL, frames INTEGER NOT NULL, start_time TEXT, synthetic INTEGER NOT NULL,
        full_scale_db REAL, reference_micropascals REAL NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT,
        storage TEXT NOT NULL,
        CHECK (rate > 0 AND channels > 0 AND frames > 0)
    ) STRICT""",
    """CREATE TABLE classes (
        name TEXT NOT NULL, colour TEXT NOT NULL, key TEXT NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT
    ) STRICT""",
    """CREATE TABLE tokens (
        recording INTEGER NOT NULL, start REAL NOT NULL, end REAL NOT NULL, label TEXT NOT NULL, channel INTEGER,
        low REAL, high REAL, "group" TEXT NOT NULL, fold TEXT NOT NULL, note TEXT NOT NULL, status TEXT NOT NULL,
        proposal TEXT NOT NULL, confidence REAL, source TEXT NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT,
        CHECK (0 <= start AND start < end)
    ) STRICT""",
    """CREATE TABLE imported (
        recording INTEGER NOT NULL, signature TEXT NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT
    ) STRICT""",
    "CREATE TABLE documents (kind TEXT NOT NULL, body TEXT NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT) STRICT",
    "CREATE INDEX documents_by_kind ON documents (kind)",
    f"PRAGMA application_id = {APPLICATION_ID}",
]


def create(connection: sqlite3.Connection) -> None:
    for statement in _STATEMENTS:
        connection.execute(statement)
