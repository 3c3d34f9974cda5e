"""A running estimate of a stream's background noise, band by band.

Each band's background is a running median of its level in dB, and a spread about that median. Both are nearly
frozen while a sound lasts. As in minimum-statistics noise estimation, a level that stays high for several
seconds becomes the new background.
"""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

SMOOTHED_FRAMES = 4
"""A band's level is that of its mean power over this many frames."""
NO_POWER_DB = -300.0
"""The level that is reported for no power at all."""
_TINY_POWER = 1e-30  # NO_POWER_DB as a power; it keeps logarithms finite
_FLOOR_DB = -140.0  # the lowest level of a band
_DB_PER_LOG = 4.342944819  # 10 / ln 10
_LOG_PER_DB = 0.230258509  # ln 10 / 10

# The first estimate.
_QUIET_PERCENTILE = 20  # frames count as quiet up to this percentile of overall level, plus the margin
_QUIET_MARGIN_DB = 1.5
_SPREAD_PER_MEDIAN_DEVIATION = 1.5  # about σ over the median absolute deviation, for a Gaussian
_MOST_FIRST_SPREAD_DB = 4.0

# What stands out from the background.
_USUAL_SPREADS = 1.5  # the background's usual range ends this many spreads above its median
_SOUND_CONTRAST_DB = 1.0  # a frame with more contrast than this holds a sound
_HANGOVER_SECONDS = 0.1  # the background stays nearly frozen for this long after a sound

# How the estimate follows the stream.
_STEADY_SECONDS = 8  # what lasts this long has become background
_MINIMUM_SPREADS = 2.5  # a steady sound's median is put this many spreads above its least level
_OUTLIER_SPREADS = 3  # a level this far from the median is outside the background's variation
_FOLLOW_RATE = 3  # the median moves by this many times its error in a second
_MOST_DROP_DB = 20.0  # the greatest error that counts when the level drops
_FROZEN_RISE_DB_PER_SECOND = 0.7  # of the median, during a sound
_FROZEN_FALL_DB_PER_SECOND = 3.0
_SPREAD_SECONDS = 2  # the time constant of the spread
_SPREAD_PER_MEAN_DEVIATION = 1.25  # about σ over the mean absolute deviation, for a Gaussian
_LEAST_SPREAD_DB = 0.5
_MOST_SPREAD_DB = 6.0

# Places in the array of counters that the kernel keeps between calls.
_FRAME = 0  # frames tracked so far
_MUTED = 1  # counts up during digital silence, and down to 0 while the smoothing refills after it
_HANGOVER = 2  # frames for which the background stays nearly frozen


class BackgroundTracker:
    """Follows the background of a stream of band powers, and measures each frame against it."""

    def __init__(self, bands: int, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._median = np.zeros(bands)
        self._spread = np.zeros(bands)
        self._recent_powers = np.zeros((SMOOTHED_FRAMES, bands))
        self._minima = np.full((_STEADY_SECONDS + 1, bands), _FLOOR_DB)
        self._counters = np.zeros(3, np.int64)

    def prime(self, powers: np.ndarray) -> None:
        """Make the first estimate from the quieter frames of `powers`, which is shaped (frames, bands)."""
        if len(powers):
            padded = np.pad(powers, ((SMOOTHED_FRAMES - 1, 0), (0, 0)), "reflect")
        else:
            padded = np.zeros((SMOOTHED_FRAMES, 1))
        smoothed = sliding_window_view(padded, SMOOTHED_FRAMES, axis=0).mean(axis=2)
        levels = np.maximum(10 * np.log10(smoothed + _TINY_POWER), _FLOOR_DB)
        overall = levels.mean(axis=1)
        quiet = levels[overall <= np.percentile(overall, _QUIET_PERCENTILE) + _QUIET_MARGIN_DB]
        median = np.median(quiet, axis=0)
        spread = _SPREAD_PER_MEDIAN_DEVIATION * np.median(np.abs(quiet - median), axis=0)
        self._median[:] = median
        self._spread[:] = np.clip(spread, _LEAST_SPREAD_DB, _MOST_FIRST_SPREAD_DB)
        self._recent_powers[:] = 10 ** (median / 10)

    def track(self, powers: np.ndarray, contrast: np.ndarray, level: np.ndarray) -> None:
        """Take the next `powers`, shaped (frames, bands), and write each frame's `contrast` and `level` in dB."""
        _track(
            powers,
            self._frame_seconds,
            self._median,
            self._spread,
            self._recent_powers,
            self._minima,
            self._counters,
            contrast,
            level,
        )


@njit(nogil=True, cache=True)
def _track(
    powers: np.ndarray,
    frame_seconds: float,
    median: np.ndarray,
    spread: np.ndarray,
    recent_powers: np.ndarray,
    minima: np.ndarray,
    counters: np.ndarray,
    contrast: np.ndarray,
    level: np.ndarray,
) -> None:
    """Measure each frame against the background, and then update the background with it.

    powers: (frames, bands).
    median, spread: (bands,), the background in dB; updated.
    recent_powers: (SMOOTHED_FRAMES, bands), a ring of the latest frames; updated.
    minima: (_STEADY_SECONDS + 1, bands), a ring of each second's least level in dB; updated.
    counters: (3,), indexed by _FRAME, _MUTED and _HANGOVER; updated.
    contrast, level: (frames,), written; see `Activity`.
    """
    bands = powers.shape[1]
    frame = counters[_FRAME]
    muted = counters[_MUTED]
    hangover = counters[_HANGOVER]
    frames_per_second = max(1, round(1 / frame_seconds))
    band_levels = np.empty(bands)
    for row in range(len(powers)):
        second = (frame // frames_per_second) % len(minima)
        if frame % frames_per_second == 0:
            minima[second] = np.inf
            _absorb_steady_sound(minima, median, spread)

        squared_excess_db = 0.0
        excess_power = 0.0
        total_power = 0.0
        for band in range(bands):
            power = powers[row, band]
            recent_powers[frame % SMOOTHED_FRAMES, band] = power
            smoothed = 0.0
            for recent in range(SMOOTHED_FRAMES):
                smoothed += recent_powers[recent, band] / SMOOTHED_FRAMES
            band_levels[band] = max(_DB_PER_LOG * np.log(smoothed + _TINY_POWER), _FLOOR_DB)
            minima[second, band] = min(minima[second, band], band_levels[band])
            excess_db = band_levels[band] - median[band] - _USUAL_SPREADS * spread[band]
            if excess_db > 0:
                squared_excess_db += excess_db * excess_db
                usual_power = smoothed * np.exp(-_LOG_PER_DB * excess_db)
                excess_power += max(power - usual_power, 0.0)
            total_power += power
        contrast[row] = np.sqrt(squared_excess_db / bands)
        level[row] = _DB_PER_LOG * np.log(excess_power + _TINY_POWER)

        muted = _next_muted_count(muted, total_power)
        if muted * frame_seconds > _STEADY_SECONDS:
            median[:] = _FLOOR_DB
        if contrast[row] > _SOUND_CONTRAST_DB:
            hangover = round(_HANGOVER_SECONDS / frame_seconds)
        elif hangover > 0:
            hangover -= 1
        if muted == 0:  # a short digital silence says nothing about the background
            _follow_levels(band_levels, frame_seconds, hangover > 0, median, spread)
        frame += 1
    counters[_FRAME] = frame
    counters[_MUTED] = muted
    counters[_HANGOVER] = hangover


@njit(nogil=True, cache=True)
def _absorb_steady_sound(minima: np.ndarray, median: np.ndarray, spread: np.ndarray) -> None:
    """Raise the median of each band whose level has not dipped a spread below it in any of the recent seconds.

    minima: (seconds, bands), in dB.
    median, spread: (bands,), in dB; `median` is updated.
    """
    for band in range(len(median)):
        least = np.inf
        for second in range(len(minima)):
            least = min(least, minima[second, band])
        if least > median[band] - spread[band]:
            median[band] = least + _MINIMUM_SPREADS * spread[band]


@njit(nogil=True, cache=True)
def _next_muted_count(muted: int, total_power: float) -> int:
    """Return the _MUTED counter after a frame. It reaches 0 once no silent frame is left in the smoothing."""
    refill_frames = SMOOTHED_FRAMES + 1
    if total_power > 0:
        return min(max(muted - 1, 0), refill_frames)
    return max(muted, refill_frames) + 1


@njit(nogil=True, cache=True, inline="always")
def _follow_levels(
    band_levels: np.ndarray, frame_seconds: float, in_sound: bool, median: np.ndarray, spread: np.ndarray
) -> None:
    """Move the background one frame's step towards the levels: fast after a drop, and slowly during a sound.

    band_levels, median, spread: (bands,), in dB; `median` and `spread` are updated.
    """
    for band in range(len(band_levels)):
        error = band_levels[band] - median[band]
        if error < -_OUTLIER_SPREADS * spread[band]:
            median[band] += max(error, -_MOST_DROP_DB) * _FOLLOW_RATE * frame_seconds
        elif in_sound and error > 0:
            median[band] += frame_seconds * _FROZEN_RISE_DB_PER_SECOND
        elif in_sound:
            median[band] -= frame_seconds * _FROZEN_FALL_DB_PER_SECOND
        else:
            most_error = spread[band] + 1
            median[band] += frame_seconds * _FOLLOW_RATE * min(max(error, -most_error), most_error)
            deviation = min(abs(error), _OUTLIER_SPREADS * spread[band])
            spread_error = _SPREAD_PER_MEAN_DEVIATION * deviation - spread[band]
            spread[band] += frame_seconds / _SPREAD_SECONDS * spread_error
            spread[band] = min(max(spread[band], _LEAST_SPREAD_DB), _MOST_SPREAD_DB)
