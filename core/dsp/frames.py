"""Cutting a signal into frames, and trimming the silent ones from its ends."""

import math
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WindowName = Literal["hamming", "hann", "blackman", "rectangular"]
_WINDOWS = {"hamming": np.hamming, "hann": np.hanning, "blackman": np.blackman, "rectangular": np.ones}


def window(name: WindowName, length: int) -> np.ndarray:
    """Return the symmetric window of this name, shaped (length,)."""
    return _WINDOWS[name](length)


def frame_count(samples: int, length: int, hop: int) -> int:
    """Return how many frames of `length`, `hop` apart, cover every sample. There is at least one."""
    return 1 + max(0, math.ceil((samples - length) / hop))


def cut_frames(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """Return the frames as a read-only view, shaped (frames, length). Zeros complete the last frame."""
    covered = (frame_count(len(samples), length, hop) - 1) * hop + length
    if covered != len(samples):
        samples = np.pad(samples, (0, covered - len(samples)))
    return sliding_window_view(samples, length)[::hop]


def sounding_span(energies: np.ndarray, below_peak_db: float) -> slice:
    """Return the frames from the first to the last whose energy is within `below_peak_db` of the greatest."""
    threshold = energies.max() * 10 ** (-below_peak_db / 10)
    loud = np.flatnonzero(energies >= threshold)
    return slice(int(loud[0]), int(loud[-1]) + 1)
