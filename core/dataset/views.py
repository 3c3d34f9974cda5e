"""Waveforms and spectrograms for display. Their cost depends on the width of the plot, not the length of the audio."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio.channels import channel_with_sound, strongest_channel
from ..audio.clip import Clip
from ..audio.history import History
from ..common.progress import SILENT, Progress
from ..dsp.spectra import decibels, power_spectra
from .cache import FeatureCache
from .recording import Recording
from .token import Token

_MOST_SAMPLES_READ_WHOLE = 6_000_000  # a longer stretch is sampled, with one window for each column

_WINDOW_SECONDS = 0.008
_SHORTEST_WINDOW = 128  # samples
_LONGEST_WINDOW = 1024  # samples
_MOST_COLUMNS_PER_WINDOW = 16  # limits a spectrogram's columns when the clip is short
_LEAST_FRAMES_PER_WINDOW = 2  # frames overlap by at least half, so none of the audio is missed

_CHANNEL_CHOICE_STEP = 16  # a live plot chooses its channel from every 16th frame, for speed

_THUMBNAIL_RANGE_DB = 70
_THUMBNAIL_LOWEST_TOP_DB = -130  # keeps silence dark
_BRIGHTEST = 255

_MOST_OVERVIEW_BINS = 2**18
_SHORTEST_OVERVIEW_BIN = 64  # frames


class Waveform(NamedTuple):
    """The points of a line to draw: either the samples, or the least and the greatest of each column in turn."""

    times: np.ndarray
    """In seconds."""
    values: np.ndarray


class Spectrogram(NamedTuple):
    """An image of level against time and frequency, with the ranges of its axes."""

    levels: np.ndarray
    """In dB, shaped (columns, frequencies from 0 to `top`)."""
    start: float
    end: float
    """In seconds."""
    top: float
    """The highest frequency in Hz."""


class View(NamedTuple):
    """The waveform and spectrogram of a stretch of a recording, and the channel that they show."""

    waveform: Waveform
    spectrogram: Spectrogram
    channel: int


def usual_window(rate: int) -> int:
    """Return the default spectrogram window in samples: 8 ms rounded up to a power of two, from 128 to 1,024."""
    window = 2 ** math.ceil(math.log2(rate * _WINDOW_SECONDS))
    return int(np.clip(window, _SHORTEST_WINDOW, _LONGEST_WINDOW))


def waveform(clip: Clip, columns: int, start: float = 0.0) -> Waveform:
    """Return a clip's waveform for a plot that is `columns` wide. `start` is the time of its first sample."""
    samples = clip.samples
    if len(samples) <= 2 * columns:
        return Waveform(start + np.arange(len(samples)) / clip.rate, samples)
    column_starts = np.arange(columns) * len(samples) // columns
    return _envelope(
        times=start + column_starts / clip.rate,
        least=np.minimum.reduceat(samples, column_starts),
        greatest=np.maximum.reduceat(samples, column_starts),
    )


def spectrogram(clip: Clip, columns: int, window: int, start: float = 0.0) -> Spectrogram:
    """Return a clip's spectrogram in at most `columns` columns, with a window of `window` samples.

    Each column is the maximum of the spectra that it covers, so that a brief click always shows. `start` is the time
    of the clip's first sample.
    """
    length = len(clip.samples)
    columns = min(columns, math.ceil(_MOST_COLUMNS_PER_WINDOW * length / window))
    frames_per_column = math.ceil(_LEAST_FRAMES_PER_WINDOW * length / (window * columns))
    frame_count = columns * frames_per_column
    centres = ((np.arange(frame_count) + 0.5) * length / frame_count).astype(int)

    padded = np.pad(clip.samples, window // 2)
    frames = sliding_window_view(padded, window)[centres]
    power = power_spectra(frames).reshape(columns, frames_per_column, -1)
    levels = decibels(power.max(axis=1))
    return Spectrogram(levels, start, end=start + clip.duration, top=clip.rate / 2)


def recent_clip(history: History, seconds: float, columns: int) -> tuple[Clip, float]:
    """Return about the last `seconds` of a stream's strongest channel, and the time at which that clip starts.

    The clip advances by whole columns, so that a scrolling plot does not shimmer. Until the stream is long enough,
    the clip ends in zeros.
    """
    frames_per_column = max(round(seconds * history.rate / columns), 1)
    length = columns * frames_per_column
    whole_columns = history.frames // frames_per_column
    stop = max(whole_columns, columns) * frames_per_column
    start = stop - length

    frames = history.read(start, stop)
    channel = strongest_channel(frames[::_CHANNEL_CHOICE_STEP])
    samples = np.pad(frames[:, channel], (0, length - len(frames)))
    return Clip(samples, history.rate), start / history.rate


def thumbnail(token: Token, cache: FeatureCache, columns: int = 96, rows: int = 56) -> np.ndarray:
    """Return a small uint8 spectrogram of a token, shaped (rows, at most `columns`) with high frequencies first.

    It shows the 70 dB below its own peak, so that tokens differ by their pattern and not by their level. Low
    frequencies get more of the rows than high ones.
    """
    key = f"thumbnail {token.audio_key} {columns} {rows}"
    return cache.fetch(key, lambda: _draw_thumbnail(token.clip(), columns, rows))


def _draw_thumbnail(clip: Clip, columns: int, rows: int) -> np.ndarray:
    if clip.samples.any():
        clip = clip.without_padding()
    levels = spectrogram(clip, columns, usual_window(clip.rate)).levels

    # Each row is the maximum of a range of bins. The ranges widen with frequency, and leave out the bin at 0 Hz.
    row_positions = np.linspace(0, 1, rows, endpoint=False) ** 2
    bins_without_dc = levels.shape[1] - 1
    first_bins = 1 + (row_positions * bins_without_dc).astype(int)
    row_levels = np.maximum.reduceat(levels, first_bins, axis=1)
    image_db = np.flipud(row_levels.T)

    top_db = max(image_db.max(), _THUMBNAIL_LOWEST_TOP_DB)
    brightness = _BRIGHTEST + (image_db - top_db) * _BRIGHTEST / _THUMBNAIL_RANGE_DB
    return np.ascontiguousarray(np.clip(brightness, 0, _BRIGHTEST), np.uint8)


def overview(recording: Recording, cache: FeatureCache, progress: Progress = SILENT) -> np.ndarray:
    """Divide a whole recording into equal bins of time, and return the least and greatest sample of each.

    The result is shaped (2, bins, channels), with the least samples first.
    """
    return cache.fetch(f"overview {recording.digest}", lambda: _read_overview(recording, progress))


def _read_overview(recording: Recording, progress: Progress) -> np.ndarray:
    bin_frames = _overview_bin_frames(recording)
    parts = []
    frames_done = 0
    leftover = np.empty((0, recording.channels), np.float32)  # the frames that did not fill a bin
    with recording.open() as file:
        for block in file.blocks(0, recording.frames):
            progress.update(frames_done / recording.frames)
            if len(leftover) > 0:
                block = np.concatenate([leftover, block])
            binned_frames = len(block) - len(block) % bin_frames
            parts.append(_bin_extremes(block[:binned_frames], bin_frames))
            leftover = block[binned_frames:]
            frames_done += binned_frames
    last_bin_frames = max(len(leftover), 1)
    parts.append(_bin_extremes(leftover, last_bin_frames))
    return np.concatenate(parts, axis=1)


def overview_waveform(
    recording: Recording, peaks: np.ndarray, channel: int, start: float, end: float, columns: int
) -> Waveform:
    """Return the waveform of seconds `start` to `end` without reading audio. `peaks` is the recording's `overview`."""
    bin_seconds = _overview_bin_frames(recording) / recording.rate
    bin_count = peaks.shape[1]
    first_bin = min(int(start / bin_seconds), bin_count - 1)
    stop_bin = int(end / bin_seconds) + 1
    least, greatest = peaks[:, first_bin:stop_bin, channel]
    column_starts = np.unique(np.arange(columns) * len(least) // columns)
    return _envelope(
        times=(first_bin + column_starts) * bin_seconds,
        least=np.minimum.reduceat(least, column_starts),
        greatest=np.maximum.reduceat(greatest, column_starts),
    )


def view(
    recording: Recording,
    channel: int | None,
    start: float,
    end: float,
    columns: int,
    window: int,
    peaks: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> View:
    """Return the waveform and spectrogram of seconds `start` to `end` of a channel, or of the strongest if None.

    Of a long stretch, only `window` frames are read for each column. Its waveform then comes from `peaks`, the
    recording's `overview`, if that is given.
    """
    rate = recording.rate
    first = int(np.clip(start * rate, 0, recording.frames - 1))
    last = int(np.clip(np.ceil(end * rate) + 1, first + 1, recording.frames))
    start = first / rate
    end = last / rate

    sample_count = (last - first) * recording.channels
    if sample_count <= max(_MOST_SAMPLES_READ_WHOLE, columns * window):
        frames = recording.read(first, last)
        if channel is None:
            channel = channel_with_sound(frames, rate)
        samples = frames[:, channel] if len(frames) > 0 else np.zeros(1)
        clip = Clip(samples, rate)
        return View(waveform(clip, columns, start), spectrogram(clip, columns, window, start), channel)

    window_starts = np.linspace(first, max(last - window, first), columns).astype(int)
    windows = _read_windows(recording, window_starts, window, progress)
    if channel is None:
        channel = strongest_channel(windows.reshape(-1, recording.channels))
    channel_windows = windows[:, :, channel]
    if peaks is None:
        wave = _envelope(window_starts / rate, channel_windows.min(axis=1), channel_windows.max(axis=1))
    else:
        wave = overview_waveform(recording, peaks, channel, start, end, columns)
    levels = decibels(power_spectra(channel_windows))
    return View(wave, Spectrogram(levels, start, end, top=rate / 2), channel)


def _read_windows(recording: Recording, starts: np.ndarray, window: int, progress: Progress) -> np.ndarray:
    """Return `window` frames from each start, shaped (starts, window, channels), with zeros past the file's end."""
    windows = np.zeros((len(starts), window, recording.channels), np.float32)
    with recording.open() as file:
        for index, start in enumerate(progress.each(starts.tolist())):
            frames = file.read(start, start + window)
            windows[index, : len(frames)] = frames
    return windows


def _overview_bin_frames(recording: Recording) -> int:
    return max(_SHORTEST_OVERVIEW_BIN, math.ceil(recording.frames / _MOST_OVERVIEW_BINS))


def _bin_extremes(frames: np.ndarray, bin_frames: int) -> np.ndarray:
    """Return the least and greatest sample in each run of `bin_frames` frames, shaped (2, bins, channels)."""
    channels = frames.shape[1]
    bins = np.ascontiguousarray(frames.T).reshape(channels, -1, bin_frames)
    return np.stack([bins.min(axis=2).T, bins.max(axis=2).T])


def _envelope(times: np.ndarray, least: np.ndarray, greatest: np.ndarray) -> Waveform:
    """Return a line that goes from the least to the greatest value at each time, and so fills the space between."""
    return Waveform(np.repeat(times, 2), np.column_stack([least, greatest]).ravel())
