"""The process around the window: its log, its threads and its exit."""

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

from .collector import collect_on_this_thread
from .importing import open_or_import
from .state import State
from .theme import theme
from .window import Window

# A busy worker hands the GIL to the window and the audio callback after this long; the default is 5 ms.
_SWITCH_INTERVAL_SECONDS = 0.0002
_WARM_UP_DELAY_MS = 300  # lets the window draw itself first
_MAX_LOG_BYTES = 2**20


def make_window(preferences: QSettings) -> Window:
    """Build and show the main window. A QApplication must already exist."""
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    QApplication.setWindowIcon(QIcon(str(files("earmark.resources") / "icon.svg")))
    theme.choose(str(preferences.value("theme", "System")))
    with theme.suspended():
        window = Window(State(preferences))
    collect_on_this_thread(window)
    window.show()
    window.state.playback.use_device(str(preferences.value("output", "")))
    return window


def run_window(path: Path | None) -> None:
    """Run the window until it closes, and then end the process. `path`, if given, is opened or imported."""
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Earmark")
    application.setDesktopFileName("earmark")
    _start_log()
    window = make_window(QSettings("Earmark", "Earmark"))
    state = window.state
    sys.excepthook = lambda _type, error, _traceback: window.show_error(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C may end it at once: every edit is on the disk already

    if path:
        open_or_import(state, window, [path])
    QTimer.singleShot(_WARM_UP_DELAY_MS, window.warm_up)
    exit_code = application.exec()
    _wait_for_jobs(state)
    state.preferences.sync()
    os._exit(exit_code)  # PortAudio's exit handler would wait for ever on a frozen device


def _wait_for_jobs(state: State) -> None:
    """Give all jobs a second to end, and go on waiting for as long as edits are still being written."""
    while True:
        all_ended = state.jobs.join(seconds=1)
        if all_ended or not state.is_saving:
            return


def _start_log() -> None:
    """Send log messages to a file in the user's log folder."""
    try:
        file = user_log_path("Earmark", appauthor=False, ensure_exists=True) / "earmark.log"
    except OSError:
        return  # errors then go to stderr
    handler = RotatingFileHandler(file, maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
