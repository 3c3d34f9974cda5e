"""The few facts about the training tokens that a method needs in order to choose its front end's settings."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from ..common.arrays import thinned
from ..common.errors import EarmarkError
from ..dsp.spectra import mean_spectrum
from .token import Token, by_label

_TOKENS_PER_RATE_OUTLIER = 10  # one token in this many may have a lower rate than its class's usual one
_TOKENS_PER_BAND_OUTLIER = 50  # one token in this many may reach beyond each edge of the common band
_LEAST_BANDED_SHARE = 0.8  # of the tokens, for their bands to be used

_HIGHEST_ORDINARY_RATE = 48_000  # Hz; audio at this rate or below never counts as ultrasonic
_HIGHEST_AUDIBLE_HZ = 20_000
_TOKENS_READ_PER_CLASS = 4  # when looking for ultrasound
_SPECTRUM_WINDOW = 256  # samples
_LEAST_ULTRASONIC_SHARE = 0.1  # of a token's power
# An ultrasonic peak is compared with the median and the maximum of the spectrum above this frequency.
_REFERENCE_ABOVE_HZ = 2_000
_LEAST_PEAK_TO_MEDIAN = 10
_LEAST_PEAK_TO_MAXIMUM = 0.1


class Survey(NamedTuple):
    """A summary of the training tokens' rates, lengths and frequency range."""

    rate: int
    """The lowest rate at which any class is often recorded. With a wider band, the rate would give the class away."""
    seconds: float
    """The median length of a token."""
    band: tuple[float, float] | None
    """The range in Hz that the tokens' own bands cover, or None if too few tokens have a band."""
    ultrasonic: bool
    """Whether the sounds of any class reach above 20 kHz."""


def survey(tokens: Sequence[Token]) -> Survey:
    """Summarise the training tokens. Audio is read only when the rate is high and the tokens have no bands."""
    classes = by_label(tokens).values()
    rate = min(_lowest_usual_rate(members) for members in classes)
    band = _common_band(tokens)
    if rate <= _HIGHEST_ORDINARY_RATE:
        ultrasonic = False
    elif band is not None:
        _, high = band
        ultrasonic = high > _HIGHEST_AUDIBLE_HZ
    else:
        ultrasonic = any(_is_ultrasonic_class(members) for members in classes)
    return Survey(rate, median(token.duration for token in tokens), band, ultrasonic)


def _lowest_usual_rate(members: Sequence[Token]) -> int:
    """Return a class's lowest rate, ignoring a few outliers so that a stray file does not narrow the band for all."""
    rates = sorted(token.recording.rate for token in members)
    outliers = len(rates) // _TOKENS_PER_RATE_OUTLIER
    if len(rates) > 2:
        outliers = max(outliers, 1)
    return rates[outliers]


def _common_band(tokens: Sequence[Token]) -> tuple[float, float] | None:
    """Return the range in Hz that covers the tokens' bands but for outliers, or None if too few tokens have one."""
    lows = sorted(token.low or 0 for token in tokens if token.high)
    highs = sorted((token.high for token in tokens if token.high), reverse=True)
    if len(highs) < _LEAST_BANDED_SHARE * len(tokens):
        return None
    outliers = len(highs) // _TOKENS_PER_BAND_OUTLIER
    return lows[outliers], highs[outliers]


def _is_ultrasonic_class(members: Sequence[Token]) -> bool:
    """Return whether at least half of a small sample of a class's tokens are ultrasonic."""
    sample = thinned(members, _TOKENS_READ_PER_CLASS)
    ultrasonic = [token for token in sample if _is_ultrasonic(token)]
    return len(ultrasonic) >= len(sample) / 2


@lru_cache(maxsize=4096)
def _is_ultrasonic(token: Token) -> bool:
    """Return whether much of a token's power is above 20 kHz, or a peak there stands out from the noise."""
    try:
        frequencies, power = mean_spectrum(token.clip(), _SPECTRUM_WINDOW)
    except EarmarkError:
        return False  # an unreadable token is reported later, when its features are computed
    ultrasound = power[frequencies > _HIGHEST_AUDIBLE_HZ]
    power_without_dc = power[1:].sum()
    if ultrasound.sum() > _LEAST_ULTRASONIC_SHARE * power_without_dc:
        return True
    reference = power[frequencies > _REFERENCE_ABOVE_HZ]
    least_peak = max(_LEAST_PEAK_TO_MEDIAN * np.median(reference), _LEAST_PEAK_TO_MAXIMUM * reference.max())
    return bool(ultrasound.max() > least_peak)
