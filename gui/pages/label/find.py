"""The detector's controls. What it finds is previewed on the plots before it becomes proposals."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidgetAction

from ....core.common.progress import Progress
from ....core.common.words import counted
from ....core.dataset.detection import detect_in_recording, detect_near, is_quick_to_detect
from ....core.dataset.recording import Recording
from ....core.dsp.detector import DetectorSettings
from ....core.dsp.event import Event
from ....core.labelling.proposals import propose_detected
from ....core.project.project import Project
from ...jobs import Lane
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
        self._preview_lane = Lane(state.jobs, "preview")
        self._measuring_lane = Lane(state.jobs, "activity")
        self._proposing_lane = Lane(state.jobs, "find")
        self._viewer = viewer
        self._set_detector = state.detector.claim_writer()
        self._being_measured: object = None  # the audio and the band that the latest measuring job is for
        tip = DetectorSettings.model_fields["sensitivity"].description or ""
        self.sensitivity = slider(
            "Sensitivity", tip, low=0, high=100, value=state.detector.value.sensitivity, slot=self._preview
        )
        self.sensitivity.setSingleStep(5)
        self.sensitivity.setMinimumWidth(160)
        self.form = SettingsForm(
            state.detector.value, unfolded=DetectorSettings.model_fields, hidden=["sensitivity"]
        )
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
        self._preview_lane.cancel()
        self._measuring_lane.cancel()
        self._show_events([], where="")
        self.closed.emit()

    def propose(self, everywhere: bool = False) -> None:
        """Close the bar, and add the sounds of the recording in view, or of every recording, as proposals."""
        if everywhere:
            recordings = self.state.contents.recording_list()
        elif self._viewer.recording:
            recordings = [self._viewer.recording]
        else:
            recordings = []
        settings = self.state.detector.value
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
        self.state.work(self._proposing_lane, detect, report, "Finding sounds", replace=False)

    def _preview(self) -> None:
        """Adopt the settings in the controls, and show what the detector finds with them.

        Until the whole recording has been measured, only the neighbourhood of the view is searched.
        """
        settings = self.form.value.changed(sensitivity=self.sensitivity.value())
        self._set_detector(settings)
        recording = self._viewer.recording
        if recording is None or self.isHidden():
            return
        cache = self.state.cache
        if is_quick_to_detect(recording, settings, cache):
            self._preview_lane.run(
                lambda _: detect_in_recording(recording, settings, cache),
                lambda events: self._show_events(events, where="in this recording"),
            )
        else:
            start, end = self._viewer.span
            self._preview_lane.run(
                lambda _: detect_near(recording, settings, start, end),
                lambda events: self._show_events(events, where="near the view"),
            )
            self._measure_recording(recording, settings)

    def _measure_recording(self, recording: Recording, settings: DetectorSettings) -> None:
        """Measure the whole recording's activity into the cache, unless that is under way, and preview again."""
        wanted = (recording.digest, settings.low, settings.high)
        if wanted == self._being_measured and self._measuring_lane.is_busy:
            return
        self._being_measured = wanted
        cache = self.state.cache
        self._measuring_lane.run(
            lambda progress: detect_in_recording(recording, settings, cache, progress),
            lambda _: self._preview(),
            title="Searching the recording",
        )

    def _show_events(self, events: list[Event], where: str) -> None:
        """Mark the events that are in view, and count them all. `where` says what was searched."""
        start, end = self._viewer.span
        self._viewer.marked.previews = [event for event in events if event.end > start and event.start < end]
        self._viewer.redraw_marks()
        count = counted(len(events), "sound")
        if _is_crowded(events):
            self.count.setText(f"{count}, nearly everything: narrow the band")
        else:
            self.count.setText(f"{count} {where}")


def _is_crowded(events: list[Event]) -> bool:
    """Return whether three or more events fill most of the time from the first of them to the last."""
    if len(events) < 3:
        return False
    filled = sum(event.duration for event in events)
    extent = events[-1].end - events[0].start
    return filled > _CROWDED_FRACTION * extent
