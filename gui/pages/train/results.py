"""The Results tab: a run's accuracy, its confusion matrix, and the tokens behind each cell of the matrix."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from ....core.common.words import counted
from ....core.evaluation.run import SPLITS, Run
from ...state import State
from ...widgets.confusion import ConfusionPlot
from ...widgets.controls import Slot, button, column, empty_notice, panel, row, splitter, squeezable, text
from ...widgets.table import Cell, Column, Table
from ...widgets.token_list import TokenList
from ..page import Pane

# These keep a run's notes from crowding out its figures.
_MOST_NOTES = 4
_MOST_NOTE_CHARACTERS = 300


class ClassRow(NamedTuple):
    """The held-out figures of one class. Precision, recall and F1 are from 0 to 1."""

    label: str
    precision: float
    recall: float
    f1: float
    tokens: int


def _class_rows(run: Run) -> list[ClassRow]:
    figures = run.figures
    return [
        ClassRow(
            label,
            precision=float(figures.precision[index]),
            recall=float(figures.recall[index]),
            f1=float(figures.f1[index]),
            tokens=int(figures.support[index]),
        )
        for index, label in enumerate(run.classes)
    ]


def _class_columns(state: State) -> list[Column]:
    return [
        Column("Class", lambda figures: Cell(figures.label, state.colour(figures.label))),
        Column(
            "Precision",
            lambda figures: f"{figures.precision:.0%}",
            width=72,
            numeric=True,
            tip="The share of this class's predictions that were right",
        ),
        Column(
            "Recall",
            lambda figures: f"{figures.recall:.0%}",
            width=56,
            numeric=True,
            tip="The share of this class's tokens that were found",
        ),
        Column(
            "F1",
            lambda figures: f"{figures.f1:.0%}",
            width=50,
            numeric=True,
            tip="The harmonic mean of precision and recall",
        ),
        Column("Tokens", lambda figures: f"{figures.tokens:,}", width=60, numeric=True),
    ]


def _details_text(run: Run) -> str:
    """Return the two lines beside the accuracy: what was tested and how, and then the other overall figures."""
    measure = "Optimistic accuracy" if run.optimistic else "Accuracy"
    tokens = "synthetic tokens" if run.synthetic else "tokens"
    low, high = run.interval
    return (
        f"{measure} of {run.method} on {run.tokens:,} held-out {tokens}, by {SPLITS[run.split]}\n"
        f"95% interval {low:.1%} to {high:.1%} · balanced {run.balanced_accuracy:.1%} · "
        f"{run.training_seconds:.2g} s to train · {1000 * run.classifying_seconds:.2g} ms to classify"
    )


class ResultsPane(Pane):
    """Shows the figures of one run. Until there is one, it shows a button that calls `train`."""

    def __init__(self, state: State, train: Slot) -> None:
        super().__init__(state)
        self.run: Run | None = None
        self.accuracy = text(role="title")
        self.details = text(role="muted", wrap=True)
        self.notes = text(role="warning", wrap=True)
        self.matrix = ConfusionPlot()
        self._cell_title = squeezable(text(role="heading"))
        self.cell_tokens = TokenList(
            state, "Tokens in the cell", empty="Click a cell to list and hear its tokens."
        )
        self.classes: Table[ClassRow] = Table("Figures for each class", _class_columns(state))
        self._lay_out(train)
        self.matrix.picked.connect(self._list_cell)

    def _lay_out(self, train: Slot) -> None:
        cell_header = row((self._cell_title, 1), margin=6)
        cell_panel = panel(column(cell_header, self.cell_tokens, spacing=0))
        tables = splitter(Qt.Orientation.Vertical, (self.classes, 3), (cell_panel, 2))
        headline = row(self.accuracy, (self.details, 1), spacing=16)
        body = splitter(Qt.Orientation.Horizontal, (self.matrix, 3), (tables, 2))
        notice = empty_notice(
            "No results yet",
            "Earmark tests the method on sounds that it has not seen, and then trains a model on all of them.",
            button("Train", "Train and evaluate", train),
        )
        self.set_notice_and_body(notice, panel(column(headline, self.notes, (body, 1), margin=8)))

    def show_run(self, run: Run | None) -> None:
        """Show the figures of a run. None goes back to the empty notice."""
        self.run = run
        self.show_body(run is not None)
        self.cell_tokens.set_rows([])
        self._cell_title.clear()
        if run is None:
            return
        self.accuracy.setText(f"{run.accuracy:.1%}")
        self.details.setText(_details_text(run))
        notes = [note[:_MOST_NOTE_CHARACTERS] for note in run.notes[:_MOST_NOTES]]
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self.matrix.show_counts(run.confusion, run.classes)
        self.classes.set_rows(_class_rows(run))

    def _list_cell(self, truth: int, predicted: int) -> None:
        """List the tokens in the cell of the confusion matrix at these class indices, and play the first."""
        run = self.run
        if run is None:
            return
        positions = run.cell(truth, predicted)
        count = counted(len(positions), "token")
        self._cell_title.setText(f"{run.classes[truth]} taken for {run.classes[predicted]}: {count}")
        self.cell_tokens.set_rows([(run.token_ids[position],) for position in positions])
        self.cell_tokens.pick_first()
