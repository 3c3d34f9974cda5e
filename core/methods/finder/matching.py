"""Matching found events with true ones, and the scores that follow."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...dataset.token import Token
from ...dsp.event import Event

LEAST_OVERLAP = 0.3
"""A found event can match a true span if their overlap is at least this share of their union."""
INSTANT_TOLERANCE_SECONDS = 0.05
"""It can match a true instant if it starts within this of it."""

_ROUNDING = 1e-9  # so that an event which is exactly at a limit counts, however its times were rounded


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

    def figures(self) -> dict[str, float]:
        """Return the counts and the rates by name, ready for JSON."""
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "false_alarms_an_hour": self.false_alarms_an_hour,
            "hits": self.hits,
            "true": self.true,
            "found": self.found,
        }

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
    """Pool the hits over some recordings. If `by_class`, a hit must have the class of its true event."""
    hits = 0
    true_count = 0
    found_count = 0
    seconds = 0.0
    for recording in recordings:
        hits += len(match_events(recording.true, recording.found, by_class))
        true_count += len(recording.true)
        found_count += len(recording.found)
        seconds += recording.seconds
    return EventScore(hits, true_count, found_count, seconds / 3600)


def match_events(
    true: Sequence[Token | Event], found: Sequence[Event], by_class: bool = True
) -> list[tuple[int, int]]:
    """Return pairs of an index into `true` and one into `found`. Each is used once, and no matching has more pairs."""
    # These are slow to import, and only scoring needs them.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    if not true or not found:
        return []
    partners = _partners_of_each(true, found, by_class)
    columns = np.concatenate(partners)
    row_starts = np.cumsum([0, *map(len, partners)])
    graph = csr_array((np.ones(len(columns)), columns, row_starts), shape=(len(true), len(found)))
    matched = maximum_bipartite_matching(graph, perm_type="column").tolist()
    return [(true_index, found_index) for true_index, found_index in enumerate(matched) if found_index >= 0]


def match_in_turn(true: Sequence[Token], found: Sequence[Event], by_class: bool = True) -> dict[int, int]:
    """Match the found events one after another, so that the first n, for any n, have as many hits as they can.

    Returns, by the index of each found event that adds a hit, the index of the true one that is then no longer missed.
    """
    if not true or not found:
        return {}
    reachable: dict[int, list[int]] = defaultdict(list)
    for true_index, partners in enumerate(_partners_of_each(true, found, by_class)):
        for found_index in partners.tolist():
            reachable[found_index].append(true_index)
    holders: dict[int, int] = {}
    gained = {}
    for found_index in sorted(reachable):
        true_index = _augment(found_index, reachable, holders)
        if true_index is not None:
            gained[found_index] = true_index
    return gained


def _augment(newcomer: int, reachable: dict[int, list[int]], holders: dict[int, int]) -> int | None:
    """Give a found event a true one along an augmenting path, and return the true one that was free, if any.

    `holders` has the found event that each true one is matched with, and is updated.
    """
    reached_from: dict[int, int | None] = dict.fromkeys(reachable[newcomer])
    queue = deque(reached_from)
    while queue:
        true_index = queue.popleft()
        if true_index not in holders:
            step = true_index
            while (previous := reached_from[step]) is not None:
                holders[step] = holders[previous]
                step = previous
            holders[step] = newcomer
            return true_index
        for other in reachable[holders[true_index]]:
            if other not in reached_from:
                reached_from[other] = true_index
                queue.append(other)
    return None


def without_events_of(unheard: Sequence[Token], found: list[Event], true: Sequence[Token]) -> list[Event]:
    """Leave out the events at tokens that were accepted unheard. They are neither hits nor false alarms."""
    if not unheard:
        return found
    at_unheard = {index for _, index in match_events(unheard, found, by_class=False)}
    hits = {index for _, index in match_events(true, found)}
    return [event for index, event in enumerate(found) if index in hits or index not in at_unheard]


def _partners_of_each(true: Sequence[Token | Event], found: Sequence[Event], by_class: bool) -> list[np.ndarray]:
    """Return, for each true event, the indices of the found ones that could match it."""
    order = np.argsort([event.start for event in found])
    starts = np.array([found[index].start for index in order])
    ends = np.array([found[index].end for index in order])
    labels = np.array([found[index].label for index in order])

    partners = []
    for sound in true:
        positions = _possible_partners(sound, starts, ends)
        if by_class:
            positions = positions[labels[positions] == sound.label]
        partners.append(order[positions])
    return partners


def _possible_partners(sound: Token | Event, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the positions of the found events that are near enough to a true one. They are in order of start."""
    if isinstance(sound, Token) and sound.is_instant:
        reach = INSTANT_TOLERANCE_SECONDS + _ROUNDING
        return np.arange(*np.searchsorted(starts, [sound.start - reach, sound.start + reach]))
    # An event that starts any earlier makes the union too long, even if it covers all of the true one.
    earliest = sound.end - sound.duration / LEAST_OVERLAP - _ROUNDING
    nearby = np.arange(*np.searchsorted(starts, [earliest, sound.end]))
    overlaps = np.minimum(ends[nearby], sound.end) - np.maximum(starts[nearby], sound.start)
    unions = np.maximum(ends[nearby], sound.end) - np.minimum(starts[nearby], sound.start)
    return nearby[overlaps + _ROUNDING >= LEAST_OVERLAP * unions]
