"""The Learning tab: whether more labels would help, for which class, and which labels are probably wrong."""

import math
from typing import NamedTuple

from PySide6.QtCore import Qt

from ....core.evaluation.learning import ClassNeed, advice, class_needs, learning_curve
from ....core.labelling.doubts import find_doubts
from ....core.labelling.learner import RunningModel
from ...jobs import Lane
from ...state import State
from ...theme import SERIES
from ...widgets.controls import column, empty_notice, panel, row, splitter, text
from ...widgets.plot import Plot
from ...widgets.relabel import relabel_tool
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import TokenList
from ..page import Pane

_USEFUL_GAIN = 1  # percentage points; if doubling the labels gained more, the tab advises labelling on


class Suspect(NamedTuple):
    """A token whose label is probably wrong, and the class that it sounds more like."""

    token_id: int
    rival: str


def _suspects(running_model: RunningModel) -> list[Suspect]:
    """Return the tokens that score higher for another class when held out, the most doubtful first."""
    doubts = find_doubts(running_model)
    token_ids = [token_id for token_id, doubt in doubts.items() if doubt.margin < 0]
    token_ids.sort(key=lambda token_id: doubts[token_id].margin)
    return [Suspect(token_id, doubts[token_id].rival) for token_id in token_ids]


def _recall_text(need: ClassNeed) -> str:
    return "–" if math.isnan(need.recall) else f"{need.recall:.0%}"


class LearningPane(Pane):
    """Shows the learning curve, the classes by their need of labels, and the suspect labels."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "learning curve")
        self.verdict = text(wrap=True)
        self.plot = Plot("Learning curve", "Labelled tokens", "Held-out accuracy (%)")
        self.curve = self.plot.line("Accuracy", SERIES[1], width=2, symbol="o")
        need_columns = [
            Column("Class, neediest first", lambda need: Cell(need.label, state.colour(need.label))),
            Column("Tokens", lambda need: f"{need.tokens:,}", width=60, numeric=True),
            Column("Recall", _recall_text, width=60, numeric=True),
            Column("Takes", lambda need: "only one" if need.single_take else "several", width=80),
        ]
        self.needs: Table[ClassNeed] = Table("Classes by need", need_columns)
        rival_column = Column("Sounds like", self._rival_cell, width=120)
        self.suspects = TokenList(state, "Probably wrong labels", [rival_column], empty="No label looks wrong.")
        self._lay_out()
        self.follow(self._update, state.learning.model_changed)

    def _lay_out(self) -> None:
        suspects_header = row(text("Probably wrong labels", "heading"), None, relabel_tool(self.state, self))
        suspects_panel = panel(column(suspects_header, self.suspects))
        tables = splitter(Qt.Orientation.Vertical, (self.needs, 1), (suspects_panel, 1))
        body = splitter(Qt.Orientation.Horizontal, (self.plot, 1), (tables, 1))
        notice = empty_notice(
            "Not learning yet",
            "Once two classes have two tokens each, the default method refits after every label.",
        )
        self.set_notice_and_body(notice, panel(column(self.verdict, (body, 1), margin=8)))

    def _rival_cell(self, suspect: Suspect) -> Cell:
        return Cell(suspect.rival, self.state.colour(suspect.rival), tentative=True)

    def _update(self) -> None:
        running_model = self.state.learning.running_model
        if running_model is None or len(running_model.model.classes) < 2:  # one class has no accuracy on clips
            self.show_body(False)
            return
        self.show_body(True)
        self.needs.set_rows(class_needs(running_model))
        self.suspects.set_rows(_suspects(running_model))
        self.verdict.setText(advice(running_model))
        self._compute_curve(running_model)

    def _compute_curve(self, running_model: RunningModel) -> None:
        self.state.work(
            self._lane,
            lambda _project, progress: learning_curve(running_model, progress),
            self._show_curve,
            "Drawing the learning curve",
        )

    def _show_curve(self, points: list[tuple[int, float]]) -> None:
        """Plot accuracy against the number of labels, and say what the last doubling of that number gained."""
        counts = [count for count, _ in points]
        accuracies = [accuracy for _, accuracy in points]
        self.curve.setData(counts, [100 * accuracy for accuracy in accuracies])

        running_model = self.state.learning.running_model
        if len(points) < 2 or running_model is None:
            return
        gain = 100 * (accuracies[-1] - accuracies[-2])
        outlook = "more labels should still help" if gain > _USEFUL_GAIN else "more of the same will add little"
        self.verdict.setText(
            f"Doubling the labels last gave {gain:+.1f} points, so {outlook}. {advice(running_model)}"
        )
