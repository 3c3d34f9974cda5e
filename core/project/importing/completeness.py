"""Which audio is checked, given that label files list every sound of their classes."""

import math
from collections.abc import Sequence

from ...common.errors import UsageError
from ...common.files import readable
from ...common.words import counted, listed
from ...dataset.checked import CheckedStretch
from ...dataset.recording import Recording
from ..formats.entry import TokenRow
from .gathering import Gathered, SourceFile

NOTHING_TO_COMPLETE = (
    "the labels cannot be taken as complete, because no recording has a label file with times in it; "
    "clips that are labelled as a whole need no such option, so leave it out"
)


def can_be_complete(gathered: Gathered) -> bool:
    """Whether calling the labels complete would say anything about any of the audio."""
    return any(_has_timed_labels(file) for file in gathered.files.values())


def require_can_be_complete(gathered: Gathered) -> None:
    """Raise if calling the labels complete says nothing. If inputs were skipped, their problems explain it better."""
    if not (can_be_complete(gathered) or gathered.problems):
        raise UsageError(NOTHING_TO_COMPLETE)


def checked_in(
    file: SourceFile, recording: Recording, fitted: Sequence[TokenRow], complete: bool
) -> list[CheckedStretch]:
    """Return the checked stretches that a file comes with. `fitted` holds those of its entries that fit its audio."""
    has_lost_rows = file.has_unread_rows or len(fitted) < len(file.entries or [])
    if has_lost_rows:
        return []  # a lost row may have been a sound of one of the classes
    # In a project, this would pass for the placeholder of a short file, and so would not count as undecided.
    is_wholly_undecided = any(token.is_whole_recording and not token.is_decided for token, _ in fitted)
    spans = file.checked
    if complete and _has_timed_labels(file) and not is_wholly_undecided:
        spans = [(0.0, math.inf)]
    return [CheckedStretch(recording, start, min(end, recording.duration)) for start, end in spans]


def unchecked_note(unchecked: Sequence[SourceFile]) -> str:
    """Return a note that names the files which complete labels left unchecked."""
    names = listed([readable(file.path.name) for file in unchecked])
    return (
        f"{counted(len(unchecked), 'recording')} did not count as checked, for want of a label file that gives "
        f"times and could be read in full: {names}."
    )


def _has_timed_labels(file: SourceFile) -> bool:
    """Whether a file's labels say when its sounds occur. An empty label file says that none does."""
    if file.entries is None or file.is_unlabelled_in_project:
        return False
    return all(entry.start is not None or entry.end is not None for entry in file.entries)
