"""Spectro-temporal modulation energies: how fast, and along which slopes, a spectrogram changes.

The filters are separable Gaussians in the image's 2-D Fourier domain. A filter's centre along time is its rate, in
cycles a frame, and its centre along frequency is its scale, in cycles a band. Along time the filters are applied by
FFT, and only the occupied band is inverted, which decimates for free. Along frequency they are one small matrix.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import fft

from .spectra import fast_fft_size

GROUPS = 8
"""The energies are pooled in this many groups of neighbouring bands."""
_HIGHEST_CENTRE = 0.35  # in cycles a frame or a band; the others are octaves below it
_RELATIVE_WIDTH = 0.35  # σ over the centre
_RATES = 8  # band-passes along time
_SCALES = 5  # band-passes along frequency
_RATE_LOW_PASS_WIDTH = 0.004  # σ, in cycles a frame
_SCALE_LOW_PASS_WIDTH = 0.012  # σ, in cycles a band
_REACH = 2.2  # a time filter is cut off this many σ from its centre
_LEAST_DECIMATED_LENGTH = 8
_PADDING = 160  # frames of silence, so that a sound's end does not wrap round to its start


class _Gaussian(NamedTuple):
    """A filter's centre and σ, in cycles a frame or a band."""

    centre: float
    width: float


class _TimeFilter(NamedTuple):
    """A filter along time, as gains for the FFT bins that it passes."""

    bins: slice
    gains: np.ndarray
    length: int
    """The length of its decimated output."""


class _FrequencyFilters(NamedTuple):
    """All the filters along frequency, each sampled at evenly spaced places among the bands."""

    matrix: np.ndarray
    """A cosine row and a sine row for each place of each filter, shaped (2 · all places, bands)."""
    places_per_group: np.ndarray
    """How many places each filter has in one group of bands, shaped (filters,)."""


def modulation_energies(image: np.ndarray, rates: int = _RATES + 1) -> np.ndarray:
    """Return the mean and the greatest modulus over time of each filter's output.

    `image` is shaped (bands, frames), and is 0 in silence. Only the fastest `rates` time filters are used.
    The result is shaped (2 for the mean and the peak, rates, 2 directions, frequency filters, GROUPS).
    """
    bands, frames = image.shape
    size = _padded_length(frames)
    spectrum = np.asarray(fft.rfft(image, size))
    matrix, places_per_group = _frequency_filters(bands)
    energies = np.empty((2, rates, 2, len(places_per_group), GROUPS), np.float32)
    means, peaks = energies
    for rate, time_filter in enumerate(_time_filters(size)[:rates]):
        passed = spectrum[:, time_filter.bins] * time_filter.gains
        decimated = np.asarray(fft.ifft(passed, time_filter.length, overwrite_x=True))
        responses = matrix @ decimated.view(np.float32)
        mean_weight = size / time_filter.length / frames
        _pool(responses, places_per_group, mean_weight, means[rate], peaks[rate])
    return energies


def _padded_length(frames: int) -> int:
    """Return the FFT length: one of four sizes an octave, so that few sets of filters are ever made."""
    least = frames + _PADDING
    octave_start = 2 ** (least.bit_length() - 1)
    step = octave_start // 4
    return math.ceil(least / step) * step


def _gaussians(band_passes: int, low_pass_width: float) -> list[_Gaussian]:
    """Return band-passes an octave apart, from the highest down, and then a low-pass."""
    centres = [_HIGHEST_CENTRE / 2**octave for octave in range(band_passes)]
    gaussians = [_Gaussian(centre, _RELATIVE_WIDTH * centre) for centre in centres]
    return [*gaussians, _Gaussian(0, low_pass_width)]


@lru_cache(64)
def _time_filters(size: int) -> list[_TimeFilter]:
    """Return the filters along time for an FFT of `size` frames, from the fastest."""
    filters = []
    for centre, width in _gaussians(_RATES, _RATE_LOW_PASS_WIDTH):
        lowest_bin = 1 if centre > 0 else 0  # only the low-pass takes the mean
        first = max(int((centre - _REACH * width) * size), lowest_bin)
        end = min(int((centre + _REACH * width) * size) + 2, size // 2)
        length = fast_fft_size(max(end - first, _LEAST_DECIMATED_LENGTH), real=False)
        deviations = (np.arange(first, end) / size - centre) / width
        gains = np.exp(-0.5 * deviations**2) * length / size
        filters.append(_TimeFilter(slice(first, end), gains.astype(np.float32), length))
    return filters


@cache
def _frequency_filters(bands: int) -> _FrequencyFilters:
    """Return the Gabor filters along frequency, from the finest. The image is mirrored beyond its edges."""
    mirrored = np.pad(np.eye(bands), ((bands, bands), (0, 0)), "symmetric")
    rows = []
    places_per_group = []
    for centre, width in _gaussians(_SCALES, _SCALE_LOW_PASS_WIDTH):
        # The finest filter is sampled at about every second band, and the others in proportion.
        per_group = max(1, round(bands / GROUPS * centre / _HIGHEST_CENTRE / 2))
        place_count = per_group * GROUPS
        places = (np.arange(place_count) + 0.5) * bands / place_count - 0.5
        offsets = np.arange(-bands, 2 * bands) - places[:, None]
        envelope = np.exp(-2 * (np.pi * width * offsets) ** 2)
        envelope /= envelope.sum(axis=1, keepdims=True)
        carrier = np.exp(2j * np.pi * centre * offsets)
        kernels = (envelope * carrier) @ mirrored
        rows.append(np.stack([kernels.real, kernels.imag], axis=1).reshape(-1, bands))
        places_per_group.append(per_group)
    return _FrequencyFilters(np.concatenate(rows, dtype=np.float32), np.array(places_per_group))


@njit(nogil=True, cache=True, fastmath=True)
def _pool(
    responses: np.ndarray, places_per_group: np.ndarray, mean_weight: float, means: np.ndarray, peaks: np.ndarray
) -> None:
    """Average the moduli of one time filter's outputs over each group of bands, then pool them over time.

    With C and S the complex outputs of a cosine and a sine row, the two directions are |C + iS| and |C − iS|.

    responses: (2 · all places, 2 · length); cosine and sine rows alternate, as do real and imaginary columns.
    places_per_group: (frequency filters,).
    mean_weight: turns a sum over the decimated samples into a mean over the image's frames.
    means, peaks: (2 directions, frequency filters, GROUPS), written.
    """
    length = responses.shape[1] // 2
    rising = np.empty(length, np.float32)
    falling = np.empty(length, np.float32)
    row = 0
    for scale in range(len(places_per_group)):
        for group in range(GROUPS):
            rising[:] = 0
            falling[:] = 0
            for _ in range(places_per_group[scale]):
                cosine = responses[row]
                sine = responses[row + 1]
                for time in range(length):
                    cosine_real = cosine[2 * time]
                    cosine_imaginary = cosine[2 * time + 1]
                    sine_real = sine[2 * time]
                    sine_imaginary = sine[2 * time + 1]
                    real = cosine_real - sine_imaginary
                    imaginary = cosine_imaginary + sine_real
                    rising[time] += np.sqrt(real * real + imaginary * imaginary)
                    real = cosine_real + sine_imaginary
                    imaginary = cosine_imaginary - sine_real
                    falling[time] += np.sqrt(real * real + imaginary * imaginary)
                row += 2
            for direction, moduli in enumerate((rising, falling)):
                total = np.float32(0)
                peak = np.float32(0)
                for time in range(length):
                    total += moduli[time]
                    peak = max(peak, moduli[time])
                means[direction, scale, group] = total * mean_weight / places_per_group[scale]
                peaks[direction, scale, group] = peak / places_per_group[scale]
