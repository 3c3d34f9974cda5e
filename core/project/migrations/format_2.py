"""Format 2: proposals and live events get tables of their own, tokens get an origin, and stretches can be checked."""

import json
import sqlite3

_NEW_TABLES = [
    """CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER NOT NULL, proposer TEXT NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL, channel INTEGER, low REAL, high REAL,
        label TEXT NOT NULL, best TEXT NOT NULL, confidence REAL,
        "group" TEXT NOT NULL, fold TEXT NOT NULL, note TEXT NOT NULL, source TEXT NOT NULL,
        CHECK (0 <= start AND start < end)
    ) STRICT""",
    """CREATE TABLE checked (
        id INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
        CHECK (0 <= start AND start < end)
    ) STRICT""",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL, channel INTEGER, low REAL, high REAL,
        label TEXT NOT NULL, best TEXT NOT NULL, confidence REAL NOT NULL,
        level REAL NOT NULL, bearing REAL, token INTEGER
    ) STRICT""",
]

# Format 1 did not say what had made a proposal, but only a model gave a confidence, and only a take or an
# imported file gave a class without one.
_MOVE_PROPOSALS = [
    """INSERT INTO proposals (
        id, recording, proposer, start, end, channel, low, high, label, best, confidence, "group", fold, note, source
    )
    SELECT
        tokens.id, recording,
        CASE
            WHEN confidence IS NOT NULL THEN 'model'
            WHEN proposal = '' THEN 'detector'
            WHEN CAST(recordings.path AS TEXT) LIKE 'takes/%' THEN 'take'
            ELSE 'file'
        END,
        start, end, channel, low, high, proposal, proposal, confidence, "group", fold, note, source
    FROM tokens LEFT JOIN recordings ON recordings.id = tokens.recording
    WHERE status = 'proposed' OR proposal != ''""",
    "DELETE FROM tokens WHERE status = 'proposed'",
]

_RESHAPE_TOKENS = [
    "ALTER TABLE tokens ADD COLUMN origin TEXT NOT NULL DEFAULT 'ear'",
    "ALTER TABLE tokens ADD COLUMN is_background INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE tokens ADD COLUMN is_instant INTEGER NOT NULL DEFAULT 0",
    "UPDATE tokens SET origin = 'unheard' WHERE status = 'unheard'",
    "UPDATE tokens SET is_background = 1 WHERE status = 'background'",
    "ALTER TABLE tokens DROP COLUMN status",
    "ALTER TABLE tokens DROP COLUMN proposal",
    "ALTER TABLE tokens DROP COLUMN confidence",
]

_TOKENS_BY_EAR = """
    SELECT tokens.id, recording, start, end, channel, low, high, label, rate, frames
    FROM tokens JOIN recordings ON recordings.id = tokens.recording
    WHERE origin = 'ear'
"""
_ADD_EVENT = """
    INSERT INTO events (id, time, start, end, label, best, confidence, level, bearing, token)
    VALUES (:id, :time, 0, :seconds, :label, :best, :confidence, :level, :bearing, nullif(:token, 0))
"""


def upgrade(connection: sqlite3.Connection) -> None:
    for statement in _NEW_TABLES + _MOVE_PROPOSALS + _RESHAPE_TOKENS:
        connection.execute(statement)
    _mark_imported_tokens(connection)
    _move_events(connection)


def _mark_imported_tokens(connection: sqlite3.Connection) -> None:
    """A token's origin is "imported" if an import once brought the very span and label that it still has."""
    marks = {tuple(row) for row in connection.execute("SELECT recording, signature FROM imported")}
    tokens = connection.execute(_TOKENS_BY_EAR).fetchall()
    imported = [[token["id"]] for token in tokens if (token["recording"], _import_signature(token)) in marks]
    connection.executemany("UPDATE tokens SET origin = 'imported' WHERE id = ?", imported)


def _import_signature(token: sqlite3.Row) -> str:
    """Return the signature that format 1 stored when it first imported such a token."""
    first = min(round(token["start"] * token["rate"]), token["frames"] - 1)
    stop = min(max(round(token["end"] * token["rate"]), first + 1), token["frames"])
    band = [round(edge) for edge in (token["low"], token["high"]) if edge is not None]
    return f"1 {(first, stop)} {token['channel']} {band} {token['label']}"


def _move_events(connection: sqlite3.Connection) -> None:
    """Each event keeps its id, which names its audio file."""
    documents = connection.execute("SELECT id, body FROM documents WHERE kind = 'event'").fetchall()
    for document in documents:
        try:
            connection.execute(_ADD_EVENT, json.loads(document["body"]) | {"id": document["id"]})
        except (ValueError, TypeError, sqlite3.ProgrammingError, sqlite3.IntegrityError):
            continue  # a damaged entry stays where it was, and must not keep the project from opening
        connection.execute("DELETE FROM documents WHERE id = ?", [document["id"]])
