"""A checked stretch: part of a recording in which every sound of the classes has been labelled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..dsp.event import Event
from .recording import Recording
from .token import Token


class CheckedStretch(NamedTuple):
    """Part of a recording in which every sound of the classes has been labelled.

    What no labelled token covers within it is known to be none of the classes, and a model learns that from it.
    Elsewhere, unlabelled audio may hide more of them.

    Attributes
    ----------
    recording : Recording
        The audio that it lies in. It covers every channel.
    start, end : float
        Seconds into the recording.
    id : int
        Its number in a project, or 0 outside one.

    Examples
    --------
    >>> data = em.load("sounds")
    >>> recording = data.tokens[0].recording
    >>> data.checked.append(em.CheckedStretch(recording, 0.0, 0.25))
    >>> data.checked[0].duration
    0.25
    """

    recording: Recording
    start: float
    end: float
    id: int = 0

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.end - self.start


def moment_of(sound: Token | Event, is_instant: bool) -> float:
    """Return the time that decides whether a sound is in a stretch: an instant's start, or a span's middle."""
    return sound.start if is_instant else (sound.start + sound.end) / 2


def lies_in(spans: Iterable[tuple[float, float]], sound: Token | Event, is_instant: bool) -> bool:
    """Whether a sound belongs to one of some starts and ends."""
    moment = moment_of(sound, is_instant)
    return any(start <= moment < end for start, end in spans)


def merged_spans(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """Return some starts and ends in order, with the spans that overlap or touch made into one."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def without_spans(stretches: Iterable[CheckedStretch], tokens: Iterable[Token]) -> list[CheckedStretch]:
    """Return the parts of some stretches that no token overlaps in time, whatever its channel and band."""
    spans: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for token in sorted(tokens, key=lambda token: token.start):
        spans[token.recording.digest].append((token.start, token.end))
    parts = []
    for stretch in stretches:
        for part in _parts_between(stretch, spans[stretch.recording.digest]):
            holds_a_sample = part.duration * part.recording.rate >= 1
            if holds_a_sample:
                parts.append(part)
    return parts


def _parts_between(stretch: CheckedStretch, spans: list[tuple[float, float]]) -> Iterator[CheckedStretch]:
    """Yield the parts of a stretch around some spans, which are in order of start. The last part may be empty."""
    start = stretch.start
    end = min(stretch.end, stretch.recording.duration)  # a long recording may prove shorter than its header said
    for span_start, span_end in spans:
        if span_start >= end:
            break
        if span_start > start:
            yield stretch._replace(start=start, end=span_start)
        start = max(start, span_end)
    yield stretch._replace(start=start, end=end)
