"""Choosing one channel of several."""

import numpy as np

_STEP_SECONDS = 0.02
_LEAST_STEP = 256  # samples; the power of fewer varies too much by chance
_LEAST_STEPS = 5
_QUIET_PERCENTILE = 20
# A channel holds a sound if its strongest step has this many times the power of a quiet one.
_PEAK_RATIO = 12  # rumble swings almost this much by chance
_FLATTENED_PEAK_RATIO = 4  # the same after differencing, which flattens rumble but also loses a low thump
_LEAST_SHARE = 0.01  # of the steady channel's power; a fainter sound is a stray beside a steady sound that matters
_MOST_LIKELY = 4


def strongest_channel(frames: np.ndarray) -> int:
    """Return the column of (frames, channels) that has the most power about its mean.

    One channel is chosen because averaging would cancel channels that are in opposite phase.
    """
    if frames.shape[1] == 1 or len(frames) == 0:
        return 0
    powers = [frames[:, channel].var() for channel in range(frames.shape[1])]
    return int(np.argmax(powers))


def channel_with_sound(frames: np.ndarray, rate: int) -> int:
    """Return the strongest column of (frames, channels), unless it is only steady noise and another holds a sound."""
    return likely_channels(frames, rate)[0]


def likely_channels(frames: np.ndarray, rate: int) -> list[int]:
    """Return the one column of (frames, channels) that holds the sound; or, if all are steady, the strongest few."""
    strongest = strongest_channel(frames)
    step = max(round(_STEP_SECONDS * rate), _LEAST_STEP)
    if frames.shape[1] == 1:
        return [strongest]
    frames = frames[frames.any(axis=1)]  # beside digital silence, even hiss would stand out
    if len(frames) <= _LEAST_STEPS * step or _holds_sound(frames[:, strongest], step):
        return [strongest]

    peaks = np.array([step_powers(samples, step).max() for samples in frames.T])
    is_audible = peaks > _LEAST_SHARE * frames[:, strongest].var()
    others = [channel for channel in np.argsort(-peaks).tolist() if is_audible[channel] and channel != strongest]
    for channel in others:
        if _holds_sound(frames[:, channel], step):
            return [channel]
    return [strongest, *others][:_MOST_LIKELY]


def step_powers(samples: np.ndarray, step: int) -> np.ndarray:
    """Return the power about the mean of each whole stretch of `step` samples."""
    count = len(samples) // step
    return samples[: count * step].reshape(count, step).var(axis=1)


def _holds_sound(samples: np.ndarray, step: int) -> bool:
    """Whether a channel is more than steady hiss, hum or rumble."""
    return _peak_ratio(samples, step) > _PEAK_RATIO or _peak_ratio(np.diff(samples), step) > _FLATTENED_PEAK_RATIO


def _peak_ratio(samples: np.ndarray, step: int) -> float:
    """Return the power of the strongest step over that of a quiet one."""
    powers = step_powers(samples, step)
    return float(powers.max()) / (float(np.percentile(powers, _QUIET_PERCENTILE)) + 1e-20)
