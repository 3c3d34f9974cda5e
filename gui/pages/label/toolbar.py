"""The controls for playback and for the display, above the viewer."""

from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget, QWidgetAction

from ....core.dsp.audition import Audition
from ...state import State
from ...widgets.controls import Choice, Slot, Tool, column, disable_because, panel, row, slider
from ...widgets.settings_form import form_layout
from .recording_view import DEFAULT_CONTRAST_DB
from .viewer import Viewer

_SPEEDS = [
    ("Auto", None),
    ("×4", 4),
    ("×2", 2),
    ("×1", 1),
    ("×1/2", 1 / 2),
    ("×1/4", 1 / 4),
    ("×1/8", 1 / 8),
    ("×1/16", 1 / 16),
]
_WINDOW_SIZES = [32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384]


class Toolbar(QWidget):
    """Holds the playback controls, the display controls, the viewer's readout and the page's own `actions`."""

    def __init__(self, state: State, viewer: Viewer, play: Slot, *actions: QWidget) -> None:
        super().__init__()
        self._state = state
        self._viewer = viewer
        self._set_audition = state.audition.claim_writer()
        self._start_playing = play
        self._showing_stop = False
        self.setLayout(
            row(self._playback_controls(), self._display_controls(), (viewer.readout, 1), *actions, margin=4)
        )
        playback = state.playback
        playback.moved.connect(self._show_play_or_stop)
        playback.device_changed.connect(lambda: disable_because(self.play, playback.problem))
        viewer.recording_changed.connect(self._offer_channels)

    def _playback_controls(self) -> QHBoxLayout:
        self.play = Tool("play", "Play or stop (Space)", self._play_or_stop)
        self.loop = Tool("repeat", "Loop (L)", self._apply_loop, checkable=True)
        self.band = Tool(
            "filter-outline", "Play only the token's or the box's band", self._apply_audition, checkable=True
        )
        self.boost = Tool("volume-plus", "Boost quiet sounds", self._apply_audition, checkable=True)
        self.speed = Choice(
            "Speed",
            "Playing speed. Auto is normal speed, but slows ultrasound and speeds up rumble until it can be heard.",
            _SPEEDS,
            self._apply_audition,
        )
        return row(self.play, self.loop, self.band, self.boost, self.speed, spacing=2)

    def _display_controls(self) -> QHBoxLayout:
        viewer = self._viewer
        return row(
            Tool("magnify-minus-outline", "Zoom out (−, or Ctrl+wheel)", lambda: viewer.zoom(2)),
            Tool("magnify-plus-outline", "Zoom in (+, or Ctrl+wheel)", lambda: viewer.zoom(0.5)),
            Tool("arrow-expand-horizontal", "Fit the recording (Ctrl+F)", viewer.fit),
            Tool("tune-variant", "Contrast, resolution and channel").with_menu(self._display_menu()),
            spacing=2,
        )

    def _display_menu(self) -> QMenu:
        # The slider holds the span negated, so that moving it to the right raises the contrast.
        self.contrast = slider(
            "Contrast",
            "How many dB the spectrogram's colours span",
            low=-130,
            high=-20,
            value=-DEFAULT_CONTRAST_DB,
            slot=self._apply_contrast,
        )
        windows = [(f"{size} samples", size) for size in _WINDOW_SIZES]
        self.resolution = Choice(
            "Resolution",
            "A longer window resolves frequency; a shorter one, time",
            [("Automatic", 0), *windows],
            self._apply_resolution_and_channel,
        )
        self.channel = Choice(
            "Channel", "The channel to show, and to draw new tokens on", slot=self._apply_resolution_and_channel
        )
        form = form_layout(("Contrast", self.contrast), ("Resolution", self.resolution), ("Channel", self.channel))
        menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(panel(column(form, margin=8)))
        menu.addAction(holder)
        return menu

    def _play_or_stop(self) -> None:
        if self._state.playback.playing:
            self._state.playback.stop()
        else:
            self._start_playing()

    def _show_play_or_stop(self, subject: object) -> None:
        playing = subject is not None
        if playing != self._showing_stop:  # this is called at every move of the playhead
            self._showing_stop = playing
            self.play.show_icon("stop" if playing else "play")

    def _apply_loop(self) -> None:
        self._state.playback.set_loop(self.loop.isChecked())

    def _apply_audition(self) -> None:
        self._set_audition(Audition(self.speed.value, self.band.isChecked(), self.boost.isChecked()))

    def _apply_contrast(self) -> None:
        self._viewer.set_contrast(-self.contrast.value())

    def _apply_resolution_and_channel(self) -> None:
        self._viewer.window_size = self.resolution.value
        self._viewer.channel = self.channel.value
        self._viewer.render_view()

    def _offer_channels(self) -> None:
        recording = self._viewer.recording
        count = recording.channels if recording else 0
        channels = [(str(channel + 1), channel) for channel in range(count)]
        self.channel.set_options([("Strongest", None), *channels])
        self._viewer.channel = self.channel.value
