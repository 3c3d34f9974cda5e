"""Which sounds are alike: a ranking against one of them, and a map of all."""

import io
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from ..dsp.modulation_front_end import feature_weights
from ..ridge.kernel import Scaler, distances
from .features import token_features
from .interface import Method

_DIMENSIONS = 40
_LAID_OUT = 1_500  # the rest are placed among their nearest neighbours
_BATCH = 2_000


def embed(
    method: Method, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
) -> tuple[list[Token], np.ndarray]:
    """The tokens that can be read, as points on the first principal axes of a settled modulation method."""
    features = token_features(method, tokens, cache, [], progress)
    rows = list(features.values())
    if not rows:
        return [], np.empty((0, _DIMENSIONS), np.float32)
    scaler = Scaler.of(rows, feature_weights(method.settings))
    sample = scaler(rows[:: -(-len(rows) // 1_000)])
    values, vectors = np.linalg.eigh(sample @ sample.T)
    axes = sample.T @ (vectors / np.sqrt(np.maximum(values, 1e-6)))[:, -_DIMENSIONS:]
    points = [
        scaler(rows[first : first + _BATCH]) @ axes for first in progress.quiet().each(range(0, len(rows), _BATCH))
    ]
    return [tokens[index] for index in features], np.concatenate(points)


def most_similar(
    method: Method, example: Token, tokens: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
) -> list[Token]:
    """The tokens, nearest to the example first."""
    placed, points = embed(method, [example, *tokens], cache, progress)
    if placed[:1] != [example]:
        raise EarmarkError(f"{example.name}: cannot be analysed, so nothing can be compared with it")
    return [placed[1 + index] for index in np.argsort(distances(points[:1], points[1:])[0], kind="stable")]


def map_of(points: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Two coordinates for each point, by t-SNE. That holds the GIL, so it runs in a process of its own."""
    if len(points) < 8:
        return np.pad(points, ((0, 0), (2, 0)))[:, -2:]
    step = -(-len(points) // _LAID_OUT)
    np.save(packed := io.BytesIO(), points[::step])
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.tsne"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        try:
            sent, output = packed.getvalue(), None
            while output is None:
                progress.check()
                with suppress(subprocess.TimeoutExpired):
                    given, sent = sent, None
                    output = child.communicate(given, timeout=0.05 if given is None else 1)[0]
        finally:
            child.kill()
    if not output:
        raise EarmarkError("The map could not be laid out.")
    laid = np.load(io.BytesIO(output))
    batches = (
        distances(points[first : first + _BATCH], points[::step]) for first in range(0, len(points), _BATCH)
    )
    nearest = np.concatenate([np.argpartition(squared, range(3), axis=1)[:, :3] for squared in batches])
    places = np.einsum("nkd,k->nd", laid[nearest], [0.9, 0.06, 0.04])
    places[::step] = laid
    return places
