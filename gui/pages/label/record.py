"""Recording a take: the input, its level, a scrolling waveform and a count of the sounds so far."""

from PySide6.QtCore import QTimer, Signal

from ....core.audio.capture import DeviceInput
from ....core.audio.history import History
from ....core.common.progress import Progress
from ....core.common.words import clock, counted
from ....core.dataset.views import recent_clip, waveform
from ....core.project.project import Project
from ....core.project.takes import KeptTake, keep_take, open_takes
from ....core.stream.recorder import Recorded, Recorder
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, button, column, disable_because, row, squeezable, text
from ...widgets.input_controls import InputChooser, LevelMeter
from ...widgets.sound_plots import WaveformPlot
from ..page import Pane

_REFRESH_MS = 40
_SHOWN_SECONDS = 10
_WAVEFORM_COLUMNS = 500
_MIN_SHOWN_PEAK = 0.02  # of full scale, so that a quiet room's noise does not fill the plot
_MAX_SOUNDS_UNDERLINED = 40
_NEW_CLASS = object()  # the value of the entry that asks for a new class


class RecordPane(Pane):
    """Monitors an input and records takes from it."""

    active_changed = Signal()
    """The input was opened or closed."""
    kept = Signal(object)
    """A take was added to the project. The signal carries its `KeptTake`."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._recording_lane = Lane(state.jobs, "record")
        self._recovery_lane = Lane(state.jobs, "recover")
        self.recorder: Recorder | None = None
        """It exists while the input is open, whether or not a take is being recorded."""
        self.input = InputChooser(state)
        self.meter = LevelMeter()
        self.wave = WaveformPlot("Input")
        self.label = Choice(
            "Examples of", "Each sound in the take will be proposed as this class", slot=self._ask_if_new_class
        )
        self.toggle_button = button("Record", "Start or stop the take (R)", self.toggle, accent=True)
        self.close_button = button("Close", "Close the input (Esc)", self.finish)
        self.status = squeezable(text(role="title"))
        self.warning = text(role="warning", wrap=True)
        self._underlines = self.wave.line("Sounds", SERIES[2], width=5)
        choices = row(
            (self.input, 1), text("Examples of", "muted"), self.label, self.toggle_button, self.close_button
        )
        readings = row((self.status, 1), (self.meter, 1))
        self.setLayout(column(choices, readings, self.warning, (self.wave, 1), margin=8))
        self._refresh_timer = QTimer(self, interval=_REFRESH_MS)
        self._refresh_timer.timeout.connect(self._refresh)
        self.input.changed.connect(self._switch_input)
        state.project_closing.connect(self._drop_recorder)
        state.project_changed.connect(self._recover_takes)

    @property
    def is_recording(self) -> bool:
        return self.recorder is not None and self.recorder.label is not None

    def open(self, label: str | None = None) -> None:
        """Open the input. Given a class, or an empty label for no class, also start a take at once."""
        if self.is_recording:
            return
        self._offer_classes()
        if self.recorder is None:
            self._open_input()
        if label is not None:
            self.label.choose(label)
            self.toggle()

    def toggle(self) -> None:
        """Start a take, opening the input if need be, or finish the take that is being recorded."""
        if self.recorder is None:
            self.open(label="")
        elif self.is_recording:
            self.finish()
        else:
            self.state.playback.stop()
            self.recorder.start(self.label.value)
            self._refresh()

    def finish(self) -> None:
        """Close the input. A take that is being recorded is kept."""
        if self.recorder:
            self.recorder.stop()

    # The class of the take

    def _offer_classes(self, new_name: str = "") -> None:
        """List the project's classes, and `new_name` if it is not among them."""
        names = [sound_class.name for sound_class in self.state.contents.class_list()]
        if new_name and new_name not in names:
            names.append(new_name)
        classes = [(name, name) for name in names]
        self.label.set_options([("No class", ""), *classes, ("New class…", _NEW_CLASS)])

    def _ask_if_new_class(self) -> None:
        if self.label.value is not _NEW_CLASS:
            return
        typed = dialogs.ask_text(self, "Record examples of a new class", "Name:") or ""
        name = " ".join(typed.split())
        self._offer_classes(name)
        self.label.choose(name)

    # The input and its takes

    def _open_input(self) -> None:
        choice = self.input.value
        self.recorder = Recorder(lambda: DeviceInput(choice), self.state.detector.value)
        self.state.work(
            self._recording_lane, self.recorder.run, self._report_recorded, failed=self._report_failure
        )
        self._refresh_timer.start()
        self._refresh()
        self.active_changed.emit()

    def _switch_input(self) -> None:
        if self.recorder:
            self._open_input()

    def _drop_recorder(self) -> None:
        self.recorder = None
        self._refresh_timer.stop()
        self.active_changed.emit()

    def _report_failure(self, error: Exception) -> None:
        self._drop_recorder()
        self.state.jobs.failed.emit(error)

    def _report_recorded(self, recorded: Recorded) -> None:
        self._drop_recorder()
        if recorded.kept:
            self._announce_take("Recorded", recorded.kept, recorded.problems)
        elif recorded.problems:
            self.state.tell(recorded.problems[0], problem=True)

    def _announce_take(self, opening_words: str, kept: KeptTake, problems: list[str]) -> None:
        self.kept.emit(kept)
        message = f"{opening_words} {clock(kept.recording.duration)}"
        if kept.background is not None:
            message += " of the room, and marked it as background. Train again for the model to learn it"
        if kept.proposals:
            message += (
                f" with {counted(len(kept.proposals), 'sound')}. Delete drops a stray one; A accepts the rest"
            )
        self.state.tell(f"{message}.", problems, problem=bool(problems))

    def _recover_takes(self) -> None:
        """Add to the project any takes that a crash left unfinished."""

        def recover(project: Project, progress: Progress) -> list[KeptTake | None]:
            return [keep_take(project, path, progress=progress) for path in open_takes(project)]

        def announce(takes: list[KeptTake | None]) -> None:
            for kept in takes:
                if kept:
                    self._announce_take("Recovered an unfinished take of", kept, problems=[])

        if self.state.project and open_takes(self.state.project):
            self.state.work(self._recovery_lane, recover, announce, "Recovering a take")

    # The display

    def _refresh(self) -> None:
        recorder = self.recorder
        if recorder is None:
            return
        monitor = recorder.monitor
        reason = "A take is being recorded" if self.is_recording else ""
        for control in (self.input, self.label, self.close_button):
            disable_because(control, reason)
        self.toggle_button.setText("Stop" if self.is_recording else "Record")
        self.status.setText(_status_text(recorder))
        self.meter.show_level(monitor)
        warnings = " ".join(monitor.warnings()) if monitor else ""
        self.warning.setText(warnings)
        self.warning.setVisible(bool(warnings))
        if monitor and self.isVisible():
            self._draw_waveform(recorder, monitor.history)

    def _draw_waveform(self, recorder: Recorder, history: History) -> None:
        """Draw the last seconds of the input, and underline the sounds found in them."""
        clip, start = recent_clip(history, _SHOWN_SECONDS, _WAVEFORM_COLUMNS)
        shown = waveform(clip, _WAVEFORM_COLUMNS, start)
        peak = max(float(abs(shown.values).max(initial=0)), _MIN_SHOWN_PEAK)
        self.wave.show_waveform(shown, peak)
        self.wave.show_span(start, start + _SHOWN_SECONDS)
        edges: list[float] = []
        for sound in recorder.sounds[-_MAX_SOUNDS_UNDERLINED:]:
            edges += [sound.start, sound.end]
        self._underlines.setData(edges, [-peak] * len(edges), connect="pairs")


def _status_text(recorder: Recorder) -> str:
    """Return the length of the take and its count of sounds, or else the state of the input."""
    take = recorder.take
    if not take:
        return "Ready" if recorder.monitor else "Opening the input…"
    status = f"● {clock(take.seconds)}"
    if recorder.label:
        status += f" · {counted(len(recorder.sounds), 'sound')}"
    return status
