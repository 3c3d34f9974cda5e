"""Preparing a sound for the ear."""

from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from .filters import band_pass
from .spectra import mean_spectrum

_AUDIBLE = 100, 14_000  # Hz, on small loudspeakers too
_COMFORTABLE = 300, 5_000
_BOOSTED_PEAK = 0.5
_FADE_SECONDS = 0.002


class Audition(NamedTuple):
    speed: float | None = None
    """Pitch changes with it, as on tape. None is normal speed, unless the sound would be inaudible."""
    band_only: bool = False
    boost: bool = False

    def prepare(self, clip: Clip, low: float | None = None, high: float | None = None) -> Clip:
        clip = Clip(clip.samples - clip.samples.mean(), clip.rate)
        banded = band_pass(clip, low, high) if self.band_only or self.speed is None else clip
        samples = (banded if self.band_only else clip).samples.copy()
        if self.boost:
            samples *= max(1.0, _BOOSTED_PEAK / max(float(np.abs(samples).max()), 1e-6))
        if fade := min(int(_FADE_SECONDS * clip.rate), len(samples) // 4):  # a cut edge would click
            ramp = np.linspace(0, 1, fade, dtype=np.float32)
            samples[:fade] *= ramp
            samples[-fade:] *= ramp[::-1]
        return Clip(samples, max(1, round(clip.rate * (self.speed or audible_speed(banded)))))


def audible_speed(clip: Clip) -> float:
    """1, or the power of two that brings an ultrasonic or very low sound into easy hearing."""
    if 4_000 < clip.rate <= 48_000:
        return 1.0
    frequencies, power = mean_spectrum(clip, 512)
    if clip.rate > 48_000:  # hum and wind often carry more power than a bat does
        power = power * (frequencies > 2_000) if power[frequencies > 20_000].sum() > 0.01 * power.sum() else power
    middle = max(
        float(frequencies[np.searchsorted(np.cumsum(power), power.sum() / 2).clip(max=len(power) - 1)]), 1
    )
    if middle > _AUDIBLE[1]:
        return 2.0 ** -np.ceil(np.log2(middle / _COMFORTABLE[1]))
    if middle < _AUDIBLE[0] and clip.rate <= 4_000:
        return min(2.0 ** np.ceil(np.log2(_COMFORTABLE[0] / middle)), 8.0)
    return 1.0
