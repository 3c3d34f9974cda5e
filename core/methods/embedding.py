"""Sounds as vectors, for analysis in other tools."""

from typing import Any

import numpy as np

from ..common.errors import EarmarkError, UsageError
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.dataset import Tokens, as_dataset
from ..dataset.survey import survey
from .features import token_features
from .method import Method
from .model import Model
from .registry import DEFAULT_METHOD, as_method


def embed(
    tokens: Tokens, method: str | Method | Model = DEFAULT_METHOD, *, progress: Progress = SILENT, **settings: Any
) -> np.ndarray:
    """Return one feature vector for each token, whether it is labelled or not.

    The vectors are not standardised, so they can be cross-validated without a leak. The front end's rate and window
    are chosen to suit the tokens. To compare vectors from two calls, pass the same model to both.

    Parameters
    ----------
    tokens : Dataset or list of Token
    method : str, Method or Model
        Whose front end to use: modulation (the default), or statistics for long-term cepstral statistics.
        A model's front end is used just as it was trained.
    progress : Progress, optional
        For following or cancelling the work.
    **settings
        The front end's settings, such as `rate=16_000`.

    Returns
    -------
    ndarray of float32, shape (tokens, features)
        Row n belongs to token n.

    Raises
    ------
    EarmarkError
        If a token is missing, damaged or silent.

    Examples
    --------
    >>> em.embed(em.load("sounds")).shape
    (18, 4360)
    """
    data = as_dataset(tokens)
    if not data.tokens:
        raise EarmarkError("there are no tokens to embed")
    if not isinstance(method, Model):
        method = as_method(method, settings).settled(survey(data.tokens))
    elif settings:
        raise UsageError("a trained model's settings cannot be changed")
    else:
        method = method.method
    if method.front_end.gives != "vector":
        raise UsageError(
            f"{method.name} describes a sound frame by frame, not by one vector; try {DEFAULT_METHOD}"
        )
    problems: list[str] = []
    features = token_features(method.front_end, data.tokens, data.cache, problems, progress)
    raise_unless_skipping(problems, skip_bad=False)
    return np.array(list(features.values()), np.float32)
