"""Giving an end to each label that has only a time. The time itself stays the token's start."""

import math
from bisect import bisect_right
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
_GAP_SECONDS = 0.1


class InstantEnds:
    """Ends each instant of one recording where its sound ends, or else where the next instant starts."""

    def __init__(self, instants: Sequence[Token]) -> None:
        self._instants = sorted(instants, key=lambda token: token.start)
        self._starts = [token.start for token in self._instants]

    def end_of(self, token: Token) -> float:
        """Return the end in seconds of one of the instants."""
        latest = min(token.start + _LONGEST_SECONDS, token.recording.duration)
        first_later = bisect_right(self._starts, token.start + 1 / token.recording.rate)
        for position in range(first_later, bisect_right(self._starts, latest)):
            if _cuts_short(self._instants[position], token):
                latest = self._starts[position]
                break
        if latest - token.start <= USUAL_SECONDS:
            return latest  # this spares a dense file thousands of runs of the detector
        return min(_end_of_sound(token, latest), latest)


def _cuts_short(later: Token, token: Token) -> bool:
    """Whether a later instant ends this one. One on another channel or in another band does not."""
    if None not in (later.channel, token.channel) and later.channel != token.channel:
        return False
    shared_low = max(later.low or 0, token.low or 0)
    shared_high = min(later.high or math.inf, token.high or math.inf)
    if shared_low >= shared_high:
        return False
    return later.label == token.label or later.start - token.start > _SIMULTANEOUS_SECONDS


def _end_of_sound(token: Token, latest: float) -> float:
    """Return the end of the detected sound that is going on at an instant or starts just after it."""
    rate = token.recording.rate
    first = max(round((token.start - _BACKGROUND_SECONDS) * rate), 0)
    frames = token.recording.read(first, round(latest * rate))
    channel = token.channel
    if channel is None:
        channel = channel_with_sound(frames[round(token.start * rate) - first :], rate)
    settings = DetectorSettings(gap=_GAP_SECONDS, low=token.low or 0, high=token.high or 0)
    for event in detect(Clip(frames[:, channel], rate), settings):
        event = event.shifted(first / rate)
        if event.start < token.start + USUAL_SECONDS and event.end > token.start + _LEAST_DETECTED_SECONDS:
            return event.end
    return token.start + USUAL_SECONDS
