"""The threshold below which a sound is unknown, and what it costs in precision and recall."""

import math

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt

from ....core.evaluation.learning import operating_point
from ....core.methods.confidence import LEAST_THRESHOLD
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, button, column, empty_notice, panel, row, slider, splitter, text
from ...widgets.plot import Plot
from ...widgets.table import Cell, Column, Table
from ..page import Pane


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


class UnknownPane(Pane):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.scope = Choice("Threshold of", "Every class, or one with a threshold of its own", slot=self._update)
        tip = "Higher rejects more unknown sounds, and more known ones too"
        self.threshold = slider("Threshold", tip, round(1000 * LEAST_THRESHOLD), 999, 500, self._move)
        self.threshold.setSingleStep(10)
        self.summary, self.plot = (
            text(role="heading"),
            Plot("Precision and recall", "Threshold (% confidence)", "Held-out tokens (%)"),
        )
        self._curves = self.plot.line("Precision", SERIES[1], 2), self.plot.line("Recall", SERIES[0], 2)
        self.plot.legend.left, self.plot.legend.top = True, False
        self.plot.show_legend()
        self._marker = self.plot.line("Threshold", "text", dashed=True)
        titles = "Threshold", "Precision", "Recall"
        figures = [
            Column(title, lambda row, at=at: _percent(row[at]), 80, True) for at, title in enumerate(titles, 1)
        ]
        self.table: Table[tuple[str, float, float, float]] = Table(
            "Thresholds", [Column("Class", lambda row: Cell(row[0], state.colour(row[0]))), *figures]
        )
        same = button(
            "Same for all", "Drop the classes' own thresholds", lambda: state.adjust_model(class_thresholds={})
        )
        body = splitter(Qt.Orientation.Horizontal, (self.plot, 1), (self.table, 1))
        self.set_faces(
            empty_notice("No threshold yet", "Train a model on at least two groups of tokens of each class."),
            panel(
                column(
                    row(text("Threshold of"), self.scope, (self.threshold, 1), same),
                    self.summary,
                    (body, 1),
                    margin=8,
                )
            ),
        )
        self.follow(self._update, state.model_changed)

    def _move(self) -> None:
        value, label, model = self.threshold.value() / 1000, self.scope.value, self.state.model
        if model:
            self.state.adjust_model(
                **(
                    {"class_thresholds": {**model.class_thresholds, label: value}}
                    if label
                    else {"threshold": value}
                )
            )

    def _update(self) -> None:
        model = self.state.model
        self.show_full(model is not None and len(model.held_out.truth) > 0)
        if model is None or len(model.held_out.truth) == 0:
            return
        self.scope.set_options([("Every class", ""), *((name, name) for name in model.classes)])
        label, now, cuts = self.scope.value, operating_point(model), np.linspace(0, 0.999, 60)
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(round(1000 * model.threshold_of(label)))
        points = (operating_point(model, cut) for cut in cuts)
        at = model.classes.index(label) if label else 0
        pairs = np.array(
            [(p.precision[at], p.recall[at]) if label else (p.overall_precision, p.overall_recall) for p in points]
        )
        for curve, values in zip(self._curves, pairs.T, strict=True):
            curve.setData(100 * cuts, 100 * values, connect="finite")
        self._marker.setData([100 * model.threshold_of(label)] * 2, [0, 100])
        self.summary.setText(
            f"{now.rejected:.1%} of known sounds are rejected · "
            f"precision {_percent(now.overall_precision)} · recall {_percent(now.overall_recall)}"
        )
        self.table.set_rows(
            [
                (name, model.threshold_of(name), now.precision[c], now.recall[c])
                for c, name in enumerate(model.classes)
            ]
        )
