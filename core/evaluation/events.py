"""Scoring found events against true ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..dataset.token import Token

TOLERANCE = 0.2


class EventScore(NamedTuple):
    hits: int
    true: int
    found: int
    hours: float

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
        return (self.found - self.hits) / self.hours

    def summary(self) -> str:
        return (
            f"Against {self.true:,} labelled events: precision {self.precision:.1%}, recall {self.recall:.1%}, "
            f"F1 {self.f1:.1%}, {self.false_alarms_an_hour:.1f} false alarms an hour"
        )


def score_events(
    recordings: Iterable[tuple[float, Sequence[Token], Sequence[Token]]],
    by_class: bool = True,
    tolerance: float = TOLERANCE,
) -> EventScore:
    """Each recording is its duration, its true tokens and its found ones. A hit has the right class and onset."""
    hits = true_count = found_count = 0
    seconds = 0.0
    for duration, true, found in recordings:
        onsets: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for side, tokens in enumerate((true, found)):
            for token in tokens:
                onsets[token.label * by_class][side].append(token.start)
        hits += sum(_matches(sorted(one), sorted(other), tolerance) for one, other in onsets.values())
        true_count, found_count, seconds = true_count + len(true), found_count + len(found), seconds + duration
    return EventScore(hits, true_count, found_count, max(seconds, 1e-9) / 3600)


def _matches(true: list[float], found: list[float], tolerance: float) -> int:
    """On a line, pairing each onset with the earliest free one in reach gives the largest matching."""
    hits = position = 0
    for onset in true:
        while position < len(found) and onset - found[position] > tolerance:
            position += 1
        if position < len(found) and found[position] - onset <= tolerance:
            hits, position = hits + 1, position + 1
    return hits
