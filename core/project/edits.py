"""The operator's edits of tokens. Each takes ids, and passes over any that no longer exist."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..common import limits
from ..common.errors import EarmarkError
from ..common.words import counted, listed
from ..dataset.token import Token, clean_label, fitted_band
from .project import Edit, Project


def existing(edit: Edit, ids: Iterable[int]) -> list[Token]:
    return [edit.contents.tokens[token_id] for token_id in ids if token_id in edit.contents.tokens]


def change_tokens(project: Project, verb: str, ids: Sequence[int], **fields: Any) -> None:
    with project.edit(f"{verb} {counted(len(ids), 'token')}") as edit:
        for token in existing(edit, ids):
            edit.put(token._replace(**fields))


def set_label(project: Project, ids: Sequence[int], label: str) -> None:
    """An empty label clears it. Labelling a proposed span accepts the span."""
    verb = "Label" if label else "Unlabel"
    change_tokens(project, verb, ids, label=clean_label(label), status="", proposal="", confidence=None)


def delete_tokens(project: Project, ids: Sequence[int]) -> None:
    with project.edit(f"Delete {counted(len(ids), 'token')}") as edit:
        for token in existing(edit, ids):
            edit.remove(token)


def mark_background(project: Project, ids: Sequence[int]) -> None:
    change_tokens(project, "Mark as background", ids, label="", status="background", proposal="", confidence=None)


def accept(project: Project, labels: Mapping[int, str], heard: bool) -> None:
    """Accept proposed spans, each with its proposed class if it has one.

    Labels accepted without being heard are trained on, but never tested or calibrated on.
    """
    with project.edit(f"Accept {counted(len(labels), 'proposal')}") as edit:
        for token in existing(edit, labels):
            if token.label:  # confirming a label by ear makes it fit for testing
                edit.put(token._replace(status="" if heard else token.status))
            elif token.status != "background":
                status = "" if heard or not labels[token.id] else "unheard"
                edit.put(token._replace(label=labels[token.id], status=status, proposal="", confidence=None))


def add_token(project: Project, token: Token) -> int:
    with project.edit("Draw a token") as edit:
        return edit.add(_inside(token)).id


def reshape_token(project: Project, shape: Token) -> None:
    """Give the token with this id a new span and band."""
    with project.edit("Move a token") as edit:
        for token in existing(edit, [shape.id]):
            edit.put(_by_hand(token._replace(start=shape.start, end=shape.end, low=shape.low, high=shape.high)))


def split_token(project: Project, token_id: int, at: float) -> list[int]:
    with project.edit("Split a token") as edit:
        for token in existing(edit, [token_id]):
            if not token.start < at < token.end:
                raise EarmarkError("To split a token, first put the cursor inside it.")
            return [edit.put(_by_hand(token._replace(end=at))).id, edit.add(_by_hand(token._replace(start=at))).id]
    return []


def merge_tokens(project: Project, ids: Sequence[int]) -> list[int]:
    """One token that covers them all, with their label, band and notes."""
    with project.edit(f"Merge {counted(len(ids), 'token')}") as edit:
        tokens = sorted(existing(edit, ids), key=lambda token: token.start)
        if len(tokens) < 2 or len({token.recording.id for token in tokens}) > 1:
            raise EarmarkError("To merge, select two or more tokens of one recording.")
        if len(labels := sorted({token.label for token in tokens} - {""})) > 1:
            raise EarmarkError(f"These tokens have different labels ({listed(labels)}); give them one first.")
        kept = next((token for token in tokens if token.label), tokens[0])
        banded = all(token.high is not None for token in tokens)
        merged = kept._replace(
            start=tokens[0].start,
            end=max(token.end for token in tokens),
            channel=kept.channel if len({token.channel for token in tokens}) == 1 else None,
            low=min(token.low or 0 for token in tokens) if banded else None,
            high=max(token.high or 0 for token in tokens) if banded else None,
            note="; ".join(dict.fromkeys(token.note for token in tokens if token.note)),
        )
        for token in tokens:
            edit.remove(token)
        return [edit.put(_by_hand(merged)).id]


def _by_hand(token: Token) -> Token:
    """Shaping a proposed span accepts the span, so that no later search replaces it. Its class stays proposed."""
    return _inside(token._replace(status="") if token.status == "proposed" else token)


def _inside(token: Token) -> Token:
    """The token cut to its recording."""
    recording = token.recording
    start, end = max(float(token.start), 0.0), min(float(token.end), recording.duration)
    if (end - start) * recording.rate < 1:
        raise EarmarkError("A token must hold at least one sample.")
    if end - start > limits.TOKEN_SECONDS:
        raise EarmarkError(f"A token may last at most {limits.TOKEN_SECONDS} s.")
    low, high = fitted_band(token.low, token.high, recording.rate)
    return token._replace(start=start, end=end, low=low, high=high)
