"""A token's waveform and HMM states under a frame cursor, and four views of its LPC analysis."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.dataset.views import Waveform, waveform
from ....core.dsp.lpc_analysis import LpcAnalysis
from ....core.dsp.lpc_front_end import LpcSettings
from ....core.evaluation.lpc_portrait import Portrait, portray
from ...commands import Commands
from ...jobs import Lane
from ...state import State
from ...theme import BLUE, GREEN, VERMILION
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

_UNFOLDED_SETTINGS = ("order", "frame", "overlap", "window", "rate", "pre_emphasis")
_FRAMES_MOVED_BY_KEY = {"Left": -1, "Right": 1, "Shift+Left": -10, "Shift+Right": 10}

# The legend's name and the colour for each HMM stream's path of states.
_STREAMS = {
    "standard": ("Standard", BLUE),
    "shape": ("Product: shape", VERMILION),
    "gain": ("Product: gain", GREEN),
}
# States count from 0, but are drawn from 1. The three paths are spread around each state so that none hides another.
_FIRST_PATH_OFFSET = 0.88
_PATH_SPACING = 0.12


class _Result(NamedTuple):
    """What the analysis job hands to the GUI thread."""

    scene: Scene
    wave: Waveform
    state_lines: list[Line]
    draw_view: Drawing


class AnalysePage(Page):
    """Shows the LPC analysis of the current token, and redoes it whenever the token or the settings change."""

    title = "Analyse"
    icon = "chart-bell-curve"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self._analysis_lane = Lane(state.jobs, "analyse")
        self._portrait_lane = Lane(state.jobs, "portrait")
        self.scene: Scene | None = None
        self.portrait: Portrait | None = None
        self._portrait_inputs: object = None
        """The settings and the project's contents for which a portrait was last requested."""
        self._pinned: Token | None = None
        self._cursor_seconds: float | None = None
        """Where the operator put the cursor. Until then it is None, and the strongest frame is shown."""

        self.form = SettingsForm(LpcSettings(), unfolded=_UNFOLDED_SETTINGS)
        self.pin = check(
            "Pin this token (P)", "Overlay it on the tokens that you look at next", slot=self._pin_toggled
        )
        self.averages = check(
            "Class averages", "Overlay each class's mean spectrum and residual", slot=self._analyse
        )
        self._heading = squeezable(text(role="heading"))
        self._frame_figures = text(role="muted", wrap=True)

        self.wave = WaveformPlot(time_axis=False)
        self.cursor_line: Any = pg.InfiniteLine(pen=pg.mkPen(BLUE, width=2))
        self.wave.view.addItem(self.cursor_line)
        self.wave.viewport().installEventFilter(self)
        self.states = TimePlot("Viterbi states", "HMM state")
        self.states.legend.left = True
        self.states.view.setYRange(0.5, 5.5, padding=0)  # the portrait's HMMs have five states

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

        self.set_notice_and_body(self._make_empty_notice(), self._make_body())
        self._bind_keys()
        state.playback.moved.connect(self._move_playhead)
        state.selection_changed.connect(self._reset_cursor)
        state.project_changed.connect(self._forget_project)
        self.follow(
            self._analyse,
            state.selection_changed,
            state.contents_changed,
            self.form.changed,
            self.tabs.currentChanged,
        )

    def _make_empty_notice(self) -> QWidget:
        choose = button(
            "Choose a token", "Go to the Label page", lambda: self.state.page_wanted.emit("Label"), accent=True
        )
        advice = "Select a token to see its waveform and its LPC spectrum."
        return empty_notice("No token is selected", advice, choose)

    def _make_body(self) -> QWidget:
        """Return the settings and the plots, side by side."""
        advice = text(
            "Drag on the waveform, or use Left and Right. Up and Down change the token.", "muted", wrap=True
        )
        overlay = text("Overlay", "heading")
        side = side_panel(
            self.form, overlay, self.pin, self.averages, self._frame_figures, None, advice, width=240
        )
        plots = column(self._heading, (self.wave, 2), (self.states, 3), (self.tabs, 9), margin=8, spacing=2)
        return panel(row(side, (plots, 1), spacing=0))

    def _bind_keys(self) -> None:
        for keys, frames in _FRAMES_MOVED_BY_KEY.items():
            shortcut(self, keys, partial(self._step_cursor, frames))
        shortcut(self, "Up", lambda: self.state.step(-1))
        shortcut(self, "Down", lambda: self.state.step(1))
        shortcut(self, "P", self.pin.click)

    def _current_view(self) -> View:
        return list(self.views.values())[self.tabs.currentIndex()]

    # The cursor and the playhead

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Move the cursor when the waveform is clicked or dragged on."""
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            self._move_cursor(self.wave.view.mapSceneToView(event.position()).x())
            return True
        return False

    def _step_cursor(self, frames: int) -> None:
        """Move the cursor by a number of frames, stopping at either end of the token."""
        if self.scene is None:
            return
        analysis = self.scene.analysis
        current = analysis.frame_at(self.cursor_line.value())
        target = np.clip(current + frames, 0, len(analysis.times) - 1)
        self._move_cursor(float(analysis.times[target]))

    def _move_cursor(self, seconds: float) -> None:
        """Move the cursor to the frame nearest to a time, and redraw what depends on that frame."""
        self._cursor_seconds = seconds
        if self.scene is None:
            return
        self.scene = self.scene._replace(frame=self.scene.analysis.frame_at(seconds))
        self._show_cursor(self.scene)
        view = self._current_view()
        if view.follows_cursor:
            draw = view.prepare(self.scene)
            draw()

    def _reset_cursor(self) -> None:
        self._cursor_seconds = None

    def _show_cursor(self, scene: Scene) -> None:
        """Draw the cursor at the middle of the scene's frame, and write that frame's figures."""
        frame = scene.analysis.frame(scene.frame)
        self.cursor_line.setValue((frame.start + frame.end) / 2)
        self._frame_figures.setText(
            f"Frame {scene.frame + 1:,} of {len(scene.analysis.frames):,}, at {frame.start:.3f} s\n"
            f"Normalised residual {frame.normalised_residual:.3g}\n"
            f"Flatness {frame.flatness:.1f} dB"
        )

    def _move_playhead(self, subject: object, fraction: float) -> None:
        token = self.state.token
        if token is not None and subject == token:
            self.wave.show_playhead(fraction * token.duration)
        else:
            self.wave.show_playhead(None)

    # The analysis

    def _pin_toggled(self) -> None:
        self._pinned = self.state.token if self.pin.isChecked() else None
        self._analyse()

    def _forget_project(self) -> None:
        self.scene = None
        self.portrait = None
        self._portrait_inputs = None
        self.pin.setChecked(False)

    def _analyse(self) -> None:
        """Analyse the current token in a job, and then show the result."""
        token = self.state.token
        self.show_body(token is not None)
        if token is None:
            return
        # The job runs on another thread, so all that it needs from the page is read here.
        settings = self.form.value
        pinned = self._pinned
        last_portrait = self.portrait
        cursor_seconds = self._cursor_seconds
        view = self._current_view()
        averages = self.averages.isChecked()
        wave_columns = self.wave.width()
        colours = {sound_class.name: sound_class.colour for sound_class in self.state.contents.classes.values()}

        def work(_: Progress) -> _Result:
            analysis = LpcAnalysis(token.clip(), settings)
            portrait_fits = last_portrait is not None and last_portrait.settings == analysis.settings
            scene = Scene(
                analysis=analysis,
                frame=analysis.strongest_frame if cursor_seconds is None else analysis.frame_at(cursor_seconds),
                pinned=LpcAnalysis(pinned.clip(), settings) if pinned else None,
                portrait=last_portrait if portrait_fits else None,
                averages=averages,
                colours=colours,
            )
            wave = waveform(analysis.limited, wave_columns)
            return _Result(scene, wave, _state_lines(scene, token.label), view.prepare(scene))

        self._analysis_lane.run(work, partial(self._show_result, token))

    def _show_result(self, token: Token, result: _Result) -> None:
        self.scene = result.scene
        analysis = result.scene.analysis
        heading = token.name
        if token.label:
            heading += f" ({token.label})"
        if self._pinned:
            heading += f" · pinned: {self._pinned.name}"
        self._heading.setText(heading)
        for plot in (self.wave, self.states):
            plot.show_span(0, analysis.limited.duration)
        self.wave.show_waveform(result.wave)
        self.states.show_lines(result.state_lines)
        self._show_cursor(result.scene)
        result.draw_view()
        self._request_portrait(analysis.settings)

    def _request_portrait(self, settings: LpcSettings) -> None:
        """Train codewords and HMMs in a job, unless that was already asked for these settings and tokens.

        The token is analysed again when they are ready, so they appear a moment after the rest.
        """
        contents = self.state.contents
        if self._portrait_inputs == (settings, contents):
            return
        self._portrait_inputs = (settings, contents)
        self.state.work(
            self._portrait_lane,
            lambda _, progress: portray(contents.sound_list(), settings, progress),
            self._portrait_ready,
            "Training codewords and HMMs",
            failed=lambda _: None,  # the page is still useful without a portrait
        )

    def _portrait_ready(self, portrait: Portrait) -> None:
        self.portrait = portrait
        self._analyse()


def _state_lines(scene: Scene, label: str) -> list[Line]:
    """Return a line for each HMM stream's Viterbi path through the token. There are none without a portrait."""
    if scene.portrait is None:
        return []
    analysis = scene.analysis
    times = analysis.times[analysis.sounding]
    lines = []
    for index, (stream, path) in enumerate(scene.portrait.paths(analysis, label).items()):
        name, colour = _STREAMS[stream]
        corners = _corner_frames(path)
        heights = path[corners] + _FIRST_PATH_OFFSET + _PATH_SPACING * index
        lines.append(Line(times[corners], heights, name, colour, width=2))
    return lines


def _corner_frames(path: np.ndarray) -> np.ndarray:
    """Return the indices that suffice to draw a path of states: its two ends, and both sides of each change."""
    before_changes = np.flatnonzero(np.diff(path))
    ends = [0, len(path) - 1]
    return np.unique(np.concatenate([ends, before_changes, before_changes + 1]))
