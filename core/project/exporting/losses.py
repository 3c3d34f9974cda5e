"""The tokens, and the fields of tokens, that each export format cannot hold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...common.words import counted
from ...dataset.token import Token


class _Loss(NamedTuple):
    """Something that some formats cannot hold, named as in the note that tells the operator so."""

    name: str
    formats: set[str]
    applies_to: Callable[[Token], bool]


_LEFT_OUT_TOKENS = [
    _Loss("proposed span", {"audacity", "textgrid", "clips"}, lambda token: token.status == "proposed"),
    _Loss("background token", {"audacity", "textgrid"}, lambda token: token.status == "background"),
    _Loss("unlabelled token", {"textgrid"}, lambda token: not token.label and not token.status),
]
_DROPPED_FIELDS = [
    _Loss("channel", {"audacity", "textgrid"}, lambda token: token.channel is not None),
    _Loss("frequency band", {"textgrid"}, lambda token: token.high is not None),
    _Loss("note", {"audacity", "textgrid"}, lambda token: bool(token.note)),
    _Loss("group", {"audacity", "textgrid"}, lambda token: bool(token.group)),
    _Loss("fold", {"audacity", "textgrid"}, lambda token: bool(token.fold)),
    _Loss("'unheard' mark", {"audacity", "textgrid"}, lambda token: token.status == "unheard"),
]


def exportable_tokens(tokens: Sequence[Token], kind: str) -> tuple[Sequence[Token], list[str]]:
    """Return the tokens that the format `kind` can hold, and a note for each sort of token that was left out."""
    notes = []
    for loss in _LEFT_OUT_TOKENS:
        count = _count_affected(tokens, kind, loss)
        if count:
            notes.append(f"Left out {counted(count, loss.name)}, which {kind} cannot mark as such.")
            tokens = [token for token in tokens if not loss.applies_to(token)]
    return tokens, notes


def describe_dropped_fields(tokens: Sequence[Token], kind: str) -> list[str]:
    """Return a note for each field that some of the tokens have and the format `kind` cannot hold."""
    notes = []
    for loss in _DROPPED_FIELDS:
        count = _count_affected(tokens, kind, loss)
        if count:
            notes.append(f"Dropped the {loss.name} of {counted(count, 'token')}, which {kind} cannot hold.")
    return notes


def _count_affected(tokens: Sequence[Token], kind: str, loss: _Loss) -> int:
    """Count the tokens that suffer this loss in the format `kind`."""
    if kind not in loss.formats:
        return 0
    return sum(1 for token in tokens if loss.applies_to(token))
