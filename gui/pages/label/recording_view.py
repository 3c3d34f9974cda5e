"""The plots of one recording: its overview, and a waveform over a spectrogram of the stretch in view."""

import numpy as np
from PySide6.QtCore import Qt, Signal

from ....core.common.progress import Progress
from ....core.dataset import views
from ....core.dataset.recording import Recording
from ....core.dataset.token import Token
from ...jobs import Lane
from ...state import State
from ...widgets.controls import column, splitter
from ...widgets.sound_plots import SpectrogramPlot, WaveformPlot
from ..page import Pane
from .marks import Marked, Marks
from .overview import OverviewStrip

DEFAULT_CONTRAST_DB = 80
_FIRST_VIEW_SECONDS = 30
_MIN_FRAMES_IN_VIEW = 16
_MAX_COLUMNS = 2400  # bounds the cost of a picture on a wide or dense screen
_MAX_FREQUENCY_ZOOM = 500  # the whole spectrum over the narrowest band that can be shown


class RecordingView(Pane):
    """Draws a stretch of a recording with its tokens, and scrolls and zooms it. Times are in seconds."""

    recording_changed = Signal()
    span_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._view_lane = Lane(state.jobs, "view", urgent=True)
        self._overview_lane = Lane(state.jobs, "overview")
        self.recording: Recording | None = None
        self.span = 0.0, 1.0
        """The start and the end of the stretch in view."""
        self.marked = Marked()
        self.channel: int | None = None
        """The channel that the operator asked to see. None follows the token, or shows the strongest."""
        self.window_size = 0
        """The spectrogram's window in samples. 0 chooses one to suit the sample rate."""
        self.contrast_db = DEFAULT_CONTRAST_DB
        self.shown: views.View | None = None
        """The picture on the plots. It lags behind `span` while the next one is computed."""
        self._peaks: np.ndarray | None = None
        self._announce_recording = state.shown_recording.claim_writer()

        self.overview = OverviewStrip(state)
        self.wave = WaveformPlot(time_axis=False)
        self.spectrogram = SpectrogramPlot()
        self.wave.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.spectrogram.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.wave_marks = Marks(state, self.marked, self.wave.view, shows_bands=False, shows_tabs=True)
        self.spectrogram_marks = Marks(
            state, self.marked, self.spectrogram.view, shows_bands=True, shows_tabs=False
        )
        plots = splitter(Qt.Orientation.Vertical, (self.wave, 1), (self.spectrogram, 2))
        self.setLayout(column(self.overview, (plots, 1), spacing=0))

        self.overview.moved.connect(self._centre_on)
        state.playback.moved.connect(self._move_playhead)
        state.learning.guesses_changed.connect(self.redraw_marks)
        state.project_changed.connect(lambda: self.show_recording(None))
        self.follow(self._follow_contents, state.contents_changed)

    @property
    def seconds(self) -> float:
        """The length of the stretch in view."""
        start, end = self.span
        return end - start

    def shows_recording_of(self, token: Token) -> bool:
        return self.recording is not None and token.recording.id == self.recording.id

    # What is shown

    def show_recording(self, recording: Recording | None, span: tuple[float, float] | None = None) -> None:
        """Show `span` of a recording, or its beginning if no span is given. None empties the plots."""
        self.recording = recording
        self.shown = None
        self._peaks = None
        self.marked.selection = None
        self.marked.cursor = None
        self.marked.dragged = None
        self.marked.previews = []
        self._announce_recording(recording)
        self.overview.show_recording(recording, None)
        self.recording_changed.emit()
        if recording is None:
            self._view_lane.cancel()
            self._overview_lane.cancel()
            self._show_picture(None)
            return
        start, end = span or (0, _FIRST_VIEW_SECONDS)
        self.show_span(start, end, at_once=False)
        self._compute_overview(recording)

    def show_span(self, start: float, end: float, at_once: bool = True) -> None:
        """Bring a stretch into view, shifted or shortened to lie within the recording.

        With `at_once`, the old picture moves now. Otherwise nothing moves until the new picture is ready.
        """
        recording = self.recording
        if recording is None:
            return
        shortest = _MIN_FRAMES_IN_VIEW / recording.rate
        seconds = min(max(end - start, shortest), recording.duration)
        start = min(max(start, 0), recording.duration - seconds)
        self.span = start, start + seconds
        if at_once:
            self._apply_span()
        self.render_view()
        self.span_changed.emit()

    def render_view(self) -> None:
        """Compute the waveform and the spectrogram of the stretch in view off the GUI thread, and show them."""
        recording = self.recording
        if recording is None:
            return
        start, end = self.span
        peaks = self._peaks
        channel = self._channel_to_draw(recording)
        columns = int(min(self.wave.width() * self.devicePixelRatio(), _MAX_COLUMNS))
        window = self.window_size or views.usual_window(recording.rate)

        def compute(progress: Progress) -> views.View:
            return views.view(recording, channel, start, end, columns, window, peaks=peaks, progress=progress)

        self._view_lane.run(compute, self._show_picture, failed=self._report_unreadable)

    def set_contrast(self, span_db: int) -> None:
        """Set how many dB the spectrogram's colours span."""
        self.contrast_db = span_db
        self._show_picture(self.shown)

    def redraw_marks(self) -> None:
        self.wave_marks.update()
        self.spectrogram_marks.update()

    def _channel_to_draw(self, recording: Recording) -> int | None:
        """Return the operator's choice of channel, or else the current token's, or else None to let the view choose."""
        if self.channel is not None:
            return min(self.channel, recording.channels - 1)
        token = self.state.token
        if token and self.shows_recording_of(token):
            return token.channel
        return None

    def _show_picture(self, picture: views.View | None) -> None:
        self.shown = picture
        self.wave.show_waveform(picture.waveform if picture else None)
        self.spectrogram.show_spectrogram(picture.spectrogram if picture else None, self.contrast_db)
        self._apply_span()

    def _report_unreadable(self, error: Exception) -> None:
        self._show_picture(None)
        self.state.jobs.failed.emit(error)

    def _compute_overview(self, recording: Recording) -> None:
        cache = self.state.cache
        self._overview_lane.run(
            lambda progress: views.overview(recording, cache, progress),
            self._show_overview,
            failed=lambda _: None,  # the job that draws the view reports an unreadable recording
            title="" if recording.is_short else "Drawing the overview",
        )

    def _show_overview(self, peaks: np.ndarray) -> None:
        self._peaks = peaks
        self.overview.show_recording(self.recording, peaks)
        if self.recording and not self.recording.is_short:
            self.render_view()  # the waveform of a long stretch is drawn from the peaks

    def _apply_span(self) -> None:
        """Move the plots and the overview to `span`."""
        for plot in (self.wave, self.spectrogram, self.overview):
            plot.show_span(*self.span)
        self._mark_tokens_in_view()

    def _mark_tokens_in_view(self) -> None:
        start, end = self.span
        recording_id = self.recording.id if self.recording else None
        self.marked.tokens = [
            token
            for token in self.state.contents.sounds.values()
            if token.end > start and token.start < end and token.recording.id == recording_id
        ]
        self.marked.checked = [
            stretch
            for stretch in self.state.contents.checked.values()
            if stretch.end > start and stretch.start < end and stretch.recording.id == recording_id
        ]
        self.redraw_marks()

    def _follow_contents(self) -> None:
        """Catch up with an edit. If the recording in view has gone, show the project's first instead."""
        old = self.recording
        new = self.state.contents.recordings.get(old.id) if old else None
        if old is None or new is None or new.storage == "removed":
            recordings = self.state.contents.recording_list()
            self.show_recording(recordings[0] if recordings else None)
        elif new.path != old.path and self.shown is None:  # its missing audio has been relinked
            self.show_recording(new, self.span)
        else:
            self.recording = new
            self._mark_tokens_in_view()

    def _move_playhead(self, playing: object, fraction: float) -> None:
        seconds = None
        if isinstance(playing, Token) and self.shows_recording_of(playing):
            seconds = playing.start + fraction * playing.duration
        self.wave.show_playhead(seconds)
        self.spectrogram.show_playhead(seconds)

    # Scrolling and zooming

    def scroll_by(self, view_widths: float) -> None:
        """Move the view later by a multiple of its own width, or earlier if that is negative."""
        start, end = self.span
        shift = view_widths * self.seconds
        self.show_span(start + shift, end + shift)

    def zoom_about(self, factor: float, about: float) -> None:
        """Multiply the length in view by `factor`, keeping the time `about` in its place."""
        start, end = self.span
        self.show_span(about - (about - start) * factor, about + (end - about) * factor)

    def zoom_frequency(self, factor: float, about: float | None = None) -> None:
        """Multiply the band in view by `factor`, keeping `about` (Hz), or else the lower edge, in its place."""
        if self.recording is None:
            return
        nyquist = self.recording.rate / 2
        _, (low, high) = self.spectrogram.view.viewRange()
        if about is None:
            about = low
        low = max(about - (about - low) * factor, 0)
        high = min(about + (high - about) * factor, nyquist)
        if high - low > nyquist / _MAX_FREQUENCY_ZOOM:
            self.spectrogram.view.setYRange(low, high, padding=0)

    def fit(self) -> None:
        """Show the whole recording and its whole spectrum."""
        if self.recording:
            self.spectrogram.view.setYRange(0, self.recording.rate / 2, padding=0)
            self.show_span(0, self.recording.duration)

    def _centre_on(self, seconds: float) -> None:
        middle = sum(self.span) / 2
        self.scroll_by((seconds - middle) / self.seconds)
