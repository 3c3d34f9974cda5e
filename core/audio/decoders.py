"""The two libraries that turn files into frames: libsndfile, and FFmpeg for what it cannot read."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import soundfile

from ..common.errors import EarmarkError
from . import riff

_RAW_SUBTYPES = {"PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"}
# Playlists and concatenation scripts are left out: they would open other files, or the network.
_CONTAINERS = "mov,mp4,m4a,aac,matroska,webm,avi,asf,ogg,mp3,wav,flac,caf,amr,wv,mpegts"
# libsndfile reads what a cut AIFF, W64, AU or Ogg file holds, and says so only in its log.
_SHORTFALL = re.compile(r"^ *(SSND|riff|data|Data Size) *: \d+ \(should be|lacks an end-of-stream", re.MULTILINE)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}


class Decoder(Protocol):
    rate: int
    channels: int
    frames: int
    comment: str
    lossless: bool
    """A lossy file may decode a little differently with another version of its codec."""
    repair: str
    """What was wrong with the file, and what was done about it."""

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        """Float32 arrays of shape (frames, channels). They end early if the file does."""
        ...

    def close(self) -> None: ...


def sndfile_name(path: Path) -> Any:
    """soundfile cannot encode every POSIX name."""
    return path if os.name == "nt" else bytes(path)


class SndfileDecoder:
    def __init__(self, path: Path) -> None:
        self._open = ExitStack()

        self._file = self._open.enter_context(soundfile.SoundFile(sndfile_name(path)))
        self.rate, self.channels = self._file.samplerate, self._file.channels
        self.comment, self.repair = self._file.comment, ""
        self.lossless = self._file.subtype in _RAW_SUBTYPES
        self.needs_ffmpeg = self._file.subtype.startswith("MPEG") or (
            self._file.format == "FLAC" and not 0 < self._file.frames < 1 << 48  # written as a stream
        )
        layout = riff.read_layout(path)
        if layout and layout.unfinished:
            self._reopen_as_raw(path, layout)
        elif (layout and layout.truncated) or _SHORTFALL.search(self._file.extra_info):
            self.repair = "it is shorter than its header says; all that it holds was read"
        self.frames = self._file.frames

    def _reopen_as_raw(self, path: Path, layout: riff.Layout) -> None:
        subtype = self._file.subtype
        if subtype not in _RAW_SUBTYPES:
            self.close()
            raise EarmarkError(f"its header was never finished, and {subtype} audio cannot be recovered")
        tail = self._open.enter_context(riff.Tail(path, layout.data_offset))
        raw = soundfile.SoundFile(tail, "r", self.rate, self.channels, subtype, layout.byte_order, "RAW")
        self._file = self._open.enter_context(raw)
        self.repair = "its header was never finished; all of its audio was recovered"

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        try:
            if self._file.seekable():
                self._file.seek(start)
            else:
                self._file.read(start, "float32")
            while start < stop and len(block := self._file.read(min(size, stop - start), "float32", True)):
                start += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            cause = error.error_string.removeprefix("Error : ").rstrip(".")
            raise EarmarkError(f"is damaged or cut short ({cause})") from error

    def close(self) -> None:
        self._open.close()


class FfmpegDecoder:
    _RUN_UP = 0.5  # seconds decoded before the wanted frame, for the codec's state to settle

    def __init__(self, path: Path) -> None:
        self.comment, self.repair, self.lossless = "", "", False
        self._path, status = path, path.stat()
        self.rate, self.channels, self.frames, self._origin = _survey(path, status.st_size, status.st_mtime_ns)

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        import av

        with _sound_track(self._path, "is damaged or cut short") as (container, stream):
            position, skipped = 0, start / self.rate - self._RUN_UP
            # A coarser clock, such as Matroska's, cannot say at which sample a seek has landed.
            if seeking := skipped > 0 and stream.time_base * self.rate <= 1:
                container.seek(self._origin + int(skipped / stream.time_base), stream=stream)
            to_float = av.AudioResampler(
                "flt", rate=self.rate, frame_size=min(size, 1 << 16, max(stop - start, 1024))
            )
            for frame in chain(container.decode(stream), [None]):  # None flushes the resampler
                if seeking and frame:
                    position, seeking = round((frame.pts - self._origin) * stream.time_base * self.rate), False
                for converted in to_float.resample(frame):
                    block = converted.to_ndarray().reshape(-1, self.channels)
                    wanted = block[max(start - position, 0) : max(stop - position, 0)]
                    position += len(block)
                    if len(wanted):
                        yield wanted
                    if position >= stop:
                        return

    def close(self) -> None:
        """It holds nothing open between reads."""


@contextmanager
def _sound_track(path: Path, failure: str) -> Iterator[tuple[Any, Any]]:
    import av
    from av.error import FFmpegError

    try:
        with av.open(path, options=_OPTIONS) as container:
            if not container.streams.audio:
                raise EarmarkError("has no sound track")
            yield container, container.streams.audio[0]
    except (FFmpegError, ValueError) as error:
        raise EarmarkError(failure) from error


@lru_cache(256)
def _survey(path: Path, *_version: int) -> tuple[int, int, int, int]:
    """Rate, channels, frames and the first timestamp. Headers only guess at the length, so packets are counted."""
    with _sound_track(path, "is not audio in a format that Earmark reads, or its header is damaged") as (
        container,
        stream,
    ):
        first = next(container.decode(stream), None)
        if first is None:
            raise EarmarkError("holds no audio")
        origin, tick = first.pts or 0, stream.time_base * first.sample_rate
        if tick <= 1:
            ends = (
                packet.pts + (packet.duration or 0) for packet in container.demux(stream) if packet.pts is not None
            )
            frames = max(round((max(ends, default=origin) - origin) * tick), first.samples)
        else:
            frames = first.samples + sum(frame.samples for frame in container.decode(stream))
        return first.sample_rate, len(first.layout.channels), frames, origin


def open_decoder(path: Path) -> Decoder:
    # libsndfile guesses an MP3's length, and gives silence after each seek in one.
    with suppress(soundfile.LibsndfileError, TypeError):  # TypeError: a name that ends in .raw
        if path.suffix.lower() != ".mp3":
            decoder = SndfileDecoder(path)
            if not decoder.needs_ffmpeg:
                return decoder
            decoder.close()
    return FfmpegDecoder(path)
