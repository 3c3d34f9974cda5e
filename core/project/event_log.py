"""The log of live events. Their audio lies in events/, within a limit. A reviewed event becomes a lasting token."""

import sqlite3
from collections import deque
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..audio.clip import Clip
from ..audio.reader import read_clip
from ..audio.writer import write_wav
from ..common.errors import EarmarkError, naming
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token, clean_label, fitted_band
from ..dsp.event import Event
from .audio_store import copy_in
from .columns import event_columns, insert_statement, read_event
from .formats.tables import csv_text
from .project import Project

_NUMBER_DIGITS = 9  # in the name of an event's audio file
_LEAST_LEAD_SECONDS = 0.01  # audio that outlasts its event by less than this only differs by rounding
_NO_LIMIT = -1  # to SQLite
_CSV_HEADER = [
    "time",
    "label",
    "best",
    "duration",
    "confidence",
    "level_dbfs",
    "bearing",
    "reviewed",
    "low",
    "high",
]


class LogEntry(NamedTuple):
    """A place in the log."""

    number: int
    event: Event
    """It has a time, a confidence and a level."""
    token_id: int | None = None
    """The token that the operator made by reviewing it."""


class EventLog:
    def __init__(self, project: Project, most_bytes: int = 500_000_000) -> None:
        self.project = project
        self.most_bytes = most_bytes
        """Past this much audio, the oldest is deleted. Every entry stays, and so does a reviewed event's token."""
        self._folder = project.folder / "events"
        self._audio_sizes: deque[tuple[Path, int]] | None = None  # the oldest first; listed when first needed
        self._total_bytes = 0

    def audio_path(self, number: int) -> Path:
        return self._folder / f"{number:0{_NUMBER_DIGITS}}.wav"

    def clip_of(self, entry: LogEntry) -> Clip:
        """Read an event's own audio, without what came before it."""
        clip = read_clip(self.audio_path(entry.number))
        first = round(_lead_seconds(entry.event, clip.duration) * clip.rate)
        return Clip(clip.samples[first:], clip.rate)

    def add(self, event: Event, clip: Clip) -> LogEntry:
        """Store an event and its audio. The clip ends where the event does, and may start before it."""
        columns = event_columns(event)
        columns["time"] = (event.time or datetime.now()).isoformat()
        columns["level"] = event.level
        columns["bearing"] = event.bearing
        with self.project.database.transaction() as connection:
            number = connection.execute(insert_statement("events", columns), list(columns.values())).lastrowid or 0
        with naming(self._folder):
            self._store_audio(self.audio_path(number), clip)
        return LogEntry(number, event)

    def _store_audio(self, path: Path, clip: Clip) -> None:
        if self._audio_sizes is None:
            stored = sorted(self._folder.glob("[0-9]" * _NUMBER_DIGITS + ".wav"))
            self._audio_sizes = deque((file, file.stat().st_size) for file in stored)
            self._total_bytes = sum(size for _, size in self._audio_sizes)
        write_wav(path, clip, overwrite=True)
        size = path.stat().st_size
        self._audio_sizes.append((path, size))
        self._total_bytes += size
        while self._audio_sizes and self._total_bytes > self.most_bytes:
            oldest, oldest_size = self._audio_sizes.popleft()
            oldest.unlink(missing_ok=True)
            self._total_bytes -= oldest_size

    def latest(self, most: int = _NO_LIMIT) -> list[LogEntry]:
        """Return the newest `most` entries, the newest first."""
        with self.project.database.transaction() as connection:
            rows = connection.execute("SELECT * FROM events ORDER BY id DESC LIMIT ?", [most]).fetchall()
        return [self._read_entry(row) for row in rows]

    def _read_entry(self, row: sqlite3.Row) -> LogEntry:
        try:
            time = datetime.fromisoformat(row["time"])
        except ValueError as error:
            raise EarmarkError(f"{self.project.folder}: a stored event is damaged") from error
        event = read_event(row)._replace(time=time, level=row["level"], bearing=row["bearing"])
        return LogEntry(row["id"], event, row["token"])

    def token_of(self, entry: LogEntry) -> Token | None:
        """Return the token that reviewing an entry made, if it still exists."""
        return self.project.contents.tokens.get(entry.token_id or 0)

    def review(self, number: int, label: str) -> LogEntry:
        """Keep an event, with its band, as a token of this class, or as background if the label is empty."""
        with self.project.database.transaction() as connection:
            entry = self._read_entry(connection.execute("SELECT * FROM events WHERE id = ?", [number]).fetchone())
        label = clean_label(label)
        token = self.token_of(entry)
        if token is None:
            recording = self._copy_audio(entry)
            start = _lead_seconds(entry.event, recording.duration)
            low, high = fitted_band(entry.event.low, entry.event.high, recording.rate)
            token = Token(recording, start, recording.duration, low=low, high=high)
        token = token._replace(label=label, is_background=not label, origin="ear")
        with self.project.edit("Review an event") as edit:
            if token.id:
                edit.put(token)
            else:
                token = edit.add(token._replace(recording=edit.add(token.recording)))
        with self.project.database.transaction() as connection:
            connection.execute("UPDATE events SET token = ? WHERE id = ?", [token.id, number])
        return entry._replace(token_id=token.id)

    def _copy_audio(self, entry: LogEntry) -> Recording:
        """Copy an event's audio to where the disk limit does not reach it."""
        path = self.audio_path(entry.number)
        if not path.exists():
            raise EarmarkError("This event's audio was dropped at the log's disk limit.")
        recording, _ = describe(path, f"event {entry.event.time:%Y-%m-%d %H-%M-%S}.wav")
        return copy_in(self.project, identify(recording)._replace(start_time=entry.event.time))

    def as_csv(self) -> str:
        """Return the whole log, the oldest entry first."""
        rows = [self._csv_row(entry) for entry in reversed(self.latest())]
        return csv_text([_CSV_HEADER, *rows])

    def _csv_row(self, entry: LogEntry) -> list[object]:
        event = entry.event
        time = event.time.isoformat(" ", "milliseconds") if event.time else ""
        figures = [event.duration, event.confidence, event.level, event.bearing]
        rounded = [None if figure is None else round(figure, 3) for figure in figures]
        token = self.token_of(entry)
        reviewed = ""
        if token:
            reviewed = "background" if token.is_background else token.label
        return [time, event.label, event.best, *rounded, reviewed, event.low, event.high]


def _lead_seconds(event: Event, audio_seconds: float) -> float:
    """Return how far into its stored audio an event starts."""
    lead = audio_seconds - event.duration
    return lead if lead >= _LEAST_LEAD_SECONDS else 0.0
