"""The tokens, and the fields of tokens, that each export format cannot hold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...common.words import counted
from ..formats.entry import Entry, TokenRow


class _Loss(NamedTuple):
    """Something that some formats cannot hold, named as in the note that tells the operator so."""

    name: str
    formats: set[str]
    applies_to: Callable[[Entry], bool]


_LEFT_OUT_TOKENS = [
    _Loss("proposed span", {"audacity", "textgrid", "clips"}, lambda entry: entry.status == "proposed"),
    _Loss("background token", {"audacity", "textgrid"}, lambda entry: entry.status == "background"),
    _Loss("unlabelled token", {"textgrid"}, lambda entry: not entry.label and not entry.status),
]
_DROPPED_FIELDS = [
    _Loss("channel", {"audacity", "textgrid"}, lambda entry: entry.channel is not None),
    _Loss("frequency band", {"textgrid"}, lambda entry: entry.high is not None),
    _Loss("note", {"audacity", "textgrid"}, lambda entry: bool(entry.note)),
    _Loss("group", {"audacity", "textgrid"}, lambda entry: bool(entry.group)),
    _Loss("fold", {"audacity", "textgrid"}, lambda entry: bool(entry.fold)),
    _Loss("'unheard' mark", {"audacity", "textgrid"}, lambda entry: entry.status == "unheard"),
]


def exportable_rows(rows: Sequence[TokenRow], kind: str) -> tuple[Sequence[TokenRow], list[str]]:
    """Return the tokens that the format `kind` can hold, and a note for each sort of token that was left out."""
    notes = []
    for loss in _LEFT_OUT_TOKENS:
        count = _count_affected(rows, kind, loss)
        if count:
            notes.append(f"Left out {counted(count, loss.name)}, which {kind} cannot mark as such.")
            rows = [(token, entry) for token, entry in rows if not loss.applies_to(entry)]
    return rows, notes


def describe_dropped_fields(rows: Sequence[TokenRow], kind: str) -> list[str]:
    """Return a note for each field that some of the tokens have and the format `kind` cannot hold."""
    notes = []
    for loss in _DROPPED_FIELDS:
        count = _count_affected(rows, kind, loss)
        if count:
            notes.append(f"Dropped the {loss.name} of {counted(count, 'token')}, which {kind} cannot hold.")
    return notes


def _count_affected(rows: Sequence[TokenRow], kind: str, loss: _Loss) -> int:
    """Count the tokens that suffer this loss in the format `kind`."""
    if kind not in loss.formats:
        return 0
    return sum(1 for _, entry in rows if loss.applies_to(entry))
