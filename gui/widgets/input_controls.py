"""Choosing a sound input, and watching its level."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.audio import devices
from ...core.audio.capture import InputChoice
from ...core.audio.monitor import Monitor
from ..state import State
from ..theme import AMBER, GREEN, VERMILION, theme
from .controls import Choice, described, row

_CHANNEL_COUNTS = (3, 4, 6, 8, 16)  # offered after mono and stereo
_RATES = (8_000, 16_000, 22_050, 44_100, 48_000, 96_000, 192_000, 250_000, 384_000)

_RANGE_DB = 72  # the bar runs from this far below full scale up to full scale
_LOUD_DB = -6  # above this level the bar turns amber
_SILENT_DB = -110  # at or below this level the meter reads "silent"
_NO_INPUT_DB = -120.0
# Widths in pixels.
_READING_WIDTH = 76
_LIGHT_WIDTH = 44


class InputChooser(QWidget):
    """Drop-down lists for the input device, its channels and its rate. The choice is kept in the preferences."""

    changed = Signal()

    def __init__(self, state: State, with_rate: bool = True) -> None:
        """If `with_rate` is false, the list of rates is hidden and the device's own rate is used."""
        super().__init__()
        self._state = state
        self._with_rate = with_rate
        saved = self._saved_choice()
        self.device = Choice("Input", "The microphone or interface", [_device_option(saved.device)])

        channel_options = [("Mono", 1), ("Stereo", 2)]
        channel_options += [(f"{count} channels", count) for count in _CHANNEL_COUNTS]
        self.channels = Choice("Channels", "How many channels to capture, if the device has them", channel_options)
        self.channels.choose(saved.channels)

        rate_options = [("Device's rate", 0)]
        rate_options += [(f"{rate / 1000:g} kHz", rate) for rate in _RATES]
        self.rate = Choice(
            "Rate", "The sample rate. If the device refuses it, its own is resampled.", rate_options
        )
        if with_rate:
            self.rate.choose(saved.rate)

        self.setLayout(row((self.device, 1), self.channels, self.rate))
        self.rate.setVisible(with_rate)
        for choice in (self.device, self.channels, self.rate):
            choice.currentIndexChanged.connect(self._choice_changed)

    @property
    def value(self) -> InputChoice:
        return InputChoice(self.device.value, self.channels.value, self.rate.value)

    def _saved_choice(self) -> InputChoice:
        preferences = self._state.preferences
        return InputChoice(
            device=str(preferences.value("input", "")),
            channels=int(str(preferences.value("channels", 1))),
            rate=int(str(preferences.value("rate", 0))),
        )

    def _choice_changed(self) -> None:
        preferences = self._state.preferences
        preferences.setValue("input", self.device.value)
        preferences.setValue("channels", self.channels.value)
        if self._with_rate:
            preferences.setValue("rate", self.rate.value)
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self._state.playback.device_lane.run(
            lambda _: devices.list_devices("input"),
            self._offer_devices,
            failed=lambda _: None,  # if there is no PortAudio, starting the input says so
            replace=False,
        )

    def _offer_devices(self, found: list[devices.Device]) -> None:
        """List the default input, the devices that were found, and the chosen device even if it is unplugged."""
        found_names = [device.name for device in found]
        unique_names = dict.fromkeys(["", *found_names, self.device.value])
        self.device.set_options(_device_option(name) for name in unique_names)


def _device_option(name: str) -> tuple[str, str]:
    """Return the text and the value of a device in the drop-down list. An empty name is the system's default."""
    return name or "Default input", name


class LevelMeter(QWidget):
    """Shows the peak level in dBFS, and a light that stays on for a moment after clipping."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "Input level", "Peak level in dBFS. CLIP lights when the input is too loud.")
        self.setFixedHeight(20)
        self.setMinimumWidth(200)
        self.level_db = _NO_INPUT_DB
        self.clipping = False

    def show_level(self, monitor: Monitor | None) -> None:
        """Show the monitor's present level, or silence if there is no monitor."""
        if monitor:
            self.level_db = monitor.peak_db
            self.clipping = monitor.is_clipping
        else:
            self.level_db = _NO_INPUT_DB
            self.clipping = False
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        bar_width = self.width() - _READING_WIDTH - _LIGHT_WIDTH
        with QPainter(self) as painter:
            self._paint_bar(painter, QRectF(0, 5, bar_width, 10))
            self._paint_reading(painter, QRectF(bar_width, 0, _READING_WIDTH, 20))
            self._paint_light(painter, QRectF(bar_width + _READING_WIDTH, 1, _LIGHT_WIDTH, 18))

    def _paint_bar(self, painter: QPainter, area: QRectF) -> None:
        share = min(max(1 + self.level_db / _RANGE_DB, 0), 1)
        filled = QRectF(area.left(), area.top(), area.width() * share, area.height())
        painter.fillRect(area, QColor(theme.colours.line))
        painter.fillRect(filled, QColor(AMBER if self.level_db > _LOUD_DB else GREEN))

    def _paint_reading(self, painter: QPainter, area: QRectF) -> None:
        reading = f"{self.level_db:.0f} dBFS" if self.level_db > _SILENT_DB else "silent"
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, reading)

    def _paint_light(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, QColor(VERMILION if self.clipping else theme.colours.panel))
        painter.setPen(QColor("white" if self.clipping else theme.colours.faint))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "CLIP")
