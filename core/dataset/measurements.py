"""Acoustic measurements of a token: its levels, frequencies and SNR. docs/methods.md defines each one."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ..audio.channels import channel_with_sound
from ..audio.clip import Clip
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dsp.filters import band_pass
from ..dsp.spectra import mean_spectrum
from .cache import FeatureCache
from .recording import Recording
from .token import Token

_CONTEXT_SECONDS = 1.0  # read on each side of the token, to estimate the noise
_NOISE_FRAME_SECONDS = 0.02
_SHORTEST_NOISE_FRAME = 16  # samples
_FEWEST_NOISE_FRAMES = 5
_CONTEXT_NOISE_PERCENTILE = 50
_OWN_NOISE_PERCENTILE = 10

_LONGEST_WINDOW_SECONDS = 1 / 8  # of the spectrum's window
_SHORTEST_WINDOW = 2**4  # samples
_LONGEST_WINDOW = 2**14  # samples
_BANDWIDTH_QUANTILES = (0.05, 0.95)  # the band holds the middle 90% of the power

_TINY_POWER = 1e-300  # keeps logarithms and ratios of zero power finite
_TINY_CURVATURE = 1e-12  # avoids dividing by zero at a flat peak


class Measurements(NamedTuple):
    """The acoustic measurements of one token, as returned by `measure`.

    The three levels are in dBFS, or in dB of sound pressure if the recording is calibrated. A value that does not
    exist, such as any measurement of digital silence, is NaN.

    Attributes
    ----------
    peak : float
        The level of the largest sample.
    rms : float
        The level of the mean power. A full-scale sine has an RMS level of −3 dBFS.
    exposure : float
        The level of a one-second sound with the same energy.
    peak_frequency : float
        The frequency of the highest point of the Welch spectrum, in Hz.
    bandwidth : float
        The width of the band that holds the middle 90% of the power, in Hz.
    snr : float
        The signal-to-noise ratio in dB. The noise is estimated from the second on each side of the token, or from the
        token's quietest tenth if there is too little audio around it.

    Examples
    --------
    >>> em.Measurements._fields
    ('peak', 'rms', 'exposure', 'peak_frequency', 'bandwidth', 'snr')
    """

    peak: float
    rms: float
    exposure: float
    peak_frequency: float
    bandwidth: float
    snr: float


def level_unit(recording: Recording) -> str:
    """Return the unit in which this recording's levels are given, such as "dBFS" or "dB re 20 µPa"."""
    if recording.full_scale_db is None:
        return "dBFS"
    return f"dB re {recording.reference_micropascals:g} µPa"


def time_of_day(token: Token) -> datetime | None:
    """Return the date and time at which a token starts, or None if its recording's start time is not known."""
    recording_start = token.recording.start_time
    if recording_start is None:
        return None
    return recording_start + timedelta(seconds=token.start)


def measure(token: Token, cache: FeatureCache | None = None) -> Measurements:
    """Measure a token's levels, peak frequency, bandwidth and signal-to-noise ratio.

    Parameters
    ----------
    token : Token
        The sound to measure. If it has a band, the audio is filtered to that band first. If it has no channel, the
        strongest is measured.
    cache : FeatureCache, optional
        Where to look for the result, and to keep it.

    Returns
    -------
    Measurements
        Levels in dBFS (or in dB of sound pressure, for a calibrated recording), frequencies in Hz and the SNR in dB.

    Raises
    ------
    EarmarkError
        If the token is too long, or its audio is missing or damaged.

    Examples
    --------
    >>> token = em.load("sounds").tokens[0]
    >>> measured = em.measure(token)
    >>> measured.rms < measured.peak < 0
    True
    """
    if cache is None:
        cache = FeatureCache()
    values = cache.fetch(_cache_key(token), lambda: np.array(_measure_in_dbfs(token)))
    return _calibrated(values, token.recording)


def known_measurements(token: Token, cache: FeatureCache) -> Measurements | None:
    """Return a token's measurements if the cache has them in memory, or else None. This never reads the disk."""
    values = cache.peek(_cache_key(token))
    if values is None:
        return None
    return _calibrated(values, token.recording)


def measure_all(
    tokens: Sequence[Token], cache: FeatureCache, problems: list[str], progress: Progress = SILENT
) -> dict[Token, Measurements]:
    """Measure tokens in parallel. One that cannot be read is left out, and the reason is appended to `problems`."""
    measuring = progress.part(0, 1, "Measuring")
    measured = dict(map_skipping(lambda token: measure(token, cache), tokens, problems, measuring))
    cache.flush()
    return measured


def _cache_key(token: Token) -> str:
    return f"measurements {token.audio_key} {token.low} {token.high}"


def _calibrated(values: np.ndarray, recording: Recording) -> Measurements:
    """Return cached values, whose levels are in dBFS, as measurements in the recording's own unit."""
    measured = Measurements(*values.tolist())
    offset = recording.full_scale_db or 0.0
    return measured._replace(
        peak=measured.peak + offset, rms=measured.rms + offset, exposure=measured.exposure + offset
    )


def _measure_in_dbfs(token: Token) -> Measurements:
    rate = token.recording.rate
    sound, context = _read_sound_and_context(token)
    if not sound.any():
        return Measurements._make(math.nan for _ in Measurements._fields)

    peak_power = float(np.abs(sound).max()) ** 2
    mean_power = float(np.square(sound, dtype=np.float64).mean())
    energy = mean_power * len(sound) / rate
    peak, rms, exposure = 10 * np.log10([peak_power, mean_power, energy])

    centred = Clip(sound - sound.mean(), rate)
    frequencies, spectrum = mean_spectrum(centred, _window_length(centred))

    noise_power = _noise_power(context, sound, rate)
    snr = math.nan
    if 0 < noise_power < mean_power:
        snr = 10 * math.log10(mean_power / noise_power - 1)  # the token's power includes the noise

    return Measurements(
        peak=peak,
        rms=rms,
        exposure=exposure,
        peak_frequency=_peak_frequency(frequencies, spectrum),
        bandwidth=_bandwidth(frequencies, spectrum),
        snr=snr,
    )


def _read_sound_and_context(token: Token) -> tuple[np.ndarray, np.ndarray]:
    """Return the token's samples, and the samples just before and after it joined together, filtered to its band."""
    token.require_short()
    rate = token.recording.rate
    first, last = token.span
    context_frames = int(_CONTEXT_SECONDS * rate)
    read_from = max(first - context_frames, 0)
    frames = token.recording.read(read_from, last + context_frames)

    start = first - read_from
    stop = last - read_from
    channel = channel_with_sound(frames[start:stop], rate) if token.channel is None else token.channel
    filtered = band_pass(Clip(frames[:, channel], rate), token.low, token.high).samples
    return filtered[start:stop], np.concatenate([filtered[:start], filtered[stop:]])


def _window_length(clip: Clip) -> int:
    """Return the spectrum's window length in samples: the largest power of two that fits the clip, within limits."""
    longest = min(len(clip.samples), clip.rate * _LONGEST_WINDOW_SECONDS)
    limited = np.clip(longest, _SHORTEST_WINDOW, _LONGEST_WINDOW)
    return 2 ** math.floor(math.log2(limited))


def _peak_frequency(frequencies: np.ndarray, spectrum: np.ndarray) -> float:
    """Return the frequency of the spectrum's peak, refined by a parabola through the log power of three bins."""
    peak_bin = int(spectrum.argmax())
    if peak_bin in (0, len(spectrum) - 1):
        return float(frequencies[peak_bin])
    left, middle, right = np.log(spectrum[peak_bin - 1 : peak_bin + 2] + _TINY_POWER)
    bin_width = frequencies[1]
    curvature = left - 2 * middle + right
    shift = bin_width * (left - right) / (2 * curvature - _TINY_CURVATURE)
    return float(frequencies[peak_bin] + shift)


def _bandwidth(frequencies: np.ndarray, spectrum: np.ndarray) -> float:
    """Return the width in Hz of the band that holds the middle 90% of the power."""
    cumulative_share = np.cumsum(spectrum) / max(spectrum.sum(), _TINY_POWER)
    low, high = np.interp(_BANDWIDTH_QUANTILES, cumulative_share, frequencies)
    return float(high - low)


def _noise_power(context: np.ndarray, sound: np.ndarray, rate: int) -> float:
    """Return the median short-time power of the context, or the sound's tenth percentile if the context is too short.

    Digital silence is ignored. The result is NaN if there is too little audio.
    """
    frame_length = max(_SHORTEST_NOISE_FRAME, int(_NOISE_FRAME_SECONDS * rate))
    fewest_samples = _FEWEST_NOISE_FRAMES * frame_length
    if len(context) >= fewest_samples:
        return _power_percentile(context, frame_length, _CONTEXT_NOISE_PERCENTILE)
    if len(sound) >= fewest_samples:
        return _power_percentile(sound, frame_length, _OWN_NOISE_PERCENTILE)
    return math.nan


def _power_percentile(samples: np.ndarray, frame_length: int, percentile: float) -> float:
    """Return a percentile of the mean powers of the frames that are not silent, or NaN if all are."""
    frame_count = len(samples) // frame_length
    frames = samples[: frame_count * frame_length].reshape(frame_count, frame_length)
    powers = np.square(frames, dtype=np.float64).mean(axis=1)
    if not powers.any():
        return math.nan
    return float(np.percentile(powers[powers > 0], percentile))
