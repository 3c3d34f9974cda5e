"""The log of live events. Their audio lies in events/, within a limit; a reviewed one becomes a lasting token."""

from collections import deque
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from ..audio.clip import Clip
from ..audio.writer import write_wav
from ..common.errors import EarmarkError, naming
from ..dataset.recording import describe, identify
from ..dataset.token import Token, clean_label
from .audio_store import copy_in
from .documents import Documents
from .formats.tables import csv_text
from .project import Project


class LoggedEvent(BaseModel):
    time: datetime
    seconds: float
    label: str
    best: str
    confidence: float
    level: float
    """RMS, in dBFS."""
    bearing: float | None = None
    token: int = 0
    """The token that reviewing it made."""


class EventLog:
    def __init__(self, project: Project, most_bytes: int = 500_000_000) -> None:
        self.most_bytes = most_bytes
        self.events = Documents(project, "event", LoggedEvent)
        self.project, self._folder = project, project.folder / "events"
        self._files: deque[tuple[Path, int]] | None = None
        self._bytes = 0

    def audio_path(self, number: int) -> Path:
        return self._folder / f"{number:09}.wav"

    def add(self, event: LoggedEvent, clip: Clip) -> int:
        """Past the limit the oldest audio goes. Every row stays, and so does the audio of reviewed events."""
        with naming(self._folder):
            if self._files is None:
                self._files = deque(
                    (path, path.stat().st_size) for path in sorted(self._folder.glob("[0-9]" * 9 + ".wav"))
                )
                self._bytes = sum(size for _, size in self._files)
            path = self.audio_path(number := self.events.add(event))
            write_wav(path, clip, overwrite=True)
            self._files.append((path, path.stat().st_size))
            self._bytes += self._files[-1][1]
            while self._files and self._bytes > self.most_bytes:
                oldest, size = self._files.popleft()
                oldest.unlink(missing_ok=True)
                self._bytes -= size
        return number

    def review(self, number: int, event: LoggedEvent, label: str) -> LoggedEvent:
        """Keep the event as a token of this class, or as background if the label is empty."""
        project, label = self.project, clean_label(label)
        token = project.contents.tokens.get(event.token)
        if token is None:
            if not self.audio_path(number).exists():
                raise EarmarkError("This event's audio was dropped at the log's disk limit.")
            recording = identify(describe(self.audio_path(number), f"event {event.time:%Y-%m-%d %H-%M-%S}.wav")[0])
            token = Token(copy_in(project, recording._replace(start_time=event.time)), 0, recording.duration)
        with project.edit("Review an event") as edit:
            token = token._replace(label=label, status="" if label else "background")
            token = edit.put(token) if token.id else edit.add(token._replace(recording=edit.add(token.recording)))
        self.events.put(number, reviewed := event.model_copy(update={"token": token.id}))
        return reviewed

    def as_csv(self) -> str:
        tokens, rows = self.project.contents.tokens, []
        for event in self.events.latest().values():
            token = tokens.get(event.token)
            figures = [
                value and round(value, 3)
                for value in (event.seconds, event.confidence, event.level, event.bearing)
            ]
            rows.append(
                [
                    event.time.isoformat(" ", "milliseconds"),
                    event.label,
                    event.best,
                    *figures,
                    token and (token.label or token.status),
                ]
            )
        return csv_text(
            [["time", "label", "best", "duration", "confidence", "level_dbfs", "bearing", "reviewed"], *rows]
        )
