"""What an acoustician reads off a token. docs/methods.md defines each figure."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip, strongest_channel
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dsp.filters import band_pass
from ..dsp.spectra import mean_spectrum
from .cache import FeatureCache
from .recording import Recording
from .token import Token

_CONTEXT_SECONDS = 1.0
_NOISE_FRAME_SECONDS = 0.02


class Measurements(NamedTuple):
    """Levels are in `level_unit` of the recording. NaN is a figure that does not exist."""

    peak: float
    rms: float
    exposure: float
    peak_frequency: float
    bandwidth: float
    snr: float


def level_unit(recording: Recording) -> str:
    return "dBFS" if recording.full_scale_db is None else f"dB re {recording.reference_micropascals:g} µPa"


def time_of_day(token: Token) -> datetime | None:
    began = token.recording.start_time
    return began and began + timedelta(seconds=token.start)


def _key(token: Token) -> str:
    return f"measurements {token.audio_key} {token.low} {token.high}"


def _calibrated(figures: np.ndarray, recording: Recording) -> Measurements:
    peak, rms, exposure, *rest = figures.tolist()
    offset = recording.full_scale_db or 0.0
    return Measurements(peak + offset, rms + offset, exposure + offset, *rest)


def known_measurements(token: Token, cache: FeatureCache) -> Measurements | None:
    """Only if they are in memory already."""
    figures = cache.peek(_key(token))
    return None if figures is None else _calibrated(figures, token.recording)


def measure(token: Token, cache: FeatureCache | None = None) -> Measurements:
    return _calibrated((cache or FeatureCache()).fetch(_key(token), lambda: _figures(token)), token.recording)


def measure_all(
    tokens: Sequence[Token], cache: FeatureCache, problems: list[str], progress: Progress = SILENT
) -> dict[Token, Measurements]:
    measured = dict(
        map_skipping(lambda token: measure(token, cache), tokens, problems, progress.part(0, 1, "Measuring"))
    )
    cache.flush()
    return measured


def _figures(token: Token) -> np.ndarray:
    token.require_short()
    rate, (first, last) = token.recording.rate, token.span
    lead = min(first, int(_CONTEXT_SECONDS * rate))
    frames = token.recording.read(first - lead, last + int(_CONTEXT_SECONDS * rate))
    inside = slice(lead, lead + last - first)
    channel = strongest_channel(frames[inside]) if token.channel is None else token.channel
    around = band_pass(Clip(frames[:, channel], rate), token.low, token.high).samples
    sound = around[inside]
    if not sound.any():
        return np.full(len(Measurements._fields), math.nan)
    power = float(np.square(sound, dtype=np.float64).mean())
    levels = 10 * np.log10([float(np.abs(sound).max()) ** 2, power, power * len(sound) / rate])
    length = 2 ** int(np.clip(np.log2(min(len(sound), rate / 8)), 4, 14))
    frequencies, spectrum = mean_spectrum(Clip(sound - sound.mean(), rate), length)
    low, high = np.interp([0.05, 0.95], np.cumsum(spectrum) / max(spectrum.sum(), 1e-300), frequencies)
    noise = _noise_power(np.concatenate([around[: inside.start], around[inside.stop :]]), sound, rate)
    snr = 10 * math.log10(power / noise - 1) if 0 < noise < power else math.nan
    return np.array([*levels, _peak(frequencies, spectrum), high - low, snr])


def _peak(frequencies: np.ndarray, spectrum: np.ndarray) -> float:
    """Between bins, by a parabola through the three highest levels."""
    top = int(spectrum.argmax())
    if not 0 < top < len(spectrum) - 1:
        return float(frequencies[top])
    left, middle, right = np.log(spectrum[top - 1 : top + 2] + 1e-300)
    return float(frequencies[top] + frequencies[1] * (left - right) / (2 * (left - 2 * middle + right) - 1e-12))


def _noise_power(context: np.ndarray, sound: np.ndarray, rate: int) -> float:
    """The median short-time power around the token; without any context, the token's own quietest tenth."""
    size = max(16, int(_NOISE_FRAME_SECONDS * rate))
    samples, share = (context, 50) if len(context) >= 5 * size else (sound, 10)
    if len(samples) < 5 * size:
        return math.nan
    powers = np.square(samples[: len(samples) // size * size], dtype=np.float64).reshape(-1, size).mean(axis=1)
    return float(np.percentile(powers[powers > 0], share)) if powers.any() else math.nan
