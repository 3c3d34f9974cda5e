"""A proposal: an event that is waiting for the operator to accept it or drop it."""

from typing import Literal, NamedTuple

from ..dsp.event import Event
from .recording import Recording
from .token import Token, token_at

Proposer = Literal["detector", "take", "model", "finder", "file"]
"""What made a proposal: the detector alone, a take of one class, a model, "Find more like these", or an imported file."""


class Proposal(NamedTuple):
    """A suggested span, with or without a class. Nothing is trained on it.

    It has the id that its token will have once accepted. If a token with that id exists already, the operator has
    accepted the span, and only the class is still proposed.
    """

    recording: Recording
    event: Event
    proposer: Proposer
    group: str = ""
    fold: str = ""
    note: str = ""
    source: str = ""
    """These four pass to the token."""
    id: int = 0

    def as_token(self) -> Token:
        """Return the unlabelled token that accepting the span would make."""
        token = token_at(self.recording, self.event)
        return token._replace(group=self.group, fold=self.fold, note=self.note, source=self.source, id=self.id)


def proposal_at(token: Token, proposer: Proposer, label: str = "", confidence: float | None = None) -> Proposal:
    """Return a proposal of a token's span, channel and band, with its id."""
    event = Event(token.start, token.end, label, label, confidence, token.channel, token.low, token.high)
    return Proposal(token.recording, event, proposer, token.group, token.fold, token.note, token.source, token.id)
