"""The few facts about training tokens from which a method settles its front end."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..dsp.spectra import mean_spectrum
from .token import Token, by_label

_SAMPLED = 4  # tokens of each class
_AUDIBLE = 20_000


class Survey(NamedTuple):
    rate: int
    """The lowest rate that any class is often recorded at. Above its band, the rate itself would be a cue."""
    seconds: float
    """The median length of a token."""
    band: tuple[float, float] | None
    """What the tokens' own bands cover, if nearly all have one."""
    ultrasonic: bool


def survey(tokens: Sequence[Token]) -> Survey:
    by_class = by_label(tokens)
    # A stray file, or one in ten, must not narrow the band for all the others.
    rate = min(
        sorted(token.recording.rate for token in some)[max(len(some) // 10, len(some) > 2)]
        for some in by_class.values()
    )
    lows, highs = sorted(t.low or 0 for t in tokens if t.high), sorted(t.high for t in tokens if t.high)
    band = (lows[len(lows) // 50], highs[-1 - len(highs) // 50]) if len(highs) >= 0.8 * len(tokens) else None
    if band or rate <= 48_000:
        ultrasonic = rate > 48_000 and band is not None and band[1] > _AUDIBLE
    else:
        samples = (some[:: -(-len(some) // _SAMPLED)] for some in by_class.values())
        ultrasonic = any(2 * sum(map(_is_ultrasonic, sample)) >= len(sample) for sample in samples)
    return Survey(rate, median(token.duration for token in tokens), band, ultrasonic)


@lru_cache(4096)
def _is_ultrasonic(token: Token) -> bool:
    with suppress(EarmarkError):  # it is named when its features are wanted
        frequencies, power = mean_spectrum(token.clip(), 256)
        high, upper = power[frequencies > _AUDIBLE], power[frequencies > 2_000]
        # Either much of the sound is up there, or a call stands out from the hiss.
        return bool(
            high.sum() > 0.1 * power[1:].sum() or high.max() > max(10 * np.median(upper), 0.1 * upper.max())
        )
    return False
