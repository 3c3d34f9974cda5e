"""Would more labels help, for which class, and which labels are probably wrong?"""

import math

from PySide6.QtCore import Qt

from ....core.evaluation.learning import ClassNeed, advice, class_needs, learning_curve
from ...state import State
from ...theme import SERIES
from ...widgets.controls import column, empty_notice, panel, row, splitter, text
from ...widgets.plot import Plot
from ...widgets.relabel import relabel_tool
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import TokenList
from ..page import Pane


class LearningPane(Pane):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.verdict, self.plot = (
            text(wrap=True),
            Plot("Learning curve", "Labelled tokens", "Held-out accuracy (%)"),
        )
        self.curve = self.plot.line("Accuracy", SERIES[1], 2, symbol="o")
        self.needs: Table[ClassNeed] = Table(
            "Classes by need",
            [
                Column("Class, neediest first", lambda need: Cell(need.label, state.colour(need.label))),
                Column("Tokens", lambda need: f"{need.tokens:,}", 60, True),
                Column("Recall", lambda need: "–" if math.isnan(need.recall) else f"{need.recall:.0%}", 60, True),
                Column("", lambda need: "one take" * need.single_take, 80),
            ],
        )
        rival = Column("Sounds like", lambda row: Cell(row[1], state.colour(row[1]), tentative=True), 120)
        self.suspects = TokenList(state, "Probably wrong labels", [rival], "No label looks wrong.")
        doubts = panel(
            column(row(text("Probably wrong labels", "heading"), None, relabel_tool(state, self)), self.suspects)
        )
        side = splitter(Qt.Orientation.Vertical, (self.needs, 1), (doubts, 1))
        self.set_faces(
            empty_notice(
                "Not learning yet",
                "Once two classes have two tokens each, the default method refits after every label.",
            ),
            panel(
                column(self.verdict, (splitter(Qt.Orientation.Horizontal, (self.plot, 1), (side, 1)), 1), margin=8)
            ),
        )
        self.follow(self._update, state.lesson_changed)

    def _update(self) -> None:
        lesson = self.state.lesson
        self.show_full(lesson is not None)
        if lesson:
            self.needs.set_rows(class_needs(lesson))
            doubts = sorted(lesson.doubts().items(), key=lambda item: item[1].margin)
            self.suspects.set_rows([(token_id, doubt.rival) for token_id, doubt in doubts if doubt.margin < 0])
            self.verdict.setText(advice(lesson))
            self.state.work(
                "curve",
                lambda _, progress: learning_curve(lesson, progress),
                self._draw,
                "Drawing the learning curve",
            )

    def _draw(self, points: list[tuple[int, float]]) -> None:
        self.curve.setData([count for count, _ in points], [100 * accuracy for _, accuracy in points])
        if len(points) > 1 and self.state.lesson:
            gain = 100 * (points[-1][1] - points[-2][1])
            outlook = "more labels should still help" if gain > 1 else "more of the same will add little"
            self.verdict.setText(
                f"Doubling the labels last gave {gain:+.1f} points, so {outlook}. {advice(self.state.lesson)}"
            )
