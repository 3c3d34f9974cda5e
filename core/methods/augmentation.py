"""Augmentation, the step of training that adds examples which nobody recorded. Any method can use it.

It adds varied copies of each token, as the sound might be with another room, microphone, noise, cut and band. It also
adds plain noise as background, so that a model learns to stay quiet on it.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import median
from typing import Any

import numpy as np

from ..audio.clip import DITHER_DB, Clip
from ..common.errors import naming
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.envelopes import envelope_of
from ..dataset.recording import recording_in_memory
from ..dataset.token import Token, by_label
from ..dsp.augment import varied
from ..dsp.noise import shaped_noise
from ..dsp.selecting import select_band
from ..dsp.strangers import Scale, stranger
from .features import cached_arrays, seed_of
from .front_ends.base import FrontEnd

# One copy is made in each range of signal-to-noise ratios, in dB.
_SYNTHETIC_NOISE_SNRS = [(20, 45), (8, 20), (-4, 8)]
_MARKED_BACKGROUND_SNRS = [(0, 20)]
_MOST_BACKGROUND_SECONDS = 30  # of one background token, read to mix under a copy
_MOST_EXAMPLES = 40_000  # tokens and copies together; a larger set gets fewer copies, but at least one a token
# Each edge of a copy's band moves out by up to this, so that a model knows the sound with any band or none.
_MOST_WIDENING_OCTAVES = 2

_NOISE_SLOPES = {"white": 0.0, "pink": -1.0, "brown": -2.0}
_NOISE_SECONDS = [0.4, 2.0]
_NOISE_LEVEL = 0.01
_STRANGERS = 40
_LONGEST_STRANGER_SECONDS = 2
_STRANGER_RANGE = 300  # the rate over their lowest frequency
_SAMPLED_TOKENS = 12  # of each class, looked at to see whether the class is like noise


def varied_copies(
    front_end: FrontEnd[Any],
    tokens: Sequence[Token],
    backgrounds: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
) -> dict[int, list[np.ndarray]]:
    """Return the features of each token's varied copies, by the token's index.

    Three copies are in synthetic noise. If there are `backgrounds`, a fourth is mixed with one of those.
    """
    front_end_key = front_end.cache_key
    synthetic_kinds = [f"copy {number} {front_end_key}" for number in range(len(_SYNTHETIC_NOISE_SNRS))]

    def in_synthetic_noise(token: Token) -> list[np.ndarray]:
        return _features_of_copies(front_end, token, _SYNTHETIC_NOISE_SNRS, None)

    def background_kinds(token: Token) -> list[str]:
        return [f"copy {front_end_key} in {_background_for(token, backgrounds).sound_key}"]

    def in_background(token: Token) -> list[np.ndarray]:
        return _features_of_copies(front_end, token, _MARKED_BACKGROUND_SNRS, _background_for(token, backgrounds))

    synthetic_share = 0.75 if backgrounds else 1
    first_part = progress.part(0, synthetic_share, "Varying sounds")
    copies = cached_arrays(tokens, lambda _: synthetic_kinds, in_synthetic_noise, cache, problems, first_part)
    if not backgrounds:
        return copies
    second_part = progress.part(synthetic_share, 1, "Varying sounds")
    mixed = cached_arrays(tokens, background_kinds, in_background, cache, problems, second_part)
    return {index: copies[index] + mixed[index] for index in copies if index in mixed}


def copies_to_use(copies: Sequence[list[np.ndarray]]) -> list[list[np.ndarray]]:
    """Choose from each token's copies. A very large set keeps fewer, and the tokens take turns as to which."""
    available = len(copies[0])
    affordable = max(_MOST_EXAMPLES // len(copies) - 1, 1)
    count = min(available, affordable)
    chosen = []
    for index, own in enumerate(copies):
        chosen.append([own[(index + turn) % available] for turn in range(1, count + 1)])
    return chosen


def _background_for(token: Token, backgrounds: Sequence[Token]) -> Token:
    chosen = backgrounds[seed_of(token) % len(backgrounds)]
    return chosen._replace(end=min(chosen.end, chosen.start + _MOST_BACKGROUND_SECONDS))


def _features_of_copies(
    front_end: FrontEnd[Any], token: Token, snr_ranges: Sequence[tuple[int, int]], background: Token | None
) -> list[np.ndarray]:
    whole = token.clip()
    noise = front_end.clip_of(background).resampled(front_end.rate) if background else None
    random = np.random.default_rng([seed_of(token), len(snr_ranges)])
    features = []
    with naming(token.name):
        clips = _clips_to_vary(front_end, token, whole, len(snr_ranges), random)
        for clip, (least_db, greatest_db) in zip(clips, snr_ranges, strict=True):
            snr_db = random.uniform(least_db, greatest_db)
            features.append(front_end.features(varied(clip, random, snr_db, noise)))
    return features


def _clips_to_vary(
    front_end: FrontEnd[Any], token: Token, whole: Clip, count: int, random: np.random.Generator
) -> list[Clip]:
    """Return a clip at the front end's rate for each of `count` copies. Each has its own widening of any band."""

    def prepared(clip: Clip) -> Clip:
        return clip.without_padding(DITHER_DB).resampled(front_end.rate)

    if not (token.has_band and front_end.selects_bands):
        return [prepared(whole)] * count
    low, high = token.band
    clips = []
    for _ in range(count):
        below, above = 2 ** random.uniform(0, _MOST_WIDENING_OCTAVES, size=2)
        clips.append(prepared(select_band(whole, low / below, high * above)))
    return clips


def plain_noises(labelled: Sequence[Token], rate: int, cache: FeatureCache) -> list[Token]:
    """Return white, pink and brown noise as background tokens; or none if a class is itself like noise, as rain is."""
    if any(_is_like_noise(tokens, cache) for tokens in by_label(labelled).values()):
        return []
    return list(_noise_tokens(rate))


def stranger_tokens(labelled: Sequence[Token], rate: int) -> list[Token]:
    """Return synthetic sounds of many kinds, about as long as the labelled ones, as background tokens."""
    seconds = min(median(token.duration for token in labelled), _LONGEST_STRANGER_SECONDS)
    scale = Scale(rate, low=rate / _STRANGER_RANGE, high=rate / 2, seconds=seconds)
    tokens = []
    for number in range(_STRANGERS):
        samples = _NOISE_LEVEL * stranger(np.random.default_rng(number), scale)
        recording = recording_in_memory("a synthetic stranger", samples[:, None], rate)
        tokens.append(Token(recording, 0, recording.duration, is_background=True))
    return tokens


def _is_like_noise(tokens: Sequence[Token], cache: FeatureCache) -> bool:
    """Whether over a third of a class's first tokens are steady and have no pitch."""
    envelopes = [envelope_of(token, cache) for token in tokens[:_SAMPLED_TOKENS]]
    noisy = [envelope for envelope in envelopes if envelope and envelope.is_steady_noise]
    return len(noisy) > len(envelopes) / 3


@lru_cache(4)
def _noise_tokens(rate: int) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for colour, slope in _NOISE_SLOPES.items():
        for seconds in _NOISE_SECONDS:
            number = len(tokens)
            samples = _NOISE_LEVEL * shaped_noise(np.random.default_rng(number), int(seconds * rate), rate, slope)
            recording = recording_in_memory(f"{colour} noise", samples[:, None], rate)
            # The digest seeds the copies, so it must not depend on how this machine rounds the samples.
            recording = recording._replace(digest=f"noise {number} {rate}")
            tokens.append(Token(recording, 0, recording.duration, is_background=True))
    return tuple(tokens)
