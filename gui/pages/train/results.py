"""A run's figures: accuracy, the confusion matrix and the tokens behind each of its cells."""

from PySide6.QtCore import Qt

from ....core.common.words import counted
from ....core.evaluation.run import SPLITS, Run
from ...state import State
from ...widgets.confusion import ConfusionPlot
from ...widgets.controls import Slot, button, column, empty_notice, panel, row, splitter, squeezable, text
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import TokenList
from ..page import Pane


class ResultsPane(Pane):
    def __init__(self, state: State, train: Slot) -> None:
        super().__init__(state)
        self.run: Run | None = None
        self.accuracy, self.details = text(role="title"), text(role="muted", wrap=True)
        self.notes = text(role="warning", wrap=True)
        self.matrix = ConfusionPlot()
        self._cell_title = squeezable(text(role="heading"))
        self.cell_tokens = TokenList(
            state, "Tokens in the cell", empty="Click a cell to list and hear its tokens."
        )
        self.classes: Table[tuple[str, float, float, float, int]] = Table(
            "Figures for each class",
            [
                Column("Class", lambda row: Cell(row[0], state.colour(row[0]))),
                Column(
                    "Precision",
                    lambda row: f"{row[1]:.0%}",
                    72,
                    True,
                    "The share of this class's predictions that were right",
                ),
                Column(
                    "Recall",
                    lambda row: f"{row[2]:.0%}",
                    56,
                    True,
                    "The share of this class's tokens that were found",
                ),
                Column("F1", lambda row: f"{row[3]:.0%}", 50, True, "The harmonic mean of precision and recall"),
                Column("Tokens", lambda row: f"{row[4]:,}", 60, True),
            ],
        )
        cell = panel(column(row((self._cell_title, 1), margin=6), self.cell_tokens, spacing=0))
        side = splitter(Qt.Orientation.Vertical, (self.classes, 3), (cell, 2))
        headline = row(self.accuracy, (self.details, 1), spacing=16)
        body = splitter(Qt.Orientation.Horizontal, (self.matrix, 3), (side, 2))
        advice = "Earmark tests the method on sounds that it has not seen, and then trains a model on all of them."
        self.set_faces(
            empty_notice("No results yet", advice, button("Train", "Train and evaluate", train)),
            panel(column(headline, self.notes, (body, 1), margin=8)),
        )
        self.matrix.picked.connect(self._list_cell)

    def show_run(self, run: Run | None) -> None:
        self.run = run
        self.show_full(run is not None)
        self.cell_tokens.set_rows([])
        self._cell_title.clear()
        if run is None:
            return
        low, high = run.interval
        self.accuracy.setText(f"{run.accuracy:.1%}")
        self.details.setText(
            f"{'Optimistic accuracy' if run.optimistic else 'Accuracy'} of {run.method} on "
            f"{run.tokens:,} held-out {'synthetic ' * run.synthetic}tokens, by {SPLITS[run.split]}\n"
            f"95% interval {low:.1%} to {high:.1%} · balanced {run.balanced_accuracy:.1%} · "
            f"{run.training_seconds:.2g} s to train · {1000 * run.classifying_seconds:.2g} ms to classify"
        )
        self.notes.setText("\n".join(note[:300] for note in run.notes[:4]))
        self.notes.setVisible(bool(run.notes))
        self.matrix.show_counts(run.confusion, run.classes)
        self.classes.set_rows(list(zip(run.classes, *(values.tolist() for values in run.figures), strict=True)))  # pyright: ignore[reportArgumentType]

    def _list_cell(self, truth: int, predicted: int) -> None:
        if run := self.run:
            positions = run.cell(truth, predicted)
            self._cell_title.setText(
                f"{run.classes[truth]} taken for {run.classes[predicted]}: {counted(len(positions), 'token')}"
            )
            self.cell_tokens.set_rows([(run.token_ids[position],) for position in positions])
            self.cell_tokens.pick_first()
