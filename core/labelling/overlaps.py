"""Whether an event is a sound that a recording has already, or another sound at the same time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from ..dataset.token import Token
from ..dsp.event import Event
from ..methods.finder.matching import INSTANT_TOLERANCE_SECONDS

# An event may overlap a token by this share of its own length at each end, and still be another sound.
_EDGE_SHARE = 0.25
_MOST_EDGE_SECONDS = 0.05
_LEAST_SHARED_BAND = 0.25  # of the narrower band; sounds that share less are at different pitches
_SAME_SPAN = 0.7  # an event that shares this much with a token of another class is that token, wrongly named


class Occupied:
    """Some sounds of one recording, arranged to find those that an event falls on."""

    def __init__(self, sounds: Iterable[Token]) -> None:
        self._sounds = sorted(sounds, key=lambda sound: sound.start)
        self._starts = [sound.start for sound in self._sounds]
        self._latest_ends = list(accumulate((sound.end for sound in self._sounds), max))

    def under(self, event: Event, is_instant: bool = False) -> list[Token]:
        """Return the sounds of any class that share the event's time and band.

        An instant is only its onset, so it does not hide the next one, which may come before it has died away.
        """
        first = bisect_right(self._latest_ends, event.start - INSTANT_TOLERANCE_SECONDS)
        stop = bisect_left(self._starts, event.end + INSTANT_TOLERANCE_SECONDS)
        nearby = self._sounds[first:stop]
        return [sound for sound in nearby if _share_time(sound, event, is_instant) and _share_band(sound, event)]

    def holds(self, event: Event, is_instant: bool = False) -> bool:
        """Whether the event is one of the sounds, and not another that overlaps them."""
        return any(_is_same_sound(sound, event, is_instant) for sound in self.under(event, is_instant))


def shared_span(sound: Token, event: Event) -> float:
    """Return their overlap in time as a share of their union. It is negative if they are apart."""
    overlap = min(sound.end, event.end) - max(sound.start, event.start)
    return overlap / (max(sound.end, event.end) - min(sound.start, event.start))


def _is_same_sound(sound: Token, event: Event, is_instant: bool) -> bool:
    """They are known to share some time and band."""
    if not sound.label or not event.label or sound.label == event.label:
        return True
    if is_instant or sound.is_instant:
        return False  # instants of several classes often fall together, as drums do
    return shared_span(sound, event) >= _SAME_SPAN


def _share_time(sound: Token, event: Event, is_instant: bool) -> bool:
    start_together = abs(sound.start - event.start) <= INSTANT_TOLERANCE_SECONDS
    if is_instant:
        starts_within = not sound.is_instant and sound.start <= event.start < sound.end
        return start_together or starts_within
    edge = min(_EDGE_SHARE * event.duration, _MOST_EDGE_SECONDS)
    return sound.start < event.end - edge and event.start + edge < sound.end


def _share_band(sound: Token, event: Event) -> bool:
    if event.high is None:
        return True
    low, high = sound.band
    event_low = event.low or 0
    shared = min(high, event.high) - max(low, event_low)
    return shared >= _LEAST_SHARED_BAND * min(high - low, event.high - event_low)
