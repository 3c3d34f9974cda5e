"""A real window on the virtual sound card, with a heartbeat that measures the stalls of its thread."""

import resource
import sys
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from earmark.gui.startup import make_window
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication
from support import sound_card
from support.operator import Operator


class Heartbeat:
    def __init__(self):
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def _beat(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def take(self):
        """The longest stall in ms since the last call."""
        self._beat()
        longest, self.longest = self.longest, 0.0
        return round(1000 * longest)


def peak_megabytes():
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


@contextmanager
def operator_at_window(folder):
    sound_card.isolate(folder)
    card = sound_card.SoundCard()
    card.plug_in()
    application = QApplication.instance() or QApplication([])
    preferences = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)
    preferences.setValue("projects_folder", str(folder / "projects"))
    operator = Operator(make_window(preferences))
    operator.card, operator.application = card, application
    operator.window.warm_up()
    operator.settle()
    try:
        yield operator
    finally:
        operator.window.close()
        operator.settle()
        card.unplug()
