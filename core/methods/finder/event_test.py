"""How a finder did on checked audio that it was not trained on, at any threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...dataset.recording import Recording
from ...dataset.token import Token, token_at
from ...dsp.event import Event
from .matching import Comparison, EventScore, match_events, score_events, without_events_of

CLIPS_ONLY = (
    "This figure is for cut clips. To measure how well sounds are found in a recording, "
    "label every one in some stretches and mark those as checked."
)


class Tested(NamedTuple):
    """One stretch of a recording. Its times are in the recording's seconds."""

    recording: Recording
    seconds: float
    true: Sequence[Token]
    unheard: Sequence[Token]
    """An event at one of these is neither a hit nor a false alarm."""
    events: Sequence[Event]
    """Every candidate, with its best class and confidence, however low."""

    def comparison(self, threshold: float, label: str | None = None) -> Comparison:
        """Set the events that pass a threshold beside the truth, for one class or for all."""
        found = [event._replace(label=event.best) for event in self.events if (event.confidence or 0) >= threshold]
        found = without_events_of(self.unheard, found, self.true)
        if label is None:
            return Comparison(self.seconds, self.true, found)
        true = [token for token in self.true if token.label == label]
        return Comparison(self.seconds, true, [event for event in found if event.label == label])


@dataclass(frozen=True, eq=False)
class EventTest:
    """How well a finder finds its classes in checked audio that it was not trained on.

    Attributes
    ----------
    classes : tuple of str
        Those that it looked for.
    optimistic : bool
        Whether it was trained on other parts of the recordings that it was tested on.

    Examples
    --------
    >>> scene = em.write_demo_scene("scene.wav")
    >>> test = em.evaluate_finder(em.load("sounds"), test=em.load(scene, complete=True))
    >>> test.score().true, test.score(label="door").recall > 0.5
    (12, True)
    """

    classes: tuple[str, ...]
    stretches: Sequence[Tested]
    optimistic: bool = False

    def score(self, threshold: float = 0.5, label: str | None = None) -> EventScore:
        """Count the hits at a threshold.

        Parameters
        ----------
        threshold : float
            The least confidence of an event that counts. A new model's is 0.5.
        label : str, optional
            One class. By default, all are pooled.

        Returns
        -------
        EventScore
            With the `precision`, `recall`, `f1` and `false_alarms_an_hour`.
        """
        return score_events(stretch.comparison(threshold, label) for stretch in self.stretches)

    def mistakes(self, threshold: float = 0.5) -> tuple[list[Token], list[tuple[Token, float]]]:
        """List what went wrong at a threshold.

        Parameters
        ----------
        threshold : float
            The least confidence of an event that counts.

        Returns
        -------
        missed : list of Token
        false : list of (Token, float)
            Each false event as a token with the class that it was given, and its confidence; the most confident first.
        """
        missed = []
        false = []
        for stretch in self.stretches:
            _, true, found = stretch.comparison(threshold)
            pairs = match_events(true, found)
            hit_tokens = {index for index, _ in pairs}
            hit_events = {index for _, index in pairs}
            missed += [token for index, token in enumerate(stretch.true) if index not in hit_tokens]
            for index, event in enumerate(found):
                if index not in hit_events:
                    token = token_at(stretch.recording, event)._replace(label=event.label)
                    false.append((token, event.confidence or 0))
        return missed, sorted(false, key=lambda pair: -pair[1])
