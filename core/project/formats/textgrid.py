"""Praat's TextGrid, in its long and short text forms."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ...common.errors import EarmarkError
from ...common.words import listed
from ...dataset.token import clean_label
from .entry import Entry, Labels

_HEADER = re.compile(r'"ooTextFile[^"]*"[^"]*"TextGrid"', re.IGNORECASE)
_HEADER_SEARCH_CHARACTERS = 5_000
# Praat reads only quoted texts and free-standing numbers; all else is comment. That rule serves both forms, and
# the re-saved files that praatio's reader refuses or cuts short.
_VALUE = re.compile(
    r'"(?P<text>(?:[^"]|"")*+)"'
    r"|(?<![^\s=])(?P<number>-?\d++(?:[.,]\d*+)?(?:[eE][-+]?\d++)?)(?!\S)"
    r"|![^\n]*"  # a comment, matched only so that the values inside it are passed over
)
_DAMAGED = "is a TextGrid that is damaged or cut short"
_OWN_TIER = "Earmark"  # an export's tiers are "Earmark", "Earmark 2" and so on


class _Tier(NamedTuple):
    """A tier that was read. It holds either intervals or points."""

    has_intervals: bool
    entries: list[Entry]


class _Interval(NamedTuple):
    """An interval to be written, with its times in seconds."""

    start: float
    end: float
    label: str


class _Point(NamedTuple):
    """An instant to be written."""

    time: float
    label: str


class _ValueReader:
    """Reads a TextGrid's values in order, and raises if the next one is missing or of the wrong kind."""

    def __init__(self, text: str, position: int) -> None:
        self._matches = (match for match in _VALUE.finditer(text, position) if match.lastgroup)

    def text(self) -> str:
        return self._next("text").replace('""', '"')

    def number(self) -> float:
        return float(self._next("number").replace(",", "."))

    def count(self) -> int:
        number = self.number()
        if not math.isfinite(number):
            raise EarmarkError(_DAMAGED)
        return int(number)

    def skip_time_range(self) -> None:
        """Pass over the `xmin` and `xmax` of the file or of a tier."""
        self.number()
        self.number()

    def _next(self, kind: str) -> str:
        match = next(self._matches, None)
        if match is None or match.lastgroup != kind:
            raise EarmarkError(_DAMAGED)
        return match[kind]


def read_textgrid(text: str, tier: str = "") -> Labels | None:
    """Parse a TextGrid, or return None if the text is not one.

    The labels are those of `tier`, or by default those of the first interval tier.
    """
    header = _HEADER.search(text[:_HEADER_SEARCH_CHARACTERS])
    if header is None:
        return None
    tiers = _read_tiers(_ValueReader(text, header.end()))
    names = tuple(tiers)
    if tier and tier not in tiers:
        raise EarmarkError(f"has no tier '{tier}'; its tiers are {listed(names, most=20)}")
    chosen = tier or _default_tier(tiers)
    entries = []
    for name in names:
        continues_export = chosen == _OWN_TIER and name.startswith(f"{_OWN_TIER} ")
        if name == chosen or continues_export:
            entries += tiers[name].entries
    return Labels("TextGrid", entries, problems=[], columns=names, column=chosen)


def _default_tier(tiers: dict[str, _Tier]) -> str:
    """Return the name of the first interval tier, or else of the first tier, or "" if there are none."""
    for name, tier in tiers.items():
        if tier.has_intervals:
            return name
    return next(iter(tiers), "")


def _read_tiers(values: _ValueReader) -> dict[str, _Tier]:
    """Read every tier. A tier whose name is empty or already taken has its number added to the name."""
    tiers = {}
    values.skip_time_range()
    tier_count = values.count()
    for number in range(1, tier_count + 1):
        has_intervals = values.text().casefold() == "intervaltier"
        name = values.text()
        if not name or name in tiers:
            name = f"{name} ({number})"
        values.skip_time_range()
        tiers[name] = _Tier(has_intervals, _read_tier_entries(values, has_intervals))
    return tiers


def _read_tier_entries(values: _ValueReader, has_intervals: bool) -> list[Entry]:
    """Read one tier's intervals or points. Intervals with no label only fill gaps, and are left out."""
    entries = []
    for _ in range(values.count()):
        start = values.number()
        end = values.number() if has_intervals else start
        label = clean_label(values.text())
        if label or not has_intervals:
            entries.append(Entry(label, start, end))
    return entries


def textgrid_text(entries: Sequence[Entry], duration: float) -> str:
    """Return entries as a long-form TextGrid for audio of `duration` seconds.

    A tier's intervals must cover it exactly once, so gaps are filled and overlapping entries go to further tiers.
    Instants go to point tiers, after those.
    """
    from praatio.utilities.textgrid_io import getTextgridAsStr

    intervals = []
    points = []
    for entry in entries:
        start = entry.start or 0.0
        if entry.end == start:
            points.append(_Point(start, entry.label))
        else:
            intervals.append(_Interval(start, min(entry.end or duration, duration), entry.label))
    contents = [("IntervalTier", tier) for tier in _without_overlaps(intervals)]
    contents += [("TextTier", tier) for tier in _without_coincidences(points)]

    time_range = {"xmin": 0, "xmax": duration}
    tiers = []
    for number, (kind, tier_entries) in enumerate(contents, start=1):
        name = _OWN_TIER if number == 1 else f"{_OWN_TIER} {number}"
        tiers.append({"class": kind, "name": name, "entries": tier_entries, **time_range})
    return getTextgridAsStr({"tiers": tiers, **time_range}, "long_textgrid", includeBlankSpaces=True)


def _without_coincidences(points: Sequence[_Point]) -> list[list[_Point]]:
    """Share points among tiers so that no tier has two at one time, of which Praat would keep only one."""
    tiers: dict[int, list[_Point]] = defaultdict(list)
    for _, at_one_time in groupby(sorted(points), key=lambda point: point.time):
        for number, point in enumerate(at_one_time):
            tiers[number].append(point)
    return list(tiers.values())


def _without_overlaps(intervals: Sequence[_Interval]) -> list[list[_Interval]]:
    """Share intervals among one or more tiers, putting each in the first tier where it overlaps no other."""
    tiers: list[list[_Interval]] = [[]]
    for interval in sorted(intervals):
        for tier in tiers:
            if not tier or tier[-1].end <= interval.start:
                tier.append(interval)
                break
        else:
            tiers.append([interval])
    return tiers
