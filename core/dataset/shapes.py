"""Whether sounds are brief or steady, and the plain noises that stand for "nothing" beside brief ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..dsp.noise import shaped_noise
from ..dsp.spectra import mean_spectrum
from .cache import FeatureCache
from .recording import Recording
from .token import Token, by_label

_STEP = 0.02
_SOUNDING_DB = 30
_SAMPLED = 12  # tokens of each class
_NOISES = [(slope, seconds) for slope in (0.0, -1.0, -2.0) for seconds in (0.4, 2.0)]


class Shape(NamedTuple):
    seconds: float
    longest_pause: float
    steady: float
    tonal: float


def shape_of(token: Token, cache: FeatureCache) -> Shape | None:
    """None if it cannot be read."""

    def measure() -> np.ndarray:
        clip = token.clip().without_padding()
        step = min(round(_STEP * clip.rate), len(clip.samples))
        powers = clip.samples[: len(clip.samples) // step * step].reshape(-1, step).var(axis=1)
        loud = np.flatnonzero(powers >= powers.max() * 10 ** (-_SOUNDING_DB / 10))
        quiet, strong = np.percentile(powers, [15, 95])
        steady = clip.duration >= 0.25 and strong < 10 * quiet and powers.max() < 20 * quiet
        spectrum = mean_spectrum(clip, 2_048)[1][1:].reshape(-1, 16) if steady else np.ones((1, 1))
        tonal = spectrum[spectrum > 8 * np.median(spectrum, axis=1, keepdims=True)].sum() > 0.6 * spectrum.sum()
        return np.array([(loud[-1] - loud[0] + 1) * _STEP, np.diff(loud).max(initial=0) * _STEP, steady, tonal])

    try:
        return Shape(*cache.fetch(f"shape {token.audio_key}", measure).tolist())
    except EarmarkError:
        return None


def noise_like_classes(tokens: Sequence[Token], cache: FeatureCache) -> list[str]:
    """Those of whose first tokens a good part are steady and have no pitch, like rain."""
    by_class = by_label(tokens)
    shapes = {label: [shape_of(token, cache) for token in some[:_SAMPLED]] for label, some in by_class.items()}
    return [
        label
        for label, some in shapes.items()
        if 3 * sum(shape.steady > shape.tonal for shape in some if shape) > len(some)
    ]


class _Noise(Recording):
    __slots__ = ()

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        noise = shaped_noise(np.random.default_rng(self.id), self.frames, self.rate, _NOISES[self.id][0])
        return 0.01 * noise[start:stop, None]


def plain_noises(rate: int) -> list[Token]:
    """White, pink and brown noise, as background tokens that need no file."""
    recordings = (
        _Noise("noise", Path(), f"noise {n} {rate}", rate, 1, int(seconds * rate), id=n)
        for n, (_, seconds) in enumerate(_NOISES)
    )
    return [Token(recording, 0, recording.duration, status="background") for recording in recordings]
