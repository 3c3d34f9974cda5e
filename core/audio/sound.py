"""The forms in which a script may give a sound: a file, a clip, or an array with its rate."""

import os

import numpy as np
from numpy.typing import ArrayLike

from ..common import limits
from ..common.errors import EarmarkError, UsageError, naming
from .clip import Clip, at_full_scale, strongest_channel, whole_rate
from .reader import read_clip, require_finite, require_usable_rate

Sound = str | os.PathLike[str] | Clip | np.ndarray


def as_clip(sound: Sound, rate: int | None = None) -> Clip:
    """Return any sound as a clip. `rate` is for arrays, which have none of their own."""
    if isinstance(sound, str | os.PathLike | Clip):
        if rate is not None:
            raise UsageError("rate= is only for an array of samples; a file or a Clip has a rate of its own")
        if not isinstance(sound, Clip):
            return read_clip(os.fspath(sound))
        with naming("the sound"):
            require_finite(sound.samples[:, None], sound.rate)
        return sound
    if rate is None and not isinstance(sound, np.ndarray):
        raise UsageError(f"a sound is a file, a Clip, or an array with its rate, and not a {type(sound).__name__}")
    if rate is None:
        raise UsageError("an array of samples needs its sample rate, as in rate=16_000")
    with naming("the sound"):
        frames = as_frames(sound, rate)
    return Clip(frames[:, strongest_channel(frames)], int(rate))


def as_frames(samples: ArrayLike, rate: int) -> np.ndarray:
    """Check a script's samples, and return a float32 copy shaped (frames, channels) with full scale at ±1."""
    require_usable_rate(whole_rate(rate))
    try:
        frames = np.asarray(samples)
    except ValueError as error:
        raise EarmarkError("is not an array of samples: its rows differ in length") from error
    if frames.ndim not in (1, 2) or frames.dtype.kind not in "fiu":
        raise EarmarkError(f"is not an array of samples: it has shape {frames.shape} and type {frames.dtype}")
    if frames.size == 0:
        raise EarmarkError("holds no audio")
    if frames.ndim == 1:
        frames = frames[:, None]
    if frames.shape[1] > min(len(frames), limits.CHANNELS):
        raise EarmarkError(f"has shape {frames.shape}, where (frames, channels) is needed; transpose it")
    frames = at_full_scale(frames).copy()
    require_finite(frames, rate)
    return frames
