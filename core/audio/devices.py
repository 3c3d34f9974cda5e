"""Sound devices through PortAudio. Any call here can block, so none belongs on a GUI thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from ..common.errors import EarmarkError

Direction = Literal["input", "output"]

_portaudio_lock = threading.RLock()
_open_streams: set["Stream"] = set()


class Device(NamedTuple):
    """The input side or the output side of a sound device."""

    name: str
    number: int
    """PortAudio's index for the device, which may change at a `rescan`."""
    channels: int
    rate: int
    """Its native rate in Hz."""


def portaudio() -> Any:
    """Return the sounddevice module. It is imported only when needed, because importing it scans the devices."""
    try:
        import sounddevice
    except OSError as error:
        raise EarmarkError("No sound: the PortAudio library is not installed (Debian: libportaudio2).") from error
    except Exception as error:  # its PortAudioError cannot be named when the import itself fails
        raise EarmarkError(f"No sound: PortAudio did not start ({error}).") from error
    return sounddevice


@contextmanager
def device_errors(name: str) -> Iterator[None]:
    """Turn a PortAudio error raised in the block into an `EarmarkError` that names the device."""
    try:
        yield
    except portaudio().PortAudioError as error:
        raise EarmarkError(f"The sound device '{name}' failed: {error.args[0]}") from error


class Stream:
    """A running float32 PortAudio stream. `options` are passed to sounddevice.

    `rescan` has to close every stream, so it first calls `is_idle` to ask whether the owner can spare this one.
    """

    def __init__(self, direction: Direction, device: Device, is_idle: Callable[[], bool], **options: Any) -> None:
        self.is_idle = is_idle
        self.running = True
        """False once the stream is closed or its device has gone. PortAudio raises no error for a lost device."""
        self._close_lock = threading.Lock()
        with _portaudio_lock, device_errors(device.name):
            stream_type = portaudio().InputStream if direction == "input" else portaudio().OutputStream
            self._stream = stream_type(
                device=device.number,
                dtype="float32",
                dither_off=True,
                finished_callback=self._mark_stopped,
                **options,
            )
            _open_streams.add(self)
            try:
                self._stream.start()
            except BaseException:
                self.close()
                raise
            self.latency: float = self._stream.latency

    def close(self) -> None:
        """Close the stream. If the device is frozen, this blocks until it responds again."""
        self.running = False
        with self._close_lock:
            self._stream.close(ignore_errors=True)
            _open_streams.discard(self)

    def _mark_stopped(self) -> None:
        self.running = False


def rescan() -> None:
    """Restart PortAudio, which lists devices only when it starts. Do nothing if any stream is in use."""
    with _portaudio_lock, device_errors("any"):
        # The set is copied because closing a stream, on any thread, removes it.
        if not all(stream.is_idle() for stream in list(_open_streams)):
            return
        for stream in list(_open_streams):
            stream.close()
        # sounddevice has no public way to restart PortAudio.
        portaudio()._terminate()
        portaudio()._initialize()


def list_devices(direction: Direction) -> list[Device]:
    """Return the input or output devices, with the system's default first."""
    sounddevice = portaudio()
    with _portaudio_lock, device_errors("any"):
        host_apis = sounddevice.query_hostapis()
        default_number = sounddevice.default.device[direction]
        descriptions = sounddevice.query_devices()

    devices = []
    for description in descriptions:
        channels = description[f"max_{direction}_channels"]
        if channels == 0:
            continue
        name = description["name"]
        host_api = description["hostapi"]
        if host_api != sounddevice.default.hostapi:  # one device may be listed under several host APIs
            name += f" ({host_apis[host_api]['name']})"
        device = Device(name, description["index"], channels, rate=int(description["default_samplerate"]))
        if device.number == default_number:
            devices.insert(0, device)
        else:
            devices.append(device)
    return devices


def find_device(direction: Direction, name: str = "") -> Device:
    """Return the device of this name, or the default if the name is empty. Rescan once if it is not listed."""
    device = _listed_device(direction, name)
    if device is None:
        rescan()
        device = _listed_device(direction, name)
    if device is not None:
        return device
    if name:
        raise EarmarkError(f"The {direction} device '{name}' is not connected.")
    raise EarmarkError(f"No sound: this computer has no {direction} device.")


def _listed_device(direction: Direction, name: str) -> Device | None:
    for device in list_devices(direction):
        if not name or device.name == name:
            return device
    return None
