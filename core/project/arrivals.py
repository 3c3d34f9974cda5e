"""From what a file says about its tokens to tokens that fit its audio."""

from ..common import limits
from ..common.errors import EarmarkError
from ..dataset.recording import Recording
from ..dataset.token import Token, fitted_band
from .formats.entry import Entry
from .gathering import Arrival

UNLABELLED_SECONDS = 15
"""An unlabelled file of up to this length is one token. A longer one waits for its sounds to be found."""


def arrival_tokens(arrival: Arrival, recording: Recording, problems: list[str]) -> list[Token]:
    entries = arrival.entries
    if not entries:
        if recording.duration > (limits.TOKEN_SECONDS if arrival.folder_label else UNLABELLED_SECONDS):
            return []
        entries = [Entry(arrival.folder_label)]
    tokens = []
    for entry in entries:
        try:
            tokens.append(_fit(entry, recording))
        except EarmarkError as error:
            problems.append(f"{recording.name}: {f'the token on line {entry.line} ' * bool(entry.line)}{error}")
    return tokens


def _fit(entry: Entry, recording: Recording) -> Token:
    start = entry.start or 0.0
    end = recording.duration if entry.end is None else entry.end
    if end <= start and entry.end is not None:
        raise EarmarkError(f"ends at {end:g} s, which is not after its start at {start:g} s")
    if start >= recording.duration or end <= 0:
        raise EarmarkError(f"starts at {start:g} s, outside the {recording.duration:.3f} s of audio")
    start, end = max(start, 0.0), min(end, recording.duration)
    if end - start > limits.TOKEN_SECONDS:
        raise EarmarkError(f"is longer than the {limits.TOKEN_SECONDS} s that a token may last")
    if entry.channel is not None and entry.channel >= recording.channels:
        raise EarmarkError(f"is on channel {entry.channel + 1}, but the audio has {recording.channels}")
    label = "" if entry.status in ("background", "proposed") else entry.label
    status = "" if entry.status == "unheard" and not label else entry.status
    channel = entry.channel if recording.channels > 1 else None
    low, high = fitted_band(entry.low, entry.high, recording.rate)
    return Token(
        recording,
        start,
        end,
        label,
        channel,
        low,
        high,
        entry.group,
        entry.fold,
        entry.note,
        status,
        entry.proposal,
    )
