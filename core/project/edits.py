"""The operator's edits of tokens. Each takes ids, and passes over any that no longer exist."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..common.words import counted
from ..dataset.token import Token, clean_label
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
