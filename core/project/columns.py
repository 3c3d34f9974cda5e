"""Between a project's rows and SQLite's columns, always by name. `migrations/` defines the tables."""

import os
import sqlite3
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from ..dataset.checked import CheckedStretch
from ..dataset.proposal import Proposal, Proposer
from ..dataset.recording import Recording
from ..dataset.token import Origin, Token
from ..dsp.event import Event
from .contents import Contents, ImportMark, Row, SoundClass

_LATEST_SECOND = 1e9  # over 30 years; a span that ends later is damage
_ORIGINS = get_args(Origin)
_PROPOSERS = get_args(Proposer)


def columns_of(row: Row, folder: Path) -> dict[str, Any]:
    """Return the values to store for a row, by column name. `folder` is the project's."""
    if isinstance(row, Recording):
        return _recording_columns(row, folder)
    if isinstance(row, ImportMark):
        return {"id": row.id, "recording": row.recording_id, "signature": row.signature}
    if isinstance(row, SoundClass):
        return row._asdict()
    columns = row._asdict()
    columns["recording"] = row.recording.id
    if isinstance(row, Proposal):
        del columns["event"]
        columns |= event_columns(row.event)
    return columns


def event_columns(event: Event) -> dict[str, Any]:
    """Return the columns that a proposal and a logged event have in common."""
    return {
        "start": event.start,
        "end": event.end,
        "channel": event.channel,
        "low": event.low,
        "high": event.high,
        "label": event.label,
        "best": event.best,
        "confidence": event.confidence,
    }


def read_event(row: sqlite3.Row) -> Event:
    """Undo `event_columns`."""
    return Event(
        start=row["start"],
        end=row["end"],
        channel=row["channel"],
        low=row["low"],
        high=row["high"],
        label=row["label"],
        best=row["best"],
        confidence=row["confidence"],
    )


def insert_statement(table: str, column_names: Mapping[str, Any]) -> str:
    """Return SQL that writes one row, given its values in the order of `column_names`."""
    names = ", ".join(f'"{name}"' for name in column_names)
    places = ", ".join("?" for _ in column_names)
    return f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({places})"


def read_contents(connection: sqlite3.Connection, folder: Path) -> Contents:
    """Read every table. A damaged one raises LookupError, TypeError or ValueError."""

    def rows(table: str) -> sqlite3.Cursor:
        return connection.execute(f"SELECT * FROM {table} ORDER BY id")

    recordings = {row["id"]: _read_recording(row, folder) for row in rows("recordings")}
    tokens = {row["id"]: _read_token(row, recordings) for row in rows("tokens")}
    proposals = {row["id"]: _read_proposal(row, recordings) for row in rows("proposals")}
    sounds = {proposal.id: proposal.as_token() for proposal in proposals.values()} | tokens
    for sound in sounds.values():
        _require_inside(sound)
    return Contents(
        recordings=recordings,
        classes={
            row["id"]: SoundClass(row["name"], row["colour"], row["key"], row["id"]) for row in rows("classes")
        },
        tokens=tokens,
        proposals=proposals,
        checked={row["id"]: _read_checked(row, recordings) for row in rows("checked")},
        imported={
            row["id"]: ImportMark(row["recording"], row["signature"], row["id"]) for row in rows("imported")
        },
        sounds=sounds,
    )


def _recording_columns(recording: Recording, folder: Path) -> dict[str, Any]:
    if recording.in_memory:
        raise ValueError("a recording that has no file cannot be stored")
    # Audio inside the project is stored by a relative path, so that the project can move.
    path = recording.path
    if path.is_relative_to(folder):
        path = path.relative_to(folder)
    columns = recording._asdict()
    del columns["in_memory"]
    columns["path"] = os.fsencode(path.as_posix())  # bytes, because a POSIX name need not be valid text
    columns["start_time"] = recording.start_time.isoformat() if recording.start_time else None
    return columns


def _read_recording(row: sqlite3.Row, folder: Path) -> Recording:
    return Recording(
        id=row["id"],
        name=row["name"],
        path=folder / os.fsdecode(row["path"]),
        digest=row["digest"],
        rate=row["rate"],
        channels=row["channels"],
        frames=row["frames"],
        start_time=datetime.fromisoformat(row["start_time"]) if row["start_time"] else None,
        synthetic=bool(row["synthetic"]),
        full_scale_db=row["full_scale_db"],
        reference_micropascals=row["reference_micropascals"],
        storage=row["storage"],
    )


def _read_token(row: sqlite3.Row, recordings: Mapping[int, Recording]) -> Token:
    if row["origin"] not in _ORIGINS:
        raise ValueError(f"token {row['id']} has an unknown origin")
    return Token(
        id=row["id"],
        recording=recordings[row["recording"]],
        start=row["start"],
        end=row["end"],
        label=row["label"],
        channel=row["channel"],
        low=row["low"],
        high=row["high"],
        group=row["group"],
        fold=row["fold"],
        note=row["note"],
        origin=row["origin"],
        is_background=bool(row["is_background"]),
        is_instant=bool(row["is_instant"]),
        source=row["source"],
    )


def _read_proposal(row: sqlite3.Row, recordings: Mapping[int, Recording]) -> Proposal:
    if row["proposer"] not in _PROPOSERS:
        raise ValueError(f"proposal {row['id']} has an unknown proposer")
    return Proposal(
        id=row["id"],
        recording=recordings[row["recording"]],
        event=read_event(row),
        proposer=row["proposer"],
        group=row["group"],
        fold=row["fold"],
        note=row["note"],
        source=row["source"],
    )


def _read_checked(row: sqlite3.Row, recordings: Mapping[int, Recording]) -> CheckedStretch:
    return CheckedStretch(recordings[row["recording"]], row["start"], row["end"], row["id"])


def _require_inside(token: Token) -> None:
    channel_exists = token.channel is None or 0 <= token.channel < token.recording.channels
    if not (channel_exists and token.end < _LATEST_SECOND):
        raise ValueError(f"token {token.id} lies outside its recording")
