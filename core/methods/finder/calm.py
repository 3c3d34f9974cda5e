"""The benefit of the doubt that a faint sound gets in a calm place.

In a busy place most faint candidates are the place's own sounds. In steady noise there are none of those, and a
candidate scores low only because the noise hides it.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

HEARD_FRAMES = 600
"""A place is judged from so many frames before a candidate."""

_LEAST_FRAMES = 96
_STEP_FRAMES = 8
_BANDS_IN_GROUP = 4
_SLOW_STEPS = 3
_QUIET_PERCENTILE = 25  # of the changes, so that the taught sounds themselves do not count

# Between each pair of numbers, the benefit changes from none to all or from all to none.
# A place's slow changes over its quick ones is about 0.42 in steady noise, and above 0.6 in streets, woods and cafés.
_CALM_RATIOS = (0.5, 0.58)
_FAINT_CONTRASTS = (0.5, 0.9)  # a candidate's mean contrast over the place's; 0.09 is about 1 dB
_CLEAR_RISES = (
    0.45,
    0.6,
)  # its highest point over the moment before it; a mere swell of the noise stays below these
_RISE_FRAMES = 3
_MOST_LOG_ODDS = 1.8


def leniency(before: np.ndarray, during: np.ndarray) -> float:
    """Return what to add to a candidate's log odds, from the contrast before and during it, shaped (frames, BANDS)."""
    if len(before) < _LEAST_FRAMES or len(during) == 0:
        return 0.0
    before = before[-HEARD_FRAMES:]
    before = before[len(before) % _STEP_FRAMES :]
    groups = _grouped(before)
    steps = groups.reshape(-1, _STEP_FRAMES, groups.shape[1])
    first_halves, second_halves = np.split(steps, 2, axis=1)
    quick_changes = np.abs(second_halves - first_halves).mean(axis=(1, 2))
    levels = steps.mean(axis=1)
    slow_changes = np.abs(levels[_SLOW_STEPS:] - levels[:-_SLOW_STEPS]).mean(axis=1)
    quick = _low(quick_changes)
    if quick == 0:
        return 0.0  # digital silence hides nothing
    calm = np.interp(_low(slow_changes) / quick, _CALM_RATIOS, (1, 0))
    faintness = np.interp(during.mean() - _low(levels.mean(axis=1)), _FAINT_CONTRASTS, (1, 0))
    clearness = np.interp(_highest_rise(during, levels[-_SLOW_STEPS:].mean(axis=0)), _CLEAR_RISES, (0, 1))
    return float(_MOST_LOG_ODDS * calm * faintness * clearness)


def _highest_rise(contrast: np.ndarray, level: np.ndarray) -> float:
    """Return how far any group of bands rises above its own level, over a few frames."""
    smoothed = uniform_filter1d(_grouped(contrast), _RISE_FRAMES, axis=0)
    return float((smoothed - level).max())


def _grouped(contrast: np.ndarray) -> np.ndarray:
    """Return the mean of each group of neighbouring bands."""
    members = [contrast[:, band::_BANDS_IN_GROUP] for band in range(_BANDS_IN_GROUP)]
    return np.mean(members, axis=0)


def _low(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) * _QUIET_PERCENTILE // 100])
