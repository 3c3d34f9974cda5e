"""Matching found events with true ones, and the scores that follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...dataset.token import Token
from ...dsp.event import Event

ONSET_TOLERANCE_SECONDS = 0.2


class EventScore(NamedTuple):
    hits: int
    """Found events that were matched with a true one."""
    true: int
    found: int
    hours: float
    """The length of the recordings."""

    @property
    def precision(self) -> float:
        return self.hits / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.true + self.found, 1)

    @property
    def false_alarms_an_hour(self) -> float:
        return (self.found - self.hits) / self.hours if self.hours else 0.0

    def summary(self) -> str:
        return (
            f"Against {self.true:,} labelled events: precision {self.precision:.1%}, recall {self.recall:.1%}, "
            f"F1 {self.f1:.1%}, {self.false_alarms_an_hour:.1f} false alarms an hour"
        )


class Comparison(NamedTuple):
    """What is truly in one recording, and what was found in it."""

    seconds: float
    true: Sequence[Token | Event]
    found: Sequence[Event]


def score_events(recordings: Iterable[Comparison], by_class: bool = True) -> EventScore:
    """Pool the hits over some recordings. A hit starts near a true event and, if `by_class`, has its class."""
    hits = 0
    true_count = 0
    found_count = 0
    seconds = 0.0
    for recording in recordings:
        true_onsets = _sorted_onsets(recording.true, by_class)
        found_onsets = _sorted_onsets(recording.found, by_class)
        for label, onsets in true_onsets.items():
            hits += _count_matches(onsets, found_onsets[label])
        true_count += len(recording.true)
        found_count += len(recording.found)
        seconds += recording.seconds
    return EventScore(hits, true_count, found_count, seconds / 3600)


def _sorted_onsets(sounds: Sequence[Token | Event], by_class: bool) -> dict[str, list[float]]:
    """Return the start times under each label, or all under one if classes do not matter."""
    onsets = defaultdict(list)
    for sound in sorted(sounds, key=lambda sound: sound.start):
        label = sound.label if by_class else ""
        onsets[label].append(sound.start)
    return onsets


def _count_matches(true: list[float], found: list[float]) -> int:
    """Pair each true onset with the earliest free one in reach. For sorted times, no matching has more pairs."""
    hits = 0
    position = 0
    for onset in true:
        while position < len(found) and onset - found[position] > ONSET_TOLERANCE_SECONDS:
            position += 1
        if position < len(found) and found[position] - onset <= ONSET_TOLERANCE_SECONDS:
            hits += 1
            position += 1
    return hits
