"""Sound devices through PortAudio. Any call here can block, so none belongs on a GUI thread."""

from collections.abc import Iterator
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


def list_devices(direction: Direction) -> list[Device]:
    """The system's default comes first."""
    library = portaudio()
    hosts, default = library.query_hostapis(), library.default.device[direction]
    devices = [
        Device(
            info["name"] + f" ({hosts[info['hostapi']]['name']})" * (info["hostapi"] != library.default.hostapi),
            info["index"],
            info[f"max_{direction}_channels"],
            int(info["default_samplerate"]),
        )
        for info in library.query_devices()
    ]
    return sorted((device for device in devices if device.channels), key=lambda device: device.number != default)


def find_device(direction: Direction, name: str = "") -> Device:
    """The device of this name, or the default one."""
    for device in list_devices(direction):
        if name in ("", device.name):
            return device
    if name:
        raise EarmarkError(f"The {direction} device '{name}' is not connected.")
    raise EarmarkError(f"No sound: this computer has no {direction} device.")
