"""The process around the window: its log, its threads and its exit."""

import gc
import logging
import os
import signal
import sys
from importlib.resources import files
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ..core.evaluation.warm_up import warm_up
from .collector import collect_on_this_thread
from .importing import open_or_import
from .state import EDITS, State
from .theme import theme
from .window import Window


def make_window(preferences: QSettings) -> Window:
    # A busy worker hands the GIL to the window and the audio callback after this long; the default is 5 ms.
    sys.setswitchinterval(0.0002)
    QApplication.setWindowIcon(QIcon(str(files("earmark.resources") / "icon.svg")))
    theme.choose(str(preferences.value("theme", "System")))
    with theme.suspended():
        window = Window(State(preferences))
    collect_on_this_thread(window)
    window.show()
    window.state.playback.use_device(str(preferences.value("output", "")))
    return window


def settle_memory(state: State) -> None:
    """Load the kernels before anyone waits for them, and keep what is loaded out of full collections."""
    gc.freeze()
    state.jobs.run("warm-up", warm_up, lambda _: gc.freeze())


def run_window(path: Path | None) -> None:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Earmark")
    application.setDesktopFileName("earmark")
    _start_log()
    window = make_window(QSettings("Earmark", "Earmark"))
    state = window.state
    sys.excepthook = lambda _, error, __: window.show_error(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is on the disk already

    if path:
        open_or_import(state, window, [path])
    QTimer.singleShot(300, lambda: settle_memory(state))
    code = application.exec()
    while not state.jobs.join(1) and state.jobs.is_working(EDITS):
        pass
    state.preferences.sync()
    os._exit(code)  # PortAudio's exit handler would wait for ever on a frozen device


def _start_log() -> None:
    try:
        file = user_log_path("Earmark", False, ensure_exists=True) / "earmark.log"
    except OSError:
        return  # errors then go to stderr
    handler = RotatingFileHandler(file, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
