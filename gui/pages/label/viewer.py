"""The Label page's view of a recording, with a cursor, a selection and editing by mouse."""

from collections.abc import Sequence
from datetime import timedelta

from ....core.common.words import clock
from ....core.dataset.token import Token, fitted_band
from ....core.project import edits
from ...state import State
from ...widgets.controls import squeezable, text
from .pointer import Pointer
from .recording_view import RecordingView

# The operator's zoom suits a token if the view is between these many times as long as the token.
_MIN_VIEW_TO_TOKEN = 1.2
_MAX_VIEW_TO_TOKEN = 300
_MIN_MARGIN_SECONDS = 0.25  # shown on each side of a token when the zoom is chosen for it
_CURSOR_STEPS_PER_VIEW = 100
_MIN_BAND_TOP_HZ = 1e-3  # `fitted_band` would take an upper edge of 0 or less for no edge at all


class Viewer(RecordingView):
    """A view of a recording that follows the current token, and in which the operator selects and drags."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.readout = squeezable(text(role="muted"))
        """Says what is under the mouse or the cursor. The toolbar gives it a place."""
        self._selection_anchor = 0.0  # the end of the selection that stays put while the keys move the other
        self._pointers = [Pointer(self.wave, self.wave_marks), Pointer(self.spectrogram, self.spectrogram_marks)]
        for pointer in self._pointers:
            pointer.hovered.connect(self.read_out)
            pointer.clicked.connect(self._pick)
            pointer.stretch_dragged.connect(self.select_stretch)
            pointer.token_dragged.connect(self._show_dragged_token)
            pointer.released.connect(self._save_dragged_token)
            pointer.scrolled.connect(self.scroll_by)
            pointer.time_zoomed.connect(self.zoom_about)
            pointer.frequency_zoomed.connect(self.zoom_frequency)
        self.recording_changed.connect(self._follow_recording)
        self.follow(self._follow_token, state.selection_changed)
        state.stretch_wanted.connect(self._show_stretch)

    def _follow_recording(self) -> None:
        self.readout.setText(self.recording.name if self.recording else "")
        for pointer in self._pointers:
            pointer.enabled = self.recording is not None

    # Keeping the token or the selection in view

    def _follow_token(self) -> None:
        """Clear the cursor and the selected stretch, and bring the current token into view."""
        self.marked.selection = None
        self.marked.cursor = None
        token = self.state.token
        if token is None:
            self.redraw_marks()
            return
        margin = max(token.duration / 2, _MIN_MARGIN_SECONDS)
        if not self.shows_recording_of(token):
            self.show_recording(token.recording, (token.start - margin, token.end + margin))
        elif self.marked.dragged or self._is_clearly_in_view(token):
            self.redraw_marks()
            if token.recording.channels > 1:
                self.render_view()  # the token may be on another channel
        else:
            zoom_suits = _MIN_VIEW_TO_TOKEN < self.seconds / token.duration < _MAX_VIEW_TO_TOKEN
            seconds = self.seconds if zoom_suits else token.duration + 2 * margin
            spare = seconds - token.duration
            start = token.start - spare / 4  # most of the spare room shows what comes next
            self.show_span(start, start + seconds, at_once=False)

    def _show_stretch(self, stretch: Token) -> None:
        """Bring a stretch of any recording into view, and select it so that a class's key labels it."""
        margin = max(2 * stretch.duration, _MIN_MARGIN_SECONDS)
        recording = self.state.contents.recordings.get(stretch.recording.id)
        self.show_recording(recording, (stretch.start - margin, stretch.end + margin))
        self.select_stretch(stretch.start, stretch.end, stretch.band if stretch.has_band else None)
        if self.marked.selection:
            self.marked.selection = self.marked.selection._replace(channel=stretch.channel)

    def _is_clearly_in_view(self, token: Token) -> bool:
        """Return whether the whole of a token is in view, and wide enough to be seen."""
        start, end = self.span
        return start <= token.start and token.end <= end and token.duration > self.seconds / _MAX_VIEW_TO_TOKEN

    def zoom(self, factor: float) -> None:
        """Multiply the length in view by `factor`, about the cursor, the selection or the current token.

        If that point is out of view, the middle of the view keeps its place instead.
        """
        about = self.marked.cursor
        token = self.marked.selection or self.state.token
        if not about and token:
            about = (token.start + token.end) / 2
        start, end = self.span
        if about is None or not start < about < end:
            about = (start + end) / 2
        self.zoom_about(factor, about)

    def zoom_to_selection(self) -> None:
        """Fill the view with the selected stretch, or else with the current token."""
        token = self.marked.selection or self.state.token
        if token and self.shows_recording_of(token):
            margin = token.duration / 20
            self.show_span(token.start - margin, token.end + margin)

    # The cursor and the selection

    def stretch(self, start: float, end: float, band: Sequence[float] | None = None) -> Token | None:
        """Return part of the recording as an unsaved token on the chosen channel, or None if it is empty.

        The two times may come in either order. `band` is the lower and the upper edge in Hz.
        """
        recording = self.recording
        if recording is None:
            return None
        earlier, later = sorted([start, end])
        start = max(earlier, 0)
        end = min(later, recording.duration)
        if end <= start:
            return None
        low = high = None
        if band:
            low, high = band
            low, high = fitted_band(low, max(high, _MIN_BAND_TOP_HZ), recording.rate)
        channel = None
        if self.channel is not None and recording.channels > 1:
            channel = min(self.channel, recording.channels - 1)
        return Token(recording, start, end, channel=channel, low=low, high=high)

    def select_stretch(self, start: float, end: float, band: Sequence[float] | None = None) -> None:
        """Select from `start` to `end`, which may be earlier, and leave the cursor at `end`."""
        self.marked.selection = self.stretch(start, end, band)
        self.marked.cursor = end
        self._selection_anchor = start
        self.redraw_marks()

    def place_cursor(self, seconds: float | None) -> None:
        """Drop the selected stretch, and put the cursor at a time. None removes the cursor too."""
        self.marked.selection = None
        self.marked.cursor = seconds
        self.redraw_marks()

    def step_cursor(self, direction: int, selecting: bool) -> None:
        """Move the cursor a step later (1) or earlier (-1). With `selecting`, the selection extends to it."""
        before = self._cursor_or_default()
        duration = self.recording.duration if self.recording else 0
        step = direction * self.seconds / _CURSOR_STEPS_PER_VIEW
        after = min(max(before + step, 0), duration)
        if not selecting:
            self.place_cursor(after)
        elif self.marked.selection:
            self.select_stretch(self._selection_anchor, after)
        else:
            self.select_stretch(before, after)
        start, end = self.span
        if not start <= after <= end:
            self.scroll_by(direction / 2)
        self.read_out(after, None)

    def _cursor_or_default(self) -> float:
        """Return the cursor's time, or else the start of the current token if it is in view, or of the view."""
        if self.marked.cursor is not None:
            return self.marked.cursor
        token = self.state.token
        if token and token in self.marked.tokens:
            return token.start
        view_start, _ = self.span
        return view_start

    def read_out(self, seconds: float, hertz: float | None) -> None:
        """Describe a point of the recording in the readout: its time and, given a frequency, its level."""
        recording = self.recording
        if recording is None or not 0 <= seconds <= recording.duration:
            return
        parts = [clock(seconds, 3)]
        if recording.start_time:
            time_of_day = recording.start_time + timedelta(seconds=seconds)
            parts.append(f"{time_of_day:%H:%M:%S}")
        level = None if hertz is None else self.spectrogram.level_at(seconds, hertz)
        if level is not None:
            parts += [f"{hertz:,.0f} Hz", f"{level:.0f} dBFS"]
        if self.marked.selection:
            parts.append(f"{self.marked.selection.duration:.3f} s selected")
        if self.shown and recording.channels > 1:
            parts.append(f"channel {self.shown.channel + 1}")
        parts.append(recording.name)
        self.readout.setText(" · ".join(parts))

    # What the mouse did

    def _pick(self, seconds: float, token: Token | None, adding: bool) -> None:
        """Select the token that was clicked, if any, and put the cursor at the click."""
        if token:
            others = []
            if adding:
                others = [token_id for token_id in self.state.selection if token_id != token.id]
            self.state.select([*others, token.id], token.id)
        self.place_cursor(seconds)

    def _show_dragged_token(self, reshaped: Token) -> None:
        self.state.select([reshaped.id])
        self.marked.dragged = reshaped
        self.redraw_marks()

    def _save_dragged_token(self) -> None:
        reshaped = self.marked.dragged
        self.marked.dragged = None
        if reshaped:
            self.state.edit(lambda project: edits.reshape_token(project, reshaped))
