"""A sound as it might have been caught elsewhere: another room, microphone, noise and cut."""

from functools import lru_cache

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from .noise import power

Random = np.random.Generator
_NOISES = 24
_NOISE_SAMPLES = 1 << 17
_POINTS = 8  # of a random frequency response, an octave or so apart


def varied(clip: Clip, random: Random, snr_db: float, background: Clip | None = None) -> Clip:
    """The noise is synthetic, unless a `background` at the clip's rate is given."""
    samples = _coloured(clip, random)
    level = power(samples)
    samples = _recut(samples, random, level / 10 ** (snr_db / 10))
    source = (
        background.samples - background.samples.mean() if background else _noise(int(random.integers(_NOISES)))
    )
    noise = np.resize(np.roll(source, random.integers(len(source))), len(samples))
    return Clip(
        samples + noise * np.float32(np.sqrt(level / 10 ** (snr_db / 10) / (power(noise) + 1e-30))), clip.rate
    )


def _response(decibels: np.ndarray, bins: int) -> np.ndarray:
    """Gains through levels that are evenly spaced in log frequency, over the top eight octaves."""
    return np.interp(
        np.arange(bins),
        np.geomspace(bins / 256, bins, 64),
        10 ** (np.interp(np.linspace(0, 1, 64), np.linspace(0, 1, len(decibels)), decibels) / 20),
    ).astype(np.float32)


def _coloured(clip: Clip, random: Random) -> np.ndarray:
    """Through one impulse response: a microphone, and half of the time a room."""
    response = fft.fftshift(np.asarray(fft.irfft(_response(random.normal(0, 3, _POINTS), 129))))
    if random.random() < 0.5:
        decay = min(random.uniform(0.1, 0.7), clip.duration) * clip.rate  # samples to −60 dB
        tail = random.standard_normal(int(decay) + 1) * 10 ** (-3 * np.arange(int(decay) + 1) / decay)
        tail *= 10 ** (random.uniform(-20, -3) / 20) / np.linalg.norm(tail)
        tail[0] = 1
        response = _convolved(tail, response)
    return _convolved(clip.samples, response.astype(np.float32))[128 : 128 + len(clip.samples)]


def _convolved(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    length = len(one) + len(other) - 1
    size = fft.next_fast_len(length, real=True)
    return np.asarray(fft.irfft(np.asarray(fft.rfft(one, size)) * np.asarray(fft.rfft(other, size)), size))[
        :length
    ]


def _recut(samples: np.ndarray, random: Random, noise_power: float) -> np.ndarray:
    """Either as a detector would cut it, to where it stands above the noise, or with its edges moved."""
    count = len(samples)
    if count < 256:
        return samples
    if random.random() < 0.5:
        step = count // 128
        levels = np.square(samples[: 128 * step]).reshape(128, step).mean(axis=1)
        loud = np.flatnonzero(levels >= min(max(noise_power / 4, levels.max() * 1e-4), levels.max() / 4))
        return np.pad(samples[loud[0] * step : (loud[-1] + 1) * step], min(step, 256))
    peak = int(np.abs(samples).argmax())
    start, end = (round(count * random.uniform(-0.15, most)) for most in (0.05, 0.2))
    kept = samples[min(max(start, 0), peak // 2) : max(count - max(end, 0), (peak + count) // 2 + 1)]
    return np.pad(kept, (max(-start, 0), max(-end, 0)))


@lru_cache(_NOISES)
def _noise(number: int) -> np.ndarray:
    """Noise with a bumpy spectrum of any slope; some of it hums, and some of it flutters."""
    random, bins = np.random.default_rng(number), _NOISE_SAMPLES // 2 + 1
    slope = np.linspace(0, -random.uniform(0, 48), 2 * _POINTS)
    gains = _response(slope + random.normal(0, 4, 2 * _POINTS), bins)
    if number % 4 == 1:
        mains = int(random.integers(150, 600))
        gains[mains : 12 * mains : mains] *= random.uniform(0, 60, 11)
    noise = np.asarray(fft.irfft(random.standard_normal(2 * bins).view(np.complex128) * gains))
    if number % 3 == 0:
        levels = random.normal(0, 3, int(2 ** random.uniform(2, 8)))
        noise *= 10 ** (
            np.interp(np.linspace(0, len(levels) - 1, len(noise)), np.arange(len(levels)), levels) / 20
        )
    return noise.astype(np.float32)
