"""How a model cuts a stream into sounds, learnt from the tokens that it was trained on."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from ...common.arrays import thinned
from ...common.settings import Settings
from ...dataset.cache import FeatureCache
from ...dataset.envelopes import Envelope, envelope_of, has_room_tone
from ...dataset.survey import survey
from ...dataset.token import Token, pauses_between
from ...dsp.detector import DetectorSettings
from ...dsp.trimming import Trimming

_SAMPLED_TOKENS = 120

_GAP_MARGIN_SECONDS = 0.3  # added to the longest usual pause inside a token
_LONGEST_GAP_SECONDS = 1
_GAP_SHARE_OF_SPACING = 0.8
_MOST_LENGTHS_IN_GAP = 4  # very brief sounds, such as clicks, need only a brief gap
_FEWEST_SPACINGS = 5  # fewer neighbouring tokens say nothing about how close together sounds come
_LEAST_SPACING_SECONDS = 0.03

_LONGEST_RANGE = (1, 60)  # seconds; within it, the longest event is twice the longest token
_MOST_FOR_SHORTEST = 0.1  # seconds; up to it, the shortest event is a quarter of a short token
_WINDOW_RANGE = (0.25, 5)  # seconds; within it, a fixed window is as long as a typical token


class StreamSettings(Settings):
    detector: DetectorSettings = DetectorSettings()
    steady: bool = False
    """Most tokens are steady sounds, such as rain, for which fixed windows suit better than events."""
    window: float = Field(default=2.0, ge=0.25, le=10)
    """The length of those windows, in seconds."""
    trimming: Trimming | None = None
    """How `classify` cuts the room tone from around a sound. None means that it does not."""


def learn_stream_settings(tokens: Sequence[Token], cache: FeatureCache) -> StreamSettings:
    """Choose the detector's band, lengths and merge gap to suit some labelled tokens."""
    sampled = thinned(tokens, _SAMPLED_TOKENS)
    measured = [envelope_of(token, cache) for token in sampled]
    envelopes = [envelope for envelope in measured if envelope]
    if not envelopes:
        return StreamSettings()
    lengths = [envelope.sounding_seconds for envelope in envelopes]
    longest = float(np.clip(2 * max(lengths), *_LONGEST_RANGE))
    shortest = min(float(np.percentile(lengths, 2)) / 4, _MOST_FOR_SHORTEST)
    surveyed = survey(tokens)
    low, high = surveyed.band or (0, 0)
    detector = DetectorSettings(
        low=low,
        high=high,
        shortest=round(shortest, 3),
        longest=round(longest, 2),
        gap=round(_merge_gap(tokens, envelopes), 3),
    )
    steady_share = np.mean([envelope.is_steady for envelope in envelopes])
    window = float(np.clip(surveyed.seconds, *_WINDOW_RANGE))
    steady = bool(steady_share > 0.5)
    trimming = None if steady else _learn_trimming(sampled, cache)
    return StreamSettings(detector=detector, steady=steady, window=window, trimming=trimming)


def _learn_trimming(tokens: Sequence[Token], cache: FeatureCache) -> Trimming:
    """A clip is left alone if the model learnt from one like it: a token as long, with room tone of its own."""
    loose_lengths = [token.duration for token in tokens if has_room_tone(token, cache)]
    are_mostly_loose = len(loose_lengths) > len(tokens) / 2
    least_seconds = float(np.median(loose_lengths)) if are_mostly_loose else 0.0
    return Trimming(uncut_seconds=max(loose_lengths, default=0.0), least_seconds=least_seconds)


def _merge_gap(tokens: Sequence[Token], envelopes: Sequence[Envelope]) -> float:
    """Return a gap in seconds that bridges the pauses inside tokens, but stays under the pauses between them."""
    long_pause = float(np.percentile([envelope.longest_pause for envelope in envelopes], 95))
    longest_sound = max(envelope.sounding_seconds for envelope in envelopes)
    return min(
        long_pause + _GAP_MARGIN_SECONDS,
        _LONGEST_GAP_SECONDS,
        _GAP_SHARE_OF_SPACING * _close_spacing(tokens),
        _MOST_LENGTHS_IN_GAP * longest_sound,
    )


def _close_spacing(tokens: Sequence[Token]) -> float:
    """Return the 10th percentile of the pauses between neighbouring tokens of a recording, or infinity."""
    pauses = [pause for pause in pauses_between(tokens) if pause > 0]
    if len(pauses) < _FEWEST_SPACINGS:
        return math.inf
    return max(float(np.percentile(pauses, 10)), _LEAST_SPACING_SECONDS)
