"""Praat's TextGrid, in its long and short text forms."""

import re
from collections.abc import Iterator, Sequence

from ...common.errors import EarmarkError
from ...common.words import listed
from ...dataset.token import clean_label
from .entry import Entry, Labels

_HEAD = re.compile(r'"ooTextFile[^"]*"[^"]*"TextGrid"', re.IGNORECASE)
# Praat reads only quoted texts and free-standing numbers; all else is comment. That rule serves both forms, and
# the re-saved files that praatio's reader refuses or cuts short.
_VALUE = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?\d++(?:[.,]\d*+)?(?:[eE][-+]?\d++)?)(?!\S)|![^\n]*')
_OWN_TIER = "Earmark"


def read_textgrid(text: str, tier: str = "") -> Labels | None:
    """None if it is not a TextGrid. By default the labels are those of the first interval tier."""
    if (head := _HEAD.search(text[:5_000])) is None:
        return None
    try:
        tiers = _tiers(match for match in _VALUE.finditer(text, head.end()) if match.lastindex)
    except (StopIteration, TypeError, AttributeError, OverflowError) as error:
        raise EarmarkError("is a TextGrid that is damaged or cut short") from error
    names = tuple(tiers)
    chosen = tier or next((name for name, (of_intervals, _) in tiers.items() if of_intervals), "".join(names[:1]))
    if tier and tier not in tiers:
        raise EarmarkError(f"has no tier '{tier}'; its tiers are {listed(names, 20)}")
    wanted = [
        name for name in names if name == chosen or (chosen == _OWN_TIER and name.startswith(f"{_OWN_TIER} "))
    ]
    return Labels("TextGrid", [entry for name in wanted for entry in tiers[name][1]], [], names, chosen)


def _tiers(values: Iterator[re.Match[str]]) -> dict[str, tuple[bool, list[Entry]]]:
    def number() -> float:
        return float(next(values)[2].replace(",", "."))

    def words() -> str:
        return next(values)[1].replace('""', '"')

    tiers = {}
    _, _, count = number(), number(), number()
    for index in range(int(count)):
        of_intervals, name, _, _, entries = words().casefold() == "intervaltier", words(), number(), number(), []
        for _ in range(int(number())):
            start = number()
            end = number() if of_intervals else start
            if (label := clean_label(words())) or not of_intervals:
                entries.append(Entry(label, start, end))
        tiers[name if name and name not in tiers else f"{name} ({index + 1})"] = of_intervals, entries
    return tiers


def textgrid_text(entries: Sequence[Entry], duration: float) -> str:
    """Intervals must tile a tier, so gaps are filled and overlapping tokens go to further tiers."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    rows: list[list[tuple[float, float, str]]] = [[]]
    for start, end, label in sorted((e.start or 0.0, min(e.end or duration, duration), e.label) for e in entries):
        if (free := next((row for row in rows if not row or row[-1][1] <= start), None)) is None:
            rows.append(free := [])
        free.append((start, end, label))
    extent = {"xmin": 0, "xmax": duration}
    tiers = [
        {"class": "IntervalTier", "name": f"{_OWN_TIER} {n}" if n > 1 else _OWN_TIER, "entries": row, **extent}
        for n, row in enumerate(rows, 1)
    ]
    return getTextgridAsStr({"tiers": tiers, **extent}, "long_textgrid", includeBlankSpaces=True)
