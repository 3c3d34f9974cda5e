"""How far each moment of a stream stands out from its background. The event detector thresholds this."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from .spectra import hann, mel_edges

_BANDS = 32
_SMOOTHED = 4  # frames averaged
_PRIMING_SECONDS = 3.0  # heard before anything is decided, so that a sound at the very start is no background
_STEADY_SECONDS = 8  # what lasts this long has become background
_FLOOR_DB = -140.0
_CHUNK = 512  # frames; more would leave the processor's cache


class Activity(NamedTuple):
    """One value for each frame."""

    contrast: np.ndarray
    """dB by which the bands exceed their background's usual range, as an RMS over all bands."""
    level: np.ndarray
    """dB of the power that is not background, unsmoothed."""


class ActivityMeter:
    """Frame n is centred on sample n · hop. What it gives does not depend on the sizes of the blocks."""

    def __init__(self, rate: int, low: float = 0, high: float = 0) -> None:
        self.window = int(np.clip(2 ** round(np.log2(0.02 * rate)), 64, 1024))
        self.hop = self.window // 2
        self.frame_seconds = self.hop / rate
        step = rate / self.window
        audible = 16_000 if rate <= 48_000 else rate  # above this, lossy files flicker on and off
        high = min(high, rate / 2) if high else min(0.47 * rate, audible)
        low = min(max(low, step), high)
        edges = np.unique(np.rint(mel_edges(low, high, _BANDS + 1, rate / 64) / step).astype(np.int64))
        self._edges = edges if len(edges) > 1 else np.array([edges[0], edges[0] + 1])
        self._unframed: np.ndarray | None = None
        bands = len(self._edges) - 1
        self._unprimed: np.ndarray | None = np.empty((0, bands))
        self._silent_start = 0.0
        self._background = np.zeros((2, bands))
        self._recent = np.zeros((_SMOOTHED, bands))
        self._minima = np.full((_STEADY_SECONDS + 1, bands), _FLOOR_DB)
        self._counters = np.zeros(3, np.int64)

    def push(self, frames: np.ndarray, last: bool = False) -> Activity:
        """`frames` is shaped (frames, channels). The channels' powers add, so none can cancel another."""
        powers, silent = self._powers(frames, last), 0
        if self._unprimed is not None:
            powers = np.concatenate([self._unprimed, powers])
            silent = int(np.r_[powers.sum(axis=1) > 0, True].argmax())  # many devices and files start with zeros
            self._silent_start += silent * self.frame_seconds
            self._unprimed = powers = powers[silent:]
            if (heard := self._priming_frames(powers, last)) is None:
                powers = powers[:0]
            else:
                self._unprimed = None
                self._prime(heard)
        activity = Activity(np.zeros(silent + len(powers)), np.full(silent + len(powers), -300.0))
        state = self._background, self._recent, self._minima, self._counters
        _track(powers, self.frame_seconds, *state, activity.contrast[silent:], activity.level[silent:])
        return activity

    def _priming_frames(self, powers: np.ndarray, last: bool) -> np.ndarray | None:
        """The frames that show the background, or None until they have come."""
        needed = round(_PRIMING_SECONDS / self.frame_seconds)
        zeros = powers[:needed].sum(axis=1) == 0
        if self._silent_start > 0.5 and zeros.sum() >= _SMOOTHED:  # a sound between two silences
            return np.zeros((_SMOOTHED, powers.shape[1]))
        return powers[:needed] if len(powers) >= needed or last else None

    def _powers(self, frames: np.ndarray, last: bool) -> np.ndarray:
        if self._unframed is None:
            if len(frames) == 0:
                return np.empty((0, len(self._edges) - 1))
            self._unframed = np.repeat(frames[:1].T, self.hop, axis=1)  # zeros would make a DC offset click
        samples = np.concatenate([self._unframed, frames.T], axis=1, dtype=np.float32)
        if last:
            samples = np.pad(samples, ((0, 0), (0, self.hop)), "reflect")
        count = max(samples.shape[1] // self.hop - 1, 0)
        self._unframed = samples[:, count * self.hop :]
        powers = np.zeros((count, len(self._edges) - 1))
        for channel in samples:
            for first in range(0, count, _CHUNK):
                windows = sliding_window_view(channel, self.window)[:: self.hop][first : first + _CHUNK]
                spectra = np.asarray(fft.rfft(windows * hann(self.window), overwrite_x=True))
                _add_band_powers(spectra.view(np.float32), self._edges, powers[first : first + _CHUNK])
        return powers

    def _prime(self, powers: np.ndarray) -> None:
        """Start from the quieter frames."""

        padded = (
            np.pad(powers, ((_SMOOTHED - 1, 0), (0, 0)), "reflect") if len(powers) else np.zeros((_SMOOTHED, 1))
        )
        smoothed = sliding_window_view(padded, _SMOOTHED, axis=0).mean(axis=2)
        levels = np.maximum(10 * np.log10(smoothed + 1e-30), _FLOOR_DB)
        overall = levels.mean(axis=1)
        quiet = levels[overall <= np.percentile(overall, 20) + 1.5]
        middle = np.median(quiet, axis=0)
        self._background[:] = middle, np.clip(1.5 * np.median(np.abs(quiet - middle), axis=0), 0.5, 4)
        self._recent[:] = 10 ** (middle / 10)


@njit(nogil=True, cache=True, fastmath=True)
def _add_band_powers(spectra: np.ndarray, edges: np.ndarray, powers: np.ndarray) -> None:
    for frame in range(len(spectra)):
        for band in range(len(edges) - 1):
            parts = spectra[frame, 2 * edges[band] : 2 * edges[band + 1]]
            total = np.float32(0)
            for index in range(len(parts)):
                total += parts[index] * parts[index]
            powers[frame, band] += total


@njit(nogil=True, cache=True)
def _track(
    powers: np.ndarray,
    frame_seconds: float,
    background: np.ndarray,
    recent: np.ndarray,
    minima: np.ndarray,
    counters: np.ndarray,
    contrast: np.ndarray,
    level: np.ndarray,
) -> None:
    """Each band's background is a running median and spread of its level, nearly frozen while a sound lasts."""
    middle, spread, bands = background[0], background[1], powers.shape[1]
    frame, muted_for, busy_for = counters[0], counters[1], counters[2]
    second, now = max(1, round(1 / frame_seconds)), np.empty(bands)
    for row in range(len(powers)):
        slot = frame // second % len(minima)
        if frame % second == 0:
            minima[slot] = np.inf
            for band in range(bands):
                steady = np.inf
                for other in range(len(minima)):
                    steady = min(steady, minima[other, band])
                if steady > middle[band] - spread[band]:
                    middle[band] = steady + 2.5 * spread[band]
        squares = excess = total = 0.0
        for band in range(bands):
            recent[frame % _SMOOTHED, band] = power = powers[row, band]
            mean = 0.0
            for other in range(_SMOOTHED):
                mean += recent[other, band] / _SMOOTHED
            now[band] = max(4.342944819 * np.log(mean + 1e-30), _FLOOR_DB)
            minima[slot, band] = min(minima[slot, band], now[band])
            above = now[band] - middle[band] - 1.5 * spread[band]
            if above > 0:
                squares += above * above
                excess += max(power - mean * np.exp(-0.230258509 * above), 0.0)
            total += power
        contrast[row], level[row] = np.sqrt(squares / bands), 4.342944819 * np.log(excess + 1e-30)
        muted_for = min(max(muted_for - 1, 0), _SMOOTHED + 1) if total > 0 else max(muted_for, _SMOOTHED + 1) + 1
        if muted_for * frame_seconds > _STEADY_SECONDS:
            middle[:] = _FLOOR_DB
        busy_for = round(0.1 / frame_seconds) if contrast[row] > 1.0 else max(busy_for - 1, 0)
        frame += 1
        if muted_for:  # a short digital silence says nothing about the background
            continue
        for band in range(bands):
            difference = now[band] - middle[band]
            if difference < -3 * spread[band]:
                middle[band] += max(difference, -20.0) * 3 * frame_seconds
            elif busy_for:
                middle[band] += frame_seconds * (0.7 if difference > 0 else -3.0)
            else:
                middle[band] += frame_seconds * 3 * min(max(difference, -spread[band] - 1), spread[band] + 1)
                spread[band] += frame_seconds / 2 * (1.25 * min(abs(difference), 3 * spread[band]) - spread[band])
                spread[band] = min(max(spread[band], 0.5), 6.0)
    counters[0], counters[1], counters[2] = frame, muted_for, busy_for
