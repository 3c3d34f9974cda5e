"""A cache of arrays in memory, limited by their total size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

import numpy as np


class MemoryCache:
    """Holds up to `most_bytes` of arrays, and drops the least recently used first. Any thread may use it."""

    def __init__(self, most_bytes: int) -> None:
        self._free_bytes = most_bytes
        self._arrays: OrderedDict[Hashable, np.ndarray] = OrderedDict()  # least recently used first
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> np.ndarray | None:
        """Return the array stored under `key`, or None if there is none."""
        with self._lock:
            array = self._arrays.get(key)
            if array is not None:
                self._arrays.move_to_end(key)
            return array

    def put(self, key: Hashable, array: np.ndarray) -> None:
        """Store the array, unless `key` already has one. It is made read-only, because every reader shares it."""
        array.flags.writeable = False
        with self._lock:
            if key not in self._arrays:
                self._arrays[key] = array
                self._free_bytes -= array.nbytes
            while self._free_bytes < 0:
                _, dropped = self._arrays.popitem(last=False)
                self._free_bytes += dropped.nbytes
