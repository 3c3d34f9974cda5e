"""The last few seconds of a stream, addressed by frame number since its start."""

import threading

import numpy as np


class History:
    """A ring buffer that holds the last `seconds` of a stream. One thread writes it, and any may read it."""

    def __init__(self, seconds: float, rate: int, channels: int) -> None:
        self.rate = rate
        self.frames = 0
        """The number of frames pushed so far, including those that are no longer held."""
        self._ring = np.zeros((round(seconds * rate), channels), np.float32)
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        """The length of the whole stream so far."""
        return self.frames / self.rate

    def push(self, block: np.ndarray) -> None:
        """Append a block shaped (frames, channels), overwriting the oldest frames."""
        capacity = len(self._ring)
        kept = block[-capacity:]
        skipped = len(block) - len(kept)
        with self._lock:
            offset = (self.frames + skipped) % capacity
            before_wrap = min(len(kept), capacity - offset)
            after_wrap = len(kept) - before_wrap
            self._ring[offset : offset + before_wrap] = kept[:before_wrap]
            self._ring[:after_wrap] = kept[before_wrap:]
            self.frames += len(block)

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return a copy of as much of frames `start` to `stop` as is held, shaped (frames, channels)."""
        capacity = len(self._ring)
        with self._lock:
            oldest_held = max(self.frames - capacity, 0)
            start = max(start, oldest_held)
            stop = min(stop, self.frames)
            count = max(stop - start, 0)
            offset = start % capacity
            after_wrap = max(offset + count - capacity, 0)
            return np.concatenate([self._ring[offset : offset + count], self._ring[:after_wrap]])
