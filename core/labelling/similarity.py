"""Which sounds are alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.arrays import thinned
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from ..methods.features import token_features
from ..methods.front_ends.base import FrontEnd
from ..ridge.kernel import Scaler, distances

_DIMENSIONS = 40
_MOST_SAMPLED = 1_000  # sounds from which the principal axes are found
_LEAST_VARIANCE = 1e-6  # keeps a division finite when there are fewer sounds than dimensions
_BATCH = 2_000


def principal_points(
    front_end: FrontEnd[Any], sounds: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
) -> tuple[list[Token], np.ndarray]:
    """Return the sounds that can be read, and a point for each on the first principal axes of their features."""
    features = token_features(front_end, sounds, cache, problems=[], progress=progress)
    vectors = list(features.values())
    if not vectors:
        return [], np.empty((0, _DIMENSIONS), np.float32)
    scaler = Scaler.of(vectors, front_end.feature_weights)
    sample = scaler(thinned(vectors, _MOST_SAMPLED))
    # The Gram matrix is smaller than the covariance matrix, and has the same eigenvalues.
    variances, directions = np.linalg.eigh(sample @ sample.T)
    directions /= np.sqrt(np.maximum(variances, _LEAST_VARIANCE))
    axes = sample.T @ directions[:, -_DIMENSIONS:]
    batches = []
    for first in range(0, len(vectors), _BATCH):
        progress.check()
        batches.append(scaler(vectors[first : first + _BATCH]) @ axes)
    return [sounds[index] for index in features], np.concatenate(batches)


def most_similar_first(
    front_end: FrontEnd[Any],
    example: Token,
    sounds: Sequence[Token],
    cache: FeatureCache,
    progress: Progress = SILENT,
) -> list[Token]:
    """Return the sounds that can be read, from the one most like the example."""
    readable, points = principal_points(front_end, [example, *sounds], cache, progress)
    if not readable or readable[0] != example:
        raise EarmarkError(f"{example.name}: cannot be analysed, so nothing can be compared with it")
    others = readable[1:]
    [squared] = distances(points[:1], points[1:])
    return [others[index] for index in np.argsort(squared, kind="stable")]
