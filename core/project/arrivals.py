"""From what a file says about its tokens to tokens that fit its audio."""

from ..audio.clip import Clip, strongest_channel
from ..common import limits
from ..common.errors import EarmarkError
from ..dataset.recording import Recording
from ..dataset.token import Token, fitted_band
from ..dsp.detector import DetectorSettings, detect
from .formats.entry import Entry
from .gathering import Arrival

UNLABELLED_SECONDS = 15
"""An unlabelled file of up to this length is one token. A longer one waits for its sounds to be found."""

_OVERHANG = 0.5  # seconds; a token that ends further past its audio was meant for another file, or in other units
_POINT_REACH = 0.25


def arrival_tokens(arrival: Arrival, recording: Recording, problems: list[str]) -> list[Token]:
    entries = arrival.entries
    if entries is None:
        if recording.duration > UNLABELLED_SECONDS and not arrival.folder_label:
            return []
        entries = [Entry(arrival.folder_label)]
    tokens = []
    for entry in entries:
        try:
            tokens.append(_fit(entry, recording))
        except EarmarkError as error:
            problems.append(f"{recording.name}: {f'the token on line {entry.line} ' * bool(entry.line)}{error}")
    return tokens


def _sound_at(seconds: float, recording: Recording) -> tuple[float, float]:
    """The detected sound nearest to a point; or, if there is none, the stretch around it."""
    first = max(round((seconds - 3) * recording.rate), 0)
    frames, offset = recording.read(first, round((seconds + 6) * recording.rate)), first / recording.rate
    found = detect(Clip(frames[:, strongest_channel(frames)], recording.rate), DetectorSettings(gap=0.1))
    near = [
        (max(start + offset - seconds, seconds - end - offset), start + offset, end + offset)
        for start, end in found
    ]
    return min([*near, (_POINT_REACH, seconds - _POINT_REACH, seconds + _POINT_REACH)])[1:]


def _fit(entry: Entry, recording: Recording) -> Token:
    start = entry.start or 0.0
    end = recording.duration if entry.end is None else entry.end
    if start >= recording.duration or end < 0:
        raise EarmarkError(f"starts at {start:g} s, outside the {recording.duration:.3f} s of audio")
    if end < start:
        raise EarmarkError(f"ends at {end:g} s, before its start at {start:g} s")
    if end > recording.duration + _OVERHANG:
        raise EarmarkError(f"ends at {end:g} s, outside the {recording.duration:.3f} s of audio")
    if end == max(start, 0):
        start, end = _sound_at(end, recording)
    start, end = max(start, 0.0), min(end, recording.duration)
    if end - start > limits.TOKEN_SECONDS:
        raise EarmarkError(
            f"is longer than the {limits.TOKEN_SECONDS} s that a token may last; find its sounds, and label those"
        )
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
