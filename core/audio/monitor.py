"""What a level meter and a scrolling plot need to know about an input."""

import math

import numpy as np

from .capture import Input
from .history import History

_CLIPPING = 0.999
_LIT_SECONDS = 2.0
_DEAD_SECONDS = 2.0
_FALL_DB = 30  # a second


class Monitor:
    def __init__(self, source: Input, seconds: float = 12) -> None:
        self.source, self.history = source, History(seconds, source.rate, source.channels)
        self.peak_db = -120.0
        self._clipped_at, self._sounded_at = -math.inf, 0.0

    def push(self, block: np.ndarray) -> None:
        self.history.push(block)
        peak, now = float(np.abs(block).max(initial=0)), self.history.seconds
        self.peak_db = max(20 * math.log10(peak + 1e-6), self.peak_db - _FALL_DB * len(block) / self.source.rate)
        self._clipped_at = now if peak >= _CLIPPING else self._clipped_at
        self._sounded_at = now if peak else self._sounded_at

    @property
    def is_clipping(self) -> bool:
        return self.history.seconds - self._clipped_at < _LIT_SECONDS

    def warnings(self) -> list[str]:
        found = []
        if self.history.seconds - self._sounded_at > _DEAD_SECONDS:
            found.append("The input is all zeros: is it muted, or has the system denied Earmark the microphone?")
        if overruns := self.source.overruns:
            lost = f" ({self.source.dropped_seconds:.1f} s or more)" * bool(self.source.dropped_seconds)
            found.append(f"Audio was dropped in {overruns:,} overrun{'s' * (overruns > 1)}{lost}.")
        return found
