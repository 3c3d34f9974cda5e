"""Listening live: starting and stopping, what is heard, alerts, and refitting after a correction."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal

from ....core.audio.capture import DeviceInput, FileInput, Input
from ....core.common.progress import Progress
from ....core.common.words import listed
from ....core.dataset.demo import write_demo_scene
from ....core.dataset.token import class_names
from ....core.dsp.bearing import ArraySettings
from ....core.methods.model import Model
from ....core.methods.training import train
from ....core.project.event_log import LoggedEvent
from ....core.project.models import keep_model
from ....core.project.project import Project
from ....core.stream.listener import Event
from ....core.stream.live import Live, alert_sound
from ... import dialogs
from ...state import State
from ...widgets.controls import Choice, Tool, button, check, column, panel, row, shortcut, splitter, text
from ...widgets.input_controls import InputChooser, LevelMeter
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Pane
from .controls import ModelControls
from .display import Verdict
from .log import LogPane, bearing_text
from .scroll import ScrollingPlot

_LANE = "live"


class ListenPane(Pane):
    _heard = Signal(object, object, bool)
    _logged = Signal(object, int, object)

    def __init__(self, state: State, controls: ModelControls) -> None:
        super().__init__(state)
        self.live: Live | None = None
        self._controls, self._from_device = controls, False
        self.input, self.meter = InputChooser(state, with_rate=False), LevelMeter()
        self.verdict, self.full_screen, self.plot, self.log = (
            Verdict(state),
            Verdict(state),
            ScrollingPlot(state),
            LogPane(state),
        )
        self.full_screen.setParent(self, Qt.WindowType.Window)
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
        self.side = panel(
            column(
                text("Alert", "heading"),
                form_layout(("Alert on", self.alert)),
                self.beep,
                text("Direction (stereo)", "heading"),
                self.array,
            )
        )
        top = row(
            self.start_button,
            button("From a file…", "Play a file into the model in real time", self._play_file),
            self.demo_button,
            (self.input, 1),
            (self.meter, 1),
            Tool("fullscreen", "Full screen (F11)", self.full_screen.showFullScreen),
        )
        self.setLayout(
            column(
                top,
                self.warning,
                (splitter(Qt.Orientation.Vertical, (self.verdict, 2), (self.plot, 3), (self.log, 3)), 1),
                margin=8,
            )
        )
        self.setFocusProxy(self.log)
        shortcut(self, "R", self.toggle)
        shortcut(self, "F11", self.full_screen.showFullScreen)
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._draw)
        self._heard.connect(self._show_event)
        self._logged.connect(self._show_logged)
        self.log.reviewed.connect(self._refit)
        self.input.changed.connect(lambda: self.live and self._from_device and self._listen())
        state.playback.moved.connect(
            lambda subject, _: subject is not None and self.live and self._from_device and self.live.sounding()
        )
        state.project_closing.connect(self._ended)
        for signal in (state.model_changed, controls.mode_changed, self.array.changed):
            signal.connect(self._configure)
        self.follow(self._draw)

    def toggle(self) -> None:
        if self.live:
            self.live.stopped = True
        else:
            self._listen()

    def _listen(self) -> None:
        choice = self.input.value
        self._start(lambda: DeviceInput(choice), from_device=True)

    def _play_file(self) -> None:
        if path := dialogs.choose_file(self, "Play into the model", dialogs.SOUNDS):
            self._start(lambda: FileInput(path))

    def _play_demo(self) -> None:
        if project := self.state.project:
            self._start(lambda: FileInput(write_demo_scene(project.folder / "synthetic scene.wav")))

    def _start(self, open_input: Callable[[], Input], from_device: bool = False) -> None:
        if self.state.model is None:
            return
        live = Live(
            open_input,
            self.state.model,
            self.log.log,
            lambda *heard: self._heard.emit(live, *heard),
            lambda *logged: self._logged.emit(live, *logged),
        )
        self.live, self._from_device = live, from_device
        self._configure()
        self.plot.events.clear()
        self.state.jobs.run(_LANE, live.run, lambda _: self._ended(), self._failed)
        self._timer.start()
        self._draw()

    def _configure(self) -> None:
        model = self.state.model
        self.alert.set_options([("Nothing", ""), *((name, name) for name in (model.classes if model else ()))])
        self.demo_button.setVisible(bool(model and model.synthetic))
        if self.live and model:
            self.live.model, self.live.continuous, self.live.array = (
                model,
                self._controls.mode.value,
                self.array.value,
            )

    def _ended(self) -> None:
        self.live = None
        self._timer.stop()
        self.full_screen.close()
        self._draw()

    def _failed(self, error: Exception) -> None:
        self._ended()
        self.state.jobs.failed.emit(error)

    def _draw(self) -> None:
        live = self.live
        monitor, ready = live and live.monitor, live and live.listener and live.listener.is_ready
        self.start_button.setText("Stop" if live else "Listen")
        self.meter.show_level(monitor)
        away = (
            [f"{live.lost_seconds:.0f} s were lost while the device was away."]
            if live and live.lost_seconds
            else []
        )
        self.warning.setText(
            " ".join([live.trouble, *away, *monitor.warnings()]).strip() if live and monitor else ""
        )
        self.warning.setVisible(bool(self.warning.text()))
        for verdict in (self.verdict, self.full_screen):
            verdict.show_idle(
                "Listening" if ready else "Learning the background…" if live else "Press Listen, and make a sound"
            )
        if monitor:
            self.plot.draw(monitor)

    def _show_event(self, live: Live, event: Event, final: bool) -> None:
        if live is not self.live or (found := event.prediction) is None:
            return
        alerting = final and found.label != "" and found.label == self.alert.value
        if final:
            self.plot.events.append((event.start, event.end, found.label, self.state.colour(found.label)))
        if found.label or (final and self.verdict.detail.startswith("so far")):  # the screen stays quiet otherwise
            for verdict in (self.verdict, self.full_screen):
                verdict.announce(found.label, f"{'so far · ' * (not final)}{found.confidence:.0%} sure", alerting)
            if len(event.scores) == len(live.model.classes) + live.model.knows_background:
                self.verdict.show_scores(live.model.classes, event.scores)
        if alerting and self.beep.isChecked():
            self.state.playback.play("alert", lambda: [alert_sound()], loop=False)

    def _show_logged(self, live: Live, number: int, event: LoggedEvent) -> None:
        if live is self.live:
            self.log.add(number, event)
            for verdict in (self.verdict, self.full_screen) if event.label and event.bearing is not None else ():
                verdict.announce(
                    verdict.label, f"{verdict.detail} · {bearing_text(event.bearing)}", verdict.alerting
                )

    def _refit(self) -> None:
        """The old model listens on until the new one is ready, and stays in the project."""
        old, keep_threshold = self.state.model, self._controls.threshold_moved
        if old is None:
            return
        if absent := sorted(set(old.classes) - set(class_names(self.state.contents.tokens.values()))):
            self.state.tell(
                f"The event was kept. The model was not refitted: this project has no tokens of {listed(absent)}."
            )
            return

        def work(project: Project, progress: Progress) -> tuple[Model, Path]:
            model = train(project.contents.token_list(), old.method, project.cache, progress=progress)
            threshold = old.threshold if keep_threshold else model.threshold
            model = dataclasses.replace(
                model, listening=old.listening, threshold=threshold, class_thresholds=old.class_thresholds
            )
            progress.check()
            return model, keep_model(project, model)

        self.state.work("refit", work, lambda result: self.state.set_model(*result), "Refitting the model")
