"""How a model cuts a stream into sounds, learnt from the tokens that it was trained on."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import Field

from ..common.settings import Settings
from ..dataset.cache import FeatureCache
from ..dataset.shapes import shape_of
from ..dataset.survey import survey
from ..dataset.token import Token
from ..dsp.detector import DetectorSettings

_SAMPLED = 120


class Listening(Settings):
    detector: DetectorSettings = DetectorSettings()
    steady: bool = False
    """Most tokens are steady sounds, such as rain, for which fixed windows suit better than events."""
    window: float = Field(default=2.0, ge=0.25, le=10)
    """The length of those windows, in seconds."""


def learn_listening(tokens: Sequence[Token], cache: FeatureCache) -> Listening:
    """The gap bridges the pauses inside tokens, but stays under the pauses between them."""
    shapes = [shape for token in tokens[:: -(-len(tokens) // _SAMPLED)] if (shape := shape_of(token, cache))]
    if not shapes:
        return Listening()
    lengths, pauses, steadiness, _ = np.array(shapes).T
    gap = min(
        float(np.clip(np.percentile(pauses, 95) + 0.3, 0.3, 1)), 0.8 * _spacing(tokens), 4 * float(lengths.max())
    )
    found = survey(tokens)
    low, high = found.band or (0, 0)
    detector = DetectorSettings(
        low=low, high=high, gap=round(gap, 3), longest=round(float(np.clip(2 * lengths.max(), 1, 60)), 2),
        shortest=round(min(float(np.percentile(lengths, 2)) / 4, 0.1), 3),
    )  # fmt: skip
    return Listening(
        detector=detector, steady=bool(steadiness.mean() > 0.5), window=float(np.clip(found.seconds, 0.25, 5))
    )


def _spacing(tokens: Sequence[Token]) -> float:
    """A short pause between neighbouring tokens of one recording."""
    spans: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for token in tokens:
        spans[token.recording.digest].append((token.start, token.end))
    pauses = [b[0] - a[1] for some in spans.values() for a, b in pairwise(sorted(some)) if b[0] > a[1]]
    return max(float(np.percentile(pauses, 10)), 0.03) if len(pauses) >= 5 else np.inf
