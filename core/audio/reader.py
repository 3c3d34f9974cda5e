"""Reading audio files. Errors give the cause; the caller knows best what to call the file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError, naming
from ..common.files import readable
from .clip import Clip, strongest_channel
from .decoders import open_decoder

AUDIO_SUFFIXES = frozenset(
    ".wav .wave .bwf .w64 .rf64 .aif .aiff .aifc .au .snd .caf .flac .ogg .oga .opus .mp3 .m4a .aac "
    ".mp4 .mov .mkv .webm .3gp .wma".split()
)
_BLOCK_SAMPLES = 1 << 20
_LOUDEST = 1e12  # float files may hold 32-bit integer values, but squares must stay finite


class AudioFile:
    """An open file, read as float32 arrays of shape (frames, channels). Not for sharing between threads."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size == 0:
            raise EarmarkError("is empty")
        self._decoder = decoder = open_decoder(path)
        self.rate, self.channels, self.frames = decoder.rate, decoder.channels, decoder.frames
        self.comment, self.repair, self.lossless = decoder.comment, decoder.repair, decoder.lossless
        if fault := self._fault():
            decoder.close()
            raise EarmarkError(fault)

    def _fault(self) -> str:
        if self.frames == 0:
            return "holds no audio"
        if self.frames > 1 << 48:
            return "is cut short: its length was never written"
        if not limits.LOWEST_RATE <= self.rate <= limits.HIGHEST_RATE:
            return f"its rate of {self.rate:,} Hz is outside {limits.LOWEST_RATE:,} to {limits.HIGHEST_RATE:,} Hz"
        if self.channels > limits.CHANNELS:
            return f"has {self.channels} channels; the limit is {limits.CHANNELS}"
        return ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoder.close()

    def blocks(self, start: int = 0, stop: int | None = None, size: int = 0) -> Iterator[np.ndarray]:
        """Successive blocks of at most `size` frames."""
        stop = self.frames if stop is None else min(stop, self.frames)
        for block in self._decoder.blocks(min(start, stop), stop, size or _BLOCK_SAMPLES // self.channels):
            if not -_LOUDEST < block.min() <= block.max() < _LOUDEST:
                first = start + int((~(np.abs(block) < _LOUDEST)).any(axis=1).argmax())
                raise EarmarkError(f"has NaN or infinite samples, the first at {first / self.rate:.3f} s")
            start += len(block)
            yield block

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        stop = self.frames if stop is None else min(stop, self.frames)
        if (stop - start) * self.channels > limits.TOKEN_SAMPLES:
            raise EarmarkError(f"is too long to take as one sound (over {limits.TOKEN_SAMPLES:,} samples)")
        blocks = list(self.blocks(start, stop)) or [np.empty((0, self.channels), np.float32)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def read_clip(path: Path | str) -> Clip:
    """The strongest channel of a whole file."""
    with naming(readable(path)), AudioFile(Path(path)) as file:
        if file.frames / file.rate > limits.TOKEN_SECONDS:
            raise EarmarkError(
                f"is longer than the {limits.TOKEN_SECONDS} s that one sound may last; scan it instead"
            )
        frames = file.read()
        return Clip(frames[:, strongest_channel(frames)], file.rate)
