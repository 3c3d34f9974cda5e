"""From labelled tokens to a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import find_groups
from ..dataset.survey import survey
from ..dataset.token import Token, class_names
from .features import token_features
from .interface import Examples, Method
from .model import Model


def require_classes(tokens: Sequence[Token]) -> tuple[str, ...]:
    classes = class_names(tokens)
    if len(classes) < 2:
        found = f"every usable token is labelled '{classes[0]}'" if classes else "no usable token has a label"
        raise EarmarkError(f"training needs at least two classes, and {found}")
    if len(classes) > limits.CLASSES:
        raise EarmarkError(f"there are {len(classes):,} classes; the limit is {limits.CLASSES:,}")
    return classes


def train(
    tokens: Sequence[Token],
    method: Method[Any],
    cache: FeatureCache | None = None,
    problems: list[str] | None = None,
    progress: Progress = SILENT,
) -> Model:
    """Train on the labelled tokens. Any that cannot be used are named in `problems`."""
    tokens = [token for token in tokens if token.label]
    require_classes(tokens)
    method = method.adapted(survey(tokens))
    problems = [] if problems is None else problems
    features = token_features(method, tokens, cache or FeatureCache(), problems, progress.part(0, 0.6))
    tokens = [tokens[index] for index in features]
    classes = require_classes(tokens)
    labels = np.array([classes.index(token.label) for token in tokens])
    examples = Examples(list(features.values()), labels, find_groups(tokens).numbers, classes)
    fit = method.fit(examples, progress.part(0.6, 1, "Training"))
    synthetic = any(token.recording.synthetic for token in tokens)
    return Model(method, classes, fit.classifier, tokens=len(tokens), synthetic=synthetic)
