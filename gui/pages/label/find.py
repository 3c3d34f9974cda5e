"""The detector's controls. Its finds are previewed on the plots before they become proposals."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidgetAction

from ....core.common.words import counted
from ....core.dataset.detection import find_spans, is_measured, spans_near
from ....core.dataset.recording import Recording
from ....core.dsp.detector import DetectorSettings, Span
from ....core.project.proposals import propose_detected
from ...state import State
from ...widgets.controls import Tool, button, column, panel, row, slider, squeezable, text
from ...widgets.settings_form import SettingsForm
from ..page import Pane
from .viewer import Viewer


class FindBar(Pane):
    closed = Signal()

    def __init__(self, state: State, viewer: Viewer) -> None:
        super().__init__(state)
        self._viewer = viewer
        self._measuring: object = None
        tip = DetectorSettings.model_fields["sensitivity"].description or ""
        self.sensitivity = slider("Sensitivity", tip, 0, 100, state.detector.sensitivity, self._preview)
        self.sensitivity.setSingleStep(5)
        self.sensitivity.setMinimumWidth(160)
        self.form = SettingsForm(state.detector, unfolded=DetectorSettings.model_fields, hidden=["sensitivity"])
        limits, holder = QMenu(self), QWidgetAction(self)
        holder.setDefaultWidget(panel(column(self.form, margin=8)))
        limits.addAction(holder)
        self.count = squeezable(text(role="muted"))
        self.setLayout(
            row(
                text("Sensitivity"),
                self.sensitivity,
                Tool("tune-variant", "Band, length and merge gap").with_menu(limits),
                (self.count, 1),
                button(
                    "Propose in all recordings",
                    "Find the sounds in every recording",
                    lambda: self.propose(everywhere=True),
                ),
                button("Propose", "Add these sounds as proposals (Enter)", self.propose, accent=True),
                Tool("close", "Close (Esc)", self.close_bar),
                margin=4,
            )
        )
        self.hide()
        self.follow(self._preview, self.form.changed, viewer.recording_changed, viewer.span_changed)
        state.project_closing.connect(self.close_bar)

    def open_bar(self) -> None:
        self.show()
        self.sensitivity.setFocus()
        self._preview()

    def close_bar(self) -> None:
        if not self.isHidden():
            self.hide()
            self.state.jobs.cancel_where(lambda job: job.lane in ("preview", "activity"))
            self._show([], "")
            self.closed.emit()

    def propose(self, everywhere: bool = False) -> None:
        shown, settings, problems = self._viewer.recording, self.state.detector, []
        recordings = self.state.contents.recording_list() if everywhere else [shown] if shown else []

        def done(ids: list[int]) -> None:
            advice = " Label each with its key, or delete it." * bool(ids)
            self.state.tell(f"Proposed {counted(len(ids), 'new sound')}.{advice}", problems, bool(problems))
            if ids:
                self.state.select(ids[:1], play=True)

        self.close_bar()
        self.state.work(
            "find",
            lambda p, progress: propose_detected(p, recordings, settings, problems, progress),
            done,
            "Finding sounds",
            replace=False,
        )

    def _preview(self) -> None:
        self.state.detector = settings = self.form.value.changed(sensitivity=self.sensitivity.value())
        recording, cache, span = self._viewer.recording, self.state.cache, self._viewer.span
        if recording is None or self.isHidden():
            return
        if is_measured(recording, settings, cache):
            self.state.jobs.run(
                "preview",
                lambda _: find_spans(recording, settings, cache),
                lambda spans: self._show(spans, "in this recording"),
            )
        else:
            self.state.jobs.run(
                "preview",
                lambda _: spans_near(recording, settings, *span),
                lambda spans: self._show(spans, "near the view"),
            )
            self._measure(recording, settings)

    def _measure(self, recording: Recording, settings: DetectorSettings) -> None:
        wanted, cache = (recording.digest, settings.low, settings.high), self.state.cache
        if wanted != self._measuring or not self.state.jobs.find("activity"):
            self._measuring = wanted
            self.state.jobs.run(
                "activity",
                lambda progress: find_spans(recording, settings, cache, progress),
                lambda _: self._preview(),
                title="Listening through the recording",
            )

    def _show(self, spans: list[Span], where: str) -> None:
        start, end = self._viewer.span
        self._viewer.marked.previews = [span for span in spans if span.end > start and span.start < end]
        self._viewer.redraw_marks()
        crowded = len(spans) > 2 and sum(end - start for start, end in spans) > 0.7 * (
            spans[-1].end - spans[0].start
        )
        self.count.setText(
            counted(len(spans), "sound") + (", nearly everything: narrow the band" if crowded else f" {where}")
        )
