"""The detector's controls. What it finds is previewed on the plots before it becomes proposals."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidgetAction

from ....core.common.progress import Progress
from ....core.common.words import counted
from ....core.dataset.detection import find_spans, is_measured, spans_near
from ....core.dataset.recording import Recording
from ....core.dsp.detector import DetectorSettings, Span
from ....core.project.project import Project
from ....core.project.proposals import propose_detected
from ...state import State
from ...widgets.controls import Tool, button, column, panel, row, slider, squeezable, text
from ...widgets.settings_form import SettingsForm
from ..page import Pane
from .viewer import Viewer

_CROWDED_FRACTION = 0.7  # if sounds fill more of the time than this, the operator is told to narrow the band


class FindBar(Pane):
    """A bar above the viewer that tunes the detector, previews its sounds and proposes them."""

    closed = Signal()

    def __init__(self, state: State, viewer: Viewer) -> None:
        super().__init__(state)
        self._viewer = viewer
        self._being_measured: object = None  # the audio and the band that the latest "activity" job is for
        tip = DetectorSettings.model_fields["sensitivity"].description or ""
        self.sensitivity = slider(
            "Sensitivity", tip, low=0, high=100, value=state.detector.sensitivity, slot=self._preview
        )
        self.sensitivity.setSingleStep(5)
        self.sensitivity.setMinimumWidth(160)
        self.form = SettingsForm(state.detector, unfolded=DetectorSettings.model_fields, hidden=["sensitivity"])
        self.count = squeezable(text(role="muted"))
        propose_everywhere = button(
            "Propose in all recordings",
            "Find the sounds in every recording",
            lambda: self.propose(everywhere=True),
        )
        self.setLayout(
            row(
                text("Sensitivity"),
                self.sensitivity,
                Tool("tune-variant", "Band, length and merge gap").with_menu(self._limits_menu()),
                (self.count, 1),
                propose_everywhere,
                button("Propose", "Add these sounds as proposals (Enter)", self.propose, accent=True),
                Tool("close", "Close (Esc)", self.close_bar),
                margin=4,
            )
        )
        self.hide()
        self.follow(self._preview, self.form.changed, viewer.recording_changed, viewer.span_changed)
        state.project_closing.connect(self.close_bar)

    def _limits_menu(self) -> QMenu:
        menu = QMenu(self)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(panel(column(self.form, margin=8)))
        menu.addAction(holder)
        return menu

    def open_bar(self) -> None:
        self.show()
        self.sensitivity.setFocus()
        self._preview()

    def close_bar(self) -> None:
        if self.isHidden():
            return
        self.hide()
        self.state.jobs.cancel_where(lambda job: job.lane in ("preview", "activity"))
        self._show_spans([], where="")
        self.closed.emit()

    def propose(self, everywhere: bool = False) -> None:
        """Close the bar, and add the sounds of the recording in view, or of every recording, as proposals."""
        if everywhere:
            recordings = self.state.contents.recording_list()
        elif self._viewer.recording:
            recordings = [self._viewer.recording]
        else:
            recordings = []
        settings = self.state.detector
        problems: list[str] = []

        def detect(project: Project, progress: Progress) -> list[int]:
            return propose_detected(project, recordings, settings, problems, progress)

        def report(ids: list[int]) -> None:
            message = f"Proposed {counted(len(ids), 'new sound')}."
            if ids:
                message += " Label each with its key, or delete it."
            self.state.tell(message, problems, problem=bool(problems))
            if ids:
                self.state.select(ids[:1], play=True)

        self.close_bar()
        self.state.work("find", detect, report, "Finding sounds", replace=False)

    def _preview(self) -> None:
        """Adopt the settings in the controls, and show what the detector finds with them.

        Until the whole recording has been measured, only the neighbourhood of the view is searched.
        """
        settings = self.form.value.changed(sensitivity=self.sensitivity.value())
        self.state.detector = settings
        recording = self._viewer.recording
        if recording is None or self.isHidden():
            return
        cache = self.state.cache
        if is_measured(recording, settings, cache):
            self.state.jobs.run(
                "preview",
                lambda _: find_spans(recording, settings, cache),
                lambda spans: self._show_spans(spans, where="in this recording"),
            )
        else:
            start, end = self._viewer.span
            self.state.jobs.run(
                "preview",
                lambda _: spans_near(recording, settings, start, end),
                lambda spans: self._show_spans(spans, where="near the view"),
            )
            self._measure_recording(recording, settings)

    def _measure_recording(self, recording: Recording, settings: DetectorSettings) -> None:
        """Measure the whole recording's activity into the cache, unless that is under way, and preview again."""
        wanted = (recording.digest, settings.low, settings.high)
        if wanted == self._being_measured and self.state.jobs.find("activity"):
            return
        self._being_measured = wanted
        cache = self.state.cache
        self.state.jobs.run(
            "activity",
            lambda progress: find_spans(recording, settings, cache, progress),
            lambda _: self._preview(),
            title="Listening through the recording",
        )

    def _show_spans(self, spans: list[Span], where: str) -> None:
        """Mark the spans that are in view, and count them all. `where` says what was searched."""
        start, end = self._viewer.span
        self._viewer.marked.previews = [span for span in spans if span.end > start and span.start < end]
        self._viewer.redraw_marks()
        count = counted(len(spans), "sound")
        if _is_crowded(spans):
            self.count.setText(f"{count}, nearly everything: narrow the band")
        else:
            self.count.setText(f"{count} {where}")


def _is_crowded(spans: list[Span]) -> bool:
    """Return whether three or more spans fill most of the time from the first of them to the last."""
    if len(spans) < 3:
        return False
    filled = sum(span.end - span.start for span in spans)
    extent = spans[-1].end - spans[0].start
    return filled > _CROWDED_FRACTION * extent
