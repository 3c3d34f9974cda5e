"""The one type for anything that a detector or a model reports."""

from datetime import datetime
from typing import NamedTuple


class Prediction(NamedTuple):
    """What a model makes of one sound.

    Attributes
    ----------
    label : str
        The class, or an empty string if the sound is unknown.
    best : str
        The likeliest class, even if the sound is unknown.
    confidence : float
        From 0 to 1. It is low between two classes, and for a sound unlike any class.

    Examples
    --------
    >>> prediction = em.train(em.load("sounds")).classify("door.wav")
    >>> prediction.best, prediction.confidence > 0.5
    ('door', True)
    """

    label: str
    best: str
    confidence: float


class Event(NamedTuple):
    """A sound that a detector or a model reported.

    Attributes
    ----------
    start, end : float
        Seconds from the start of the recording or stream.
    label, best, confidence
        As in `Prediction`. They are empty, empty and None if no model classified the sound.
    channel : int or None
        The channel that was classified, counted from 0. None if no channel was chosen.
    low, high : float or None
        The band of the sound in Hz, if it has one.
    file : str
        The recording, for an event that a scan found.
    time : datetime or None
        The clock time at which the sound started, if that is known.
    level : float or None
        The RMS level in dBFS, for a live event.
    bearing : float or None
        Degrees from straight ahead, for a live event that a pair of sensors picked up.

    Examples
    --------
    >>> event = em.Event(1.5, 2.0, label="door", best="door", confidence=0.9)
    >>> event.duration, event.prediction.label
    (0.5, 'door')
    """

    start: float
    end: float
    label: str = ""
    best: str = ""
    confidence: float | None = None
    channel: int | None = None
    low: float | None = None
    high: float | None = None
    file: str = ""
    time: datetime | None = None
    level: float | None = None
    bearing: float | None = None

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.end - self.start

    @property
    def prediction(self) -> Prediction | None:
        """The model's answer, or None if no model classified the sound."""
        if self.confidence is None:
            return None
        return Prediction(self.label, self.best, self.confidence)

    def with_prediction(self, prediction: Prediction) -> "Event":
        """Return this event with a model's answer."""
        return self._replace(label=prediction.label, best=prediction.best, confidence=prediction.confidence)

    def shifted(self, seconds: float) -> "Event":
        """Return this event moved later by `seconds`."""
        return self._replace(start=self.start + seconds, end=self.end + seconds)

    def __repr__(self) -> str:
        """Show only the fields that have a value."""
        shown = [f"{name}={value!r}" for name, value in self._asdict().items() if value not in (None, "")]
        return f"Event({', '.join(shown)})"
