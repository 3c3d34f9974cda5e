"""A checked stretch: part of a recording in which every sound of the classes has been labelled."""

from typing import NamedTuple

from .recording import Recording


class CheckedStretch(NamedTuple):
    """What no token covers within it is known to be none of the classes. Elsewhere, audio may hide more of them."""

    recording: Recording
    start: float
    end: float
    """Seconds into the recording."""
    id: int = 0
