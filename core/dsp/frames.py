"""Cutting a signal into frames, and trimming the silent ones from its ends."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WindowName = Literal["hamming", "hann", "blackman", "rectangular"]
_WINDOWS = {"hamming": np.hamming, "hann": np.hanning, "blackman": np.blackman, "rectangular": np.ones}


def window(name: WindowName, length: int) -> np.ndarray:
    return _WINDOWS[name](length)


def frame_count(samples: int, length: int, hop: int) -> int:
    """Enough frames to cover every sample; at least one."""
    return 1 + max(0, -(-(samples - length) // hop))


def cut_frames(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """A read-only view of shape (frames, length). Zeros complete the last frame."""
    missing = (frame_count(len(samples), length, hop) - 1) * hop + length - len(samples)
    return sliding_window_view(np.pad(samples, (0, missing)) if missing else samples, length)[::hop]


def sounding_span(energies: np.ndarray, below_peak_db: float) -> slice:
    """From the first to the last frame that is within `below_peak_db` of the strongest."""
    loud = np.flatnonzero(energies >= energies.max() * 10 ** (-below_peak_db / 10))
    return slice(int(loud[0]), int(loud[-1]) + 1)
