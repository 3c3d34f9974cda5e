"""Lists with no header: Audacity's `start end text` and DCASE's `[file] [scene] onset offset label`."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from ...common.errors import EarmarkError
from ...dataset.token import clean_label
from .entry import Entry, Labels, each_entry
from .tables import SEPARATORS, Line, Numbers, is_number, require_closed_quotes, split_lines, tab_text

_BAND = "\\"
_SAMPLED_ROWS = 200


def read_headless(text: str) -> Labels | None:
    """None if no separator gives rows of times."""
    if not text.strip():
        return Labels("Audacity", [], [])
    layouts = [
        (sum(_fitness(line, first) for line in lines) / len(lines), separator, first)
        for separator in (
            *SEPARATORS.replace(",", ""),
            ",",
            " ",
        )  # a comma may be a decimal mark, so it comes late
        if (
            lines := [
                line for line in split_lines(text[:100_000], separator, _SAMPLED_ROWS) if line.cell(0) != _BAND
            ]
        )
        for first in range(3)
    ]
    best = max((layout[0] for layout in layouts), default=0)
    if best < 0.2:
        return None
    _, separator, first = next(layout for layout in layouts if layout[0] >= 0.6 * best)

    def is_title(line: Line) -> bool:
        """A first row with one bad time is not a title: it must be reported."""
        return not _has_times(line, first) and (
            separator == " " or not any(map(is_number, line.cells[first : first + 2]))
        )

    lines = list(dropwhile(is_title, split_lines(text, separator)))
    require_closed_quotes(lines, separator)
    numbers = Numbers(cell for line in lines for cell in line.cells[first : first + 2])
    pairs = [line for line in lines if len(line.cells) == 2]
    # Two cells are a time and a text, unless every such row reads as a start and an end.
    pairs_are_spans = all(
        _has_times(line, 0)
        and is_number(line.cells[1])
        and (numbers.read(line, 0, "") or 0) <= (numbers.read(line, 1, "") or 0)
        for line in pairs
    )

    def entry(row: tuple[Line, Line | None]) -> Entry:
        line, band = row
        is_point = first == 0 and (
            not pairs_are_spans if len(line.cells) == 2 else not is_number(line.cell(1)) and not line.cell(2)
        )
        start = numbers.read(line, first, "start")
        end = start if is_point else numbers.read(line, first + 1, "end")
        if start is None or end is None:
            raise EarmarkError(f"line {line.number} has no start or end time")
        words = [cell for cell in line.cells[first + 2 - is_point :] if cell]
        label = {",": ", ", " ": " "}[separator].join(words) if separator in ", " else "".join(words[:1])
        low, high = (numbers.read(band, column, "frequency") if band else None for column in (1, 2))
        return Entry(
            clean_label(label), start, end, low=low, high=high, file=line.cell(0) * bool(first), line=line.number
        )

    return Labels("DCASE" if first else "Audacity", *each_entry(entry, _with_bands(lines)))


def _has_times(line: Line, first: int) -> bool:
    if first == 0:
        return is_number(line.cell(0)) and len(line.cells) > 1
    return is_number(line.cell(first)) and is_number(line.cell(first + 1)) and not is_number(line.cell(0))


def _fitness(line: Line, first: int) -> float:
    """A wrong separator easily gives one number, but seldom two."""
    return _has_times(line, first) * (1 if is_number(line.cell(first + 1)) else 0.5)


def _with_bands(lines: Sequence[Line]) -> Iterator[tuple[Line, Line | None]]:
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if line.cell(0) != _BAND:
            yield line, following if following and following.cell(0) == _BAND else None


def audacity_text(entries: Sequence[Entry]) -> str:
    rows = []
    for entry in entries:
        rows.append([f"{entry.start:.6f}", f"{entry.end:.6f}", entry.label])
        if entry.high is not None:
            rows.append([_BAND, f"{entry.low or 0:.6f}", f"{entry.high:.6f}"])
    return tab_text(rows)
