"""Cutting the room tone from around one sound."""

import numpy as np
from pydantic import Field

from ..audio.clip import Clip
from ..common import limits
from ..common.settings import Settings
from .detector import DetectorSettings, detect
from .event import Event
from .noise import power

_DETECTOR = DetectorSettings(sensitivity=35)  # less than usual, so that the room's own sounds join on less often

# Another event is part of the sound if its energy is within so many dB of the strongest event's.
_NEAR_PART_DB = 15
_FAR_PART_DB = 6
_NEAR_SECONDS = 0.6

_FAINT_DB = 6  # what is cut away must have at least this much less power than what is kept
# Something faint on one side only may be part of the sound, such as a drawer's slide, unless it is long.
_LEAST_SECONDS_ON_EACH_SIDE = 0.2
_LEAST_SECONDS_ON_ONE_SIDE = 1.5
_LEAD_SHARE = 0.25  # of the room tone that is kept, the share that comes before the sound


class Trimming(Settings):
    """How a sound is cut down so that it is like the tokens that a model was trained on."""

    uncut_seconds: float = Field(default=0, ge=0, le=limits.TOKEN_SECONDS)
    """A clip that is no longer than this is left as it is."""
    least_seconds: float = Field(default=0, ge=0, le=limits.TOKEN_SECONDS)
    """A longer one keeps enough room tone to last this long."""


def sounding_span(clip: Clip) -> tuple[int, int] | None:
    """Return the first sample of a clip's sound and one past its last; or None if little room tone surrounds it."""
    events = detect(clip, _DETECTOR)
    if not events:
        return None
    samples = clip.samples - clip.samples.mean()
    parts = _parts_of_the_sound(events, samples, clip.rate)
    first = round(parts[0].start * clip.rate)
    stop = round(parts[-1].end * clip.rate)

    sides = [parts[0].start, clip.duration - parts[-1].end]
    if min(sides) < _LEAST_SECONDS_ON_EACH_SIDE and max(sides) < _LEAST_SECONDS_ON_ONE_SIDE:
        return None
    around = np.concatenate([samples[:first], samples[stop:]])
    if power(samples[first:stop]) <= power(around) * 10 ** (_FAINT_DB / 10):
        return None
    return first, stop


def _parts_of_the_sound(events: list[Event], samples: np.ndarray, rate: int) -> list[Event]:
    """Return the strongest event and those that belong with it, in order of time."""
    energies = [np.square(samples[round(event.start * rate) : round(event.end * rate)]).sum() for event in events]
    strongest = events[np.argmax(energies)]
    greatest_energy = max(energies)
    parts = []
    for event, energy in zip(events, energies, strict=True):
        pause = max(event.start - strongest.end, strongest.start - event.end)
        allowed_db = _NEAR_PART_DB if pause < _NEAR_SECONDS else _FAR_PART_DB
        if energy >= greatest_energy * 10 ** (-allowed_db / 10):
            parts.append(event)
    return parts


def without_room_tone(clip: Clip, trimming: Trimming) -> Clip:
    """Return the clip cut down to its sound. One in which no sound stands out is not cut."""
    unpadded = clip.without_padding()  # the detector would take digital silence for the room
    if unpadded.duration <= trimming.uncut_seconds:
        return clip
    span = sounding_span(unpadded)
    if span is None:
        return clip
    first, stop = span
    length = max(stop - first, round(trimming.least_seconds * clip.rate))
    lead = round(_LEAD_SHARE * (length - (stop - first)))
    start = max(min(first - lead, len(unpadded.samples) - length), 0)
    return Clip(unpadded.samples[start : start + length], clip.rate)
