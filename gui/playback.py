"""What is sounding now, for every page."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ..core.audio.clip import Clip
from ..core.audio.devices import find_device
from ..core.audio.player import Player, Voice
from ..core.common.errors import EarmarkError
from ..core.common.progress import Progress
from .jobs import JobRunner

LANE = "sound"
_IDLE_MS = 20_000


class Playback(QObject):
    moved = Signal(object, float)
    """What is playing, as given to `play`, and how far through it is. None when it stops."""
    device_changed = Signal()

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._player = Player()
        self._chosen = ""
        self.voice: Voice | None = None
        self.subject: object = None
        self.loop = False
        self.device = ""
        self.problem = ""
        """Why there is no sound, if there is none."""
        self._ticker = QTimer(self, interval=25)
        self._ticker.timeout.connect(self._tick)
        self._idle = QTimer(self, interval=_IDLE_MS, singleShot=True)
        self._idle.timeout.connect(self.close)

    @property
    def playing(self) -> bool:
        return self.subject is not None

    def use_device(self, name: str = "") -> None:
        """Look for a device, or for the default one, without opening it."""
        self._chosen = name
        self.close()
        self._jobs.run(
            "devices", lambda _: find_device("output", name).name, self._found, self._lost, replace=False
        )

    def play(self, subject: object, load: Callable[[], Sequence[Clip]], track: int = 0, loop: bool = True) -> None:
        """`load` runs off the GUI thread, and gives one clip, or several to switch between."""

        def start(progress: Progress) -> Voice:
            tracks = load()
            progress.check()
            voice = self._player.play(tracks, self._chosen, track, loop and self.loop)
            if progress.cancelled:
                voice.track = None
            return voice

        self.stop()
        self._idle.stop()
        self.subject = subject
        self._jobs.run(LANE, start, self._started, self._failed)

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        if self.voice:
            self.voice.loop = loop

    def stop(self) -> None:
        if self.playing:
            self._jobs.cancel(LANE)
            self._player.stop()
            self._ticker.stop()
            self._idle.start()
            self.voice = self.subject = None
            self.moved.emit(None, 0.0)

    def close(self) -> None:
        self.stop()
        self._idle.stop()
        self._jobs.run(LANE, lambda _: self._player.close())

    def _started(self, voice: Voice) -> None:
        self.voice = voice
        self._ticker.start()
        self._tick()
        if self.problem:
            self._found(self._chosen or "default")

    def _failed(self, error: Exception) -> None:
        self.stop()
        if str(error) != self.problem:  # the status bar says it already
            self._jobs.failed.emit(error)

    def _tick(self) -> None:
        if self.voice is None or self.voice.finished:
            self.stop()
        elif not self._player.is_running:
            self._failed(EarmarkError("Playback stopped: the output device has gone."))
        else:
            self.moved.emit(self.subject, self.voice.fraction)

    def _found(self, name: str) -> None:
        self.device, self.problem = name, ""
        self.device_changed.emit()

    def _lost(self, error: Exception) -> None:
        self.device, self.problem = "", str(error)
        self.device_changed.emit()
