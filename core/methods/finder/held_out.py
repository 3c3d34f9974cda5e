"""Testing each fold of the checked audio with a finder that never saw it, and choosing the threshold from that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dataset.checked import lies_in
from .event_test import EventTest, Tested
from .finder import USUAL_MIDPOINT, Finder, confidence_of
from .folds import tested_tokens
from .mining import Searched

_MIDPOINTS = np.linspace(0.25, 0.8, 23)
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # over neighbouring midpoints, since F1 jumps at every event
# F1 is docked by the square of the distance from the usual midpoint, times the first number plus the second over the
# number of tokens. So a few tokens, or an F1 that hardly changes, leave the threshold where it is.
_PULL = 0.2
_PULL_TOKENS = 20


class HeldOutResult(NamedTuple):
    midpoint: float
    test: EventTest


def try_folds(searched: Sequence[Searched], finders: Sequence[Finder], optimistic: bool) -> HeldOutResult:
    """`finders` has one for each fold, which was trained on the others.

    The midpoint is chosen from all the folds. Each fold is tested at the one that the others would have chosen.
    """
    folds = []
    for number, finder in enumerate(finders):
        folds.append([_tested(each, finder) for each in searched if each.material.fold == number])
    counts = np.array([_counts_at_midpoints(fold) for fold in folds])

    stretches = []
    for fold, own_counts in zip(folds, counts, strict=True):
        midpoint = _best_midpoint(counts.sum(axis=0) - own_counts)
        stretches += [_with_confidences(stretch, midpoint) for stretch in fold]
    test = EventTest(finders[0].classes, stretches, optimistic)
    return HeldOutResult(_best_midpoint(counts.sum(axis=0)), test)


def _tested(searched: Searched, finder: Finder) -> Tested:
    """Return a scene's events, each with its score in place of its confidence."""
    scene = searched.material.scene
    assert scene is not None
    events = []
    for candidate in searched.candidates:
        is_instant = finder.is_instant(candidate)
        features = None
        if not is_instant:
            features = searched.features(candidate.start, candidate.end)
        scores = finder.scores(candidate, searched.excerpt, features)
        event = finder.event_of(candidate, scores).shifted(scene.start)
        if lies_in(scene.known, event, is_instant):
            end = min(event.end, scene.recording.duration)
            events.append(event._replace(end=end, channel=scene.channel, confidence=float(scores.max())))
    unheard = [token for token in scene.tokens if not token.is_testable]
    seconds = sum(end - start for start, end in scene.known) / scene.channels_taken
    return Tested(scene.recording, seconds, tested_tokens(scene), unheard, events, scene.weight)


def _counts_at_midpoints(stretches: Sequence[Tested]) -> np.ndarray:
    """Return the hits, true events and found events at each midpoint, shaped (midpoints, 3)."""
    test = EventTest((), stretches)
    scores = [test.score(float(midpoint)) for midpoint in _MIDPOINTS]
    return np.array([(score.hits, score.true, score.found) for score in scores])


def _best_midpoint(counts: np.ndarray) -> float:
    hits, true, found = counts.T
    f1 = 2 * hits / np.maximum(true + found, 1)
    smoothed = np.convolve(np.pad(f1, len(_SMOOTHING) // 2, "edge"), _SMOOTHING, "valid")
    pull = _PULL + _PULL_TOKENS / max(true[0], 1)
    return float(_MIDPOINTS[np.argmax(smoothed - pull * (_MIDPOINTS - USUAL_MIDPOINT) ** 2)])


def _with_confidences(stretch: Tested, midpoint: float) -> Tested:
    events = [
        event._replace(confidence=confidence_of(event.confidence or 0, midpoint)) for event in stretch.events
    ]
    return stretch._replace(events=events)
