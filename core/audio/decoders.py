"""The two libraries that turn files into frames: libsndfile, and FFmpeg for what libsndfile cannot read."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import soundfile

from ..common.errors import EarmarkError
from . import riff

# The encodings whose samples can be read without a header.
_RAW_SUBTYPES = {"PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"}
_IMPOSSIBLE_FRAMES = 2**48  # libsndfile gives a length beyond this when it does not know the real one
# libsndfile reads what a truncated AIFF, W64, AU or Ogg file holds, and mentions the truncation only in its log.
_TRUNCATION_IN_LOG = re.compile(
    r"^ *(SSND|riff|data|Data Size) *: \d+ \(should be|lacks an end-of-stream", re.MULTILINE
)

# Playlists and concatenation scripts are left out: they would open other files, or the network.
_FFMPEG_CONTAINERS = "mov,mp4,m4a,aac,matroska,webm,avi,asf,ogg,mp3,wav,flac,caf,amr,wv,mpegts"
_FFMPEG_OPTIONS = {"format_whitelist": _FFMPEG_CONTAINERS, "protocol_whitelist": "file"}
_PRE_ROLL_SECONDS = 0.5  # decoded before the first wanted frame, so that the codec's state settles
_SHORT_READ_FRAMES = 1024  # a shorter read is still converted in blocks of this size
_MOST_BLOCK_FRAMES = 2**16


class Decoder(Protocol):
    """An open audio file, whichever library reads it."""

    rate: int
    channels: int
    frames: int
    comment: str
    lossless: bool
    """Whether it always gives the same samples. A lossy file may differ a little between versions of its codec."""
    repair: str
    """What was wrong with the file and what was done about it, or empty if nothing was wrong."""

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        """Yield frames `start` to `stop` in float32 blocks, shaped (at most `size` frames, channels).

        The blocks end early if the file does.
        """
        ...

    def close(self) -> None: ...


def open_decoder(path: Path) -> Decoder:
    """Open a file with libsndfile if that reads it correctly, and otherwise with FFmpeg."""
    if path.suffix.lower() != ".mp3":
        with suppress(soundfile.LibsndfileError, TypeError):  # soundfile raises TypeError for a .raw name
            decoder = SndfileDecoder(path)
            if not decoder.needs_ffmpeg:
                return decoder
            decoder.close()
    return FfmpegDecoder(path)


def sndfile_name(path: Path) -> Any:
    """Return a path in the form to give to soundfile. That is bytes on POSIX, where it cannot encode every name."""
    return path if os.name == "nt" else bytes(path)


class SndfileDecoder:
    """A `Decoder` that uses libsndfile. It also recovers a WAV file whose header was never finished."""

    def __init__(self, path: Path) -> None:
        self._open_files = ExitStack()
        self._file = self._open_files.enter_context(soundfile.SoundFile(sndfile_name(path)))
        self.rate = self._file.samplerate
        self.channels = self._file.channels
        self.comment = self._file.comment
        self.lossless = self._file.subtype in _RAW_SUBTYPES
        self.needs_ffmpeg = _needs_ffmpeg(self._file)
        self.repair = ""

        layout = riff.read_layout(path)
        is_truncated_wav = layout is not None and layout.truncated
        if layout is not None and layout.unfinished:
            self._reopen_as_raw(path, layout)
            self.repair = "its header was never finished; all of its audio was recovered"
        elif is_truncated_wav or _TRUNCATION_IN_LOG.search(self._file.extra_info):
            self.repair = "it is shorter than its header says; all that it holds was read"
        self.frames = self._file.frames

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        try:
            if self._file.seekable():
                self._file.seek(start)
            else:
                self._file.read(start, dtype="float32")  # read and discard what comes before
            position = start
            while position < stop:
                block = self._file.read(min(size, stop - position), dtype="float32", always_2d=True)
                if len(block) == 0:
                    return
                position += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            cause = error.error_string.removeprefix("Error : ").rstrip(".")
            raise EarmarkError(f"is damaged or cut short ({cause})") from error

    def close(self) -> None:
        self._open_files.close()

    def _reopen_as_raw(self, path: Path, layout: riff.Layout) -> None:
        """Treat everything after the header as samples, whatever length the header declares."""
        subtype = self._file.subtype
        if subtype not in _RAW_SUBTYPES:
            self.close()
            raise EarmarkError(f"its header was never finished, and {subtype} audio cannot be recovered")
        samples = self._open_files.enter_context(riff.OffsetFile(path, layout.data_offset))
        raw = soundfile.SoundFile(
            samples,
            samplerate=self.rate,
            channels=self.channels,
            subtype=subtype,
            endian=layout.byte_order,
            format="RAW",
        )
        self._file = self._open_files.enter_context(raw)


def _needs_ffmpeg(file: soundfile.SoundFile) -> bool:
    """Return whether this is a file that libsndfile opens but does not read correctly."""
    if file.subtype.startswith("MPEG"):
        return True  # libsndfile guesses an MP3's length, and gives silence after each seek in one
    has_length = 0 < file.frames < _IMPOSSIBLE_FRAMES
    return file.format == "FLAC" and not has_length  # it was written as a stream


class FfmpegDecoder:
    """A `Decoder` that uses FFmpeg, through PyAV, to read a file's first sound track."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        track = _probe_track(path, status.st_size, status.st_mtime_ns)
        self.rate = track.rate
        self.channels = track.channels
        self.frames = track.frames
        self.comment = ""
        self.lossless = False
        self.repair = ""
        self._path = path
        self._first_timestamp = track.first_timestamp

    def blocks(self, start: int, stop: int, size: int) -> Iterator[np.ndarray]:
        import av

        block_frames = min(size, _MOST_BLOCK_FRAMES, max(stop - start, _SHORT_READ_FRAMES))
        with _open_track(self._path, failure="is damaged or cut short") as (container, stream):
            position = 0
            position_is_known = True
            seek_seconds = start / self.rate - _PRE_ROLL_SECONDS
            if seek_seconds > 0 and _has_exact_timestamps(stream, self.rate):
                container.seek(self._first_timestamp + int(seek_seconds / stream.time_base), stream=stream)
                position_is_known = False

            to_float = av.AudioResampler("flt", rate=self.rate, frame_size=block_frames)
            for decoded in chain(container.decode(stream), [None]):  # None flushes the resampler
                if not position_is_known and decoded is not None:
                    position = round((decoded.pts - self._first_timestamp) * stream.time_base * self.rate)
                    position_is_known = True
                for converted in to_float.resample(decoded):
                    block = converted.to_ndarray().reshape(-1, self.channels)
                    wanted = block[max(start - position, 0) : max(stop - position, 0)]
                    position += len(block)
                    if len(wanted) > 0:
                        yield wanted
                    if position >= stop:
                        return

    def close(self) -> None:
        """Do nothing, because the file is open only during a read."""


class _TrackInfo(NamedTuple):
    """The format and length of a sound track."""

    rate: int
    channels: int
    frames: int
    first_timestamp: int
    """In units of the stream's time base."""


@contextmanager
def _open_track(path: Path, failure: str) -> Iterator[tuple[Any, Any]]:
    """Yield PyAV's container and its first audio stream. An FFmpeg error is raised with the message `failure`."""
    import av
    from av.error import FFmpegError

    try:
        with av.open(path, options=_FFMPEG_OPTIONS) as container:
            if not container.streams.audio:
                raise EarmarkError("has no sound track")
            yield container, container.streams.audio[0]
    except (FFmpegError, ValueError) as error:
        raise EarmarkError(failure) from error


def _has_exact_timestamps(stream: Any, rate: int) -> bool:
    """Return whether the stream's timestamps identify single samples. Matroska's, for example, are too coarse."""
    return stream.time_base * rate <= 1


@lru_cache(maxsize=256)
def _probe_track(path: Path, _file_bytes: int, _modified_ns: int) -> _TrackInfo:
    """Return a sound track's format and length. The whole track is read, because headers only estimate the length.

    The file's size and modification time are arguments so that the cache notices a changed file.
    """
    failure = "is not audio in a format that Earmark reads, or its header is damaged"
    with _open_track(path, failure) as (container, stream):
        first = next(container.decode(stream), None)
        if first is None:
            raise EarmarkError("holds no audio")
        rate = first.sample_rate
        first_timestamp = first.pts or 0
        if _has_exact_timestamps(stream, rate):
            timed_packets = (packet for packet in container.demux(stream) if packet.pts is not None)
            packet_ends = (packet.pts + (packet.duration or 0) for packet in timed_packets)
            last_timestamp = max(packet_ends, default=first_timestamp)
            seconds = (last_timestamp - first_timestamp) * stream.time_base  # an exact fraction
            frames = max(round(seconds * rate), first.samples)
        else:
            frames = first.samples + sum(decoded.samples for decoded in container.decode(stream))
        return _TrackInfo(rate, len(first.layout.channels), frames, first_timestamp)
