"""The Mistakes tab, which lists every mistake of a run so that it can be heard and relabelled."""

from typing import NamedTuple

from ....core.common.words import counted
from ....core.evaluation.run import Run
from ...state import State
from ...widgets.controls import column, row, text
from ...widgets.relabel import relabel_tool
from ...widgets.table import Cell, Column
from ...widgets.token_list import TokenList
from ..page import Pane


class Mistake(NamedTuple):
    """A misclassified token, and the class that it was taken for."""

    token_id: int
    taken_for: str


def _mistakes_of(run: Run) -> list[Mistake]:
    mistakes = []
    for token_id, truth, predicted in zip(run.token_ids, run.truth, run.predicted, strict=True):
        if predicted != truth:
            mistakes.append(Mistake(token_id, run.classes[predicted]))
    return mistakes


class MistakesPane(Pane):
    """Lists the tokens that a run misclassified."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._summary = text(role="muted")
        taken_for = Column("Taken for", self._taken_for_cell, width=160)
        self.tokens = TokenList(state, "Mistakes", [taken_for], empty="The mistakes of a run are listed here.")
        header = row(self._summary, None, relabel_tool(state, self))
        self.setLayout(column(header, self.tokens, margin=8))

    def show_run(self, run: Run | None) -> None:
        """List the mistakes of a run. None empties the list."""
        if run is None:
            self.tokens.set_rows([])
            self._summary.clear()
            return
        mistakes = _mistakes_of(run)
        self.tokens.set_rows(mistakes)
        count = counted(len(mistakes), "mistake")
        self._summary.setText(f"{count}. Up and Down play them; a class's key relabels one.")

    def _taken_for_cell(self, mistake: Mistake) -> Cell:
        return Cell(mistake.taken_for, self.state.colour(mistake.taken_for), tentative=True)
