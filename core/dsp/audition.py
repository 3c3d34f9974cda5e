"""Preparing a sound to be played to a person."""

from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from .filters import band_pass
from .spectra import mean_spectrum

_BOOSTED_PEAK = 0.5  # of full scale
_LEAST_PEAK = 1e-6  # limits the boost of a clip that is nearly silent
_FADE_SECONDS = 0.002

_LOWEST_AUDIBLE_HZ = 100  # on small loudspeakers too
_HIGHEST_AUDIBLE_HZ = 14_000
_LOWEST_COMFORTABLE_HZ = 300
_HIGHEST_COMFORTABLE_HZ = 5_000
_LOW_RATE = 4_000  # Hz; only a clip at this rate or less is sped up
_HIGHEST_AUDIO_RATE = 48_000  # Hz; only a clip at a higher rate is slowed down
_HIGHEST_SPEED = 8.0
_SPECTRUM_POINTS = 512
_ULTRASOUND_HZ = 20_000
_ULTRASOUND_SHARE = 0.01  # a clip with more of its power than this in ultrasound is judged without its rumble
_RUMBLE_HZ = 2_000


class Audition(NamedTuple):
    """The operator's choices of how sounds are played."""

    speed: float | None = None
    """The pitch changes with the speed, as on tape. None is normal speed, unless the sound would be inaudible."""
    band_only: bool = False
    """Whether to filter out what lies outside the sound's band."""
    boost: bool = False
    """Whether to amplify a quiet sound."""

    def prepare(self, clip: Clip, low: float | None = None, high: float | None = None) -> Clip:
        """Return the clip as it should be played. `low` and `high` are the edges of the sound's band, in Hz."""
        clip = Clip(clip.samples - clip.samples.mean(), clip.rate)
        in_band = clip
        if self.band_only or self.speed is None:
            in_band = band_pass(clip, low, high)
        played = in_band if self.band_only else clip
        samples = played.samples.copy()
        if self.boost:
            peak = max(float(np.abs(samples).max()), _LEAST_PEAK)
            samples *= max(1.0, _BOOSTED_PEAK / peak)
        _fade_ends(samples, clip.rate)
        speed = self.speed or audible_speed(in_band)
        return Clip(samples, max(1, round(clip.rate * speed)))


def audible_speed(clip: Clip) -> float:
    """Return 1, or the power of two that brings an ultrasonic or very low sound into easy hearing."""
    if _LOW_RATE < clip.rate <= _HIGHEST_AUDIO_RATE:
        return 1.0
    median_hz = _median_frequency(clip)
    if median_hz > _HIGHEST_AUDIBLE_HZ:
        octaves = np.ceil(np.log2(median_hz / _HIGHEST_COMFORTABLE_HZ))
        return 2.0**-octaves
    if median_hz < _LOWEST_AUDIBLE_HZ and clip.rate <= _LOW_RATE:
        octaves = np.ceil(np.log2(_LOWEST_COMFORTABLE_HZ / median_hz))
        return min(2.0**octaves, _HIGHEST_SPEED)
    return 1.0


def _median_frequency(clip: Clip) -> float:
    """Return the frequency, of at least 1 Hz, below which half of the clip's power lies."""
    frequencies, power = mean_spectrum(clip, _SPECTRUM_POINTS)
    ultrasonic_power = power[frequencies > _ULTRASOUND_HZ].sum()
    if clip.rate > _HIGHEST_AUDIO_RATE and ultrasonic_power > _ULTRASOUND_SHARE * power.sum():
        power[frequencies <= _RUMBLE_HZ] = 0  # hum and wind often carry more power than a bat does
    median_bin = int(np.searchsorted(np.cumsum(power), power.sum() / 2))
    median_bin = min(median_bin, len(power) - 1)
    return max(float(frequencies[median_bin]), 1)


def _fade_ends(samples: np.ndarray, rate: int) -> None:
    """Fade the samples in and out, in place, because a cut edge would click."""
    length = min(int(_FADE_SECONDS * rate), len(samples) // 4)
    if length > 0:
        ramp = np.linspace(0, 1, length, dtype=np.float32)
        samples[:length] *= ramp
        samples[-length:] *= ramp[::-1]
