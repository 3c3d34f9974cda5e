"""The two libraries that turn files into frames: libsndfile, and FFmpeg for what it cannot read."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import soundfile

from ..common.errors import EarmarkError
from . import riff

_RAW_SUBTYPES = {"PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"}
# Playlists and concatenation scripts are left out: they would open other files, or the network.
_CONTAINERS = "mov,mp4,m4a,aac,matroska,webm,avi,asf,ogg,mp3,wav,caf,amr,wv,mpegts"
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


class SndfileDecoder:
    def __init__(self, path: Path) -> None:
        self._open = ExitStack()
        name: Any = path if os.name == "nt" else bytes(path)  # soundfile cannot encode every POSIX name
        self._file = self._open.enter_context(soundfile.SoundFile(name))
        self.rate, self.channels = self._file.samplerate, self._file.channels
        self.comment, self.repair = self._file.comment, ""
        self.lossless = self._file.subtype in _RAW_SUBTYPES
        layout = riff.read_layout(path)
        if layout and layout.unfinished:
            self._reopen_as_raw(path, layout)
        elif layout and layout.truncated:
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
        import av

        self.comment, self.repair, self.lossless = "", "", False
        with self._errors("is not audio in a format that Earmark reads, or its header is damaged"):
            self._container: Any = av.open(path, options=_OPTIONS)
            if not self._container.streams.audio:
                raise EarmarkError("has no sound track")
            self._stream = stream = self._container.streams.audio[0]
            first = next(self._container.decode(stream), None)
            if first is None:
                raise EarmarkError("holds no audio")
            self.rate, self.channels = first.sample_rate, len(first.layout.channels)
            self._origin = first.pts or 0
            # Only MP4 states its length and the position of each packet exactly.
            self._indexed = "mp4" in self._container.format.name and bool(stream.duration)
            if self._indexed:
                self.frames = round(stream.duration * stream.time_base * self.rate)
            else:
                self.frames = first.samples + sum(frame.samples for frame in self._container.decode(stream))
        self._path = path

    @contextmanager
    def _errors(self, meaning: str) -> Iterator[None]:
        from av.error import FFmpegError

        try:
            yield
        except (FFmpegError, ValueError) as error:
            raise EarmarkError(meaning) from error

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        import av

        with (
            self._errors("is damaged or cut short"),
            av.open(self._path, options=_OPTIONS) as container,
        ):
            stream: Any = container.streams.audio[0]
            position, skipped = 0, start / self.rate - self._RUN_UP
            if seeking := self._indexed and skipped > 0:
                container.seek(self._origin + int(skipped / stream.time_base), stream=stream)
            to_float = av.AudioResampler("flt", rate=self.rate, frame_size=min(size, 1 << 16))
            for frame in [None] if start >= stop else _then_none(container.decode(stream)):
                if seeking and frame:
                    position, seeking = round((frame.pts - self._origin) * stream.time_base * self.rate), False
                for converted in to_float.resample(frame):
                    block = converted.to_ndarray().reshape(-1, self.channels)
                    wanted = block[max(start - position, 0) : stop - position]
                    position += len(block)
                    if len(wanted):
                        yield wanted
                    if position >= stop:
                        return

    def close(self) -> None:
        self._container.close()


def _then_none(frames: Iterator[Any]) -> Iterator[Any]:
    """None tells a resampler to give up what it still holds."""
    yield from frames
    yield None


def open_decoder(path: Path) -> Decoder:
    try:
        return SndfileDecoder(path)
    except (soundfile.LibsndfileError, TypeError):  # TypeError: a name that ends in .raw
        return FfmpegDecoder(path)
