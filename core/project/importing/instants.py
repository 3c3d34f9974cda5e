"""Giving an end to each label that has only a time. The time itself stays the token's start."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from ...audio.channels import channel_with_sound
from ...audio.clip import Clip
from ...dataset.token import Token
from ...dsp.detector import DetectorSettings, detect

USUAL_SECONDS = 0.25
"""The length of an instant whose sound cannot be detected."""

_SIMULTANEOUS_SECONDS = 0.05  # instants of different classes that are closer than this do not cut each other short
_LEAST_DETECTED_SECONDS = 0.02  # a sound that ends sooner after an instant is the one before it
_LONGEST_SECONDS = 6
_BACKGROUND_SECONDS = 3  # read before an instant, so that the detector can learn the background
_DETECTOR = DetectorSettings(gap=0.1)


class InstantEnds:
    """Ends each instant of one recording where its sound ends, or else where the next instant starts."""

    def __init__(self, instants: Sequence[Token]) -> None:
        self._starts = sorted(token.start for token in instants)
        self._starts_by_label: dict[str, list[float]] = defaultdict(list)
        for token in sorted(instants, key=lambda token: token.start):
            self._starts_by_label[token.label].append(token.start)

    def end_of(self, token: Token) -> float:
        """Return the end in seconds of one of the instants."""
        one_sample = 1 / token.recording.rate
        next_of_its_class = _first_after(self._starts_by_label[token.label], token.start + one_sample)
        next_of_any_class = _first_after(self._starts, token.start + _SIMULTANEOUS_SECONDS)
        latest = min(
            next_of_its_class, next_of_any_class, token.recording.duration, token.start + _LONGEST_SECONDS
        )
        if latest - token.start <= USUAL_SECONDS:
            return latest  # this spares a dense file thousands of runs of the detector
        return min(_end_of_sound(token, latest), latest)


def _first_after(times: Sequence[float], seconds: float) -> float:
    """Return the first of some sorted times that is later than `seconds`, or infinity."""
    position = bisect_right(times, seconds)
    return times[position] if position < len(times) else float("inf")


def _end_of_sound(token: Token, latest: float) -> float:
    """Return the end of the detected sound that is going on at an instant or starts just after it."""
    rate = token.recording.rate
    first = max(round((token.start - _BACKGROUND_SECONDS) * rate), 0)
    frames = token.recording.read(first, round(latest * rate))
    channel = channel_with_sound(frames, rate) if token.channel is None else token.channel
    for event in detect(Clip(frames[:, channel], rate), _DETECTOR):
        event = event.shifted(first / rate)
        if event.start < token.start + USUAL_SECONDS and event.end > token.start + _LEAST_DETECTED_SECONDS:
            return event.end
    return token.start + USUAL_SECONDS
