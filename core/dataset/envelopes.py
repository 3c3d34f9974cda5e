"""What a token's envelope says about it: how long it sounds, how long it pauses, and whether it is steady."""

from typing import NamedTuple

import numpy as np

from ..audio.channels import step_powers
from ..audio.clip import Clip
from ..common.errors import EarmarkError, naming
from ..dsp.spectra import mean_spectrum
from ..dsp.trimming import sounding_span
from .cache import FeatureCache
from .token import Token

_STEP_SECONDS = 0.02
_SOUNDING_DB = 30  # steps within this of the strongest count as sounding

# A steady sound lasts a while, and its loud steps have little more power than its quiet ones.
_STEADY_SECONDS = 0.25
_QUIET_PERCENTILE = 15
_LOUD_PERCENTILE = 95
_STEADY_LOUD_RATIO = 10
_STEADY_PEAK_RATIO = 20

# A tonal sound has most of its power in bins that stand well above their neighbours.
_SPECTRUM_POINTS = 2_048
_NEIGHBOURING_BINS = 16
_TONE_RATIO = 8
_TONAL_SHARE = 0.6


class Envelope(NamedTuple):
    sounding_seconds: float
    """From the first sounding step to the last."""
    longest_pause: float
    """The most seconds from one sounding step to the next."""
    is_steady: bool
    is_steady_noise: bool
    """Steady and with no pitch, like rain."""


def envelope_of(token: Token, cache: FeatureCache) -> Envelope | None:
    """Describe a token's envelope. Return None if the token cannot be read."""
    try:
        figures = cache.fetch(f"envelope {token.sound_key}", lambda: np.array(_measure(token), np.float64))
    except EarmarkError:
        return None
    sounding_seconds, longest_pause, is_steady, is_steady_noise = figures.tolist()
    return Envelope(sounding_seconds, longest_pause, bool(is_steady), bool(is_steady_noise))


def has_room_tone(token: Token, cache: FeatureCache) -> bool:
    """Whether a token was cut loosely, with room tone around its sound. One that cannot be read has none."""

    def measure() -> np.ndarray:
        return np.array([sounding_span(token.selected_clip().without_padding()) is not None])

    try:
        return bool(cache.fetch(f"room tone {token.sound_key}", measure)[0])
    except EarmarkError:
        return False


def sounding_part(token: Token, cache: FeatureCache) -> Token:
    """Return a token without the digital silence and the room tone at its ends."""

    def measure() -> np.ndarray:
        clip = token.clip()
        with naming(token.name):
            unpadded = clip.without_padding()
        padding = int((clip.samples != 0).argmax())
        first, stop = sounding_span(unpadded) or (0, len(unpadded.samples))
        return np.array([padding + first, padding + stop]) / clip.rate

    start, end = cache.fetch(f"sounding part {token.audio_key}", measure).tolist()
    return token._replace(start=token.start + start, end=token.start + end)


def _measure(token: Token) -> Envelope:
    clip = token.selected_clip().without_padding()
    step = min(round(_STEP_SECONDS * clip.rate), len(clip.samples))
    powers = step_powers(clip.samples, step)
    sounding = np.flatnonzero(powers >= powers.max() * 10 ** (-_SOUNDING_DB / 10))
    is_steady = clip.duration >= _STEADY_SECONDS and _is_level(powers)
    return Envelope(
        sounding_seconds=(sounding[-1] - sounding[0] + 1) * _STEP_SECONDS,
        longest_pause=np.diff(sounding).max(initial=0) * _STEP_SECONDS,
        is_steady=is_steady,
        is_steady_noise=is_steady and not _is_tonal(clip),
    )


def _is_level(powers: np.ndarray) -> bool:
    quiet, loud = np.percentile(powers, [_QUIET_PERCENTILE, _LOUD_PERCENTILE])
    return bool(loud < _STEADY_LOUD_RATIO * quiet and powers.max() < _STEADY_PEAK_RATIO * quiet)


def _is_tonal(clip: Clip) -> bool:
    _, power = mean_spectrum(clip, _SPECTRUM_POINTS)
    neighbourhoods = power[1:].reshape(-1, _NEIGHBOURING_BINS)
    is_tone = neighbourhoods > _TONE_RATIO * np.median(neighbourhoods, axis=1, keepdims=True)
    return bool(neighbourhoods[is_tone].sum() > _TONAL_SHARE * neighbourhoods.sum())
