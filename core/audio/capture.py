"""Sources of live sound: an input device, or a file that is played in real time."""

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

_LATENCY_SECONDS = 0.04  # asked of PortAudio
_READ_WAIT_SECONDS = 0.05
_CLOSE_WAIT_SECONDS = 0.3
_FROZEN_SECONDS = 2.0  # a device that sends nothing for this long counts as lost
_BACKLOG_SECONDS = 60  # new audio is dropped while more than this is waiting to be read
_FILE_BLOCK_SECONDS = 0.02  # real time between the blocks of a file


class InputLost(EarmarkError):
    """Raised when an input device is unplugged, or stops sending audio."""


class Input(Protocol):
    """A source of live sound, which is read block by block."""

    name: str
    rate: int
    channels: int
    overruns: int
    """The number of times that audio was lost because it was not read in time."""
    dropped_seconds: float
    """The length of the lost audio, as far as it is known."""

    def read(self) -> np.ndarray | None:
        """Return the audio that has arrived, shaped (frames, channels), or None at the end of the input.

        It waits only briefly, so the block may be empty.
        """
        ...

    def close(self) -> None: ...


class InputChoice(NamedTuple):
    """The device, number of channels and rate that the operator has asked for."""

    device: str = ""
    """Empty for the system's default."""
    channels: int = 1
    rate: int = 0
    """In Hz, or 0 for the device's native rate."""


class DeviceInput:
    """An `Input` from a sound device. PortAudio's thread only queues blocks, and `read` does all other work.

    Tests pass `open_stream` and `device` to stand in for real hardware.
    """

    def __init__(
        self, choice: InputChoice, open_stream: Callable[..., Any] = Stream, device: Device | None = None
    ) -> None:
        if device is None:
            rescan()  # the device may have been plugged in since the last scan
            device = find_device("input", choice.device)
        self.name = device.name
        self.rate = choice.rate or device.rate
        self.channels = min(choice.channels, device.channels)
        self.overruns = 0
        self.dropped_seconds = 0.0

        self._blocks: queue.SimpleQueue[np.ndarray] = queue.SimpleQueue()
        # Each counter is written by one thread only, so neither needs a lock.
        self._frames_queued = 0
        self._frames_read = 0
        self._closed = False
        self._device_rate = self.rate
        self._resampler: soxr.ResampleStream | None = None
        try:
            self._stream = self._open(open_stream, device)
        except EarmarkError:  # many devices refuse any rate but their own
            self._device_rate = device.rate
            self._resampler = soxr.ResampleStream(device.rate, self.rate, self.channels)
            self._stream = self._open(open_stream, device)
        # Some devices are slow to start, so the first block is given twice as long to arrive.
        self._last_audio_at = time.monotonic() + _FROZEN_SECONDS

    def read(self) -> np.ndarray:
        """Return the audio that has arrived, shaped (frames, channels). Raise `InputLost` if the device has gone."""
        blocks = self._take_queued_blocks()
        if not blocks:
            self._require_working_device()
            return np.empty((0, self.channels), np.float32)
        block = np.nan_to_num(np.concatenate(blocks), posinf=1, neginf=-1)
        self._last_audio_at = time.monotonic()
        self._frames_read += len(block)
        if self._resampler is not None:
            return self._resampler.resample_chunk(block)
        return block

    def close(self) -> None:
        """Close the device on a separate thread, because closing a frozen device blocks for ever."""
        self._closed = True
        closing = threading.Thread(target=self._stream.close, name="closing a device", daemon=True)
        closing.start()
        closing.join(_CLOSE_WAIT_SECONDS)

    def _open(self, open_stream: Callable[..., Any], device: Device) -> Any:
        return open_stream(
            "input",
            device,
            self._is_closed,
            callback=self._queue_block,
            samplerate=self._device_rate,
            channels=self.channels,
            latency=_LATENCY_SECONDS,
        )

    def _is_closed(self) -> bool:
        return self._closed

    def _queue_block(self, block: np.ndarray, frames: int, _time: object, status: Any) -> None:
        """Queue a block, or drop it if the backlog is full. PortAudio calls this on its own thread."""
        backlog_frames = self._frames_queued - self._frames_read
        is_full = backlog_frames > _BACKLOG_SECONDS * self._device_rate
        if status.input_overflow or is_full:
            self.overruns += 1
        if is_full:
            self.dropped_seconds += frames / self._device_rate
        else:
            self._frames_queued += frames
            self._blocks.put(block.copy())

    def _take_queued_blocks(self) -> list[np.ndarray]:
        """Empty the queue and return its blocks, after waiting briefly for the first."""
        blocks = []
        with suppress(queue.Empty):
            blocks.append(self._blocks.get(timeout=_READ_WAIT_SECONDS))
            while True:
                blocks.append(self._blocks.get_nowait())
        return blocks

    def _require_working_device(self) -> None:
        if not self._stream.running:
            raise InputLost(f"The input device '{self.name}' was unplugged or stopped.")
        if time.monotonic() - self._last_audio_at > _FROZEN_SECONDS:
            raise InputLost(f"The input device '{self.name}' has frozen: it sends no audio.")


class FileInput:
    """An `Input` that plays a file in place of a microphone. A `speed` above 1 is faster than real time."""

    def __init__(self, path: Path, speed: float = 1) -> None:
        self.name = readable(path.name)
        with naming(self.name):
            self._file = AudioFile(path)
        self.rate = self._file.rate
        self.channels = self._file.channels
        self.overruns = 0
        self.dropped_seconds = 0.0

        self._frames_per_second = self.rate * speed
        block_frames = min(_FILE_BLOCK_SECONDS * self._frames_per_second, self.rate)  # at most a second of audio
        self._blocks = self._file.blocks(size=round(block_frames))
        self._due_at = time.monotonic()

    def read(self) -> np.ndarray | None:
        """Wait until the next block is due and return it. Return None at the end of the file."""
        with naming(self.name):
            block = next(self._blocks, None)
        if block is not None:
            self._due_at += len(block) / self._frames_per_second
            time.sleep(max(self._due_at - time.monotonic(), 0))
        return block

    def close(self) -> None:
        self._file.close()
