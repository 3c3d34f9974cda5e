"""Features of many tokens, across all cores and through the cache."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.errors import naming
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from .interface import Method


def compute_features(method: Method[Any], token: Token) -> np.ndarray:
    clip = token.clip()
    with naming(token.name):
        return method.features(clip)


def token_features(
    method: Method[Any],
    tokens: Sequence[Token],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
) -> dict[int, np.ndarray]:
    """Features by position in `tokens`, in order. A token that has none is named in `problems`."""
    front_end = method.front_end()
    keys = [f"{token.audio_key} {front_end}" for token in tokens]
    found = [cache.peek(key) for key in keys]

    def fetch(index: int) -> np.ndarray:
        return cache.fetch(keys[index], lambda: compute_features(method, tokens[index]))

    missing = [index for index, features in enumerate(found) if features is None]
    for index, features in map_skipping(fetch, missing, problems, progress.part(0, 1, "Analysing sounds")):
        found[index] = features
    cache.flush()
    return {index: features for index, features in enumerate(found) if features is not None}
