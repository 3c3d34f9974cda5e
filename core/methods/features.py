"""Features of many tokens, across all cores and through the cache."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..common.errors import naming
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from ..dsp.augment import varied
from ..dsp.modulation_front_end import PADDING_DB
from ..dsp.noise import in_pink_noise
from .interface import Method

_COPY_SNRS = (20, 45), (8, 20), (-4, 8)  # dB
_BACKGROUND_SNRS = (0, 20)


def token_features(
    method: Method[Any],
    tokens: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
    snr_db: float | None = None,
) -> dict[int, np.ndarray]:
    """Features by position in `tokens`, in order. A token that has none is named in `problems`.

    `snr_db` adds pink noise, for testing.
    """

    def compute(token: Token) -> np.ndarray:
        clip = token.clip()
        with naming(token.name):
            return method.features(clip if snr_db is None else in_pink_noise(clip, snr_db, _seed(token)))

    kind = method.front_end() + ("" if snr_db is None else f" pink {snr_db}")
    return _cached(tokens, lambda _: kind, compute, cache, problems, progress.part(0, 1, "Analysing sounds"))


def token_copies(
    method: Method[Any],
    tokens: Sequence[Token],
    backgrounds: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
) -> dict[int, np.ndarray]:
    """Features of each token's varied copies: three in synthetic noise, and one in a background if there is any."""

    def background(token: Token) -> Token:
        chosen = backgrounds[_seed(token) % len(backgrounds)]
        return chosen._replace(end=min(chosen.end, chosen.start + 30))

    def copies(token: Token, snrs: Sequence[tuple[int, int]], noise: Token | None = None) -> np.ndarray:
        clip, random = (
            token.clip().without_padding(PADDING_DB).resampled(method.rate),
            np.random.default_rng([_seed(token), len(snrs)]),
        )
        under = noise and noise.clip().resampled(method.rate)
        with naming(token.name):
            return np.stack([method.features(varied(clip, random, random.uniform(*snr), under)) for snr in snrs])

    kind, share = f"copies {method.front_end()}", 0.75 if backgrounds else 1
    found = _cached(
        tokens,
        lambda _: kind,
        lambda t: copies(t, _COPY_SNRS),
        cache,
        problems,
        progress.part(0, share, "Varying sounds"),
    )
    if not backgrounds:
        return found
    mixed = _cached(
        tokens,
        lambda t: f"{kind} in {background(t).audio_key}",
        lambda t: copies(t, [_BACKGROUND_SNRS], background(t)),
        cache,
        problems,
        progress.part(share, 1, "Varying sounds"),
    )
    return {index: np.concatenate([rows, mixed[index]]) for index, rows in found.items() if index in mixed}


def _seed(token: Token) -> int:
    return zlib.crc32(token.audio_key.encode())


def _cached(
    tokens: Sequence[Token],
    kind: Callable[[Token], str],
    compute: Callable[[Token], np.ndarray],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress,
) -> dict[int, np.ndarray]:
    keys = [f"{token.audio_key} {kind(token)}" for token in tokens]
    found = [cache.peek(key) for key in keys]

    def fetch(index: int) -> np.ndarray:
        return cache.fetch(keys[index], lambda: compute(tokens[index]))

    missing = [index for index, features in enumerate(found) if features is None]
    for index, features in map_skipping(fetch, missing, problems, progress):
        found[index] = features
    cache.flush()
    return {index: features for index, features in enumerate(found) if features is not None}
