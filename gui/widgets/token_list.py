"""A short list of tokens to listen to. Picking one makes it the current token, and plays it."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.dataset.token import Token
from ..state import State
from .table import Cell, Column, Table


def label_cell(state: State, token: Token | None) -> Cell:
    """Return a table cell that shows a token's label, or else its proposed class. None means deleted."""
    if token is None:
        return Cell("deleted", tentative=True)
    if token.label:
        text = f"{token.label} (unheard)" if token.origin == "unheard" else token.label
        return Cell(text, dot=state.colour(token.label))
    if token.is_background:
        return Cell("background", tentative=True)
    proposal, _ = state.proposed_class(token)
    if proposal:
        return Cell(f"{proposal}?", dot=state.colour(proposal), tentative=True)
    return Cell("proposed" if state.contents.is_proposed_span(token.id) else "", tentative=True)


class TokenList(Table[Any]):
    """A table of tokens' names and labels, followed by the columns in `more`.

    Each row is a tuple that starts with a token's id. The project's tokens have positive ids, and those of a
    separate test set have negative ones.
    """

    def __init__(self, state: State, name: str, more: Sequence[Column] = (), empty: str = "") -> None:
        self._state = state
        self.names: Mapping[int, str] = {}
        """The names to show, by id, for tokens that can no longer be found."""
        columns = [Column("Token", self._name_cell), Column("Label", self._label_cell, width=110), *more]
        super().__init__(name, columns, empty=empty)
        self.picked.connect(self._play_current)
        state.contents_changed.connect(self.viewport().update)
        state.test_tokens.changed.connect(self.viewport().update)

    def pick_first(self) -> None:
        """Select and play the first token, if there is one."""
        if self.rows:
            self.mark([0], current=0)
            self._play_current()

    def _find_token(self, token_id: int) -> Token | None:
        return self._state.contents.tokens.get(token_id) or self._state.test_tokens.value.get(token_id)

    def _name_cell(self, row: tuple[Any, ...]) -> str:
        token_id, *_ = row
        token = self._find_token(token_id)
        return token.name if token else self.names.get(token_id, "")

    def _label_cell(self, row: tuple[Any, ...]) -> Cell | str:
        token_id, *_ = row
        token = self._find_token(token_id)
        if token is None and not _is_project_id(token_id):
            return ""  # its test set is no longer loaded, which does not mean that it was deleted
        return label_cell(self._state, token)

    def _play_current(self) -> None:
        if not self.current:
            return
        token_id, *_ = self.current
        token = self._find_token(token_id)
        if token is not None:
            self._state.select([token.id] if _is_project_id(token.id) else [])
            self._state.play(token)


def _is_project_id(token_id: int) -> bool:
    return token_id > 0
