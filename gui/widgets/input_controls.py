"""Choosing a sound input, and watching its level."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.audio import devices
from ...core.audio.capture import InputChoice
from ...core.audio.monitor import Monitor
from ..state import State
from ..theme import SERIES, theme
from .controls import Choice, described, row

_RATES = 8_000, 16_000, 22_050, 44_100, 48_000, 96_000, 192_000, 250_000, 384_000
_RANGE_DB = 72


class InputChooser(QWidget):
    changed = Signal()

    def __init__(self, state: State, with_rate: bool = True) -> None:
        super().__init__()
        self._state = state
        saved = InputChoice(
            str(state.preferences.value("input", "")),
            *(int(str(state.preferences.value(key, default))) for key, default in (("channels", 1), ("rate", 0))),
        )
        self.device = Choice(
            "Input", "The microphone or interface", [(saved.device or "Default input", saved.device)]
        )
        counts = [("Mono", 1), ("Stereo", 2), *((f"{count} channels", count) for count in (3, 4, 6, 8, 16))]
        self.channels = Choice("Channels", "How many channels to capture, if the device has them", counts)
        rates = [("Device's rate", 0), *((f"{rate / 1000:g} kHz", rate) for rate in _RATES)]
        self.rate = Choice("Rate", "The sample rate. If the device refuses it, its own is resampled.", rates)
        self.rate.choose(saved.rate * with_rate)
        self.channels.choose(saved.channels)
        self.setLayout(row((self.device, 1), self.channels, self.rate))
        self.rate.setVisible(with_rate)
        for choice in (self.device, self.channels, self.rate):
            choice.currentIndexChanged.connect(self._chosen)

    @property
    def value(self) -> InputChoice:
        return InputChoice(self.device.value, self.channels.value, self.rate.value)

    def _chosen(self) -> None:
        for key, value in zip(("input", "channels", "rate"), self.value, strict=True):
            self._state.preferences.setValue(key, value)
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        def offer(found: list[devices.Device]) -> None:
            names = dict.fromkeys(["", *(device.name for device in found), self.device.value])
            self.device.set_options((name or "Default input", name) for name in names)

        # If there is no PortAudio, starting the input says so.
        self._state.jobs.run(
            "devices", lambda _: devices.list_devices("input"), offer, lambda _: None, replace=False
        )


class LevelMeter(QWidget):
    """The peak level in dBFS, and a light that holds for a moment after clipping."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "Input level", "Peak level in dBFS. CLIP lights when the input is too loud.")
        self.setFixedHeight(20)
        self.setMinimumWidth(200)
        self.level_db, self.clipping = -120.0, False

    def show_level(self, monitor: Monitor | None) -> None:
        self.level_db, self.clipping = (monitor.peak_db, monitor.is_clipping) if monitor else (-120.0, False)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, centred = theme.colours, Qt.AlignmentFlag.AlignCenter
        bar, light = QRectF(0, 5, self.width() - 120, 10), QRectF(self.width() - 44, 1, 44, 18)
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(colours.line))
            share = min(max(1 + self.level_db / _RANGE_DB, 0), 1)
            painter.fillRect(QRectF(0, 5, bar.width() * share, 10), QColor(SERIES[4 if self.level_db > -6 else 2]))
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(bar.right(), 0, 76, 20),
                centred,
                f"{self.level_db:.0f} dBFS" if self.level_db > -110 else "silent",
            )
            painter.fillRect(light, QColor(SERIES[0] if self.clipping else colours.panel))
            painter.setPen(QColor("white" if self.clipping else colours.faint))
            painter.drawText(light, centred, "CLIP")
