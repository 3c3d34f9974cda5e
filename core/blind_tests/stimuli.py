"""Making a blind test's sounds: level-matched, of one length and, unless asked otherwise, of one bandwidth."""

from collections.abc import Sequence

import numpy as np

from ..audio.clip import Clip
from ..dataset.token import Token
from ..dsp.filters import band_pass
from ..dsp.noise import power
from ..vocoder.books import Book
from ..vocoder.coding import resample_to_length
from ..vocoder.vocode import vocode
from .plan import ANCHOR, LPC, ORIGINAL

Condition = str | int
"""ORIGINAL, LPC, ANCHOR, or a codebook's size in bits. For a product code, it is the size of the gain."""

_LONGEST_SECONDS = 10.0  # a longer token is cut to this
_ANCHOR_BANDWIDTH = 0.25  # as a share of the vocoder's
_LOW_PASS_ORDER = 32  # steep, so that no condition can be told by what it has above the vocoder's band
_FADE_SECONDS = 0.002
_FADE_FLOOR = 1e-3  # the gain at the first and last samples
_RMS = 0.05  # of full scale
_HIGHEST_PEAK = 0.8  # of full scale
_POWER_FLOOR = 1e-30  # keeps silence from dividing by zero


def make_stimuli(
    token: Token, conditions: Sequence[Condition], books: Sequence[Book], full_band: bool
) -> list[Clip]:
    """Return a token's sound in each condition, all with the same rate, length and RMS level.

    `books` are as `train_books` returns them. With `full_band`, the original keeps its own rate and bandwidth.
    """
    shortened = token._replace(end=min(token.end, token.start + _LONGEST_SECONDS))
    source = shortened.clip().without_padding()
    settings = books[0].settings
    bandwidth = settings.cutoff * settings.rate
    limited, lpc = vocode(source, settings).stages
    original = source if full_band else limited
    unquantised = {ORIGINAL: original, LPC: lpc, ANCHOR: band_pass(limited, None, _ANCHOR_BANDWIDTH * bandwidth)}
    sounds = []
    for condition in conditions:
        if isinstance(condition, int):
            clip = vocode(source, settings, books[condition - 1]).stages[-1]
        else:
            clip = unquantised[condition]
        clip = resample_to_length(clip, original.rate, len(original.samples))
        if not full_band:
            clip = band_pass(clip, None, bandwidth, order=_LOW_PASS_ORDER)
        sounds.append(_faded_and_levelled(clip))
    # All are turned down together, so that their levels stay matched.
    peak = max(float(np.abs(samples).max()) for samples in sounds)
    attenuation = max(1, peak / _HIGHEST_PEAK)
    return [Clip(samples / attenuation, original.rate) for samples in sounds]


def _faded_and_levelled(clip: Clip) -> np.ndarray:
    """Return a clip's samples without their mean, faded in and out, and scaled to the common RMS level."""
    positions = np.arange(len(clip.samples))
    from_nearer_end = np.minimum(positions, positions[::-1])
    fade = np.minimum(1, from_nearer_end / (_FADE_SECONDS * clip.rate) + _FADE_FLOOR)
    samples = (clip.samples - clip.samples.mean()) * fade
    return samples * _RMS / np.sqrt(power(samples) + _POWER_FLOOR)
