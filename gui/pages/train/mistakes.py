"""Every mistake of a run, to be heard and relabelled in place."""

from ....core.common.words import counted
from ....core.evaluation.run import Run
from ...state import State
from ...widgets.controls import column, row, text
from ...widgets.relabel import relabel_tool
from ...widgets.table import Cell, Column
from ...widgets.token_list import TokenList
from ..page import Pane


class MistakesPane(Pane):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._count = text(role="muted")
        taken = Column("Taken for", lambda row: Cell(row[1], state.colour(row[1]), tentative=True), 160)
        self.tokens = TokenList(state, "Mistakes", [taken], "The mistakes of a run are listed here.")
        self.setLayout(column(row(self._count, None, relabel_tool(state, self)), self.tokens, margin=8))

    def show_run(self, run: Run | None) -> None:
        found = zip(run.token_ids, run.truth, run.predicted, strict=True) if run else ()
        rows = [(token_id, run.classes[best]) for token_id, truth, best in found if run and truth != best]
        self.tokens.set_rows(rows)
        self._count.setText(
            f"{counted(len(rows), 'mistake')}. Up and Down play them; a class's key relabels one." * bool(run)
        )
