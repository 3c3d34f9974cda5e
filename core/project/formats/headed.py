"""Tables with a header: manifests, Raven selection tables and DCASE's newer lists."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import get_args

from ...common.errors import EarmarkError
from ...common.words import listed
from ...dataset.token import Status, clean_label
from .entry import Entry, Labels, each_entry
from .tables import Line, Numbers, Table, column_key, find_table, is_number, tab_text, unguard

_LABELS = (
    "label", "event_label", "category", "annotation", "species", "common name", "tags", "class", "sound type",
    "call type", "type", "text", "name",
)  # fmt: skip
_UNITS = "", " (s)", " sec", " secs", " seconds"


def _times(*words: str) -> tuple[str, ...]:
    return tuple(f"{word}{time}{unit}" for word in words for time in (" time", "") for unit in _UNITS)


_NUMBERS = {
    "start": _times("begin", "start", "onset", "tmin", "xmin", "from"),
    "end": _times("end", "offset", "stop", "tmax", "xmax", "to"),
    "duration": _times("duration", "length", "delta"),
    "channel": ("channel",),
    "low": ("low freq (Hz)", "low", "low (Hz)"),
    "high": ("high freq (Hz)", "high", "high (Hz)"),
    "file offset": ("file offset (s)",),
}
_TEXTS = {
    "file": ("file", "filename", "path", "file path", "slice_file_name", "begin path", "begin file"),
    "group": ("group", "src_file", "fsID"),
    "fold": ("fold",),
    "note": ("note", "notes", "comments"),
    "proposal": ("proposal",),
    "status": ("status",),
}
_TIMELIKE = re.compile(
    r"^(start|begin|onset|end|stop|offset)[\W_]*(ms|samples?|frames?|min\w*)\W*$", re.IGNORECASE
)
_PEOPLE = "analyst", "annotator", "observer", "user", "author"
_NEVER_LABELS = {
    column_key(name) for names in (*_NUMBERS.values(), _TEXTS["file"], ("selection", "view")) for name in names
}


def read_headed(text: str, column: str = "") -> Labels | None:
    """None if there is no header. `column` names the label's column, if the usual one is not wanted."""

    def has(keys: set[str], names: Sequence[str]) -> bool:
        return any(column_key(name) in keys for name in names)

    def is_header(keys: set[str]) -> bool:
        timed = has(keys, _NUMBERS["start"]) and has(keys, _NUMBERS["end"] + _NUMBERS["duration"])
        return timed or (has(keys, _TEXTS["file"]) and has(keys, (*_LABELS, column or "label")))

    if (table := find_table(text, is_header)) is None:
        return None
    is_raven = table.column("begin time (s)") is not None
    strange = [name for name in table.header if _TIMELIKE.search(name)]
    if strange and table.column(*_NUMBERS["start"]) is None and table.column(*_NUMBERS["end"]) is None:
        raise EarmarkError(f"has times in {listed(strange)}; name those columns 'start' and 'end', in seconds")
    choices = tuple(name for name in table.header if name and column_key(name) not in _NEVER_LABELS)
    chosen = table.column(column) if column else _label_column(table, choices)
    if column and chosen is None:
        raise EarmarkError(f"has no column '{column}'; its columns are {listed(choices, 20)}")
    if is_raven:
        table = _one_row_a_selection(table)
    entries, problems = _entries(table, chosen, guarded=not is_raven)
    return Labels(
        "Raven" if is_raven else "CSV", entries, problems, choices, "" if chosen is None else table.header[chosen]
    )


def _label_column(table: Table, choices: Sequence[str]) -> int | None:
    """The first of the usual names that is filled in; or else the first other column of words."""
    usual = [column for name in _LABELS if (column := table.column(name)) is not None]
    taken = {column_key(name) for names in _TEXTS.values() for name in names} | {"endfile", "endpath", *_PEOPLE}
    others = [table.header.index(name) for name in choices if column_key(name) not in taken]

    def has_words(column: int) -> bool:
        return any(
            cell[:1].isalpha() and not is_number(cell) for cell in (line.cell(column) for line in table.lines)
        )

    if table.column("label") is not None:  # even an empty one: it means no labels
        return usual[0]
    filled = (column for column in usual if any(line.cell(column) for line in table.lines))
    return next(chain(filled, filter(has_words, others), usual), None)


def _one_row_a_selection(table: Table) -> Table:
    """Raven repeats a selection for each view. The spectrogram's row has the band."""
    view = table.column("view")
    identity = [table.column(name) for name in ("selection", "channel", "begin time (s)", "begin file")]
    if view is None or identity[0] is None:
        return table
    rows: dict[tuple[str, ...], Line] = {}
    for line in table.lines:
        key = tuple(line.cell(column) for column in identity)
        if key not in rows or "spectrogram" in line.cell(view).casefold():
            rows[key] = line
    return table._replace(lines=list(rows.values()))


def _entries(table: Table, label_column: int | None, guarded: bool) -> tuple[list[Entry], list[str]]:
    numeric = {name: table.column(*aliases) for name, aliases in _NUMBERS.items()}
    if table.column("slice_file_name") is not None:  # UrbanSound8K's times are in the source, not the clip
        numeric["start"] = numeric["end"] = None
    if numeric["start"] is None or numeric["end"] is not None:
        numeric["duration"] = None
    has_spans = numeric["start"] is not None and (numeric["end"], numeric["duration"]) != (None, None)
    textual = [label_column, *(table.column(*aliases) for aliases in _TEXTS.values())]
    numbers = Numbers(line.cell(column) for line in table.lines for column in numeric.values())
    is_scan = None not in (table.column("best"), table.column("confidence"))  # a model's guesses are not labels
    names_files = textual[1] is not None
    runs_on = not guarded and len({line.cell(textual[1]) for line in table.lines}) > 1
    if runs_on and numeric["file offset"] is None:
        raise EarmarkError(
            "covers several files but has no 'File Offset (s)' column; add that measurement in Raven"
        )

    def entry(line: Line) -> Entry:
        if any(line.cells[len(table.header) :]):
            advice = f"put quotation marks round any that holds {table.separator!r}"
            raise EarmarkError(f"line {line.number} has more cells than the header; {advice}")
        start, end, duration, channel, low, high, offset = (
            numbers.read(line, column, name) for name, column in numeric.items()
        )
        label, file, group, fold, note, proposal, status = (
            unguard(line.cell(column)) if guarded else line.cell(column) for column in textual
        )
        end = end if duration is None or start is None else start + duration
        whole_file = names_files and guarded and start is None and end is None
        if has_spans and (start is None or end is None) and not whole_file:
            raise EarmarkError(f"line {line.number} has no start or end time")
        if names_files and not file:
            raise EarmarkError(f"line {line.number} names no file")
        if channel is not None and (channel < 1 or channel % 1):
            raise EarmarkError(f"line {line.number}: channel {channel:g} does not exist; channels count from 1")
        # The offset is rounded, so it is used only where the times really run on from an earlier file.
        if (
            names_files
            and offset is not None
            and start is not None
            and end is not None
            and abs(offset - start) > 0.01
        ):
            start, end = offset, offset + end - start
        known: Status = next((each for each in get_args(Status) if each == status.casefold()), "")
        if is_scan:
            label, proposal, known = "", label, "proposed"
        index = None if channel is None else int(channel) - 1
        return Entry(
            clean_label(label), start, end, index, low, high, group, fold, note, known, proposal, file, line.number
        )

    return each_entry(entry, table.lines)


def raven_text(entries: Sequence[Entry], rate: int) -> str:
    header = "Selection,View,Channel,Begin Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Annotation"
    extras = [
        name for name in ("note", "group", "fold", "status", "proposal") if any(getattr(e, name) for e in entries)
    ]
    rows = (
        [number, "Spectrogram 1", (e.channel or 0) + 1, f"{e.start:.9f}", f"{e.end:.9f}", f"{e.low or 0:.3f}",
         f"{min(e.high or rate, rate / 2):.3f}", e.label, *(getattr(e, name) for name in extras)]
        for number, e in enumerate(entries, 1)
    )  # fmt: skip
    return tab_text([[*header.split(","), *map(str.title, extras)], *rows])
