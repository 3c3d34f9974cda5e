"""A token: one sound that the operator has accepted, as a span of one channel of a recording."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ..audio.channels import channel_with_sound
from ..audio.clip import Clip
from ..common import limits
from ..common.errors import EarmarkError
from ..dsp.event import Event
from .recording import Recording

Origin = Literal["ear", "imported", "unheard"]


class Token(NamedTuple):
    """One sound in a recording. It holds what the operator decided, and nothing of what a model thinks.

    Attributes
    ----------
    recording : Recording
        The audio that it lies in.
    start, end : float
        Seconds into the recording.
    label : str
        Its class, or an empty string if it has none.
    channel : int or None
        Counted from 0. None means whichever has the sound, which is usually the strongest.
    low, high : float or None
        The band of the sound in Hz, if it was given one. A model then learns from the sound inside that band.
    group : str
        Tokens of one group stay on one side of a split. Empty means that the recording is the group.
    fold : str
        The part of a ready-made split in which it is tested.
    note : str
        Any text.
    origin : {"ear", "imported", "unheard"}
        How it got its label: from the operator, from a file, or from a model's guess that was accepted without
        being heard. An unheard token is trained on, but never tested on.
    is_background : bool
        Whether it was marked as sound of no class.
    is_instant : bool
        Whether its source gave only a time. That time is its start, and its end is only an estimate.
    source : str
        The file that it came from, if that file was a duplicate of its recording under another name.
    id : int
        Its number in a project, or 0 outside one.

    Examples
    --------
    >>> token = em.load("sounds").tokens[0]
    >>> token.label, token.origin, token.clip().rate
    ('door', 'imported', 22050)
    """

    recording: Recording
    start: float
    end: float
    label: str = ""
    channel: int | None = None
    low: float | None = None
    high: float | None = None
    group: str = ""
    fold: str = ""
    note: str = ""
    origin: Origin = "ear"
    is_background: bool = False
    is_instant: bool = False
    source: str = ""
    id: int = 0

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.end - self.start

    @property
    def span(self) -> tuple[int, int]:
        """The first frame, and one past the last. It holds at least one frame."""
        recording = self.recording
        first = min(round(self.start * recording.rate), recording.frames - 1)
        stop = max(round(self.end * recording.rate), first + 1)
        return first, min(stop, recording.frames)

    @property
    def is_whole_recording(self) -> bool:
        return self.span == (0, self.recording.frames)

    @property
    def name(self) -> str:
        """The file's name, with the start time unless the token is the whole file."""
        file = self.source or self.recording.name
        return file if self.is_whole_recording else f"{file} at {self.start:.3f} s"

    @property
    def audio_key(self) -> str:
        """A text that is equal for tokens that hold the same samples."""
        is_chosen_by_sound = self.channel is None and self.recording.channels > 1
        channel = "with the sound" if is_chosen_by_sound else self.channel
        return f"{self.recording.digest} {self.span} {channel}"

    @property
    def band(self) -> tuple[float, float]:
        """The lowest and highest frequency in Hz. Without a band of its own, they are 0 and half the rate."""
        low, high = fitted_band(self.low, self.high, self.recording.rate)
        return low or 0.0, high or self.recording.rate / 2

    @property
    def has_band(self) -> bool:
        """Whether its band leaves out any frequency of the recording."""
        return self.band != (0, self.recording.rate / 2)

    @property
    def sound_key(self) -> str:
        """A text that is equal for tokens that hold the same samples and have the same band."""
        return f"{self.audio_key} {self.band}" if self.has_band else self.audio_key

    @property
    def is_testable(self) -> bool:
        """Whether its label can be trusted as the truth in a test."""
        return bool(self.label) and self.origin != "unheard"

    @property
    def is_decided(self) -> bool:
        """Whether it has a class or is marked as background. Only such tokens are trained on."""
        return bool(self.label) or self.is_background

    def require_short(self) -> None:
        """Refuse a token that is too long to be read into memory."""
        if self.duration > limits.TOKEN_SECONDS:
            raise EarmarkError(f"{self.name}: is longer than the {limits.TOKEN_SECONDS} s that a token may last")

    def frames(self) -> np.ndarray:
        """Read every channel of the span, shaped (frames, channels)."""
        self.require_short()
        frames = self.recording.read(*self.span)
        if len(frames) == 0:
            raise EarmarkError(f"{self.name}: the file ends before this token starts")
        return frames

    def clip(self) -> Clip:
        """Read the token's own channel, at every frequency."""
        frames = self.frames()
        channel = channel_with_sound(frames, self.recording.rate) if self.channel is None else self.channel
        return Clip(frames[:, channel], self.recording.rate)

    def selected_clip(self) -> Clip:
        """Read the token's own channel, with any sound outside its band turned down to the background."""
        from ..dsp.selecting import select_band  # imported late, so that opening a project does not load scipy

        return select_band(self.clip(), *self.band)


def token_at(recording: Recording, event: Event) -> Token:
    """Return an unlabelled token with an event's span, channel and band."""
    channel = event.channel if recording.channels > 1 else None
    return Token(recording, event.start, event.end, channel=channel, low=event.low, high=event.high)


def fitted_band(low: float | None, high: float | None, rate: int) -> tuple[float, float] | tuple[None, None]:
    """Cut a band to the range from 0 to half the rate. A missing or negative edge means that end of the range.

    Returns (None, None) if what is left is empty or is the whole range.
    """
    nyquist = rate / 2
    low = max(float(low or 0), 0.0)
    high = min(float(high), nyquist) if high is not None and high > 0 else nyquist
    is_whole_range = low == 0 and high == nyquist
    if low >= high or is_whole_range:
        return None, None
    return low, high


def class_names(tokens: Iterable[Token]) -> tuple[str, ...]:
    """Return the labels that the tokens have, in alphabetical order."""
    return tuple(sorted({token.label for token in tokens if token.label}))


def by_label(tokens: Iterable[Token]) -> dict[str, list[Token]]:
    """Sort tokens into a list for each label. Unlabelled ones are under the empty string."""
    lists: dict[str, list[Token]] = {}
    for token in tokens:
        lists.setdefault(token.label, []).append(token)
    return lists


def pauses_between(tokens: Iterable[Token]) -> list[float]:
    """Return the seconds from each token's end to the start of the next in its recording; negative if they overlap."""
    spans = sorted((token.recording.digest, token.start, token.end) for token in tokens)
    pauses = []
    for (digest, _, end), (next_digest, next_start, _) in pairwise(spans):
        if digest == next_digest:
            pauses.append(next_start - end)
    return pauses


def clean_label(text: str) -> str:
    """Return text as one line in one Unicode form, so that names which look the same are the same."""
    words = text.replace("\0", "").split()
    return unicodedata.normalize("NFC", " ".join(words))
