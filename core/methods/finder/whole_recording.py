"""Running a finder over a whole recording, in flat memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr

from ...dataset.recording import Recording
from ...dsp.event import Event
from .finder import Finder
from .search import Judge, Lookout, block_seconds


class Advance(NamedTuple):
    """One step through a recording."""

    events: list[Event]
    """Each new candidate, with its best class and confidence, however low."""
    seconds: float
    """No candidate that is still to come starts before this time."""


def search_recording(finder: Finder, recording: Recording) -> Iterator[Advance]:
    """Yield a recording's candidates block by block. Audio that cannot be read raises `EarmarkError`."""
    framing = finder.design.framing
    lookout = Lookout(finder, recording.channels)
    judge = Judge(finder, recording.channels, held_seconds=1)  # it is never asked for an opinion
    resampler = None
    if framing.rate != recording.rate:
        resampler = soxr.ResampleStream(recording.rate, framing.rate, recording.channels, quality="HQ")

    def events_in(frames: np.ndarray, last: bool) -> list[Event]:
        frames = np.ascontiguousarray(frames, np.float32)
        if resampler:
            frames = resampler.resample_chunk(frames, last)
        events = [judged.event for judged in judge.push(frames, lookout.push(frames, last), last)]
        inside = [event._replace(end=min(event.end, recording.duration)) for event in events]
        return [event for event in inside if event.duration * recording.rate >= 1]

    block_size = max(round(block_seconds(finder, recording.channels) * recording.rate), 1)
    for frames in recording.blocks(block_size):
        events = events_in(frames, last=False)
        yield Advance(events, max(judge.decided_seconds, 0))
    yield Advance(events_in(np.empty((0, recording.channels)), last=True), recording.duration)
