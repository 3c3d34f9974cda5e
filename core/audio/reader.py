"""Reading audio files. `AudioFile`'s errors give only the cause, and its caller adds the file's name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError, naming
from ..common.files import as_path, readable
from .channels import channel_with_sound
from .clip import Clip
from .decoders import open_decoder

AUDIO_SUFFIXES = frozenset(
    ".wav .wave .bwf .w64 .rf64 .aif .aiff .aifc .au .snd .caf .flac .ogg .oga .opus .mp3 .m4a .aac "
    ".mp4 .mov .mkv .webm .3gp .wma".split()
)
_BLOCK_SAMPLES = 1 << 20  # over all channels
_LARGEST_SAMPLE = 1e12  # float files may hold 32-bit integer values, but squares must stay finite
_MOST_FRAMES = 1 << 48  # a header that claims more was never filled in


class AudioFile:
    """An open file, read as float32 arrays shaped (frames, channels). Threads must not share one."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size == 0:
            raise EarmarkError("is empty")
        self._decoder = open_decoder(path)
        self.rate = self._decoder.rate
        self.channels = self._decoder.channels
        self.frames = self._decoder.frames
        self.comment = self._decoder.comment
        self.repair = self._decoder.repair
        self.lossless = self._decoder.lossless
        try:
            self._check_header()
        except EarmarkError:
            self._decoder.close()
            raise

    def _check_header(self) -> None:
        if self.frames == 0:
            raise EarmarkError("holds no audio")
        if self.frames > _MOST_FRAMES:
            raise EarmarkError("is cut short: its length was never written")
        require_usable_rate(self.rate)
        if self.channels > limits.CHANNELS:
            raise EarmarkError(f"has {self.channels} channels; the limit is {limits.CHANNELS}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._decoder.close()

    def blocks(self, start: int = 0, stop: int | None = None, size: int = 0) -> Iterator[np.ndarray]:
        """Yield frames `start` to `stop` in blocks of at most `size` frames."""
        stop = self.frames if stop is None else min(stop, self.frames)
        size = size or _BLOCK_SAMPLES // self.channels
        position = min(start, stop)
        for block in self._decoder.blocks(position, stop, size):
            require_finite(block, self.rate, position)
            position += len(block)
            yield block

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Return frames `start` to `stop` as one array."""
        stop = self.frames if stop is None else min(stop, self.frames)
        if (stop - start) * self.channels > limits.TOKEN_SAMPLES:
            raise EarmarkError(f"is too long to take as one sound (over {limits.TOKEN_SAMPLES:,} samples)")
        blocks = list(self.blocks(start, stop))
        if not blocks:
            return np.empty((0, self.channels), np.float32)
        if len(blocks) == 1:
            return blocks[0]
        return np.concatenate(blocks)


def require_usable_rate(rate: float) -> None:
    if not limits.LOWEST_RATE <= rate <= limits.HIGHEST_RATE:
        allowed = f"{limits.LOWEST_RATE:,} to {limits.HIGHEST_RATE:,} Hz"
        raise EarmarkError(f"its rate of {rate:,} Hz is outside {allowed}")


def require_finite(block: np.ndarray, rate: int, first_frame: int = 0) -> None:
    """Refuse a block of (frames, channels) with NaN or infinite samples, and say when the first one comes."""
    if block.min(initial=0) > -_LARGEST_SAMPLE and block.max(initial=0) < _LARGEST_SAMPLE:
        return
    frame_is_good = (np.abs(block) < _LARGEST_SAMPLE).all(axis=1)
    first_bad = first_frame + int(frame_is_good.argmin())
    raise EarmarkError(f"has NaN or infinite samples, the first at {first_bad / rate:.3f} s")


def read_clip(path: Path | str) -> Clip:
    """Read a whole audio file as one sound. Of several channels, the one with the sound is taken.

    Parameters
    ----------
    path : str or Path
        An audio file of at most 600 s.

    Returns
    -------
    Clip
        At the file's own sample rate.

    Raises
    ------
    EarmarkError
        If the file is missing, damaged or too long.

    Examples
    --------
    >>> em.read_clip("door.wav").rate
    22050
    """
    frames, rate = read_frames(path)
    return Clip(frames[:, channel_with_sound(frames, rate)], rate)


def read_frames(path: Path | str) -> tuple[np.ndarray, int]:
    """Read a file that holds one sound. Return its samples, shaped (frames, channels), and their rate."""
    with naming(readable(path)), AudioFile(as_path(path)) as file:
        if file.frames / file.rate > limits.TOKEN_SECONDS:
            raise EarmarkError(
                f"is longer than the {limits.TOKEN_SECONDS} s that one sound may last; scan it instead"
            )
        return file.read(), file.rate
