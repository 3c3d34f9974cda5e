"""The Results tab: the event figures, a run's accuracy, its confusion matrix, and the tokens behind each cell."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from ....core.common.words import counted
from ....core.evaluation.run import SPLITS, Run
from ....core.methods.finder.event_test import FOR_CLIPS, HOW_TO_TEST_EVENTS, TOO_LITTLE_CHECKED, EventTest
from ....core.methods.model import Model
from ...state import State
from ...widgets.confusion import ConfusionPlot
from ...widgets.controls import Slot, button, column, empty_notice, panel, row, splitter, squeezable, text
from ...widgets.event_results import figures_text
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
        f"{measure} of {run.method} on {run.tokens:,} held-out {tokens} as cut clips, by {SPLITS[run.split]}\n"
        f"95% interval {low:.1%} to {high:.1%} · balanced {run.balanced_accuracy:.1%} · "
        f"{run.training_seconds:.2g} s to train · {1000 * run.classifying_seconds:.2g} ms to classify"
    )


def _missing_events_text(model: Model | None, has_checked: bool) -> str:
    """Return how to get event figures, given the model that was just trained, if any."""
    if not has_checked:
        return HOW_TO_TEST_EVENTS
    if model is None:
        return "Train to measure how well sounds are found in the checked stretches."
    return (
        TOO_LITTLE_CHECKED if model.finder else "These sounds are long and steady, so they are not searched for."
    )


class ResultsPane(Pane):
    """Shows the figures of one run, under the event figures of the model that was trained with it.

    Until there is either, it shows a button that calls `train`.
    """

    def __init__(self, state: State, train: Slot, open_events: Slot) -> None:
        super().__init__(state)
        self.run: Run | None = None
        self._model: Model | None = None
        self._is_training = False
        self.event_f1 = text(role="title")
        self.event_details = text(role="muted", wrap=True)
        self.events_note = text(role="warning", wrap=True)
        self.accuracy = text(role="title")
        self.details = text(role="muted", wrap=True)
        self.notes = text(role="warning", wrap=True)
        self.matrix = ConfusionPlot()
        self._cell_title = squeezable(text(role="heading"))
        self.cell_tokens = TokenList(
            state, "Tokens in the cell", empty="Click a cell to list and hear its tokens."
        )
        self.classes: Table[ClassRow] = Table("Figures for each class", _class_columns(state))
        self._lay_out(train, open_events)
        self.matrix.picked.connect(self._list_cell)
        self.follow(self._show_headline, state.current_model.changed)

    def _lay_out(self, train: Slot, open_events: Slot) -> None:
        cell_header = row((self._cell_title, 1), margin=6)
        cell_panel = panel(column(cell_header, self.cell_tokens, spacing=0))
        tables = splitter(Qt.Orientation.Vertical, (self.classes, 3), (cell_panel, 2))
        more = button("Hear the mistakes", "List the missed and false events, and move the threshold", open_events)
        self._event_headline = panel(row(self.event_f1, (self.event_details, 1), more, spacing=16))
        self._clip_headline = panel(row(self.accuracy, (self.details, 1), spacing=16))
        self._clip_figures = splitter(Qt.Orientation.Horizontal, (self.matrix, 3), (tables, 2))
        self._one_class = empty_notice(
            "One class", "There is no accuracy on clips, because there is no other class to confuse it with."
        )
        notice = empty_notice(
            "No results yet",
            "Earmark tests the method on sounds that it has not seen, and then trains a model on all of them.",
            button("Train", "Train and evaluate", train),
        )
        headlines = (self._event_headline, self._clip_headline, self.events_note, self.notes)
        body = column(*headlines, (self._clip_figures, 1), (self._one_class, 1), margin=8)
        self.set_notice_and_body(notice, panel(body))

    def show_run(self, run: Run | None) -> None:
        """Show the figures of a run, with no model's. None goes back to the empty notice."""
        self.run = run
        self._model = None
        self.cell_tokens.set_rows([])
        self._cell_title.clear()
        notes = [note[:_MOST_NOTE_CHARACTERS] for note in run.notes[:_MOST_NOTES]] if run else []
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self._clip_headline.setVisible(run is not None)
        self._clip_figures.setVisible(run is not None)
        self._one_class.setVisible(run is None)
        if run is not None:
            self.accuracy.setText(f"{run.accuracy:.1%}")
            self.details.setText(_details_text(run))
            self.matrix.show_counts(run.confusion, run.classes)
            self.classes.set_rows(_class_rows(run))
        self._show_headline()

    def show_training(self, is_training: bool) -> None:
        """Say whether a model is on its way."""
        if is_training != self._is_training:
            self._is_training = is_training
            self._show_headline()

    def show_model(self, model: Model) -> None:
        """Add the event figures of the model that has just been trained, or say why it has none."""
        self._model = model
        self._show_headline()

    def _show_headline(self) -> None:
        self.show_body(self.run is not None or self._model is not None or self._is_training)
        test = self._model.event_test if self._model else None
        self._event_headline.setVisible(test is not None)
        self.accuracy.setProperty("role", "heading" if test else "title")
        self.style().unpolish(self.accuracy)  # Qt does not restyle a widget when a property changes
        self.style().polish(self.accuracy)
        if test:
            self._show_event_figures(test)
        note = self._events_note_text(test)
        self.events_note.setText(note)
        self.events_note.setVisible(bool(note))

    def _show_event_figures(self, test: EventTest) -> None:
        current = self.state.model
        if current and current.event_test is test:
            self._model = current  # it has the operator's latest thresholds
        assert self._model is not None
        threshold = self._model.event_threshold
        score = test.score(threshold, class_thresholds=self._model.class_thresholds)
        self.event_f1.setText(f"Event F1 {score.f1:.1%}")
        self.event_details.setText(f"{figures_text(score)}\nOn {test.basis()}, at threshold {threshold:.0%}")

    def _events_note_text(self, test: EventTest | None) -> str:
        if test:
            run_notes = self.run.notes if self.run else []
            return " ".join(caution for caution in test.cautions() if caution not in run_notes)
        has_checked = bool(self.state.contents.checked)
        if self._is_training and has_checked:
            advice = "How well the sounds are found in the checked stretches will show when training ends."
        else:
            advice = _missing_events_text(self._model, has_checked)
        return f"{FOR_CLIPS} {advice}" if self.run else advice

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
