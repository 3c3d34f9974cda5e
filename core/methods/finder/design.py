"""What is settled about a finder before it is trained: its frames, its classes' lengths and its networks' outputs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ...common import limits
from ...common.settings import Settings
from ...dataset.survey import survey
from ...dataset.token import Token, by_label, pauses_between
from ...dsp.images import BANDS, IMAGE_CHANNELS, Framing
from ...dsp.spectra import fast_fft_size
from ...network.layer import LayerShape
from ...network.network import layer_shapes
from ..front_ends.modulation import ModulationFrontEnd, ModulationSettings

# A typical token is about 8 frames long. Frames stay at 20 ms for longer ones, and grow again past 60 frames a token.
_FRAMES_IN_TOKEN = 8
_MOST_FRAMES_IN_TOKEN = 60
_USUAL_FRAME_SECONDS = 0.02
_LONGEST_FRAME_SECONDS = 0.05
_INSTANT_FRAME_SECONDS = 0.01
_LEAST_HOP = 16  # samples

_MOST_LOOKAHEAD_SECONDS = 0.25  # an event is reported this much later, at least
_SHORT_PERCENTILE = 10
_SHORTEST_SHARE = 0.6  # of a short token; a briefer candidate loses confidence in proportion
_LONGEST_RANGE = (1, 60)  # seconds; within it, the longest event is twice the longest token

# A lull within a sound is at most these shares of a typical token and of a short pause between two.
_DIP_SHARE_OF_TOKEN = 0.35
_DIP_SHARE_OF_PAUSE = 0.3
_LONGEST_DIP_SECONDS = 0.35

BAND_OUTPUT_SCALE = BANDS / 4
"""A band's edge is output as its distance from the middle band, in units of so many bands."""


class ClassTraits(Settings):
    is_instant: bool
    """Most of its tokens are instants, so only its onsets are looked for."""
    band: tuple[float, float] | None
    """The median edges in Hz of its tokens' bands, if at least half of them have one."""
    shortest_seconds: float = Field(gt=0)
    typical_seconds: float = Field(gt=0, le=limits.TOKEN_SECONDS)


class Design(Settings):
    """A network has an output for each class, then one for any class, then two for each class's band if need be."""

    framing: Framing
    front_end: ModulationSettings
    """What the verifier hears a candidate through."""
    traits: tuple[ClassTraits, ...] = Field(min_length=1, max_length=limits.CLASSES)
    typical_seconds: float = Field(gt=0, le=limits.TOKEN_SECONDS)
    longest_seconds: float = Field(ge=_LONGEST_RANGE[0], le=_LONGEST_RANGE[1])
    dip_seconds: float = Field(ge=0, le=_LONGEST_DIP_SECONDS)
    """A sound goes on through a lull of up to this long, unless the networks are sure that it has ended."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.front_end.rate != self.framing.rate or not self.front_end.window:
            raise ValueError("the finder's parts must work at one rate")
        if not _LEAST_HOP <= self.framing.hop <= 2 * _LONGEST_FRAME_SECONDS * self.framing.rate:
            raise ValueError("the finder's frames are too short or too long")
        return self

    @property
    def any_column(self) -> int:
        """The output for a sound of any class but the instants. It is also the number of classes."""
        return len(self.traits)

    @property
    def belief_columns(self) -> int:
        """How many outputs are probabilities. The rest are the edges of bands."""
        return len(self.traits) + 1

    @cached_property
    def has_bands(self) -> bool:
        return any(traits.band for traits in self.traits)

    @cached_property
    def is_instant(self) -> tuple[bool, ...]:
        """For each class."""
        return tuple(traits.is_instant for traits in self.traits)

    @cached_property
    def layer_shapes(self) -> list[LayerShape]:
        outputs = self.belief_columns
        if self.has_bands:
            outputs += 2 * len(self.traits)
        most_lookahead = int(_MOST_LOOKAHEAD_SECONDS / self.framing.frame_seconds)
        return layer_shapes(BANDS, IMAGE_CHANNELS, outputs, most_lookahead)

    @cached_property
    def lookahead(self) -> int:
        """How many later frames a network's output depends on."""
        return sum(max(shape.offsets) for shape in self.layer_shapes)

    @cached_property
    def lookback(self) -> int:
        """How many earlier frames it depends on."""
        return -sum(min(shape.offsets) for shape in self.layer_shapes)


def design_for(tokens: Sequence[Token]) -> Design:
    """Return a design that suits some labelled tokens, whose spans hold little but their sounds."""
    front_end = ModulationFrontEnd(ModulationSettings()).settled(survey(tokens)).settings
    traits = tuple(_traits_of(members) for _, members in sorted(by_label(tokens).items()))
    lengths = [token.duration for token in tokens]
    typical_seconds = float(np.median(lengths))
    hop = max(round(_frame_seconds(traits, typical_seconds) * front_end.rate), _LEAST_HOP)
    framing = Framing(
        rate=front_end.rate, hop=fast_fft_size(hop), low=front_end.bottom_frequency, high=front_end.top_frequency
    )
    longest_seconds = float(np.clip(2 * max(lengths), *_LONGEST_RANGE))
    return Design(
        framing=framing,
        front_end=front_end,
        traits=traits,
        typical_seconds=typical_seconds,
        longest_seconds=longest_seconds,
        dip_seconds=_dip_seconds(tokens, typical_seconds),
    )


def _traits_of(tokens: Sequence[Token]) -> ClassTraits:
    lengths = [token.duration for token in tokens]
    bands = [token.band for token in tokens if token.has_band]
    return ClassTraits(
        is_instant=sum(token.is_instant for token in tokens) > len(tokens) / 2,
        band=tuple(np.median(bands, axis=0).tolist()) if len(bands) >= len(tokens) / 2 else None,
        shortest_seconds=_SHORTEST_SHARE * float(np.percentile(lengths, _SHORT_PERCENTILE)),
        typical_seconds=float(np.median(lengths)),
    )


def _dip_seconds(tokens: Sequence[Token], typical_seconds: float) -> float:
    longest = min(_DIP_SHARE_OF_TOKEN * typical_seconds, _LONGEST_DIP_SECONDS)
    pauses = pauses_between(tokens)
    if not pauses:
        return longest
    return float(np.clip(_DIP_SHARE_OF_PAUSE * np.percentile(pauses, _SHORT_PERCENTILE), 0, longest))


def _frame_seconds(traits: Sequence[ClassTraits], typical_seconds: float) -> float:
    longest = np.clip(typical_seconds / _MOST_FRAMES_IN_TOKEN, _USUAL_FRAME_SECONDS, _LONGEST_FRAME_SECONDS)
    if any(each.is_instant for each in traits):
        longest = _INSTANT_FRAME_SECONDS
    return float(min(typical_seconds / _FRAMES_IN_TOKEN, longest))
