"""Features of many tokens at once, on all cores and through the cache."""

import functools
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..common.errors import naming
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from ..dsp.noise import in_pink_noise
from .front_ends.base import FrontEnd


def token_features(
    front_end: FrontEnd[Any],
    tokens: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
    snr_db: float | None = None,
) -> dict[int, np.ndarray]:
    """Return each token's features, by its index in `tokens`. One that has none is left out and named in `problems`.

    `snr_db` adds pink noise first, for testing.
    """

    def compute(token: Token) -> list[np.ndarray]:
        clip = front_end.clip_of(token)
        with naming(token.name):
            if snr_db is not None:
                clip = in_pink_noise(clip, snr_db, seed_of(token))
            return [front_end.features(clip)]

    kind = front_end.cache_key
    if snr_db is not None:
        kind += f" pink {snr_db}"
    found = cached_arrays(
        tokens, lambda _: [kind], compute, cache, problems, progress.part(0, 1, "Analysing sounds")
    )
    return {index: features for index, [features] in found.items()}


def seed_of(token: Token) -> int:
    """Return a random seed that depends only on the token's audio, so that what is drawn with it can be cached."""
    return zlib.crc32(token.audio_key.encode())


def cached_arrays(
    tokens: Sequence[Token],
    kinds_of: Callable[[Token], list[str]],
    compute: Callable[[Token], list[np.ndarray]],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress,
) -> dict[int, list[np.ndarray]]:
    """Return what `compute` gives for each token, by its index in `tokens`, computing only what the cache lacks.

    `kinds_of` gives a text for each of a token's arrays, which is its key in the cache beside the token's audio and band.
    A token that cannot be computed is left out and named in `problems`.
    """

    def keys_of(token: Token) -> list[str]:
        sound_key = token.sound_key
        return [f"{sound_key} {kind}" for kind in kinds_of(token)]

    def fetch(index: int) -> list[np.ndarray]:
        token = tokens[index]
        compute_once = functools.cache(lambda: compute(token))
        arrays = []
        for place, key in enumerate(keys_of(token)):
            arrays.append(cache.fetch(key, lambda place=place: compute_once()[place]))
        return arrays

    # Threads cost more than a look-up, so what is in memory is taken first, without them.
    found = {}
    missing = []
    for index, token in enumerate(tokens):
        keys = keys_of(token)
        in_memory = [array for array in map(cache.peek, keys) if array is not None]
        if len(in_memory) == len(keys):
            found[index] = in_memory
        else:
            missing.append(index)
    found.update(map_skipping(fetch, missing, problems, progress))
    cache.flush()
    return {index: found[index] for index in sorted(found)}
