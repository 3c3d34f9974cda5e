"""How far each moment of a stream stands out from its background. The event detector thresholds this."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from .background import NO_POWER_DB, SMOOTHED_FRAMES, BackgroundTracker
from .spectra import hann, mel_edges

_BANDS = 32  # at most: bands that fall within one FFT bin are merged
_WINDOW_SECONDS = 0.02  # rounded to a power of two of samples
_SHORTEST_WINDOW = 64  # samples
_LONGEST_WINDOW = 1024  # samples
_TOP_SHARE_OF_RATE = 0.47  # the default upper edge, a little below the Nyquist frequency
_HIGHEST_AUDIO_RATE = 48_000  # Hz; a higher rate is taken to be meant for ultrasound
_AUDIO_TOP_HZ = 16_000  # above this, lossy files flicker on and off
_KNEE_SHARE_OF_RATE = 1 / 64  # bands are evenly spaced below this frequency, and in even ratios above it
_PRIMING_SECONDS = 3.0  # heard before anything is decided, so that a sound at the very start is no background
_LONG_SILENT_START_SECONDS = 0.5  # after more digital silence than this, silence may itself be the background
_CHUNK_FRAMES = 512  # transformed at a time; more would leave the processor's cache


class Activity(NamedTuple):
    """Two measures of a stretch of a stream, each shaped (frames,)."""

    contrast: np.ndarray
    """The dB by which the bands exceed their background's usual range, as an RMS over all bands."""
    level: np.ndarray
    """The power that is not background, in dB and unsmoothed."""


class ActivityMeter:
    """Measures a stream's activity block by block, between `low` and `high` Hz (0 chooses the default).

    Frame n is centred on sample n · hop. The results do not depend on the sizes of the blocks.
    """

    def __init__(self, rate: int, low: float = 0, high: float = 0) -> None:
        nearest_power_of_two = 2 ** round(np.log2(_WINDOW_SECONDS * rate))
        self.window = int(np.clip(nearest_power_of_two, _SHORTEST_WINDOW, _LONGEST_WINDOW))
        self.hop = self.window // 2
        self.frame_seconds = self.hop / rate
        self._edges = _band_edges(rate, self.window, low, high)
        self._bands = len(self._edges) - 1
        self._background = BackgroundTracker(self._bands, self.frame_seconds)
        # Samples that later frames still need, shaped (channels, samples). None before the first sample.
        self._pending_samples: np.ndarray | None = None
        # Band powers that wait for the first estimate of the background. None once it has been made.
        self._held_powers: np.ndarray | None = np.empty((0, self._bands))
        self._silent_start_seconds = 0.0

    def push(self, frames: np.ndarray, last: bool = False) -> Activity:
        """Take the next block, shaped (samples, channels), and return the activity of the frames now measured.

        The channels' powers add, so none can cancel another. The first seconds of sound are held back until
        the background has been estimated from them. `last` ends the stream, and returns all that remains.
        """
        powers = self._band_powers(frames, last)
        silent_frames = 0
        if self._held_powers is not None:
            powers = np.concatenate([self._held_powers, powers])
            silent_frames = _count_leading_silence(powers)  # many devices and files start with zeros
            self._silent_start_seconds += silent_frames * self.frame_seconds
            powers = self._hold_until_primed(powers[silent_frames:], last)
        count = silent_frames + len(powers)
        contrast = np.zeros(count)
        level = np.full(count, NO_POWER_DB)
        self._background.track(powers, contrast[silent_frames:], level[silent_frames:])
        return Activity(contrast, level)

    def _hold_until_primed(self, powers: np.ndarray, last: bool) -> np.ndarray:
        """Prime the background and return `powers`; or, if they are too few, hold them and return no frames."""
        needed = round(_PRIMING_SECONDS / self.frame_seconds)
        silent_frames = np.count_nonzero(powers[:needed].sum(axis=1) == 0)
        if self._silent_start_seconds > _LONG_SILENT_START_SECONDS and silent_frames >= SMOOTHED_FRAMES:
            # A sound between two digital silences has silence for its background.
            self._background.prime(np.zeros((SMOOTHED_FRAMES, self._bands)))
        elif len(powers) >= needed or last:
            self._background.prime(powers[:needed])
        else:
            self._held_powers = powers
            return powers[:0]
        self._held_powers = None
        return powers

    def _band_powers(self, block: np.ndarray, last: bool) -> np.ndarray:
        """Return the band powers of the frames that this block completes, shaped (frames, bands)."""
        if self._pending_samples is None:
            if len(block) == 0:
                return np.empty((0, self._bands))
            # The first frame is padded with the first sample, because zeros would make a DC offset click.
            self._pending_samples = np.repeat(block[:1].T, self.hop, axis=1)
        samples = np.concatenate([self._pending_samples, block.T], axis=1, dtype=np.float32)
        if last:
            samples = np.pad(samples, ((0, 0), (0, self.hop)), "reflect")
        count = max(samples.shape[1] // self.hop - 1, 0)
        self._pending_samples = samples[:, count * self.hop :]
        powers = np.zeros((count, self._bands))
        for channel in samples:
            for first in range(0, count, _CHUNK_FRAMES):
                chunk = slice(first, first + _CHUNK_FRAMES)
                frames = sliding_window_view(channel, self.window)[:: self.hop]
                spectra = np.asarray(fft.rfft(frames[chunk] * hann(self.window), overwrite_x=True))
                _add_band_powers(spectra.view(np.float32), self._edges, powers[chunk])
        return powers


def _band_edges(rate: int, window: int, low: float, high: float) -> np.ndarray:
    """Return the FFT bins that bound one or more mel bands from `low` to `high` Hz, shaped (bands + 1,)."""
    bin_hz = rate / window
    if high:
        high = min(high, rate / 2)
    elif rate <= _HIGHEST_AUDIO_RATE:
        high = min(_TOP_SHARE_OF_RATE * rate, _AUDIO_TOP_HZ)
    else:
        high = _TOP_SHARE_OF_RATE * rate
    low = min(max(low, bin_hz), high)
    edges_hz = mel_edges(low, high, _BANDS + 1, knee=_KNEE_SHARE_OF_RATE * rate)
    edges = np.unique(np.rint(edges_hz / bin_hz).astype(np.int64))
    if len(edges) == 1:
        return np.array([edges[0], edges[0] + 1])
    return edges


def _count_leading_silence(powers: np.ndarray) -> int:
    """Count the frames of digital silence at the start of `powers`, which is shaped (frames, bands)."""
    sounding = np.flatnonzero(powers.sum(axis=1) > 0)
    return int(sounding[0]) if len(sounding) else len(powers)


@njit(nogil=True, cache=True, fastmath=True)
def _add_band_powers(spectra: np.ndarray, edges: np.ndarray, powers: np.ndarray) -> None:
    """Add Σ|X(k)|² over each band's bins, edges[band] ≤ k < edges[band + 1], to `powers`.

    spectra: (frames, 2 · bins), real and imaginary parts interleaved.
    edges: (bands + 1,).
    powers: (frames, bands), added to.
    """
    for frame in range(len(spectra)):
        for band in range(len(edges) - 1):
            parts = spectra[frame, 2 * edges[band] : 2 * edges[band + 1]]
            total = np.float32(0)
            for index in range(len(parts)):
                total += parts[index] * parts[index]
            powers[frame, band] += total
