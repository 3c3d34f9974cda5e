"""A short list of tokens to listen to. Picking one makes it the current token, and plays it."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.dataset.token import Token
from ..state import State
from .table import Cell, Column, Table


def label_cell(state: State, token: Token | None) -> Cell:
    if token is None:
        return Cell("deleted", tentative=True)
    if token.label:
        return Cell(token.label + " (unheard)" * (token.status == "unheard"), state.colour(token.label))
    if token.status == "background":
        return Cell("background", tentative=True)
    proposal, _ = state.proposal(token)
    if proposal:
        return Cell(f"{proposal}?", state.colour(proposal), tentative=True)
    return Cell("proposed" * (token.status == "proposed"), tentative=True)


class TokenList(Table[Any]):
    """Each row is a tuple that starts with a token's id."""

    def __init__(self, state: State, name: str, more: Sequence[Column] = (), empty: str = "") -> None:
        self._state = state
        self.names: Mapping[int, str] = {}
        """For tokens that are no longer at hand."""
        label = Column(
            "Label", lambda row: label_cell(state, token) if (token := self._token(row)) or row[0] > 0 else "", 110
        )
        super().__init__(name, [Column("Token", self._name), label, *more], empty=empty)
        self.picked.connect(self._play)
        state.contents_changed.connect(self.viewport().update)

    def pick_first(self) -> None:
        if self.rows:
            self.mark([0], 0)
            self._play()

    def _token(self, row: tuple[Any, ...]) -> Token | None:
        return self._state.contents.tokens.get(row[0]) or self._state.guests.get(row[0])

    def _name(self, row: tuple[Any, ...]) -> str:
        token = self._token(row)
        return token.name if token else self.names.get(row[0], "")

    def _play(self) -> None:
        if self.current and (token := self._token(self.current)):
            self._state.select([token.id] * (token.id > 0))
            self._state.play(token)
