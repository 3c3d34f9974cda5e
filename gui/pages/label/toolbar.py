"""The controls for listening and looking, above the viewer."""

from PySide6.QtWidgets import QMenu, QWidget, QWidgetAction

from ....core.dataset.token import Token
from ....core.dsp.audition import Audition
from ...state import State
from ...widgets.controls import Choice, Slot, Tool, column, disable_because, panel, row, slider
from ...widgets.settings_form import form_layout
from .viewer import Viewer

_SPEEDS = [
    ("Auto", None),
    *((f"×{speed}", speed) for speed in (4, 2, 1)),
    *((f"×1/{n}", 1 / n) for n in (2, 4, 8, 16)),
]
_WINDOWS = [("Automatic", 0), *((f"{2**power} samples", 2**power) for power in range(5, 15))]


class Toolbar(QWidget):
    def __init__(self, state: State, viewer: Viewer, play: Slot, *actions: QWidget) -> None:
        super().__init__()
        self._state, self._viewer = state, viewer
        playback = state.playback
        self.play = Tool("play", "Play or stop (Space)", lambda: playback.stop() if playback.playing else play())
        self.loop = Tool("repeat", "Loop (L)", lambda: playback.set_loop(self.loop.isChecked()), checkable=True)
        self.band = Tool("filter-outline", "Play only the token's or the box's band", self._listen, checkable=True)
        self.boost = Tool("volume-plus", "Boost quiet sounds", self._listen, checkable=True)
        tip = (
            "Playing speed. Auto is normal speed, but slows ultrasound and speeds up rumble until it can be heard."
        )
        self.speed = Choice("Speed", tip, _SPEEDS, self._listen)
        self.contrast = slider(
            "Contrast", "How many dB the spectrogram's colours span", -130, -20, -80, self._recolour
        )
        self.resolution = Choice(
            "Resolution", "A longer window resolves frequency; a shorter one, time", _WINDOWS, self._look
        )
        self.channel = Choice("Channel", "The channel to show, and to draw new tokens on", slot=self._look)
        display = QMenu(self)
        controls = QWidgetAction(display)
        form = form_layout(("Contrast", self.contrast), ("Resolution", self.resolution), ("Channel", self.channel))
        controls.setDefaultWidget(panel(column(form, margin=8)))
        display.addAction(controls)
        looking = [
            Tool("magnify-minus-outline", "Zoom out (−, or Ctrl+wheel)", lambda: viewer.zoom(2)),
            Tool("magnify-plus-outline", "Zoom in (+, or Ctrl+wheel)", lambda: viewer.zoom(0.5)),
            Tool("arrow-expand-horizontal", "Fit the recording (Ctrl+F)", viewer.fit),
            Tool("tune-variant", "Contrast, resolution and channel").with_menu(display),
        ]
        listening = row(self.play, self.loop, self.band, self.boost, self.speed, spacing=2)
        self.setLayout(row(listening, row(*looking, spacing=2), (viewer.readout, 1), *actions, margin=4))
        self._showing_stop = False
        playback.moved.connect(self._show_playing)
        playback.device_changed.connect(lambda: disable_because(self.play, playback.problem))
        viewer.recording_changed.connect(self._offer_channels)

    def _show_playing(self, subject: object) -> None:
        if self._showing_stop != (subject is not None):
            self._showing_stop = subject is not None
            self.play.show_icon("stop" if self._showing_stop else "play")

    def _listen(self) -> None:
        self._state.audition = Audition(self.speed.value, self.band.isChecked(), self.boost.isChecked())
        if isinstance(playing := self._state.playback.subject, Token):
            self._state.play(playing)

    def _recolour(self) -> None:
        self._viewer.set_contrast(-self.contrast.value())

    def _look(self) -> None:
        self._viewer.window_size, self._viewer.channel = self.resolution.value, self.channel.value
        self._viewer.render_view()

    def _offer_channels(self) -> None:
        channels = self._viewer.recording.channels if self._viewer.recording else 0
        self.channel.set_options([("Strongest", None), *((str(number + 1), number) for number in range(channels))])
        self._viewer.channel = self.channel.value
