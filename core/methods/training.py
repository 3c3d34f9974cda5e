"""From labelled tokens to a calibrated model."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.errors import EarmarkError
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.splits import deal_groups
from ..dataset.token import Token
from .confidence import fit_confidence, usual_threshold
from .examples import Prepared, prepare
from .interface import Fit, Method
from .listening import learn_listening
from .model import HeldOut, Model, batched_scores

_REFITS = 4


def train(
    tokens: Sequence[Token],
    method: Method[Any],
    cache: FeatureCache | None = None,
    problems: list[str] | None = None,
    progress: Progress = SILENT,
) -> Model:
    """Train on the labelled tokens and the background. Any that cannot be used are named in `problems`."""
    cache = cache or FeatureCache()
    prepared = prepare(tokens, method, cache, [] if problems is None else problems, progress.part(0, 0.6))
    fit = prepared.method.fit(prepared.examples, progress.part(0.6, 0.75, "Training"))
    scores = held_out_scores(prepared, fit, progress.part(0.75, 1, "Calibrating"))
    listening = learn_listening([token for token in prepared.tokens if token.label], cache)
    return dataclasses.replace(calibrated(prepared, fit, scores), listening=listening)


def bare_model(prepared: Prepared, fit: Fit) -> Model:
    """Its `best` is final, but its confidence means little."""
    return Model(
        prepared.method,
        prepared.classes,
        fit.classifier,
        knows_background=len(prepared.examples.classes) > len(prepared.classes),
        optimistic=bool(prepared.single_take),
        tokens=sum(bool(token.label) for token in prepared.tokens),
        synthetic=any(token.recording.synthetic for token in prepared.tokens),
    )


def calibrated(prepared: Prepared, fit: Fit, scores: np.ndarray) -> Model:
    """`scores` are held out. Tokens that were accepted unheard, or whose class left with them, are not used."""
    model, examples, classes = bare_model(prepared, fit), prepared.examples, len(prepared.classes)
    group_counts = np.bincount(np.unique(np.stack([examples.labels, examples.groups]), axis=1)[0])
    fair = np.array([token.is_testable for token in prepared.tokens]) & (group_counts[examples.labels] > 1)
    fair &= np.isfinite(scores).all(axis=1)
    if fair.sum() < 2:
        return model
    scores, truth = scores[fair], examples.labels[fair]
    confidence = fit_confidence(scores, truth, classes)
    held_out = HeldOut(truth, scores[:, :classes].argmax(axis=1), confidence.of(scores, classes))
    threshold = usual_threshold(held_out.confidence, bool(prepared.single_take))
    return dataclasses.replace(model, confidence=confidence, threshold=threshold, held_out=held_out)


def held_out_scores(prepared: Prepared, fit: Fit, progress: Progress = SILENT) -> np.ndarray:
    """Exact ones if the method has them, or else from refits. NaN where there can be none."""
    if fit.held_out:
        return fit.held_out()
    examples = prepared.examples
    parts = deal_groups(examples.labels, examples.groups, _REFITS, 0)
    scores = np.full((len(parts), len(examples.classes)), np.nan)

    def refit(part: int) -> None:
        (rest, present), held = examples.subset(np.flatnonzero(parts != part)), np.flatnonzero(parts == part)
        if len(present) > 1:
            try:
                classifier = prepared.method.fit(rest, progress.quiet()).classifier
            except EarmarkError:
                return  # a setting names a class that this part lacks
            found = batched_scores(
                classifier, [examples.features[index] for index in held.tolist()], progress.quiet()
            )
            scores[held] = found.min(axis=1, keepdims=True)
            scores[np.ix_(held, present)] = found

    list(parallel_map(refit, np.unique(parts).tolist(), progress))
    return scores
