"""The running model's guesses at unlabelled sounds. They change with every label, so they are never stored."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..common.parallel import on_one_core
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.token import Token
from ..dsp.event import Prediction
from ..methods.confidence import best_and_runner_up
from ..methods.features import token_features
from ..methods.model import Model

_BATCH = 128


class Guess(NamedTuple):
    prediction: Prediction
    margin: float
    """How far the best score is from the runner-up's. The sounds with the least would teach the most."""


Guesses = Mapping[int, Guess]
"""By the id of a token or a proposed span."""


def guess_classes(
    model: Model, sounds: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
) -> dict[int, Guess]:
    """Return the model's guess at each sound that can be read, by its id."""
    features = token_features(model.method.front_end, sounds, cache, problems=[], progress=progress.part(0, 0.9))
    scores = model.scores(list(features.values()), progress.part(0.9, 1))
    best, runner_up = best_and_runner_up(scores, len(model.classes))
    margins = np.abs(best - runner_up).tolist()
    guesses = {}
    for index, prediction, margin in zip(features, model.decide(scores), margins, strict=True):
        guesses[sounds[index].id] = Guess(prediction, margin)
    return guesses


def guess_classes_on_one_core(
    model: Model, sounds: Sequence[Token], cache: FeatureCache, progress: Progress = SILENT
) -> dict[int, Guess]:
    """Do the same in small batches on one core, which leaves the others to the window."""
    guesses = {}
    with on_one_core():
        for first in progress.each(range(0, len(sounds), _BATCH)):
            guesses |= guess_classes(model, sounds[first : first + _BATCH], cache, progress.quiet())
    return guesses
