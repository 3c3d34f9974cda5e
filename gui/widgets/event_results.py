"""How well a finder found its classes in held-out checked audio, with a threshold to move and mistakes to hear."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from ...core.common.words import clock
from ...core.dataset.token import Token
from ...core.methods.finder.event_test import EventTest
from ...core.methods.finder.matching import EventScore
from ...core.project import edits
from ..state import State
from .controls import button, column, disable_because, empty_notice, panel, row, splitter, text
from .keep_keys import KeepKeys
from .table import Cell, Column, Table
from .threshold_slider import show_threshold, threshold_slider

_NO_TEST_ADVICE = (
    "To measure how well sounds are found in a recording, label every one in some stretches, with at least 8 in all. "
    "Mark those stretches as checked (C on the Label page), and train. The figures last until the project is closed."
)


class ScoreRow(NamedTuple):
    label: str
    """Empty for all the classes pooled."""
    score: EventScore


def _precision_text(score: EventScore) -> str:
    return f"{score.precision:.1%}" if score.found else "–"


def _recall_text(score: EventScore) -> str:
    return f"{score.recall:.1%}" if score.true else "–"


def _f1_text(score: EventScore) -> str:
    return f"{score.f1:.1%}" if score.true or score.found else "–"


def figures_text(score: EventScore) -> str:
    """Return the figures that go beside F1 in a headline."""
    return (
        f"Precision {_precision_text(score)} · recall {_recall_text(score)} · "
        f"{score.false_alarms_an_hour:,.1f} false alarms an hour"
    )


def _score_columns(state: State) -> list[Column]:
    def class_cell(each: ScoreRow) -> Cell:
        return Cell(each.label, state.colour(each.label)) if each.label else Cell("All classes")

    return [
        Column("Class", class_cell),
        Column(
            "Precision",
            lambda each: _precision_text(each.score),
            width=76,
            numeric=True,
            tip="The share of the found events that were labelled ones",
        ),
        Column(
            "Recall",
            lambda each: _recall_text(each.score),
            width=64,
            numeric=True,
            tip="The share of the labelled events that were found",
        ),
        Column(
            "F1",
            lambda each: _f1_text(each.score),
            width=64,
            numeric=True,
            tip="The harmonic mean of precision and recall",
        ),
        Column(
            "False an hour",
            lambda each: f"{each.score.false_alarms_an_hour:,.1f}",
            width=100,
            numeric=True,
            tip="False alarms in an hour of audio like the checked stretches",
        ),
        Column("Events", lambda each: f"{each.score.true:,}", width=64, numeric=True, tip="Labelled events"),
    ]


def _place_text(token: Token) -> str:
    return f"{token.recording.name} {clock(token.start, 2)}"


class EventResults(QWidget):
    """Shows an `EventTest`. Picking a class lists only its mistakes, and picking a mistake plays it."""

    threshold_moved = Signal(float)
    """The operator moved the slider. The figures have followed it already."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.test: EventTest | None = None
        self._threshold = 0.5
        self._class_thresholds: Mapping[str, float] = {}
        self._only_class = ""
        self._added_ids: dict[Token, int] = {}  # the token that each false event was made into

        self.headline = text(role="title")
        self.details = text(role="muted", wrap=True)
        self.notes = text(role="warning", wrap=True)
        self.threshold = threshold_slider("Higher gives fewer false alarms, and misses more", self._move_threshold)
        self._threshold_text = text()
        self.classes: Table[ScoreRow] = Table("Event figures for each class", _score_columns(state))
        self._make_lists()
        self._lay_out()

        KeepKeys(self.threshold, "Left", "Right", "Up", "Down", "PgUp", "PgDown")
        for table in (self.classes, self.missed, self.false):
            KeepKeys(table, "Up", "Down", "PgUp", "PgDown", "Return", "Enter")
        self.classes.picked.connect(self._choose_class)
        self.missed.picked.connect(self._play_missed)
        self.false.picked.connect(self._play_false)
        self.missed.entered.connect(self._open_missed)
        self.false.entered.connect(self._open_false)
        state.contents_changed.connect(self._follow_contents)

    def _make_lists(self) -> None:
        missed_columns = [Column("Where", _place_text), Column("Label", self._class_cell, width=96)]
        self.missed: Table[Token] = Table("Missed events", missed_columns, empty="Nothing was missed.")
        false_columns = [
            Column("Where", lambda pair: _place_text(pair[0])),
            Column("Taken for", lambda pair: self._class_cell(pair[0])._replace(tentative=True), width=90),
            Column("Confidence", lambda pair: f"{pair[1]:.0%}", width=84, numeric=True),
            Column(
                "Labelled",
                lambda pair: self._labelled_text(pair[0]),
                width=76,
                tip="What is labelled there. If anything is, the event has the wrong class, start or end.",
            ),
        ]
        self.false: Table[tuple[Token, float]] = Table("False events", false_columns, empty="No false alarms.")
        self._missed_title = text(role="heading")
        self._false_title = text(role="heading")
        self.open_missed = button("Open", "Show this token on the Label page (Enter)", self._open_missed)
        self.open_false = button("Open", "Select this stretch on the Label page (Enter)", self._open_false)
        self.label_false = button(
            "It is right", "Label this sound with the class that it was taken for", self._label_false
        )

    def _lay_out(self) -> None:
        missed = column(row(self._missed_title, None, self.open_missed, margin=4), self.missed, spacing=0)
        false_header = row(self._false_title, None, self.label_false, self.open_false, margin=4)
        false = column(false_header, self.false, spacing=0)
        lists = splitter(Qt.Orientation.Horizontal, (panel(missed), 2), (panel(false), 3))
        tables = splitter(Qt.Orientation.Vertical, (self.classes, 1), (lists, 1))
        headline = row(self.headline, (self.details, 1), spacing=16)
        self._threshold_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Threshold 100.0%"))
        self.controls = row(self._threshold_text, (self.threshold, 1))
        """The slider's row, to which a page may add buttons."""
        self._alternatives = QStackedLayout(self)
        self._alternatives.addWidget(empty_notice("No event figures yet", _NO_TEST_ADVICE))
        self._alternatives.addWidget(panel(column(headline, self.notes, self.controls, (tables, 1), margin=8)))

    def show_test(
        self, test: EventTest | None, threshold: float, class_thresholds: Mapping[str, float] | None = None
    ) -> None:
        """Show a test at a threshold, which the classes in `class_thresholds` ignore. None says how to get a test."""
        own_thresholds = dict(class_thresholds or {})
        if test is self.test and (threshold, own_thresholds) == (self._threshold, self._class_thresholds):
            return
        if test is not self.test:
            self._only_class = ""
            self._added_ids = {}
        self.test = test
        self._threshold = threshold
        self._class_thresholds = own_thresholds
        show_threshold(self.threshold, threshold)
        self._alternatives.setCurrentIndex(0 if test is None else 1)
        self._show_figures()

    def _move_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self._show_figures()
        self.threshold_moved.emit(threshold)

    def _show_figures(self) -> None:
        test = self.test
        if test is None:
            return
        pooled = test.score(self._threshold, class_thresholds=self._class_thresholds)
        self.headline.setText(f"Event F1 {_f1_text(pooled)}")
        self.details.setText(f"{figures_text(pooled)}\nOn {test.basis()}")
        self._threshold_text.setText(f"Threshold {self._threshold:.1%}")
        notes = test.cautions()
        if self._class_thresholds:
            notes.append("The slider does not move the classes that have a threshold of their own.")
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))

        scores = test.class_scores(self._threshold, self._class_thresholds)
        rows = [ScoreRow(label, score) for label, score in scores.items()]
        if len(rows) > 1:
            rows.insert(0, ScoreRow("", pooled))
        self.classes.set_rows(rows)
        # A few classes leave their room to the lists. One row is for the header, and one is spare.
        self.classes.setMaximumHeight((len(rows) + 2) * self.classes.verticalHeader().defaultSectionSize())
        if self._only_class:
            position = [each.label for each in rows].index(self._only_class)
            self.classes.mark([position], current=position)
        self._list_mistakes(test)

    def _choose_class(self) -> None:
        if self.test and self.classes.current:
            self._only_class = self.classes.current.label
            self._list_mistakes(self.test)

    def _list_mistakes(self, test: EventTest) -> None:
        missed, false = test.mistakes(self._threshold, self._class_thresholds)
        if self._only_class:
            missed = [token for token in missed if token.label == self._only_class]
            false = [pair for pair in false if pair[0].label == self._only_class]
        self.missed.set_rows(missed)
        self.false.set_rows(false)
        self._missed_title.setText(f"{len(missed):,} missed")
        self._false_title.setText(f"{len(false):,} false")
        self._enable_buttons()

    def _class_cell(self, token: Token) -> Cell:
        return Cell(token.label, self._state.colour(token.label))

    def _labelled_text(self, event: Token) -> str:
        added = self._added_token(event)
        if added:
            return added.label
        labels: Sequence[str] = self.test.labels_at(event) if self.test else ()
        return ", ".join(labels)

    def _added_token(self, event: Token) -> Token | None:
        """Return the token that a false event was made into, unless that has been undone."""
        return self._state.contents.tokens.get(self._added_ids.get(event, 0))

    # Hearing, opening and labelling

    @property
    def _false_event(self) -> Token | None:
        return self.false.current[0] if self.false.current else None

    def _follow_contents(self) -> None:
        self.false.viewport().update()
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        disable_because(self.open_missed, self._reason_not_to_open(self.missed.current))
        disable_because(self.open_false, self._reason_not_to_open(self._false_event))
        disable_because(self.label_false, self._reason_not_to_label(self._false_event))

    def _reason_not_to_open(self, token: Token | None) -> str:
        if token is None:
            return "Pick an event from the list"
        recording = self._state.contents.recordings.get(token.recording.id)
        if recording is None or recording.storage == "removed":
            return "Its recording is not in the project"
        return ""

    def _reason_not_to_label(self, event: Token | None) -> str:
        if event is None or self.test is None:
            return "Pick an event from the list"
        if self._added_token(event):
            return "It has been labelled. Train again to count it."
        if event.label in self.test.labels_at(event):
            return "A token of this class is there already. Open it to see how they differ."
        return self._reason_not_to_open(event)

    def _play_missed(self) -> None:
        self._enable_buttons()
        if self.missed.current:
            self._state.play(self.missed.current)

    def _play_false(self) -> None:
        self._enable_buttons()
        if self._false_event:
            self._state.play(self._false_event)

    def _open_missed(self) -> None:
        token = self.missed.current
        if token:
            self._open(token, token.id)

    def _open_false(self) -> None:
        event = self._false_event
        if event:
            self._open(event, self._added_ids.get(event, 0))

    def _open(self, span: Token, token_id: int) -> None:
        """Go to the Label page, and select the token if the project has it, or else its stretch."""
        if self._reason_not_to_open(span):
            return
        self._state.page_wanted.emit("Label")
        if token_id in self._state.contents.tokens:
            self._state.select([token_id])
        else:
            self._state.select([])
            self._state.stretch_wanted.emit(span)

    def _label_false(self) -> None:
        """Make the current false event a token of its class, and go on to the next."""
        event = self._false_event
        if event is None or self._reason_not_to_label(event):
            return

        def remember(token_id: int) -> None:
            self._added_ids[event] = token_id
            self._follow_contents()

        self._state.edit(lambda project: edits.add_token(project, event), remember)
        following = self.false.currentIndex().row() + 1
        if following < len(self.false.rows):
            self.false.mark([following], current=following)
            self._play_false()
