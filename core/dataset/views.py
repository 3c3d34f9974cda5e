"""Pictures of a stretch of a recording. Their cost follows the width of the screen, not the stretch."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio.clip import Clip, strongest_channel
from ..audio.history import History
from ..common.progress import SILENT, Progress
from ..dsp.spectra import decibels, power_spectra
from .cache import FeatureCache
from .recording import Recording
from .token import Token

_READ_WHOLE = 6_000_000  # samples; a longer stretch is sampled, one window for each column
_OVERVIEW_BINS = 1 << 18
_WINDOW_SECONDS = 0.008


class Waveform(NamedTuple):
    """Points to join: the samples themselves, or each column's least and greatest in turn."""

    times: np.ndarray
    values: np.ndarray


class Spectrogram(NamedTuple):
    levels: np.ndarray
    """dB, shaped (columns, frequencies from 0 to `top`)."""
    start: float
    end: float
    top: float


class View(NamedTuple):
    waveform: Waveform
    spectrogram: Spectrogram
    channel: int


def usual_window(rate: int) -> int:
    """A power of two of about 8 ms, but never too few samples to show a spectrum."""
    return int(np.clip(2 ** np.ceil(np.log2(rate * _WINDOW_SECONDS)), 128, 1024))


def waveform(clip: Clip, columns: int, start: float = 0.0) -> Waveform:
    samples = clip.samples
    if len(samples) <= 2 * columns:
        return Waveform(start + np.arange(len(samples)) / clip.rate, samples)
    edges = np.arange(columns) * len(samples) // columns
    return _zigzag(
        start + edges / clip.rate, np.minimum.reduceat(samples, edges), np.maximum.reduceat(samples, edges)
    )


def spectrogram(clip: Clip, columns: int, window: int, start: float = 0.0) -> Spectrogram:
    """A column is the greatest of the frames under it, so that a click is never stepped over."""
    columns = min(columns, -(-len(clip.samples) * 16 // window))
    each = -(-2 * len(clip.samples) // (window * columns))
    centres = ((np.arange(columns * each) + 0.5) * len(clip.samples) / (columns * each)).astype(int)
    frames = sliding_window_view(np.pad(clip.samples, window // 2), window)[centres]
    levels = decibels(power_spectra(frames).reshape(columns, each, -1).max(axis=1))
    return Spectrogram(levels, start, start + clip.duration, clip.rate / 2)


def recent_clip(history: History, seconds: float, columns: int) -> tuple[Clip, float]:
    """The end of a stream's strongest channel, and its start time. It moves by whole columns, so it does not shimmer."""
    step = max(round(seconds * history.rate / columns), 1)
    stop = max(history.frames // step, columns) * step
    frames = history.read(stop - step * columns, stop)
    samples = np.pad(frames[:, strongest_channel(frames[::16])], (0, step * columns - len(frames)))
    return Clip(samples, history.rate), (stop - step * columns) / history.rate


def thumbnail(token: Token, cache: FeatureCache, columns: int = 96, rows: int = 56) -> np.ndarray:
    """A small spectrogram of bytes, shaped (rows, columns) with high frequencies first.

    Each fills its own 70 dB, and frequency is warped towards the low end, so that tokens differ by their
    pattern and not by their level.
    """

    def draw() -> np.ndarray:
        clip = token.clip()
        clip = clip.without_padding() if clip.samples.any() else clip
        levels = spectrogram(clip, columns, usual_window(clip.rate)).levels
        edges = (np.linspace(0, 1, rows, endpoint=False) ** 2 * (levels.shape[1] - 1)).astype(int) + 1
        levels = np.maximum.reduceat(levels, edges, axis=1).T[::-1]
        return np.ascontiguousarray(np.clip(255 + (levels - max(levels.max(), -130)) * 255 / 70, 0, 255), np.uint8)

    return cache.fetch(f"thumbnail {token.audio_key} {columns} {rows}", draw)


def overview(recording: Recording, cache: FeatureCache, progress: Progress = SILENT) -> np.ndarray:
    """The least and greatest sample of equal stretches, shaped (2, stretches, channels)."""

    def scan() -> np.ndarray:
        size, rest, parts = _bin_size(recording), np.empty((0, recording.channels), np.float32), []
        with recording.open() as file:
            for block in file.blocks(0, recording.frames):
                progress.update(sum(part.shape[1] for part in parts) * size / recording.frames)
                block = np.concatenate([rest, block]) if len(rest) else block
                whole = len(block) - len(block) % size
                parts.append(_extremes(block[:whole], size))
                rest = block[whole:]
        return np.concatenate([*parts, _extremes(rest, max(len(rest), 1))], axis=1)

    return cache.fetch(f"overview {recording.digest}", scan)


def overview_waveform(
    recording: Recording, peaks: np.ndarray, channel: int, start: float, end: float, columns: int
) -> Waveform:
    seconds = _bin_size(recording) / recording.rate
    first = min(int(start / seconds), peaks.shape[1] - 1)
    least, greatest = peaks[:, first : int(end / seconds) + 1, channel]
    edges = np.unique(np.arange(columns) * len(least) // columns)
    return _zigzag(
        (first + edges) * seconds, np.minimum.reduceat(least, edges), np.maximum.reduceat(greatest, edges)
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
    """Seconds `start` to `end` of a channel, or of the strongest. `peaks` is the recording's `overview`."""
    first = int(np.clip(start * recording.rate, 0, recording.frames - 1))
    last = int(np.clip(np.ceil(end * recording.rate) + 1, first + 1, recording.frames))
    start, end = first / recording.rate, last / recording.rate
    if (last - first) * recording.channels <= max(_READ_WHOLE, columns * window):
        frames = recording.read(first, last)
        channel = strongest_channel(frames) if channel is None else channel
        clip = Clip(frames[:, channel] if len(frames) else np.zeros(1), recording.rate)
        return View(waveform(clip, columns, start), spectrogram(clip, columns, window, start), channel)
    places = np.linspace(first, max(last - window, first), columns).astype(int)
    sampled = np.zeros((columns, window, recording.channels), np.float32)
    with recording.open() as file:
        for column, place in enumerate(progress.each(places.tolist())):
            frames = file.read(place, place + window)
            sampled[column, : len(frames)] = frames
    channel = strongest_channel(sampled.reshape(-1, recording.channels)) if channel is None else channel
    frames = sampled[:, :, channel]
    if peaks is None:
        wave = _zigzag(places / recording.rate, frames.min(axis=1), frames.max(axis=1))
    else:
        wave = overview_waveform(recording, peaks, channel, start, end, columns)
    return View(wave, Spectrogram(decibels(power_spectra(frames)), start, end, recording.rate / 2), channel)


def _bin_size(recording: Recording) -> int:
    return max(64, -(-recording.frames // _OVERVIEW_BINS))


def _extremes(frames: np.ndarray, size: int) -> np.ndarray:
    stretches = np.ascontiguousarray(frames.T).reshape(frames.shape[1], -1, size)
    return np.stack([stretches.min(axis=2).T, stretches.max(axis=2).T])


def _zigzag(times: np.ndarray, least: np.ndarray, greatest: np.ndarray) -> Waveform:
    return Waveform(np.repeat(times, 2), np.column_stack([least, greatest]).ravel())
