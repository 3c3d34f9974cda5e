"""Sound devices through PortAudio. Any call here can block, so none belongs on a GUI thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from ..common.errors import EarmarkError

Direction = Literal["input", "output"]


class Device(NamedTuple):
    name: str
    number: int
    channels: int
    rate: int
    """Its native rate."""


def portaudio() -> Any:
    """The sounddevice module. Importing it scans the devices, so that waits until sound is wanted."""
    try:
        import sounddevice
    except OSError as error:
        raise EarmarkError("No sound: the PortAudio library is not installed (Debian: libportaudio2).") from error
    except Exception as error:  # its PortAudioError cannot be named when the import itself fails
        raise EarmarkError(f"No sound: PortAudio did not start ({error}).") from error
    return sounddevice


@contextmanager
def device_errors(name: str) -> Iterator[None]:
    try:
        yield
    except portaudio().PortAudioError as error:
        raise EarmarkError(f"The sound device '{name}' failed: {error.args[0]}") from error


class Stream:
    """An open PortAudio stream, known to `rescan` so that it is never pulled from under its owner."""

    def __init__(self, direction: Direction, device: Device, is_idle: Callable[[], bool], **options: Any) -> None:
        self.is_idle, self.running = is_idle, True
        """`running` turns false when the device goes; PortAudio raises nothing then."""
        with _lock, device_errors(device.name):
            kind = portaudio().InputStream if direction == "input" else portaudio().OutputStream
            self._stream = kind(
                device=device.number, dtype="float32", dither_off=True, finished_callback=self._ended, **options
            )
            _open.add(self)
            self._closing = threading.Lock()
            try:
                self._stream.start()
            except BaseException:
                self.close()
                raise
            self.latency: float = self._stream.latency

    def _ended(self) -> None:
        self.running = False

    def close(self) -> None:
        """On a frozen device this blocks until it thaws."""
        self.running = False
        with self._closing:
            self._stream.close(ignore_errors=True)
            _open.discard(self)


_lock = threading.RLock()
_open: set[Stream] = set()


def rescan() -> None:
    """Look for devices again, unless a stream is in use. PortAudio lists them only when it starts."""
    with _lock, device_errors("any"):
        if all(stream.is_idle() for stream in list(_open)):
            for stream in list(_open):
                stream.close()
            portaudio()._terminate()
            portaudio()._initialize()


def list_devices(direction: Direction) -> list[Device]:
    """The system's default comes first."""
    library = portaudio()
    with _lock, device_errors("any"):
        hosts, default, infos = (
            library.query_hostapis(),
            library.default.device[direction],
            library.query_devices(),
        )
    devices = [
        Device(
            info["name"] + f" ({hosts[info['hostapi']]['name']})" * (info["hostapi"] != library.default.hostapi),
            info["index"],
            info[f"max_{direction}_channels"],
            int(info["default_samplerate"]),
        )
        for info in infos
    ]
    return sorted((device for device in devices if device.channels), key=lambda device: device.number != default)


def find_device(direction: Direction, name: str = "") -> Device:
    """The device of this name, or the default one."""
    for look_again in (False, True):
        if look_again:
            rescan()
        for device in list_devices(direction):
            if name in ("", device.name):
                return device
    if name:
        raise EarmarkError(f"The {direction} device '{name}' is not connected.")
    raise EarmarkError(f"No sound: this computer has no {direction} device.")
