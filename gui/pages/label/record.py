"""Recording a take: the input, its level, a scrolling waveform and a count of the sounds so far."""

from PySide6.QtCore import QTimer, Signal

from ....core.audio.capture import DeviceInput
from ....core.common.progress import Progress
from ....core.common.words import clock, counted
from ....core.dataset.views import recent_clip, waveform
from ....core.project.project import Project
from ....core.project.takes import Kept, keep_take, open_takes
from ....core.stream.recorder import Recorded, Recorder
from ... import dialogs
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, button, column, disable_because, row, squeezable, text
from ...widgets.input_controls import InputChooser, LevelMeter
from ...widgets.sound_plots import WaveformPlot
from ..page import Pane

_LANE = "record"
_SHOWN_SECONDS = 10
_NEW_CLASS = object()


class RecordPane(Pane):
    active_changed = Signal()
    kept = Signal(object)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.recorder: Recorder | None = None
        self.input, self.meter, self.wave = InputChooser(state), LevelMeter(), WaveformPlot("Input")
        self.label = Choice(
            "Examples of", "Each sound in the take will be proposed as this class", slot=self._class_chosen
        )
        self.toggle_button = button("Record", "Start or stop the take (R)", self.toggle, accent=True)
        self.close_button = button("Close", "Stop listening to the input (Esc)", self.finish)
        self.status, self.warning = squeezable(text(role="title")), text(role="warning", wrap=True)
        self._sounds = self.wave.line("Sounds", SERIES[2], 5)
        choices = row(
            (self.input, 1), text("Examples of", "muted"), self.label, self.toggle_button, self.close_button
        )
        self.setLayout(
            column(choices, row((self.status, 1), (self.meter, 1)), self.warning, (self.wave, 1), margin=8)
        )
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._draw)
        self.input.changed.connect(lambda: self.recorder and self._listen())
        state.project_closing.connect(self._ended)
        state.project_changed.connect(self._recover)

    @property
    def is_recording(self) -> bool:
        return self.recorder is not None and self.recorder.label is not None

    def open(self, label: str | None = None) -> None:
        """Listen without recording yet; or, given a class or an empty label, start a take at once."""
        if self.is_recording:
            return
        self._offer_classes()
        if self.recorder is None:
            self._listen()
        if label is not None:
            self.label.choose(label)
            self.toggle()

    def toggle(self) -> None:
        if self.recorder is None:
            self.open("")
        elif self.is_recording:
            self.finish()
        else:
            self.state.playback.stop()
            self.recorder.start(self.label.value)
            self._draw()

    def finish(self) -> None:
        if self.recorder:
            self.recorder.stop()

    def _offer_classes(self, *more: str) -> None:
        names = dict.fromkeys([*(each.name for each in self.state.contents.class_list()), *more])
        self.label.set_options([("No class", ""), *((name, name) for name in names), ("New class…", _NEW_CLASS)])

    def _class_chosen(self) -> None:
        if self.label.value is _NEW_CLASS:
            name = " ".join((dialogs.ask_text(self, "Record examples of a new class", "Name:") or "").split())
            self._offer_classes(*[name] * bool(name))
            self.label.choose(name)

    def _listen(self) -> None:
        choice = self.input.value
        self.recorder = recorder = Recorder(lambda: DeviceInput(choice), self.state.detector)
        self.state.work(_LANE, recorder.run, self._recorded, failed=self._failed)
        self._timer.start()
        self._draw()
        self.active_changed.emit()

    def _ended(self) -> None:
        self.recorder = None
        self._timer.stop()
        self.active_changed.emit()

    def _failed(self, error: Exception) -> None:
        self._ended()
        self.state.jobs.failed.emit(error)

    def _recorded(self, recorded: Recorded) -> None:
        self._ended()
        if recorded.kept:
            self._announce("Recorded", recorded.kept, recorded.problems)
        elif recorded.problems:
            self.state.tell(recorded.problems[0], problem=True)

    def _announce(self, verb: str, kept: Kept, problems: list[str]) -> None:
        advice = f" with {counted(len(kept.proposals), 'sound')}. Delete drops a stray one; A accepts the rest"
        self.kept.emit(kept)
        self.state.tell(
            f"{verb} {clock(kept.recording.duration)}{advice * bool(kept.proposals)}.", problems, bool(problems)
        )

    def _recover(self) -> None:
        def recover(project: Project, progress: Progress) -> list[Kept | None]:
            return [keep_take(project, path, progress=progress) for path in open_takes(project)]

        def recovered(takes: list[Kept | None]) -> None:
            for kept in filter(None, takes):
                self._announce("Recovered an unfinished take of", kept, [])

        if self.state.project and open_takes(self.state.project):
            self.state.work("recover", recover, recovered, "Recovering a take")

    def _draw(self) -> None:
        if (recorder := self.recorder) is None:
            return
        monitor, take = recorder.monitor, recorder.take
        for control in (self.input, self.label, self.close_button):
            disable_because(control, "A take is being recorded" * self.is_recording)
        self.toggle_button.setText("Stop" if self.is_recording else "Record")
        count = f" · {counted(len(recorder.sounds), 'sound')}" * bool(recorder.label)
        self.status.setText(
            f"● {clock(take.seconds)}{count}" if take else "Ready" if monitor else "Opening the input…"
        )
        self.meter.show_level(monitor)
        self.warning.setText(" ".join(monitor.warnings()) if monitor else "")
        self.warning.setVisible(bool(self.warning.text()))
        if monitor and self.isVisible():
            clip, start = recent_clip(monitor.history, _SHOWN_SECONDS, 500)
            shown = waveform(clip, 500, start)
            peak = max(float(abs(shown.values).max(initial=0)), 0.02)
            self.wave.show_waveform(shown, peak)
            self.wave.show_span(start, start + _SHOWN_SECONDS)
            edges = [edge for sound in recorder.sounds[-40:] for edge in sound]
            self._sounds.setData(edges, [-peak] * len(edges), connect="pairs")
