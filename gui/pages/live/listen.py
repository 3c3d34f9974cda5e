"""The Listen tab: it starts and stops listening, shows events and raises alerts."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.audio.capture import DeviceInput, FileInput, Input
from ....core.audio.monitor import Monitor
from ....core.dataset.demo import write_demo_scene
from ....core.dsp.bearing import ArraySettings
from ....core.dsp.event import Event
from ....core.project.event_log import LogEntry
from ....core.stream.live import Live, alert_sound
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import Choice, Tool, button, check, column, panel, row, shortcut, splitter, text
from ...widgets.input_controls import InputChooser, LevelMeter
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Pane
from .announcer import Announcer
from .controls import ModelControls
from .display import Bar, Verdict, score_bars
from .log import LogPane
from .refit import RefitBar
from .room import RoomBar
from .scroll import ScrollingPlot

_REDRAW_MS = 50


def _idle_message(live: Live | None) -> str:
    """Return what the display says while it shows no class."""
    if live is None:
        return "Press Listen, and make a sound"
    if live.listener and live.listener.finder.is_ready:
        return "Listening"
    return "Measuring the noise level…"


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

    `live` is None unless it is listening. The page places `side`, which holds the room, alert and direction controls.
    """

    # These carry Live's callbacks to the GUI thread. Each passes its Live, so that late ones can be dropped.
    _heard = Signal(object, object, object, bool)
    _logged = Signal(object, object)

    def __init__(self, state: State, controls: ModelControls) -> None:
        super().__init__(state)
        self._listening_lane = Lane(state.jobs, "live")
        self.live: Live | None = None
        self._controls = controls
        self._from_device = False
        self._monitor: Monitor | None = None  # the one in whose time the plot's marks are

        self.input = InputChooser(state, with_rate=False)
        self.meter = LevelMeter()
        self.verdict = Verdict(state)
        self.full_screen = Verdict(state)
        self.full_screen.setParent(self, Qt.WindowType.Window)
        self._displays = (self.verdict, self.full_screen)
        self.announcer = Announcer(state, self._displays)
        self.refit = RefitBar(state)
        self.room = RoomBar(state, self._live_on_device)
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
            self.room.button,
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
        self.setLayout(column(toolbar, self.room, self.refit, self.warning, (body, 1), margin=8))
        self.setFocusProxy(self.log)

    def _connect(self) -> None:
        shortcut(self, "R", self.toggle)
        shortcut(self, "F11", self.full_screen.showFullScreen)
        self._redraw_timer.timeout.connect(self._redraw)
        self._heard.connect(self._show_event)
        self._logged.connect(self._show_logged_event)
        self.log.reviewed.connect(self.refit.after_correction)
        self.room.learnt.connect(self.refit.after_room)
        self.room.unlearnt.connect(self.refit.after_correction)
        self.announcer.changed.connect(self._note_displayed_event)
        self.input.changed.connect(self._switch_device)
        self.state.playback.moved.connect(self._report_own_playback)
        self.state.project_closing.connect(self._show_stopped)
        self.state.project_closing.connect(self.announcer.clear)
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

    def _live_on_device(self) -> Live | None:
        """Return the Live that listens to the device, starting one if need be."""
        if self.live is None or self.live.stopped:
            self._listen_to_device()
        return self.live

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
            # On Live's thread, the listener is the one that gave the scores, even if a new model is waiting.
            finder = live.listener.finder if live.listener else None
            if finder and finder.model:
                from_finder = finder.model.finder is not None and not finder.continuous
                self._heard.emit(live, event, score_bars(finder.model.classes, scores, from_finder), final)

        def on_logged(entry: LogEntry) -> None:
            self._logged.emit(live, entry)

        live = Live(open_input, self.state.model, self.log.log, on_event, on_logged)
        self.live = live
        self._from_device = from_device
        self._apply_settings()
        self.room.note_new_input(from_file=not from_device)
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
        self.room.note_new_input(from_file=False)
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
        idle_message = self.room.countdown or _idle_message(live)
        for display in self._displays:
            display.show_idle(idle_message)
        if monitor:
            self._follow_monitor(monitor)
            self.plot.draw(monitor)

    def _follow_monitor(self, monitor: Monitor | None) -> None:
        """Time starts again with each input, and when a lost device returns."""
        if monitor is not self._monitor:
            self._monitor = monitor
            self.plot.clear_marks()

    def _show_event(self, live: Live, event: Event, bars: list[Bar], final: bool) -> None:
        """Show an event, and alert if it is of the alert's class. It is not `final` while its sound goes on."""
        if live is not self.live:
            return
        if not final:
            self.announcer.show_provisional(event, bars)
            return
        alerting = event.label != "" and event.label == self.alert.value
        self._follow_monitor(live.monitor)
        self.plot.mark(event)
        self.announcer.show_final(event, bars, alerting)
        if alerting and self.beep.isChecked():
            self.state.playback.play("alert", lambda: [alert_sound()], loop=False)

    def _show_logged_event(self, live: Live, entry: LogEntry) -> None:
        if live is self.live:
            self.log.add(entry)

    def _note_displayed_event(self) -> None:
        self.log.displayed = self.announcer.event_shown
