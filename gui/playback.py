"""The sound output that all pages share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ..core.audio.clip import Clip
from ..core.audio.devices import find_device
from ..core.audio.player import Player, Voice
from ..core.common.errors import EarmarkError
from ..core.common.progress import Progress
from .jobs import JobRunner, Lane

_POSITION_INTERVAL_MS = 25  # how often `moved` is emitted
_IDLE_MS = 20_000  # the output device is closed after this long without playing


class Playback(QObject):
    """Plays one sound at a time. The device is opened and closed in jobs, because those calls can block."""

    moved = Signal(object, float)
    """Carries the subject that was given to `play` and the fraction played so far, or (None, 0) on stopping."""
    device_changed = Signal()

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._lane = Lane(jobs, "sound", outlives_project=True)
        self.device_lane = Lane(jobs, "devices", outlives_project=True)
        """For listing and finding devices, which PortAudio must do on one thread at a time."""
        self._player = Player()
        self._chosen_device = ""
        self.voice: Voice | None = None
        self.subject: object = None
        """Identifies what is playing or loading. It is None when nothing is."""
        self.loop = False
        self.device = ""
        """The name of the output device that was found."""
        self.problem = ""
        """Why no output device can be used. It is empty if one can."""
        self._position_timer = QTimer(self, interval=_POSITION_INTERVAL_MS)
        self._position_timer.timeout.connect(self._report_position)
        self._idle_timer = QTimer(self, interval=_IDLE_MS, singleShot=True)
        self._idle_timer.timeout.connect(self.close)

    @property
    def playing(self) -> bool:
        return self.subject is not None

    def use_device(self, name: str = "") -> None:
        """Choose an output device, or the default one, and check that it exists without opening it."""
        self._chosen_device = name
        self.close()
        self.device_lane.run(
            lambda _: find_device("output", name).name,
            self._device_found,
            failed=self._device_missing,
            replace=False,
        )

    def play(self, subject: object, load: Callable[[], Sequence[Clip]], track: int = 0, loop: bool = True) -> None:
        """Stop what is playing, and play the clips that `load` returns.

        `load` runs off the GUI thread. It returns one clip, or several to switch between, of which number
        `track` is heard first. `subject` is passed on in `moved`. If `loop` is false, the sound plays once
        even when looping is turned on.
        """

        def start(progress: Progress) -> Voice:
            tracks = load()
            progress.check()
            voice = self._player.play(tracks, self._chosen_device, track, loop and self.loop)
            if progress.cancelled:
                voice.track = None  # `stop` was called while the device was opening
            return voice

        self.stop()
        self._idle_timer.stop()
        self.subject = subject
        self._lane.run(start, self._started, self._failed)

    def set_loop(self, loop: bool) -> None:
        """Turn looping on or off, for the present sound and for later ones."""
        self.loop = loop
        if self.voice:
            self.voice.loop = loop

    def stop(self) -> None:
        """Stop playing. The device stays open for a while."""
        if not self.playing:
            return
        self._lane.cancel()
        self._player.stop()
        self._position_timer.stop()
        self._idle_timer.start()
        self.voice = None
        self.subject = None
        self.moved.emit(None, 0.0)

    def close(self) -> None:
        """Stop playing and release the device. The next `play` opens it again."""
        self.stop()
        self._idle_timer.stop()
        self._lane.run(lambda _: self._player.close())

    def _started(self, voice: Voice) -> None:
        self.voice = voice
        self._position_timer.start()
        self._report_position()
        if self.problem:  # the device that was missing has come back
            self._device_found(self._chosen_device or "default")

    def _failed(self, error: Exception) -> None:
        self.stop()
        already_in_status_bar = str(error) == self.problem
        if not already_in_status_bar:
            self._jobs.failed.emit(error)

    def _report_position(self) -> None:
        """Emit `moved`, or stop if the sound has ended or the device has gone."""
        if self.voice is None or self.voice.finished:
            self.stop()
        elif not self._player.is_running:
            self._failed(EarmarkError("Playback stopped: the output device has gone."))
        else:
            self.moved.emit(self.subject, self.voice.fraction)

    def _device_found(self, name: str) -> None:
        self.device = name
        self.problem = ""
        self.device_changed.emit()

    def _device_missing(self, error: Exception) -> None:
        self.device = ""
        self.problem = str(error)
        self.device_changed.emit()
