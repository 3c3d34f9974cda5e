"""The few facts about training tokens from which a method settles its front end."""

from collections.abc import Sequence
from typing import NamedTuple

from .token import Token


class Survey(NamedTuple):
    rate: int
    """The lowest sample rate. Above its band, the rate itself would be a cue for the class."""


def survey(tokens: Sequence[Token]) -> Survey:
    return Survey(min(token.recording.rate for token in tokens))
