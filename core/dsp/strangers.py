"""Synthetic sounds of no class, and busy places made of them. A model learns from them to stay quiet on the unknown.

They are scaled to a band and a typical length, so that they suit a bat's calls as well as a door.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import fft

from .noise import at_unit_power
from .spectra import convolve, fast_fft_size

_LEAST_SAMPLES = 64
_CURVE_POINTS = 128  # at which a frequency response is turned from dB into gains
_WIDEST_RATIO = 150  # of a stranger's highest frequency to its lowest
_DEEPEST_RESONANCE_DB = 50
_ECHO_PROBABILITY = 0.5

_CROWD_PROBABILITY = 0.75  # the other places hold only wandering noise
_LOUDEST_STRANGER_DB = 18  # above a place's noise
_STRANGERS_RANGE_DB = 25  # from a place's loudest stranger to its faintest


class Scale(NamedTuple):
    """Where in frequency and time the synthetic sounds lie."""

    rate: int
    low: float
    high: float
    """In Hz."""
    seconds: float
    """Their typical length."""


def stranger(random: Generator, scale: Scale) -> np.ndarray:
    """Return one sound of unit power: a voice, chirps, a struck object, a swell, a burst or crackle."""
    scale = scale._replace(low=max(scale.low, scale.high / _WIDEST_RATIO))
    count = max(int(scale.seconds * _between(random, 0.08, 2) * scale.rate), _LEAST_SAMPLES)
    # Each kind is given the share of its length that has passed at every sample.
    elapsed = np.arange(count, dtype=np.float32) / count
    kind = list(_KINDS)[random.choice(len(_KINDS), p=list(_KINDS.values()))]
    samples = kind(random, scale, elapsed).astype(np.float32)
    if random.random() < _ECHO_PROBABILITY:
        samples = convolve(samples, _echo(random, scale))
    return at_unit_power(samples)


def busy_place(random: Generator, scale: Scale, count: int, strangers: Sequence[np.ndarray]) -> np.ndarray:
    """Return `count` samples of unit power: two noises whose levels wander, with some of the strangers among them."""
    lengths = count / scale.rate / scale.seconds
    octaves = np.log2(scale.high / scale.low)
    tilt_db = -random.uniform(0.6, 6.3) * octaves
    samples = np.zeros(count, np.float32)
    for _ in range(2):
        white = random.standard_normal(count, np.float32)
        noise = _coloured(random, scale, white, spread_db=4, tilt_db=tilt_db + random.normal(0, 8))
        wander = _between(random, 0.05, 0.9) * random_curve(random, count, 1 + lengths * _between(random, 0.1, 6))
        samples += at_unit_power(noise) * np.exp(wander)
    samples = at_unit_power(samples)

    if random.random() < _CROWD_PROBABILITY:
        loudest_db = random.uniform(0, _LOUDEST_STRANGER_DB)
        for _ in range(int(lengths * _between(random, 0.5, 8))):
            start = random.integers(count)
            sound = strangers[int(random.integers(len(strangers)))][: count - start]
            level_db = loudest_db - random.uniform(0, _STRANGERS_RANGE_DB)
            samples[start : start + len(sound)] += sound * 10 ** (level_db / 20)
    return at_unit_power(samples)


def random_curve(random: Generator, count: int, points: float | np.integer) -> np.ndarray:
    """Return `count` float32 values along straight lines between some evenly spaced standard normal ones."""
    knots = random.standard_normal(max(int(points), 2))
    places = np.linspace(0, len(knots) - 1, count)
    return np.interp(places, np.arange(len(knots)), knots).astype(np.float32)


def _voice(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """Breathy pulses with a gliding pitch, through other formants for each of a few syllables."""
    count = len(elapsed)
    glide = _between(random, 0.03, 0.25) * random_curve(random, count, random.integers(2, 8))
    jitter = 0.01 * random_curve(random, count, count / 200)
    pitch = _between(random, 1.5 * scale.low, max(scale.high / 10, 2 * scale.low)) * np.exp(glide + jitter)
    pulses = np.diff(np.floor(np.cumsum(pitch, dtype=float) / scale.rate), prepend=0)
    source = pulses + _between(random, 0.002, 0.04) * random.standard_normal(count, np.float32)

    syllables = int(random.integers(1, 5))
    tilt_db = -random.uniform(10, 45)
    samples = np.zeros(count, np.float32)
    for syllable in range(syllables):
        from_middle = elapsed * syllables - syllable - 0.5
        envelope = np.exp(-((from_middle * _between(random, 1.5, 3)) ** 2))
        samples += envelope * at_unit_power(_coloured(random, scale, source, 8, tilt_db, points=20))
    return samples * _hump(random, elapsed)


def _chirps(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """One gliding note with two harmonics, repeated."""
    count = max(len(elapsed) // int(random.integers(1, 8)), _LEAST_SAMPLES // 2)
    glide = _between(random, 0.03, 0.4) * random_curve(random, count, random.integers(2, 6))
    hertz = _between(random, max(scale.low, scale.high / 16), scale.high) * np.exp(glide)
    phase = (2 * np.pi * np.cumsum(hertz, dtype=float) / scale.rate).astype(np.float32)
    note = np.sin(phase)
    for harmonic in (2, 3):
        gain = np.where(harmonic * hertz < scale.rate / 2, _between(random, 0.01, 0.6), 0)
        note += gain * np.sin(harmonic * phase)
    note *= np.hanning(count) ** _between(random, 0.3, 3)
    with_pause = np.pad(note, (0, int(count * random.random())))
    return np.resize(with_pause, len(elapsed)) * _hump(random, elapsed) ** 0.3


def _struck(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """A click, and a few modes that ring on."""
    seconds = len(elapsed) / scale.rate
    click_envelope = _between(random, 0.05, 1) * _decay(random, elapsed, 30, 200)
    samples = click_envelope * random.standard_normal(len(elapsed), np.float32)
    for _ in range(random.integers(2, 8)):
        cycles = seconds * _between(random, max(scale.low, scale.high / 30), scale.high)
        samples += _between(random, 0.1, 1) * np.sin(2 * np.pi * cycles * elapsed) * _decay(random, elapsed, 5, 30)
    return samples


def _swell(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """Noise that comes and goes, like a wave or a passing car."""
    white = random.standard_normal(len(elapsed), np.float32)
    resonance = _Resonance(_between(random, scale.low, scale.high), _between(random, 0.5, 5))
    noise = _coloured(random, scale, white, 5, -random.uniform(0, 40), resonance=resonance)
    flutter = _between(random, 0.05, 0.6) * random_curve(random, len(elapsed), random.integers(3, 30))
    return noise * _hump(random, elapsed) * np.exp(flutter)


def _burst(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """Noise that starts at once and dies away, like a footstep."""
    white = random.standard_normal(len(elapsed), np.float32)
    resonance = _Resonance(_between(random, 2 * scale.low, scale.high), _between(random, 0.3, 3))
    noise = _coloured(random, scale, white, 6, -random.uniform(0, 30), points=24, resonance=resonance)
    return noise * _decay(random, elapsed, 6, 60)


def _crackle(random: Generator, scale: Scale, elapsed: np.ndarray) -> np.ndarray:
    """Clicks of very different sizes, at random times."""
    clicks = np.zeros(len(elapsed), np.float32)
    count = random.integers(2, 40)
    clicks[random.integers(len(clicks), size=count)] = random.standard_normal(count) ** 3
    resonance = _Resonance(_between(random, 4 * scale.low, 2 * scale.high), _between(random, 0.5, 4))
    return _coloured(random, scale, clicks, 6, -random.uniform(0, 20), points=40, resonance=resonance)


# Each kind, with its share of all strangers.
_KINDS: dict[Callable[[Generator, Scale, np.ndarray], np.ndarray], float] = {
    _voice: 0.25,
    _chirps: 0.2,
    _struck: 0.15,
    _swell: 0.15,
    _burst: 0.15,
    _crackle: 0.1,
}


class _Resonance(NamedTuple):
    hertz: float
    octaves: float
    """How far from its centre it has fallen by 12 dB."""


def _coloured(
    random: Generator,
    scale: Scale,
    samples: np.ndarray,
    spread_db: float,
    tilt_db: float,
    points: int = 12,
    resonance: _Resonance | None = None,
) -> np.ndarray:
    """Filter samples by a response that passes through some random levels, and tilts from the low edge to the high."""
    hertz = np.geomspace(scale.low, scale.high, _CURVE_POINTS)
    levels_db = spread_db * random_curve(random, _CURVE_POINTS, points) + np.linspace(0, tilt_db, _CURVE_POINTS)
    if resonance:
        widths_away = np.log2(hertz / resonance.hertz) / resonance.octaves
        levels_db -= np.minimum(12 * widths_away**2, _DEEPEST_RESONANCE_DB)
    size = fast_fft_size(len(samples))
    gains = np.interp(fft.rfftfreq(size, 1 / scale.rate), hertz, 10 ** (levels_db / 20)).astype(np.float32)
    spectrum = np.asarray(fft.rfft(samples.astype(np.float32), size))
    return np.asarray(fft.irfft(spectrum * gains, size))[: len(samples)]


def _echo(random: Generator, scale: Scale) -> np.ndarray:
    """Return a unit impulse followed by noise that dies away."""
    count = max(int(scale.seconds * _between(random, 0.1, 0.8) * scale.rate), _LEAST_SAMPLES)
    response = random.standard_normal(count, np.float32) * np.logspace(0, -3, count, dtype=np.float32)
    response *= _between(random, 0.2, 2) / np.linalg.norm(response)
    response[0] = 1
    return response


def _hump(random: Generator, elapsed: np.ndarray) -> np.ndarray:
    """Return an envelope that rises from 0 to 1 and falls again, with a random skew and sharpness."""
    arch = np.sin(np.pi * elapsed ** _between(random, 0.3, 1.5))
    return np.maximum(arch, 0) ** _between(random, 0.3, 2)


def _decay(random: Generator, elapsed: np.ndarray, least: float, most: float) -> np.ndarray:
    """Return an envelope that falls by between `least` and `most` nepers. It stops short of slow subnormal floats."""
    return np.exp(-np.minimum(elapsed * _between(random, least, most), 30))


def _between(random: Generator, one: float, other: float) -> float:
    """Return a number whose logarithm is uniform between those of two others."""
    return float(one * (other / one) ** random.random())
