"""Selecting the sound in a frequency band, so that a front end hears it as if it had been recorded alone.

A band-pass filter would leave silence outside the band. A classifier would learn where that silence starts, and would
not know the same sound in an unfiltered clip. So what lies outside is only turned down to the level of the background.
"""

import math

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ..audio.clip import Clip
from .frames import cut_frames
from .spectra import fast_fft_size

_WINDOW_SECONDS = 0.032  # its bins are about 30 Hz apart
_LEAST_BINS_IN_BAND = 8  # a narrow band gets a longer window
_LEAST_WINDOWS_IN_CLIP = 4  # a brief clip gets a shorter one, so that it has quiet frames
_HOPS_PER_WINDOW = 4
_LEAST_HOP = 8  # samples
_OVERLAP_GAIN = 1.5  # the sum of squared Hann windows that are a quarter of their length apart

# Power is averaged over a few frames and bins, so that noise is level.
_SMOOTHED_FRAMES = 5
_SMOOTHED_BINS = 3

_QUIET_PERCENTILE = 20  # of a bin's power over time, taken as its background
_BACKGROUND_MARGIN_DB = 10  # noise seldom rises further than this above that percentile
_LEAST_CONTRAST_DB = (
    25  # below the band's peak; a steady sound outside the band would otherwise pass as background
)
_TINY_POWER = 1e-30  # keeps a division finite
_MOST_SAMPLES = 2**22  # selected at a time, which bounds the memory that a long clip needs


def select_band(clip: Clip, low: float | None, high: float | None) -> Clip:
    """Return the clip with any sound outside `low` to `high` Hz turned down to the background.

    An edge of None or 0 is no edge. If the band is empty or is the whole range, the clip is returned as it is.
    Its length and rate never change.
    """
    nyquist = clip.rate / 2
    low = low or 0.0
    high = min(high or nyquist, nyquist)
    is_whole_range = low <= 0 and high == nyquist
    if is_whole_range or low >= high or not clip.samples.any():
        return clip
    samples = clip.samples.copy()
    # Digital silence at the ends is passed over, or it would be taken for the background.
    is_sounding = samples != 0
    start = is_sounding.argmax()
    stop = len(samples) - is_sounding[::-1].argmax()
    piece_count = math.ceil((stop - start) / _MOST_SAMPLES)
    for piece in np.array_split(samples[start:stop], piece_count):
        piece[:] = _selected_samples(Clip(piece, clip.rate), low, high)
    return Clip(samples, clip.rate)


def _selected_samples(clip: Clip, low: float, high: float) -> np.ndarray:
    hop = _hop_for(clip, high - low)
    spectra = _short_time_spectra(clip.samples, hop)
    frequencies = fft.rfftfreq(hop * _HOPS_PER_WINDOW, 1 / clip.rate)
    half_bin = frequencies[1] / 2
    is_inside = (frequencies >= low - half_bin) & (frequencies <= high + half_bin)
    spectra *= _gains(np.abs(spectra) ** 2, is_inside)
    return _overlap_added(spectra, hop)[: len(clip.samples)]


def _gains(power: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Return a gain for each frame and bin, which limits the power of the bins that are outside the band."""
    smoothed = uniform_filter1d(power, _SMOOTHED_FRAMES, axis=0)
    smoothed = uniform_filter1d(smoothed, _SMOOTHED_BINS, axis=1)
    smoothed = np.maximum(smoothed, _TINY_POWER)
    background = np.percentile(smoothed, _QUIET_PERCENTILE, axis=0) * 10 ** (_BACKGROUND_MARGIN_DB / 10)
    ceiling = smoothed[:, is_inside].max() / 10 ** (_LEAST_CONTRAST_DB / 10)
    limits = np.minimum(background, ceiling)
    gains = np.sqrt(np.minimum(limits, smoothed) / smoothed)
    gains[:, is_inside] = 1
    return gains


def _hop_for(clip: Clip, bandwidth: float) -> int:
    seconds = max(_WINDOW_SECONDS, _LEAST_BINS_IN_BAND / bandwidth)
    seconds = min(seconds, clip.duration / _LEAST_WINDOWS_IN_CLIP)
    hop = round(seconds * clip.rate / _HOPS_PER_WINDOW)
    return fast_fft_size(max(hop, _LEAST_HOP))


def _window(hop: int) -> np.ndarray:
    """Return a periodic Hann window."""
    return np.hanning(hop * _HOPS_PER_WINDOW + 1)[:-1].astype(np.float32)


def _short_time_spectra(samples: np.ndarray, hop: int) -> np.ndarray:
    """Return spectra shaped (frames, bins). The ends are mirrored, because a sudden cut would click in every band."""
    window = _window(hop)
    padded = np.pad(samples, len(window), mode="reflect")
    return np.asarray(fft.rfft(cut_frames(padded, len(window), hop) * window))


def _overlap_added(spectra: np.ndarray, hop: int) -> np.ndarray:
    """Undo `_short_time_spectra`. Some of the mirrored samples are left at the end."""
    window = _window(hop)
    frames = np.asarray(fft.irfft(spectra)) * window
    rows = np.zeros((len(frames) + _HOPS_PER_WINDOW, hop), np.float32)
    for offset, part in enumerate(np.split(frames, _HOPS_PER_WINDOW, axis=1)):
        rows[offset : offset + len(frames)] += part
    return rows.ravel()[len(window) :] / _OVERLAP_GAIN
