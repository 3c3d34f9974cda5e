"""From what a label file says to tokens that fit its audio."""

from ...common import limits
from ...common.errors import EarmarkError
from ...dataset.recording import Recording
from ...dataset.token import Token, fitted_band
from ..formats.entry import Entry, TokenRow
from .gathering import SourceFile
from .instants import InstantEnds

UNLABELLED_SECONDS = 15
"""An unlabelled file of up to this length is one token. A longer one waits for its sounds to be found."""

# A token that ends further past its audio was meant for another file, or is in other units.
_OVERHANG_SECONDS = 0.5


def fit_entries(file: SourceFile, recording: Recording, problems: list[str]) -> list[TokenRow]:
    """Return a token for each of a file's entries, beside that entry. One that does not fit is named in `problems`."""
    entries = file.entries
    if entries is None:
        if recording.duration > UNLABELLED_SECONDS and not file.folder_label:
            return []
        entries = [Entry(file.folder_label)]
    fitted = []
    for entry in entries:
        try:
            fitted.append((_token_of(entry, recording), entry))
        except EarmarkError as error:
            subject = f"the token on line {entry.line} " if entry.line else ""
            problems.append(f"{recording.name}: {subject}{error}")
    try:
        return _with_ends_of_instants(fitted)
    except EarmarkError as error:  # the audio is damaged
        problems.append(str(error))
        return [(token, entry) for token, entry in fitted if not token.is_instant]


def _with_ends_of_instants(fitted: list[TokenRow]) -> list[TokenRow]:
    ends = InstantEnds([token for token, _ in fitted if token.is_instant])
    rows = []
    for token, entry in fitted:
        if token.is_instant:
            token = token._replace(end=ends.end_of(token))
        rows.append((token, entry))
    return rows


def _token_of(entry: Entry, recording: Recording) -> Token:
    start, end = _span_of(entry, recording)
    if entry.channel is not None and entry.channel >= recording.channels:
        raise EarmarkError(f"is on channel {entry.channel + 1}, but the audio has {recording.channels}")
    label = "" if entry.status in ("background", "proposed") else entry.label
    low, high = fitted_band(entry.low, entry.high, recording.rate)
    return Token(
        recording,
        start,
        end,
        label,
        channel=entry.channel if recording.channels > 1 else None,
        low=low,
        high=high,
        group=entry.group,
        fold=entry.fold,
        note=entry.note,
        origin="unheard" if label and entry.status == "unheard" else "imported",
        is_background=entry.status == "background",
        is_instant=start == end,
    )


def _span_of(entry: Entry, recording: Recording) -> tuple[float, float]:
    """Return an entry's start and end in seconds, inside the recording. They are equal for an instant."""
    duration = recording.duration
    start = entry.start or 0.0
    end = duration if entry.end is None else entry.end
    if start >= duration or end < 0:
        raise EarmarkError(f"starts at {start:g} s, outside the {duration:.3f} s of audio")
    if end < start:
        raise EarmarkError(f"ends at {end:g} s, before its start at {start:g} s")
    if end > duration + _OVERHANG_SECONDS:
        raise EarmarkError(f"ends at {end:g} s, outside the {duration:.3f} s of audio")
    start = max(start, 0.0)
    end = min(end, duration)
    if end - start > limits.TOKEN_SECONDS:
        raise EarmarkError(
            f"is longer than the {limits.TOKEN_SECONDS} s that a token may last; find its sounds, and label those"
        )
    return start, end
