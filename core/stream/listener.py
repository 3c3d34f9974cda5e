"""The one stream path. Live input and a file on disk both go through it, so they give the same events."""

from collections.abc import Iterator

import numpy as np
import soxr

from ..audio.clip import at_full_scale, whole_rate
from ..audio.reader import require_finite
from ..common.errors import UsageError, naming
from ..dsp.detector import DetectorSettings
from ..dsp.event import Event
from ..methods.finder.event_finder import Block, EventFinder
from ..methods.model import Model


class Listener:
    """Finds and names the sounds in audio that arrives block by block, in flat memory.

    The events do not depend on the sizes of the blocks. None is reported in the first few seconds, while the background
    is learnt; sounds in that time are reported afterwards.

    Parameters
    ----------
    rate : int
        The stream's sample rate in Hz.
    channels : int
        Its number of channels.
    model : Model or None
        Without one, sounds are only detected.
    settings : DetectorSettings, optional
        To use in place of the model's own.
    continuous : bool
        Whether to classify fixed windows instead of events, which suits steady sounds.

    Examples
    --------
    >>> model = em.train(em.load("sounds"))
    >>> scene = em.read_clip(em.write_demo_scene("scene.wav"))
    >>> listener = em.Listener(scene.rate, 1, model)
    >>> [event.label for event in listener.push(scene.samples[: 9 * scene.rate]) if event.label]
    ['door', 'water']
    """

    def __init__(
        self,
        rate: int,
        channels: int,
        model: Model | None,
        settings: DetectorSettings | None = None,
        continuous: bool = False,
    ) -> None:
        rate = whole_rate(rate)
        if model is not None and not isinstance(model, Model):
            raise UsageError("a Listener needs a Model; open a model file with load_model()")
        self._has_ended = False
        self.rate = rate
        self.channels = channels
        self.finder = EventFinder(rate, channels, model, settings, continuous)
        self._resampler = None
        if self.finder.working_rate != rate and not self.finder.continuous:
            # Low quality is enough for the detector alone, since the classifier gets the original frames.
            quality = "HQ" if model and model.finder else "LQ"
            self._resampler = soxr.ResampleStream(rate, self.finder.working_rate, channels, quality=quality)

    def push(self, frames: np.ndarray, last: bool = False) -> list[Event]:
        """Take the next part of the stream.

        Parameters
        ----------
        frames : ndarray, shape (frames, channels)
            Of any length, with full scale at ±1. One channel may also be shaped (frames,).
        last : bool
            Whether the stream ends here, which closes any sound that is still going on.

        Returns
        -------
        list of Event
            Those that have ended, with times in seconds from the start of the stream.
        """
        events = []
        for block in self.blocks(frames, last):
            events += self.finder.push(block)
        return events

    def blocks(self, frames: np.ndarray, last: bool = False) -> Iterator[Block]:
        """Cut and prepare frames as blocks for `finder`. This may run ahead of the finder, on another thread."""
        frames = self._checked(frames)
        self._has_ended = last
        step = max(round(self.finder.block_seconds * self.rate), 1)
        # Even no frames make one block, which can end the stream.
        for first in range(0, max(len(frames), 1), step):
            part = np.ascontiguousarray(frames[first : first + step], np.float32)
            is_last = last and first + step >= len(frames)
            resampled = self._resampler.resample_chunk(part, is_last) if self._resampler else part
            yield self.finder.prepare(part, resampled, is_last)

    def _checked(self, frames: np.ndarray) -> np.ndarray:
        if self._has_ended:
            raise UsageError("this stream has ended; make a new Listener for another")
        frames = np.asarray(frames)
        if frames.ndim == 1 and self.channels == 1:
            frames = frames[:, None]
        if frames.ndim != 2 or frames.shape[1] != self.channels:
            raise UsageError(f"the block has shape {frames.shape}, where (frames, {self.channels}) is needed")
        frames = at_full_scale(frames)
        with naming("the block"):
            require_finite(frames, self.rate)  # one NaN would spoil the detector's background level for good
        return frames
