"""The last few seconds of a stream, addressed by frame number since its start."""

import threading

import numpy as np


class History:
    """A ring buffer. One thread writes it; any may read it."""

    def __init__(self, seconds: float, rate: int, channels: int) -> None:
        self.rate, self.frames = rate, 0
        self._ring = np.zeros((round(seconds * rate), channels), np.float32)
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        """The length of the whole stream so far."""
        return self.frames / self.rate

    def push(self, block: np.ndarray) -> None:
        size, kept = len(self._ring), block[-len(self._ring) :]
        with self._lock:
            at = (self.frames + len(block) - len(kept)) % size
            fits = min(len(kept), size - at)
            self._ring[at : at + fits], self._ring[: len(kept) - fits] = kept[:fits], kept[fits:]
            self.frames += len(block)

    def read(self, start: int, stop: int) -> np.ndarray:
        """As much of frames `start` to `stop` as is still held."""
        size = len(self._ring)
        with self._lock:
            start = max(start, self.frames - size, 0)
            count, at = max(min(stop, self.frames) - start, 0), start % size
            return np.concatenate([self._ring[at : at + count], self._ring[: max(at + count - size, 0)]])
