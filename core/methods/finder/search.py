"""A finder at work on a stream, in two steps that may run on different threads."""

from typing import NamedTuple

import numpy as np

from ...audio.history import History
from ...dsp.event import Event
from ...dsp.images import BANDS, IMAGE_CHANNELS, ImageStream
from .candidates import LEAST_BELIEF, Candidate, Decoder
from .finder import Finder, confidence_of
from .verifier import Excerpt, seconds_heard_before

LONGEST_BLOCK_SECONDS = 6
_BLOCK_FRAMES = 2_000  # over all channels


def block_seconds(finder: Finder, channels: int) -> float:
    """Return how much of a stream to give a lookout at a time. It bounds the memory that the networks need."""
    frames = max(_BLOCK_FRAMES // channels, finder.design.lookback)
    return min(frames * finder.design.framing.frame_seconds, LONGEST_BLOCK_SECONDS)


class Glimpse(NamedTuple):
    """What the networks made of the next part of a stream. The outputs lag behind the contrast."""

    contrast: np.ndarray
    """Shaped (channels, frames, BANDS)."""
    outputs: np.ndarray
    """Shaped (channels, frames, outputs)."""


class Judged(NamedTuple):
    """A candidate as an event with a best class and a confidence, but no label yet."""

    event: Event
    scores: np.ndarray
    """One for each class."""


class Lookout:
    """The first step: it images a stream at the finder's rate, and runs the networks over each channel."""

    def __init__(self, finder: Finder, channels: int) -> None:
        self._finder = finder
        self._images = ImageStream(finder.design.framing, channels)
        self._held = np.empty((channels, 0, BANDS, IMAGE_CHANNELS), np.float32)
        self._held_and_done = 0  # frames that are held only for later outputs to look back on

    def push(self, frames: np.ndarray, last: bool) -> Glimpse:
        design = self._finder.design
        new = self._images.push(frames, last)
        image = np.concatenate([self._held, new], axis=1)
        done = image.shape[1] if last else max(image.shape[1] - design.lookahead, 0)
        outputs = np.empty((len(image), 0, design.layer_shapes[-1].outputs), np.float32)
        if done > self._held_and_done:
            outputs = self._finder.outputs(image)[:, self._held_and_done : done]
        first_needed = max(done - design.lookback, 0)
        self._held = image[:, first_needed:]
        self._held_and_done = done - first_needed
        return Glimpse(new[..., 0], outputs)


class Judge:
    """The second step: it turns the networks' outputs into candidates, and has the verifier hear each."""

    def __init__(self, finder: Finder, channels: int, held_seconds: float) -> None:
        """`held_seconds` is how far back `opinion_of` can be asked about."""
        self._finder = finder
        self._framing = finder.design.framing
        self._decoder = Decoder(finder.design, channels)
        # The audio and the contrast, from `_first_frame` on.
        self._samples = np.empty((0, channels), np.float32)
        self._contrast = np.empty((channels, 0, BANDS), np.float32)
        self._first_frame = 0
        held_frames = held_seconds / self._framing.frame_seconds
        self._beliefs = History(held_frames, rate=1, channels=len(finder.classes))

    @property
    def decided_seconds(self) -> float:
        """No event that is still to come starts before this time."""
        return self._decoder.decided_seconds

    def push(self, frames: np.ndarray, glimpse: Glimpse, last: bool) -> list[Judged]:
        """Take a block at the finder's rate, with what the lookout made of it. Return the candidates that end."""
        self._samples = np.concatenate([self._samples, frames])
        self._contrast = np.concatenate([self._contrast, glimpse.contrast], axis=1)
        self._beliefs.push(glimpse.outputs[:, :, : len(self._finder.classes)].max(axis=0))
        judged = self._judge_all(self._decoder.push(glimpse.outputs, last))
        self._forget()
        return judged

    def unfinished(self) -> list[Judged]:
        """Judge what there is so far of a sound that is still going on."""
        return self._judge_all(self._decoder.unfinished())

    def opinion_of(self, event: Event) -> Judged:
        """Return the networks' faint opinion of a span in which they saw no candidate."""
        first = round(event.start / self._framing.frame_seconds)
        beliefs = self._beliefs.read(first, max(round(event.end / self._framing.frame_seconds), first + 1))
        scores = np.minimum(beliefs.sum(axis=0) / max(len(beliefs), 1), LEAST_BELIEF)
        best = self._finder.classes[scores.argmax()]
        confidence = confidence_of(float(scores.max()), self._finder.midpoint)
        return Judged(event._replace(best=best, confidence=confidence), scores)

    def _judge_all(self, candidates: list[Candidate]) -> list[Judged]:
        finder = self._finder
        judged = []
        for candidate in candidates:
            channel = candidate.channel
            excerpt = Excerpt(self._samples[:, channel], self._contrast[channel], self._first_frame)
            if not excerpt.between(candidate.start, candidate.end, self._framing).any():
                continue  # digital silence
            scores = finder.scores(candidate, excerpt)
            judged.append(Judged(finder.event_of(candidate, scores), scores))
        return judged

    def _forget(self) -> None:
        """Drop the audio and the contrast that no later candidate can need."""
        needed_seconds = self.decided_seconds - seconds_heard_before(self._finder.design)
        count = max(int(needed_seconds / self._framing.frame_seconds) - self._first_frame, 0)
        self._samples = self._samples[count * self._framing.hop :]
        self._contrast = self._contrast[:, count:]
        self._first_frame += count
