"""The Listen tab: it starts and stops listening, shows events, raises alerts, and refits after a correction."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.audio.capture import DeviceInput, FileInput, Input
from ....core.common.progress import Progress
from ....core.common.words import listed
from ....core.dataset.demo import write_demo_scene
from ....core.dsp.bearing import ArraySettings
from ....core.dsp.event import Event, Prediction
from ....core.labelling.refitting import classes_without_tokens, refit
from ....core.methods.model import Model
from ....core.project.event_log import LogEntry
from ....core.project.models import keep_model
from ....core.project.project import Project
from ....core.stream.live import Live, alert_sound
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import Choice, Tool, button, check, column, panel, row, shortcut, splitter, text
from ...widgets.input_controls import InputChooser, LevelMeter
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Pane
from .controls import ModelControls
from .display import Verdict
from .log import LogPane, bearing_text
from .scroll import EventTag, ScrollingPlot

_REDRAW_MS = 50
_PROVISIONAL = "so far"  # begins the detail of a sound that has not ended yet


def _idle_message(live: Live | None) -> str:
    """Return what the display says while it shows no class."""
    if live is None:
        return "Press Listen, and make a sound"
    if live.listener and live.listener.finder.is_ready:
        return "Listening"
    return "Learning the background…"


def _warning_text(live: Live | None) -> str:
    """Return all that is wrong with the input or the log, or an empty string."""
    if live is None or live.monitor is None:
        return ""
    warnings = [live.trouble]
    if live.lost_seconds:
        warnings.append(f"{live.lost_seconds:.0f} s were lost while the device was away.")
    warnings.extend(live.monitor.warnings())
    return " ".join(warnings).strip()


class ListenPane(Pane):
    """Runs the current model on a sound device or a file, in real time.

    `live` is None unless it is listening. The page places `side`, which holds the alert and direction controls.
    """

    # These carry Live's callbacks to the GUI thread. Each passes its Live, so that late ones can be dropped.
    _heard = Signal(object, object, object, bool)
    _logged = Signal(object, object)

    def __init__(self, state: State, controls: ModelControls) -> None:
        super().__init__(state)
        self._listening_lane = Lane(state.jobs, "live")
        self._refit_lane = Lane(state.jobs, "live refit")
        self.live: Live | None = None
        self._controls = controls
        self._from_device = False

        self.input = InputChooser(state, with_rate=False)
        self.meter = LevelMeter()
        self.verdict = Verdict(state)
        self.full_screen = Verdict(state)
        self.full_screen.setParent(self, Qt.WindowType.Window)
        self._displays = (self.verdict, self.full_screen)
        self.plot = ScrollingPlot(state)
        self.log = LogPane(state)
        self.start_button = button("Listen", "Start or stop (R)", self.toggle, accent=True)
        self.demo_button = button(
            "Play a synthetic scene", "Feed the model the demo's classes, with no microphone", self._play_demo
        )
        self.warning = text(role="warning", wrap=True)
        self.alert = Choice("Alert on", "The display turns red when this class is heard")
        self.beep = check(
            "Sound the alert", "What Earmark plays itself is never named, so it cannot set itself off"
        )
        self.array = SettingsForm(ArraySettings())
        self.side = self._make_side_panel()
        self._redraw_timer = QTimer(self, interval=_REDRAW_MS)
        self._lay_out()
        self._connect()

    def _make_side_panel(self) -> QWidget:
        layout = column(
            text("Alert", "heading"),
            form_layout(("Alert on", self.alert)),
            self.beep,
            text("Direction (stereo)", "heading"),
            self.array,
        )
        return panel(layout)

    def _lay_out(self) -> None:
        toolbar = row(
            self.start_button,
            button("From a file…", "Play a file into the model in real time", self._play_file),
            self.demo_button,
            (self.input, 1),
            (self.meter, 1),
            Tool("fullscreen", "Full screen (F11)", self.full_screen.showFullScreen),
        )
        body = splitter(Qt.Orientation.Vertical, (self.verdict, 2), (self.plot, 3), (self.log, 3))
        self.setLayout(column(toolbar, self.warning, (body, 1), margin=8))
        self.setFocusProxy(self.log)

    def _connect(self) -> None:
        shortcut(self, "R", self.toggle)
        shortcut(self, "F11", self.full_screen.showFullScreen)
        self._redraw_timer.timeout.connect(self._redraw)
        self._heard.connect(self._show_event)
        self._logged.connect(self._show_logged_event)
        self.log.reviewed.connect(self._refit)
        self.input.changed.connect(self._switch_device)
        self.state.playback.moved.connect(self._report_own_playback)
        self.state.project_closing.connect(self._show_stopped)
        for signal in (self.state.current_model.changed, self._controls.mode_changed, self.array.changed):
            signal.connect(self._apply_settings)
        self.follow(self._redraw)

    # Starting and stopping

    def toggle(self) -> None:
        """Stop listening, or start listening to the chosen device."""
        if self.live:
            self.live.stopped = True
        else:
            self._listen_to_device()

    def _listen_to_device(self) -> None:
        choice = self.input.value
        self._start(lambda: DeviceInput(choice), from_device=True)

    def _switch_device(self) -> None:
        if self.live and self._from_device:
            self._listen_to_device()

    def _play_file(self) -> None:
        path = dialogs.choose_file(self, "Play into the model", dialogs.SOUNDS)
        if path:
            self._start(lambda: FileInput(path))

    def _play_demo(self) -> None:
        if self.state.project:
            path = self.state.project.folder / "synthetic scene.wav"
            self._start(lambda: FileInput(write_demo_scene(path)))

    def _start(self, open_input: Callable[[], Input], from_device: bool = False) -> None:
        """Listen to a new input in place of any other. `open_input` is called on the worker thread."""
        if self.state.model is None:
            return

        def on_event(event: Event, scores: np.ndarray, final: bool) -> None:
            self._heard.emit(live, event, scores, final)

        def on_logged(entry: LogEntry) -> None:
            self._logged.emit(live, entry)

        live = Live(open_input, self.state.model, self.log.log, on_event, on_logged)
        self.live = live
        self._from_device = from_device
        self._apply_settings()
        self.plot.events.clear()
        self._listening_lane.run(live.run, done=lambda _: self._show_stopped(), failed=self._show_failure)
        self._redraw_timer.start()
        self._redraw()

    def _apply_settings(self) -> None:
        """Fit the controls to the current model, and pass the model and the settings on to the running Live."""
        model = self.state.model
        classes = model.classes if model else ()
        class_options = [(name, name) for name in classes]
        self.alert.set_options([("Nothing", ""), *class_options])
        self.demo_button.setVisible(model is not None and model.synthetic)
        if self.live and model:
            self.live.model = model
            self.live.continuous = self._controls.mode.value
            self.live.array = self.array.value

    def _report_own_playback(self, subject: object, _position: float) -> None:
        """Tell Live that Earmark is playing a sound, so that it does not name what the microphone hears of it."""
        is_playing = subject is not None
        if is_playing and self.live and self._from_device:
            self.live.note_own_playback()

    def _show_stopped(self) -> None:
        self.live = None
        self._redraw_timer.stop()
        self.full_screen.close()
        self._redraw()

    def _show_failure(self, error: Exception) -> None:
        self._show_stopped()
        self.state.jobs.failed.emit(error)

    # Showing what is heard

    def _redraw(self) -> None:
        live = self.live
        monitor = live.monitor if live else None
        self.start_button.setText("Stop" if live else "Listen")
        self.meter.show_level(monitor)
        warning = _warning_text(live)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        idle_message = _idle_message(live)
        for display in self._displays:
            display.show_idle(idle_message)
        if monitor:
            self.plot.draw(monitor)

    def _show_event(self, live: Live, event: Event, scores: np.ndarray, final: bool) -> None:
        """Show an event, and alert if it is of the alert's class. It is not `final` while its sound goes on."""
        prediction = event.prediction
        if live is not self.live or prediction is None:
            return
        label = prediction.label
        alerting = final and label != "" and label == self.alert.value
        if final:
            self.plot.events.append(EventTag(event.start, event.end, label, self.state.colour(label)))
        # An unknown sound leaves the display alone, except to withdraw a provisional class.
        replaces_provisional = final and self.verdict.detail.startswith(_PROVISIONAL)
        if label or replaces_provisional:
            self._announce(prediction, final, alerting)
            self._show_scores(live.model, scores)
        if alerting and self.beep.isChecked():
            self.state.playback.play("alert", lambda: [alert_sound()], loop=False)

    def _announce(self, prediction: Prediction, final: bool, alerting: bool) -> None:
        detail = f"{prediction.confidence:.0%} sure"
        if not final:
            detail = f"{_PROVISIONAL} · {detail}"
        for display in self._displays:
            display.announce(prediction.label, detail, alerting)

    def _show_scores(self, model: Model, scores: np.ndarray) -> None:
        """Show an event's scores, unless their number shows that an earlier model gave them."""
        if len(scores) == model.score_columns:
            self.verdict.show_scores(model.classes, scores)

    def _show_logged_event(self, live: Live, entry: LogEntry) -> None:
        """List an event in the log, and add its bearing to the display if it was named and has one."""
        if live is not self.live:
            return
        self.log.add(entry)
        event = entry.event
        if event.label and event.bearing is not None:
            bearing = bearing_text(event.bearing)
            for display in self._displays:
                display.announce(display.label, f"{display.detail} · {bearing}", display.alerting)

    # Refitting after a correction

    def _refit(self) -> None:
        """Refit the current model, unless the project lacks tokens of one of its classes."""
        model = self.state.model
        if model is None:
            return
        missing = classes_without_tokens(model, self.state.contents)
        if missing:
            self.state.tell(
                f"The event was kept. The model was not refitted: this project has no tokens of {listed(missing)}."
            )
        else:
            self._start_refit(model)

    def _start_refit(self, old: Model) -> None:
        """Refit in the background. The old model is used until the new one is ready, and stays in the project."""

        def work(project: Project, progress: Progress) -> tuple[Model, Path]:
            model = refit(project, old, progress)
            progress.check()  # a cancelled job must store nothing
            return model, keep_model(project, model)

        def done(result: tuple[Model, Path]) -> None:
            model, path = result
            self.state.current_model.use_retrained(model, path)

        self.state.work(self._refit_lane, work, done, "Refitting the model")
