"""Putting a finder's events and the detector's into one sequence, which does not depend on the sizes of the blocks."""

from collections.abc import Callable, Sequence

from ...dsp.event import Event
from .search import Judged


class Reporter:
    """Reports each sound that the finder names, and what they leave of the detector's events, by their starts."""

    def __init__(
        self, opinion_of: Callable[[Event], Judged], is_another_sound: Callable[[Event, Event], bool]
    ) -> None:
        """`opinion_of` gives a best class to a detector event in which the finder had no candidate.

        `is_another_sound` is given a named event, and the rest of a detector event that goes on after it.
        """
        self._opinion_of = opinion_of
        self._is_another_sound = is_another_sound
        self._judged: list[Judged] = []  # all that a detector event might still overlap, named or not
        self._named: list[Judged] = []
        self._detected: list[Event] = []
        self._covered: list[Event] = []  # those of the detector that wait to see what is left of them

    def add(self, judged: Sequence[Judged], detected: Sequence[Event]) -> None:
        """Take the finder's candidates, with labels for those that passed the threshold, and the detector's events."""
        self._judged += judged
        self._named += [each for each in judged if each.event.label]
        self._named.sort(key=lambda each: (each.event.start, each.event.best))
        self._detected += detected

    @property
    def first_waiting(self) -> float:
        """The start of the first event that is being held back, or infinity."""
        starts = [each.event.start for each in self._named[:1]] + [event.start for event in self._detected[:1]]
        return min(starts, default=float("inf"))

    def is_covered(self, detected: Event) -> bool:
        return any(each.event.label for each in self._overlapping(detected))

    def release(self, finder_until: float, detector_until: float, heard_until: float) -> list[Judged]:
        """Return the events that nothing can still come before.

        No more will start before `finder_until` from the finder, or, uncovered, before `detector_until` from the
        detector. An event is also held back until the stream has reached its end, at `heard_until`.
        """
        self._set_covered_aside(finder_until)
        released = []
        while self._named or self._detected:
            if self._detected and self._detected[0].start == self.first_waiting:
                if self._detected[0].end > finder_until:
                    break
                released.append(self._as_unknown(self._detected.pop(0)))
            else:
                event = self._named[0].event
                if event.start >= min(finder_until, detector_until) or event.end > heard_until:
                    break
                released.append(self._named.pop(0))
        return released

    def forget_before(self, seconds: float) -> None:
        self._judged = [each for each in self._judged if each.event.end >= seconds]

    def _set_covered_aside(self, finder_until: float) -> None:
        """Replace each detector event that a named one touches by its rest, if that is another sound."""
        self._covered += [event for event in self._detected if self.is_covered(event)]
        self._detected = [event for event in self._detected if not self.is_covered(event)]
        for event in [event for event in self._covered if event.end <= finder_until]:
            self._covered.remove(event)
            named = [each.event for each in self._overlapping(event) if each.event.label]
            last = max(named, key=lambda each: each.end)
            rest = Event(last.end, event.end)
            if rest.duration > 0 and self._is_another_sound(last, rest):
                self._detected.append(rest)
        self._detected.sort()

    def _overlapping(self, event: Event) -> list[Judged]:
        return [each for each in self._judged if each.event.start < event.end and event.start < each.event.end]

    def _as_unknown(self, event: Event) -> Judged:
        """Give a detector event the best class of the strongest candidate in it."""
        candidates = self._overlapping(event)
        if not candidates:
            return self._opinion_of(event)
        strongest = max(candidates, key=lambda each: each.event.confidence or 0)
        return Judged(
            event._replace(best=strongest.event.best, confidence=strongest.event.confidence), strongest.scores
        )
