"""A token: one sound, as a span of one channel of a recording."""

import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from ..audio.clip import Clip, strongest_channel
from ..common import limits
from ..common.errors import EarmarkError
from .recording import Recording

Status = Literal["", "unheard", "background", "proposed"]


class Token(NamedTuple):
    recording: Recording
    start: float
    end: float
    """Seconds into the recording."""
    label: str = ""
    channel: int | None = None
    """Counted from 0. None is whichever is strongest within the span."""
    low: float | None = None
    high: float | None = None
    """The band of the sound in Hz, if the operator gave one."""
    group: str = ""
    """Empty for the default group, which is the recording."""
    fold: str = ""
    note: str = ""
    status: Status = ""
    """unheard: labelled in bulk, so trained on but never tested. proposed: a span not yet accepted."""
    proposal: str = ""
    confidence: float | None = None
    """The class that a model or a take suggested, and the model's confidence in it."""
    source: str = ""
    """The file that it came from, where that is a duplicate of its recording under another name."""
    id: int = 0

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def span(self) -> tuple[int, int]:
        """The first frame, and one past the last. Never empty."""
        recording = self.recording
        first = min(round(self.start * recording.rate), recording.frames - 1)
        return first, min(max(round(self.end * recording.rate), first + 1), recording.frames)

    @property
    def name(self) -> str:
        file = self.source or self.recording.name
        return file if self.span == (0, self.recording.frames) else f"{file} at {self.start:.3f} s"

    @property
    def audio_key(self) -> str:
        """Equal for tokens that hold the same samples."""
        return f"{self.recording.digest} {self.span} {self.channel}"

    @property
    def is_testable(self) -> bool:
        return bool(self.label) and self.status != "unheard"

    def require_short(self) -> None:
        if self.duration > limits.TOKEN_SECONDS:
            raise EarmarkError(f"{self.name}: is longer than the {limits.TOKEN_SECONDS} s that a token may last")

    def frames(self) -> np.ndarray:
        """Every channel of the span."""
        self.require_short()
        frames = self.recording.read(*self.span)
        if len(frames) == 0:
            raise EarmarkError(f"{self.name}: the file ends before this token starts")
        return frames

    def clip(self) -> Clip:
        frames = self.frames()
        channel = strongest_channel(frames) if self.channel is None else self.channel
        return Clip(frames[:, channel], self.recording.rate)


def fitted_band(low: float | None, high: float | None, rate: int) -> tuple[float, float] | tuple[None, None]:
    """A band cut to the spectrum. The whole of it is no band, and a negative edge is no edge."""
    low = max(float(low or 0), 0.0)
    high = min(float(high), rate / 2) if high is not None and high > 0 else rate / 2
    return (low, high) if low < high and (low, high) != (0, rate / 2) else (None, None)


def class_names(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(sorted({token.label for token in tokens} - {""}))


def by_label(tokens: Iterable[Token]) -> dict[str, list[Token]]:
    found: dict[str, list[Token]] = {}
    for token in tokens:
        found.setdefault(token.label, []).append(token)
    return found


def clean_label(text: str) -> str:
    """One line in one Unicode form, so that names which look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", "").split()))
