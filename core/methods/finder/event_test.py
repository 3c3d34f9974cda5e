"""How a finder did on checked audio that it was not trained on, at any threshold."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...common.words import counted
from ...dataset.recording import Recording
from ...dataset.token import Token, class_names, token_at
from ...dsp.event import Event
from .matching import EventScore, match_in_turn

FOR_CLIPS = "This figure is for cut clips."
HOW_TO_TEST_EVENTS = (
    "To measure how well sounds are found in a recording, "
    "label every one in some stretches and mark those as checked."
)
CLIPS_ONLY = f"{FOR_CLIPS} {HOW_TO_TEST_EVENTS}"
TOO_LITTLE_CHECKED = (
    "Too little checked audio could be held out to measure how well sounds are found. "
    "Check more stretches, with at least 8 labelled sounds in all."
)

_FEW_EVENTS = 30  # with fewer, one event more or less moves recall by over three points
_LITTLE_SECONDS = 300  # with less audio, one false alarm is more than 12 an hour

Thresholds = Mapping[str, float] | None


class Tested(NamedTuple):
    """One stretch of a recording. Its times are in the recording's seconds."""

    recording: Recording
    seconds: float
    true: Sequence[Token]
    unheard: Sequence[Token]
    """An event at one of these is neither a hit nor a false alarm."""
    events: Sequence[Event]
    """Every candidate, with its best class and confidence, however low."""
    weight: float = 1.0
    """How many times its seconds and its false events count, if it stands for other audio that was not tested."""


class _Ranked:
    """Tokens that each have a confidence, the most confident first."""

    def __init__(
        self, pairs: list[tuple[Token, float]], classes: Sequence[str], weights: Sequence[float] = ()
    ) -> None:
        numbers = {label: number for number, label in enumerate(classes)}
        order = sorted(range(len(pairs)), key=lambda index: -pairs[index][1])
        self.pairs = [pairs[index] for index in order]
        self.weights = np.array(weights)[order] if weights else np.ones(len(pairs))
        self.labels = np.array([numbers[token.label] for token, _ in self.pairs], np.int64)
        self._confidences = np.array([confidence for _, confidence in self.pairs])

    def passes(self, thresholds: np.ndarray) -> np.ndarray:
        """For each token, whether it reaches its class's threshold."""
        return self._confidences >= thresholds[self.labels]


class EventTest:
    """How well a finder finds its classes in checked audio that it was not trained on.

    `evaluate_finder` makes one. The events are matched once, so the figures at any threshold are quick.

    Parameters
    ----------
    classes : tuple of str
        Those that it looked for.
    stretches : sequence of Tested
        What was labelled and what was found in each stretch of audio.
    optimistic : bool
        Whether it was trained on other parts of the recordings that it was tested on.
    problems : sequence of str
        What was left out, and why.

    Attributes
    ----------
    seconds : float
        How much audio it was tested on.

    Examples
    --------
    >>> scene = em.write_demo_scene("yard.wav")
    >>> _ = scene.with_suffix(".txt").write_text("3.5\\t4.1\\tdoor\\n")
    >>> test = em.evaluate_finder(em.load("sounds"), test=em.load(scene, complete=True))
    >>> test.classes, test.score().true, test.score(0.8, "tool").true
    (('door', 'tool', 'water'), 1, 0)
    """

    def __init__(
        self,
        classes: tuple[str, ...],
        stretches: Sequence[Tested],
        optimistic: bool = False,
        problems: Sequence[str] = (),
    ) -> None:
        self.stretches = stretches
        self.optimistic = optimistic
        self.problems = tuple(problems)
        self.seconds = sum(stretch.seconds for stretch in stretches)
        self._hours = sum(stretch.seconds * stretch.weight for stretch in stretches) / 3600
        self._true_by_digest: dict[str, list[Token]] = defaultdict(list)
        true: list[tuple[Token, float]] = []
        false: list[tuple[Token, float]] = []
        weights: list[float] = []
        for stretch in stretches:
            own_true, own_false = _outcomes(stretch)
            true += own_true
            false += own_false
            weights += [stretch.weight] * len(own_false)
            self._true_by_digest[stretch.recording.digest] += stretch.true
        self.classes = tuple(sorted({*classes, *class_names(token for token, _ in true + false)}))
        instants = set(class_names(token for token, _ in true if token.is_instant))
        false = [(token._replace(is_instant=token.label in instants), confidence) for token, confidence in false]
        self._true = _Ranked(true, self.classes)
        self._false = _Ranked(false, self.classes, weights)

    def score(
        self, threshold: float = 0.5, label: str | None = None, class_thresholds: Thresholds = None
    ) -> EventScore:
        """Count the hits at a threshold.

        Parameters
        ----------
        threshold : float
            The least confidence of an event that counts. A new model's is 0.5.
        label : str, optional
            One class. By default, all are pooled.
        class_thresholds : mapping, optional
            The classes that have a threshold of their own.

        Returns
        -------
        EventScore
            With the `precision`, `recall`, `f1` and `false_alarms_an_hour`.
        """
        counts = self._counts(threshold, class_thresholds)
        if label is not None:
            counts = counts[[name == label for name in self.classes]]
        hits, true, found = counts.sum(axis=0).tolist()
        return EventScore(hits, true, found, self._hours)

    def class_scores(self, threshold: float = 0.5, class_thresholds: Thresholds = None) -> dict[str, EventScore]:
        """Return each class's `score`, by its name."""
        counts = self._counts(threshold, class_thresholds).tolist()
        scores = [EventScore(hits, true, found, self._hours) for hits, true, found in counts]
        return dict(zip(self.classes, scores, strict=True))

    def mistakes(
        self, threshold: float = 0.5, class_thresholds: Thresholds = None
    ) -> tuple[list[Token], list[tuple[Token, float]]]:
        """List what went wrong at a threshold.

        Parameters
        ----------
        threshold : float
            The least confidence of an event that counts.
        class_thresholds : mapping, optional
            The classes that have a threshold of their own.

        Returns
        -------
        missed : list of Token
            The most nearly found first.
        false : list of (Token, float)
            Each false event as a token with the class that it was given, and its confidence; the most confident first.
        """
        thresholds = self._thresholds(threshold, class_thresholds)
        missed = np.flatnonzero(~self._true.passes(thresholds)).tolist()
        false = np.flatnonzero(self._false.passes(thresholds)).tolist()
        return [self._true.pairs[index][0] for index in missed], [self._false.pairs[index] for index in false]

    def labels_at(self, span: Token) -> tuple[str, ...]:
        """Return the classes that are labelled during a span. A false event there has the wrong class or extent."""
        nearby = self._true_by_digest.get(span.recording.digest, [])
        return class_names(token for token in nearby if token.start < span.end and span.start < token.end)

    def basis(self) -> str:
        """Return what the figures rest on, as in "120 labelled events in 4.5 min of held-out checked audio"."""
        events = counted(len(self._true.pairs), "labelled event")
        return f"{events} in {_length_text(self.seconds)} of held-out checked audio"

    def cautions(self) -> list[str]:
        """Return what to know before trusting the figures, as sentences."""
        cautions = []
        if any(stretch.recording.synthetic for stretch in self.stretches):
            cautions.append("These sounds are synthetic: the figures say nothing about real ones.")
        if self.optimistic:
            cautions.append(
                "Optimistic: the finder was trained and tested on parts of the same recording or group. "
                "Check a stretch of another."
            )
        if any(stretch.weight != 1 for stretch in self.stretches):
            cautions.append("The checked audio is long, so the false alarms are estimated from a sample of it.")
        if len(self._true.pairs) < _FEW_EVENTS:
            cautions.append("With so few labelled events, the figures are rough.")
        if 0 < self.seconds < _LITTLE_SECONDS:
            cautions.append(f"In so little audio, one false alarm counts as {3600 / self.seconds:,.0f} an hour.")
        return cautions

    def summary(self, threshold: float = 0.5) -> dict[str, Any]:
        """Return the figures at a threshold, pooled and for each class, as plain values that are ready for JSON."""
        return {
            **self.score(threshold).figures(),
            "threshold": threshold,
            "seconds": self.seconds,
            "optimistic": self.optimistic,
            "notes": self.cautions(),
            "per_class": {label: score.figures() for label, score in self.class_scores(threshold).items()},
        }

    def __repr__(self) -> str:
        return f"<EventTest: F1 {self.score().f1:.1%} on {self.basis()}>"

    def _thresholds(self, threshold: float, class_thresholds: Thresholds) -> np.ndarray:
        own = class_thresholds or {}
        return np.array([own.get(label, threshold) for label in self.classes])

    def _counts(self, threshold: float, class_thresholds: Thresholds) -> np.ndarray:
        """Return the hits, true events and found events of each class, shaped (classes, 3)."""
        thresholds = self._thresholds(threshold, class_thresholds)
        classes = len(self.classes)
        true = np.bincount(self._true.labels, minlength=classes)
        hits = np.bincount(self._true.labels[self._true.passes(thresholds)], minlength=classes)
        passes = self._false.passes(thresholds)
        false = np.bincount(self._false.labels[passes], self._false.weights[passes], classes).round().astype(int)
        return np.stack([hits, true, hits + false], axis=1)


def _outcomes(stretch: Tested) -> tuple[list[tuple[Token, float]], list[tuple[Token, float]]]:
    """Return each true token with the highest threshold at which it is found, and each false event with its own."""
    found = [event._replace(label=event.best) for event in stretch.events]
    found.sort(key=lambda event: -(event.confidence or 0))
    hits = match_in_turn(stretch.true, found)
    found_at = {true_index: found[index].confidence or 0 for index, true_index in hits.items()}
    true = [(token, found_at.get(index, -math.inf)) for index, token in enumerate(stretch.true)]

    others = [event for index, event in enumerate(found) if index not in hits]
    at_unheard = match_in_turn(stretch.unheard, others, by_class=False)
    false = []
    for index, event in enumerate(others):
        if index not in at_unheard:
            token = token_at(stretch.recording, event)._replace(label=event.label)
            false.append((token, event.confidence or 0))
    return true, false


def _length_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.1f} min"
    return f"{seconds / 3600:,.1f} h"
