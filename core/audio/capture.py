"""Sound as it arrives: from a device, or from a file played in real time."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import soxr

from ..common.errors import EarmarkError, naming
from ..common.files import readable
from .devices import Device, Stream, find_device, rescan
from .reader import AudioFile

_WAIT_SECONDS = 0.05
_FROZEN_SECONDS = 2.0
_BACKLOG_SECONDS = 60


class InputLost(EarmarkError):
    """The device was unplugged, or stopped sending."""


class Input(Protocol):
    name: str
    rate: int
    channels: int
    overruns: int
    """How often audio was lost because it was not collected in time."""
    dropped_seconds: float
    """How much, where that is known."""

    def read(self) -> np.ndarray | None:
        """What has arrived, as (frames, channels), after a brief wait at most. None is the end."""
        ...

    def close(self) -> None: ...


class InputChoice(NamedTuple):
    device: str = ""
    """Empty for the system's default."""
    channels: int = 1
    rate: int = 0
    """0 for the device's own."""


class DeviceInput:
    """The audio thread only queues blocks. Time is counted in samples."""

    def __init__(
        self, choice: InputChoice, open_stream: Callable[..., Any] = Stream, device: Device | None = None
    ) -> None:
        if device is None:
            rescan()  # it may have been plugged in, or back in, since the last look
            device = find_device("input", choice.device)
        self.name, self.rate = device.name, choice.rate or device.rate
        self.channels = min(choice.channels, device.channels)
        self.overruns, self.dropped_seconds = 0, 0.0
        self._blocks: queue.SimpleQueue[np.ndarray] = queue.SimpleQueue()
        self._queued = self._taken = 0
        self._resampler, self._device_rate, self._closed = None, self.rate, False

        def opened() -> Any:
            options = {"samplerate": self._device_rate, "channels": self.channels, "latency": 0.04}
            return open_stream("input", device, lambda: self._closed, callback=self._arrived, **options)

        try:
            self._stream = opened()
        except EarmarkError:  # many devices refuse any rate but their own
            self._device_rate = device.rate
            self._resampler = soxr.ResampleStream(device.rate, self.rate, self.channels)
            self._stream = opened()
        self._heard_at = time.monotonic() + _FROZEN_SECONDS  # some devices are slow to start

    def _arrived(self, block: np.ndarray, frames: int, _: object, status: Any) -> None:
        full = self._queued - self._taken > _BACKLOG_SECONDS * self._device_rate
        self.overruns += bool(status.input_overflow or full)
        if full:
            self.dropped_seconds += frames / self._device_rate
        else:
            self._queued += frames
            self._blocks.put(block.copy())

    def read(self) -> np.ndarray:
        blocks = []
        with suppress(queue.Empty):
            blocks.append(self._blocks.get(timeout=_WAIT_SECONDS))
            while True:
                blocks.append(self._blocks.get_nowait())
        if not blocks:
            if not self._stream.running:
                raise InputLost(f"The input device '{self.name}' was unplugged or stopped.")
            if time.monotonic() - self._heard_at > _FROZEN_SECONDS:
                raise InputLost(f"The input device '{self.name}' has frozen: it sends no audio.")
            return np.empty((0, self.channels), np.float32)
        block, self._heard_at = np.nan_to_num(np.concatenate(blocks), posinf=1, neginf=-1), time.monotonic()
        self._taken += len(block)
        return self._resampler.resample_chunk(block) if self._resampler else block

    def close(self) -> None:
        """A frozen device would block for ever, so it is left to a thread of its own."""
        self._closed = True
        closing = threading.Thread(target=self._stream.close, name="closing a device", daemon=True)
        closing.start()
        closing.join(0.3)


class FileInput:
    """A file in place of a microphone. A `speed` above 1 feeds it faster than real time."""

    def __init__(self, path: Path, speed: float = 1) -> None:
        self.name, self.overruns, self.dropped_seconds = readable(path.name), 0, 0.0
        with naming(self.name):
            self._file = AudioFile(path)
        self.rate, self.channels, self._pace = self._file.rate, self._file.channels, self._file.rate * speed
        self._blocks = self._file.blocks(size=round(min(0.02 * self._pace, self.rate)))
        self._due = time.monotonic()

    def read(self) -> np.ndarray | None:
        with naming(self.name):
            block = next(self._blocks, None)
        if block is not None:
            self._due += len(block) / self._pace
            time.sleep(max(self._due - time.monotonic(), 0))
        return block

    def close(self) -> None:
        self._file.__exit__()
