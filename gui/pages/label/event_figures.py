"""How well the labels so far would find sounds in a recording: one line, with the full figures a click away."""

from PySide6.QtWidgets import QDialog

from ....core.methods.finder.finder import THRESHOLD
from ....core.methods.finder.matching import EventScore
from ...jobs import Lane
from ...state import State
from ...state.finding import Finding
from ...widgets.controls import Tool, column, described, row, squeezable, text
from ...widgets.event_results import EventResults, figures_text
from ..page import Pane

_DIALOG_SIZE = (820, 520)


class EventFigures(Pane):
    def __init__(self, state: State, finding: Finding) -> None:
        super().__init__(state)
        self._finding = finding
        self._lane = Lane(state.jobs, "event figures")
        self._threshold = THRESHOLD
        self._score: EventScore | None = None
        self._dialog: QDialog | None = None
        self.results: EventResults | None = None
        """It is made when it is first opened."""
        self.headline = squeezable(text(role="heading"))
        self.details = squeezable(text(role="muted", wrap=True))
        self._open = Tool("open-in-new", "Event figures", self.open_results)
        described(self._open, "Event figures", "Figures for each class, the threshold, and the mistakes to hear")
        self.setLayout(column(row((self.headline, 1), self._open, spacing=0), self.details, spacing=0))
        finding.test_changed.connect(self._count_hits)
        state.project_closing.connect(self._forget)
        self.follow(self._show, finding.changed, state.contents_changed, state.learning.model_changed)

    def open_results(self) -> None:
        """Show the latest test beside the window. It stays as it is while the operator works through its lists."""
        if self._dialog is None or self.results is None:
            self.results = EventResults(self.state)
            self.results.threshold_moved.connect(self._move_threshold)
            self._dialog = QDialog(self)
            self._dialog.setWindowTitle("Held-out events")
            self._dialog.setLayout(column(self.results))
            self._dialog.resize(*_DIALOG_SIZE)
        self.results.show_test(self._finding.test, self._threshold)
        self._dialog.show()
        self._dialog.raise_()

    def _forget(self) -> None:
        self._threshold = THRESHOLD
        if self._dialog and self.results:
            self._dialog.close()
            self.results.show_test(None, THRESHOLD)

    def _move_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self._count_hits()

    def _count_hits(self) -> None:
        test = self._finding.test
        threshold = self._threshold
        if self.results and self.results.test is None:
            self.results.show_test(test, threshold)
        if test is None:
            self._lane.cancel()
            self._show_score(None)
        else:
            self._lane.run(lambda _: test.score(threshold), self._show_score)

    def _show_score(self, score: EventScore | None) -> None:
        self._score = score
        self._show()

    def _show(self) -> None:
        score = self._score
        self.headline.setVisible(score is not None)
        self._open.setVisible(score is not None)
        if score is None:
            self.details.setText(self._why_none())
        else:
            test = self._finding.test
            caution = ", optimistic" if test and test.optimistic else ""
            self.headline.setText(f"Event F1 {score.f1:.1%}{caution}")
            self.details.setText(
                figures_text(score).replace(" · ", ", ")
            )  # a wrapped line must not start with a dot
        self.details.setVisible(bool(self.details.text()))

    def _why_none(self) -> str:
        finding = self._finding
        if not self.state.contents.checked:
            if self.state.learning.running_model is None and not finding.is_searching:
                return ""
            return "For event figures, label every sound in view and press C to mark it checked."
        if finding.is_paused:
            return "Event figures are paused. Mark a stretch (C) to go on."
        if finding.is_working or finding.has_work_pending:
            return "Testing on the checked stretches…"
        return "Event figures need 8 or more labelled sounds in checked stretches (C)."
