"""What a level meter and a scrolling plot need to know about an input."""

import math

import numpy as np

from ..common.words import counted
from .capture import Input
from .history import History

_CLIPPING_AMPLITUDE = 0.999
_CLIPPING_HOLD_SECONDS = 2.0  # how long the clipping light stays on
_MUTED_SECONDS = 2.0  # an input that is all zeros for this long gets a warning
_METER_FALL_DB_PER_SECOND = 30
_FLOOR_AMPLITUDE = 1e-6  # keeps the level of silence finite
_FLOOR_DB = 20 * math.log10(_FLOOR_AMPLITUDE)


class Monitor:
    """Keeps an input's last `seconds` of audio and its peak level, and notices clipping, muting and lost audio."""

    def __init__(self, source: Input, seconds: float = 12) -> None:
        self.source = source
        self.history = History(seconds, source.rate, source.channels)
        self.peak_db = _FLOOR_DB
        """The meter's reading in dBFS, which rises at once and falls slowly."""
        # Both times are in seconds since the stream began.
        self._last_clipped_at = -math.inf
        self._last_nonzero_at = 0.0

    def push(self, block: np.ndarray) -> None:
        """Take in the next block of the input, shaped (frames, channels)."""
        self.history.push(block)
        peak = float(np.abs(block).max(initial=0))
        block_db = 20 * math.log10(peak + _FLOOR_AMPLITUDE)
        fall_db = _METER_FALL_DB_PER_SECOND * len(block) / self.source.rate
        self.peak_db = max(block_db, self.peak_db - fall_db)
        if peak >= _CLIPPING_AMPLITUDE:
            self._last_clipped_at = self.history.seconds
        if peak != 0:
            self._last_nonzero_at = self.history.seconds

    @property
    def is_clipping(self) -> bool:
        """Whether the input has reached full scale recently."""
        return self.history.seconds - self._last_clipped_at < _CLIPPING_HOLD_SECONDS

    def warnings(self) -> list[str]:
        """Return a sentence for each problem with the input that the operator should know about."""
        messages = []
        if self.history.seconds - self._last_nonzero_at > _MUTED_SECONDS:
            messages.append(
                "The input is all zeros: is it muted, or has the system denied Earmark the microphone?"
            )
        if self.source.overruns:
            message = f"Audio was dropped in {counted(self.source.overruns, 'overrun')}"
            if self.source.dropped_seconds:
                message += f" ({self.source.dropped_seconds:.1f} s or more)"
            messages.append(f"{message}.")
        return messages
