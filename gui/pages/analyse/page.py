"""A token's waveform and HMM states under a frame cursor, and four views of its LPC analysis."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTabWidget

from ....core.dataset.token import Token
from ....core.dataset.views import Waveform, waveform
from ....core.dsp.lpc_analysis import LpcAnalysis
from ....core.dsp.lpc_front_end import LpcSettings
from ....core.evaluation.lpc_portrait import Portrait, portray
from ...commands import Commands
from ...state import State
from ...theme import SERIES
from ...widgets.controls import (
    button,
    check,
    column,
    empty_notice,
    panel,
    row,
    shortcut,
    side_panel,
    squeezable,
    text,
)
from ...widgets.keep_keys import KeepKeys
from ...widgets.plot import Line
from ...widgets.settings_form import SettingsForm
from ...widgets.sound_plots import TimePlot, WaveformPlot
from ..page import Page
from .views import CodewordView, Drawing, FrameView, OrderView, Scene, TimeView, View

_STREAMS = {
    "standard": ("Standard", SERIES[1]),
    "shape": ("Product: shape", SERIES[0]),
    "gain": ("Product: gain", SERIES[2]),
}


class AnalysePage(Page):
    title, icon = "Analyse", "chart-bell-curve"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.scene: Scene | None = None
        self.portrait: Portrait | None = None
        self._portrayed: object = None
        self._pinned: Token | None = None
        self._seconds: float | None = None
        self.form = SettingsForm(
            LpcSettings(), unfolded=("order", "frame", "overlap", "window", "rate", "pre_emphasis")
        )
        self._name, self._figures = squeezable(text(role="heading")), text(role="muted", wrap=True)
        self.pin = check("Pin this token (P)", "Overlay it on the tokens that you look at next", slot=self._pin)
        self.averages = check(
            "Class averages", "Overlay each class's mean spectrum and residual", slot=self._analyse
        )
        self.wave, self.states = WaveformPlot(time_axis=False), TimePlot("Viterbi states", "HMM state")
        self.cursor_line: Any = pg.InfiniteLine(pen=pg.mkPen(SERIES[1], width=2))
        self.wave.view.addItem(self.cursor_line)
        self.wave.viewport().installEventFilter(self)
        self.states.legend.left = True
        self.states.view.setYRange(0.5, 5.5, padding=0)
        self.views: dict[str, View] = {
            "Frame": FrameView(),
            "Over time": TimeView(),
            "Order": OrderView(),
            "Codewords": CodewordView(),
        }
        self.tabs = QTabWidget(documentMode=True)
        for title, view in self.views.items():
            self.tabs.addTab(view, title)
        KeepKeys(self.tabs.tabBar(), "Left", "Right")
        advice = text(
            "Drag on the waveform, or use Left and Right. Up and Down change the token.", "muted", wrap=True
        )
        side = side_panel(
            self.form, text("Overlay", "heading"), self.pin, self.averages, self._figures, None, advice, width=240
        )
        plots = column(self._name, (self.wave, 2), (self.states, 3), (self.tabs, 9), margin=8, spacing=2)
        go = button("Choose a token", "Go to the Label page", lambda: state.page_wanted.emit("Label"), True)
        self.set_faces(
            empty_notice("No token is selected", "Select a token to see its waveform and its LPC spectrum.", go),
            panel(row(side, (plots, 1), spacing=0)),
        )
        for keys, frames in {"Left": -1, "Right": 1, "Shift+Left": -10, "Shift+Right": 10}.items():
            shortcut(self, keys, lambda frames=frames: self._step(frames))
        shortcut(self, "Up", lambda: state.step(-1))
        shortcut(self, "Down", lambda: state.step(1))
        shortcut(self, "P", self.pin.click)
        state.playback.moved.connect(
            lambda subject, done: self.wave.show_playhead(
                done * subject.duration if subject and subject == state.token else None
            )
        )
        state.selection_changed.connect(lambda: setattr(self, "_seconds", None))
        state.project_changed.connect(self._forget)
        self.follow(
            self._analyse,
            state.selection_changed,
            state.contents_changed,
            self.form.changed,
            self.tabs.currentChanged,
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            self._move_to(self.wave.view.mapSceneToView(event.position()).x())
            return True
        return False

    def _step(self, frames: int) -> None:
        if self.scene:
            times = self.scene.analysis.times
            self._move_to(
                float(
                    times[
                        np.clip(self.scene.analysis.frame_at(self.cursor_line.value()) + frames, 0, len(times) - 1)
                    ]
                )
            )

    def _move_to(self, seconds: float) -> None:
        self._seconds, view = seconds, list(self.views.values())[self.tabs.currentIndex()]
        if self.scene:
            self.scene = self.scene._replace(frame=self.scene.analysis.frame_at(seconds))
            self._describe(self.scene)
            if view.follows_cursor:
                view.prepare(self.scene)()

    def _pin(self) -> None:
        self._pinned = self.state.token if self.pin.isChecked() else None
        self._analyse()

    def _forget(self) -> None:
        self.scene = self.portrait = self._portrayed = None
        self.pin.setChecked(False)

    def _analyse(self) -> None:
        token, settings, pinned, portrait, seconds = (
            self.state.token,
            self.form.value,
            self._pinned,
            self.portrait,
            self._seconds,
        )
        self.show_full(token is not None)
        if token is None:
            return
        view, averages, columns = (
            list(self.views.values())[self.tabs.currentIndex()],
            self.averages.isChecked(),
            self.wave.width(),
        )
        colours = {each.name: each.colour for each in self.state.contents.classes.values()}

        def work(_: object) -> tuple[Scene, Waveform, list[Line], Drawing]:
            analysis = LpcAnalysis(token.clip(), settings)
            fitting = portrait if portrait and portrait.settings == analysis.settings else None
            frame = analysis.strongest_frame if seconds is None else analysis.frame_at(seconds)
            scene = Scene(
                analysis, frame, pinned and LpcAnalysis(pinned.clip(), settings), fitting, averages, colours
            )
            paths, lines = fitting.paths(analysis, token.label) if fitting else {}, []
            for place, (stream, path) in enumerate(paths.items()):
                turns = np.unique(np.r_[0, (changes := np.flatnonzero(np.diff(path))), changes + 1, len(path) - 1])
                lines.append(
                    Line(
                        analysis.times[analysis.sounding][turns],
                        path[turns] + 0.88 + 0.12 * place,
                        *_STREAMS[stream],
                        2,
                    )
                )
            return scene, waveform(analysis.limited, columns), lines, view.prepare(scene)

        self.state.jobs.run("analyse", work, lambda result: self._show(token, *result))

    def _show(self, token: Token, scene: Scene, wave: Waveform, states: list[Line], draw: Drawing) -> None:
        self.scene = scene
        self._name.setText(
            token.name
            + f" ({token.label})" * bool(token.label)
            + (f" · pinned: {self._pinned.name}" if self._pinned else "")
        )
        for plot in (self.wave, self.states):
            plot.show_span(0, scene.analysis.limited.duration)
        self.wave.show_waveform(wave)
        self.states.show_lines(states)
        self._describe(scene)
        draw()
        self._portray(scene.analysis.settings)

    def _portray(self, settings: LpcSettings) -> None:
        """Codewords and states need training, so they follow a moment after the rest."""

        def done(portrait: Portrait) -> None:
            self.portrait = portrait
            self._analyse()

        if self._portrayed != (settings, self.state.contents):
            self._portrayed = settings, (contents := self.state.contents)
            self.state.work(
                "portrait",
                lambda _, progress: portray(contents.token_list(), settings, progress),
                done,
                "Training codewords and HMMs",
                failed=lambda _: None,
            )

    def _describe(self, scene: Scene) -> None:
        frame = scene.analysis.frame(scene.frame)
        self.cursor_line.setValue((frame.start + frame.end) / 2)
        self._figures.setText(
            f"Frame {scene.frame + 1:,} of {len(scene.analysis.frames):,}, at {frame.start:.3f} s\n"
            f"Normalised residual {frame.normalised_residual:.3g}\nFlatness {frame.flatness:.1f} dB"
        )
