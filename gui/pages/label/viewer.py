"""One recording: its overview, and a waveform over a spectrogram of the stretch in view."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from PySide6.QtCore import Qt, Signal

from ....core.common.words import clock
from ....core.dataset import views
from ....core.dataset.recording import Recording
from ....core.dataset.token import Token, fitted_band
from ...state import State
from ...widgets.controls import column, splitter, squeezable, text
from ...widgets.sound_plots import SpectrogramPlot, WaveformPlot
from ..page import Pane
from .marks import Marked, Marks
from .overview import OverviewStrip
from .pointer import Pointer

_FIRST_VIEW_SECONDS = 30
_LEAST_FRAMES = 16


class Viewer(Pane):
    recording_changed = Signal()
    span_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.recording: Recording | None = None
        self.span = 0.0, 1.0
        self.marked = Marked()
        self.channel: int | None = None
        """The channel that the operator asked to see. None follows the token, or shows the strongest."""
        self.window_size = 0
        self.contrast_db = 80
        self.shown: views.View | None = None
        self._peaks: np.ndarray | None = None
        self._followed: int | None = None
        self._anchor = 0.0
        self.readout = squeezable(text(role="muted"))
        self.overview, self.wave, self.spectrogram = (
            OverviewStrip(state),
            WaveformPlot(time_axis=False),
            SpectrogramPlot(),
        )
        self._marks = [
            Marks(state, self.marked, self.wave.view, banded=False, named=True),
            Marks(state, self.marked, self.spectrogram.view, banded=True, named=False),
        ]
        for plot, marks in zip((self.wave, self.spectrogram), self._marks, strict=True):
            plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            Pointer(self, plot, marks)
        plots = splitter(Qt.Orientation.Vertical, (self.wave, 1), (self.spectrogram, 2))
        self.setLayout(column(self.overview, (plots, 1), spacing=0))
        self.overview.moved.connect(lambda middle: self.scroll_by((middle - sum(self.span) / 2) / self.seconds))
        state.playback.moved.connect(self._move_playhead)
        state.suggestions_changed.connect(self.redraw_marks)
        state.project_changed.connect(lambda: self.show_recording(None))
        self.follow(self._contents_changed, state.contents_changed)
        self.follow(self._follow_token, state.selection_changed)

    @property
    def seconds(self) -> float:
        return self.span[1] - self.span[0]

    # What is shown

    def show_recording(self, recording: Recording | None, span: tuple[float, float] | None = None) -> None:
        self.recording, self._peaks, self.shown = recording, None, None
        self.marked.selection = self.marked.cursor = self.marked.dragged = None
        self.marked.previews, self.state.shown = [], recording
        self.overview.show_recording(recording, None)
        self.readout.setText(recording.name if recording else "")
        self.recording_changed.emit()
        if recording is None:
            self.state.jobs.cancel_where(lambda job: job.lane in ("view", "overview"))
            self._show(None)
            return
        self.show_span(*(span or (0, _FIRST_VIEW_SECONDS)), at_once=False)
        cache, title = self.state.cache, "" if recording.is_short else "Drawing the overview"
        self.state.jobs.run(
            "overview",
            lambda progress: views.overview(recording, cache, progress),
            self._got_peaks,
            lambda _: None,
            title,
        )

    def show_span(self, start: float, end: float, at_once: bool = True) -> None:
        """With `at_once`, the old picture moves now; otherwise all changes together when the new one is ready."""
        if recording := self.recording:
            seconds = min(max(end - start, _LEAST_FRAMES / recording.rate), recording.duration)
            start = min(max(start, 0), recording.duration - seconds)
            self.span = start, start + seconds
            if at_once:
                self._apply_span()
            self.render_view()
            self.span_changed.emit()

    def render_view(self) -> None:
        if recording := self.recording:
            token, (start, end), peaks = self.state.token, self.span, self._peaks
            own = token.channel if token and token.recording.id == recording.id else None
            channel = own if self.channel is None else min(self.channel, recording.channels - 1)
            columns = int(min(self.wave.width() * self.devicePixelRatio(), 2400))
            window = self.window_size or views.usual_window(recording.rate)
            self.state.jobs.run(
                "view",
                lambda progress: views.view(recording, channel, start, end, columns, window, peaks, progress),
                self._show,
                self._unreadable,
            )

    def set_contrast(self, span_db: int) -> None:
        self.contrast_db = span_db
        self._show(self.shown)

    def _show(self, shown: views.View | None) -> None:
        self.shown = shown
        self.wave.show_waveform(shown and shown.waveform)
        self.spectrogram.show_spectrogram(shown and shown.spectrogram, self.contrast_db)
        self._apply_span()

    def _unreadable(self, error: Exception) -> None:
        self._show(None)
        self.state.jobs.failed.emit(error)

    def _got_peaks(self, peaks: np.ndarray) -> None:
        self._peaks = peaks
        self.overview.show_recording(self.recording, peaks)
        if self.recording and not self.recording.is_short:
            self.render_view()

    def _apply_span(self) -> None:
        for plot in (self.wave, self.spectrogram, self.overview):
            plot.show_span(*self.span)
        self._gather_tokens()

    def _gather_tokens(self) -> None:
        (start, end), shown = self.span, self.recording and self.recording.id
        tokens = self.state.contents.tokens.values()
        self.marked.tokens = [t for t in tokens if t.end > start and t.start < end and t.recording.id == shown]
        self.redraw_marks()

    def redraw_marks(self) -> None:
        for marks in self._marks:
            marks.update()

    def _contents_changed(self) -> None:
        now = self.recording and self.state.contents.recordings.get(self.recording.id)
        if now is None or now.storage == "removed":
            self.show_recording(next(iter(self.state.contents.recording_list()), None))
        elif self.recording and now.path != self.recording.path and self.shown is None:  # it was relinked
            self.show_recording(now, self.span)
        else:
            self.recording = now
            self._gather_tokens()

    def _follow_token(self) -> None:
        token = self.state.token
        self.marked.selection = self.marked.cursor = None
        if token is None:
            self.redraw_marks()
            return
        margin = max(token.duration / 2, 0.25)
        if self.recording is None or self.recording.id != token.recording.id:
            self.show_recording(token.recording, (token.start - margin, token.end + margin))
        elif self.marked.dragged or (
            self.span[0] <= token.start and token.end <= self.span[1] and token.duration > self.seconds / 300
        ):
            self.redraw_marks()
            if token.recording.channels > 1:
                self.render_view()
        else:  # the operator's zoom is kept if it suits the token
            seconds = self.seconds if 1.2 < self.seconds / token.duration < 300 else token.duration + 2 * margin
            start = token.start - (seconds - token.duration) / 4
            self.show_span(start, start + seconds, at_once=False)

    def _move_playhead(self, subject: object, fraction: float) -> None:
        here = isinstance(subject, Token) and self.recording and subject.recording.id == self.recording.id
        seconds = subject.start + fraction * subject.duration if here and isinstance(subject, Token) else None
        for plot in (self.wave, self.spectrogram):
            plot.show_playhead(seconds)

    # Moving about

    def zoom(self, factor: float, about: float | None = None) -> None:
        start, end = self.span
        if about is None:
            token = self.marked.selection or self.state.token
            about = self.marked.cursor or (token and (token.start + token.end) / 2)
            about = about if about and start < about < end else (start + end) / 2
        self.show_span(about - (about - start) * factor, about + (end - about) * factor)

    def zoom_frequency(self, factor: float, about: float | None = None) -> None:
        if self.recording:
            (low, high), top = self.spectrogram.view.viewRange()[1], self.recording.rate / 2
            about = low if about is None else about
            low, high = max(about - (about - low) * factor, 0), min(about + (high - about) * factor, top)
            if high - low > top / 500:
                self.spectrogram.view.setYRange(low, high, padding=0)

    def zoom_to_selection(self) -> None:
        if (
            (token := self.marked.selection or self.state.token)
            and self.recording
            and token.recording.id == self.recording.id
        ):
            self.show_span(token.start - token.duration / 20, token.end + token.duration / 20)

    def fit(self) -> None:
        if self.recording:
            self.spectrogram.view.setYRange(0, self.recording.rate / 2, padding=0)
            self.show_span(0, self.recording.duration)

    def scroll_by(self, views_wide: float) -> None:
        self.show_span(self.span[0] + views_wide * self.seconds, self.span[1] + views_wide * self.seconds)

    # The cursor and the selection

    def stretch(self, start: float, end: float, band: Sequence[float] | None = None) -> Token | None:
        """Part of the recording, on the channel in view."""
        if (recording := self.recording) is None:
            return None
        start, end = max(min(start, end), 0), min(max(start, end), recording.duration)
        low, high = fitted_band(band[0], max(band[1], 1e-3), recording.rate) if band else (None, None)
        channel = (
            None if self.channel is None or recording.channels == 1 else min(self.channel, recording.channels - 1)
        )
        return Token(recording, start, end, channel=channel, low=low, high=high) if end > start else None

    def select_stretch(self, start: float, end: float, band: Sequence[float] | None = None) -> None:
        self.marked.selection, self.marked.cursor, self._anchor = self.stretch(start, end, band), end, start
        self.redraw_marks()

    def place_cursor(self, seconds: float | None) -> None:
        self.marked.selection, self.marked.cursor = None, seconds
        self.redraw_marks()

    def step_cursor(self, direction: int, selecting: bool) -> None:
        token, marked = self.state.token, self.marked
        rest = token.start if token and token in marked.tokens else self.span[0]
        before = rest if marked.cursor is None else marked.cursor
        after = min(
            max(before + direction * self.seconds / 100, 0), self.recording.duration if self.recording else 0
        )
        if selecting:
            self.select_stretch(self._anchor if marked.selection else before, after)
        else:
            self.place_cursor(after)
        if not self.span[0] <= after <= self.span[1]:
            self.scroll_by(direction / 2)
        self.read_out(after, None)

    def read_out(self, seconds: float, hertz: float | None) -> None:
        if (recording := self.recording) is None or not 0 <= seconds <= recording.duration:
            return
        parts = [clock(seconds, 3)]
        if recording.start_time:
            parts.append(f"{recording.start_time + timedelta(seconds=seconds):%H:%M:%S}")
        if hertz is not None and (level := self.spectrogram.level_at(seconds, hertz)) is not None:
            parts += [f"{hertz:,.0f} Hz", f"{level:.0f} dBFS"]
        if self.marked.selection:
            parts.append(f"{self.marked.selection.duration:.3f} s selected")
        if self.shown and recording.channels > 1:
            parts.append(f"channel {self.shown.channel + 1}")
        self.readout.setText(" · ".join([*parts, recording.name]))
