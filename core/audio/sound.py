"""The forms in which a script may give a sound: a file, a clip, or an array with its rate."""

import os

import numpy as np
from numpy.typing import ArrayLike

from ..common import limits
from ..common.errors import EarmarkError, UsageError, naming
from .channels import likely_channels
from .clip import Clip, at_full_scale, whole_rate
from .reader import read_frames, require_finite, require_usable_rate

Sound = str | os.PathLike[str] | Clip | np.ndarray


def as_clip(sound: Sound, rate: int | None = None) -> Clip:
    """Return any sound as a clip. `rate` is for arrays, which have none of their own."""
    return likely_clips(sound, rate)[0]


def likely_clips(sound: Sound, rate: int | None = None) -> list[Clip]:
    """Return a clip of each channel that may hold the sound, the likeliest first. There is usually only one."""
    frames, rate = _frames_and_rate(sound, rate)
    return [Clip(frames[:, channel], rate) for channel in likely_channels(frames, rate)]


def _frames_and_rate(sound: Sound, rate: int | None) -> tuple[np.ndarray, int]:
    if rate is not None and isinstance(sound, str | os.PathLike | Clip):
        raise UsageError("rate= is only for an array of samples; a file or a Clip has a rate of its own")
    if isinstance(sound, str | os.PathLike):
        return read_frames(os.fspath(sound))
    if isinstance(sound, Clip):
        frames = sound.samples[:, None]
        with naming("the sound"):
            require_finite(frames, sound.rate)
        return frames, sound.rate
    if rate is None and not isinstance(sound, np.ndarray):
        raise UsageError(f"a sound is a file, a Clip, or an array with its rate, and not a {type(sound).__name__}")
    if rate is None:
        raise UsageError("an array of samples needs its sample rate, as in rate=16_000")
    with naming("the sound"):
        return as_frames(sound, rate), int(rate)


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
