"""Arrays kept in memory up to a size, the least recently used going first."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

import numpy as np


class MemoryCache:
    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._arrays: OrderedDict[Hashable, np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> np.ndarray | None:
        with self._lock:
            array = self._arrays.get(key)
            if array is not None:
                self._arrays.move_to_end(key)
            return array

    def put(self, key: Hashable, array: np.ndarray) -> None:
        array.flags.writeable = False  # every reader shares it
        with self._lock:
            if key not in self._arrays:
                self._arrays[key] = array
                self._room -= array.nbytes
            while self._room < 0:
                self._room += self._arrays.popitem(last=False)[1].nbytes
