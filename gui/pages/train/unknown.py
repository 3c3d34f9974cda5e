"""The Unknown tab: the threshold below which a sound is unknown, and its effect on precision and recall."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from ....core.evaluation.thresholds import operating_point
from ....core.methods.model import Model
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, button, column, disable_because, empty_notice, panel, row, splitter, text
from ...widgets.plot import Plot
from ...widgets.table import Cell, Column, Table
from ...widgets.threshold_slider import show_threshold, threshold_slider
from ..page import Pane

_PLOTTED_THRESHOLDS = np.linspace(0, 0.999, 60)


class ThresholdRow(NamedTuple):
    """A class's threshold, and its held-out precision and recall at that threshold, each from 0 to 1."""

    label: str
    threshold: float
    precision: float
    recall: float


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


def _precision_and_recall(model: Model, label: str, threshold: float) -> tuple[float, float]:
    """Return the held-out precision and recall at a threshold, for one class, or overall if `label` is empty."""
    point = operating_point(model, threshold)
    if not label:
        return point.overall_precision, point.overall_recall
    index = model.classes.index(label)
    return point.precision[index], point.recall[index]


class UnknownPane(Pane):
    """Sets the current model's threshold, for every class or for one, and plots what each value would give."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.scope = Choice("Threshold of", "Every class, or one with a threshold of its own", slot=self._update)
        self.threshold = threshold_slider(
            "Higher rejects more unknown sounds, and more known ones too", self._apply_threshold
        )
        self._same_for_all = button(
            "Same for all", "Drop the classes' own thresholds", self._drop_class_thresholds
        )
        self._automatic = button(
            "Automatic",
            "Go back to the threshold that training chose. Yours is otherwise kept when you train again.",
            self._drop_operator_threshold,
        )
        self.summary = text(role="heading")

        self.plot = Plot("Precision and recall", "Threshold (% confidence)", "Held-out tokens (%)")
        self._precision_curve = self.plot.line("Precision", SERIES[1], width=2)
        self._recall_curve = self.plot.line("Recall", SERIES[0], width=2)
        self.plot.legend.left = True
        self.plot.legend.top = False
        self.plot.show_legend()
        # The marker is added after the legend is filled, so that it stays out of it.
        self._marker = self.plot.line("Threshold", "text", dashed=True)

        columns = [
            Column("Class", lambda figures: Cell(figures.label, state.colour(figures.label))),
            Column("Threshold", lambda figures: _percent(figures.threshold), width=80, numeric=True),
            Column("Precision", lambda figures: _percent(figures.precision), width=80, numeric=True),
            Column("Recall", lambda figures: _percent(figures.recall), width=80, numeric=True),
        ]
        self.table: Table[ThresholdRow] = Table("Thresholds", columns)
        self._lay_out()
        self.follow(self._update, state.current_model.changed)

    def _lay_out(self) -> None:
        controls = row(text("Threshold of"), self.scope, (self.threshold, 1), self._automatic, self._same_for_all)
        body = splitter(Qt.Orientation.Horizontal, (self.plot, 1), (self.table, 1))
        notice = empty_notice(
            "No threshold for clips yet",
            "Train a model on at least two classes, with two groups of tokens of each. "
            "With one class, set the threshold on the Events tab or the Live page.",
        )
        self.set_notice_and_body(notice, panel(column(controls, self.summary, (body, 1), margin=8)))

    def _apply_threshold(self, threshold: float) -> None:
        """Give the slider's threshold to the chosen class, or to the model as a whole if none is chosen."""
        model = self.state.model
        if model is None:
            return
        label = self.scope.value
        if label:
            adjusted = replace(model, class_thresholds={**model.class_thresholds, label: threshold})
        else:
            adjusted = replace(model, operator_threshold=threshold)
        self.state.current_model.adjust(adjusted)

    def _drop_class_thresholds(self) -> None:
        if self.state.model:
            self.state.current_model.adjust(replace(self.state.model, class_thresholds={}))

    def _drop_operator_threshold(self) -> None:
        if self.state.model:
            self.state.current_model.adjust(replace(self.state.model, operator_threshold=None))

    def _update(self) -> None:
        model = self.state.model
        # With one class, no clip can be given a wrong one, so the precision would always be 100%.
        if model is None or len(model.held_out.truth) == 0 or len(model.classes) == 1:
            self.show_body(False)
            return
        self.show_body(True)
        class_options = [(name, name) for name in model.classes]
        self.scope.set_options([("Every class", ""), *class_options])
        label = self.scope.value
        show_threshold(self.threshold, model.threshold_of(label))
        is_automatic = model.operator_threshold is None
        disable_because(self._automatic, "The threshold is the one that training chose" if is_automatic else "")
        disable_because(
            self._same_for_all, "" if model.class_thresholds else "No class has a threshold of its own"
        )
        self._draw_curves(model, label)
        self._show_figures(model)

    def _draw_curves(self, model: Model, label: str) -> None:
        """Plot precision and recall against the threshold, and mark the present threshold."""
        points = [_precision_and_recall(model, label, threshold) for threshold in _PLOTTED_THRESHOLDS]
        precision, recall = np.array(points).T
        # Precision is NaN where every token is rejected; "finite" leaves a gap there.
        self._precision_curve.setData(100 * _PLOTTED_THRESHOLDS, 100 * precision, connect="finite")
        self._recall_curve.setData(100 * _PLOTTED_THRESHOLDS, 100 * recall, connect="finite")
        marker_x = 100 * model.threshold_of(label)
        self._marker.setData([marker_x, marker_x], [0, 100])

    def _show_figures(self, model: Model) -> None:
        """Fill the summary and the table with the figures at the model's present thresholds."""
        point = operating_point(model)
        self.summary.setText(
            f"{point.rejected:.1%} of known sounds are rejected · "
            f"precision {_percent(point.overall_precision)} · recall {_percent(point.overall_recall)}"
        )
        rows = [
            ThresholdRow(label, model.threshold_of(label), point.precision[index], point.recall[index])
            for index, label in enumerate(model.classes)
        ]
        self.table.set_rows(rows)
