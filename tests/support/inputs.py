"""Inputs that need no device."""

import time

import numpy as np


class ArrayInput:
    """Gives its samples in blocks, as fast as they are read or at `speed` times real time."""

    name, overruns, dropped_seconds = "array", 0, 0.0

    def __init__(self, samples, rate=16_000, block=800, speed=np.inf):
        frames = np.asarray(samples, np.float32).reshape(len(samples), -1)
        self.rate, self.channels, self._pause = rate, frames.shape[1], block / rate / speed
        self._blocks = (frames[first : first + block] for first in range(0, len(frames), block))

    def read(self):
        time.sleep(self._pause)
        return next(self._blocks, None)

    def close(self):
        self._blocks.close()
