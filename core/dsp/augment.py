"""Data augmentation: a sound as it might have been recorded with another room, microphone, noise and cut."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator
from scipy import fft

from ..audio.clip import Clip
from .noise import power
from .spectra import convolve

_TINY_POWER = 1e-30  # keeps the gain finite for a silent background

# Random frequency responses.
_OCTAVES = 8  # below the Nyquist frequency, over which a response varies
_CURVE_POINTS = 64  # at which a response is turned from dB into gains
_MICROPHONE_POINTS = 8  # random levels, an octave or so apart
_MICROPHONE_SPREAD_DB = 3
_MICROPHONE_TAPS = 256

# Random rooms.
_ROOM_PROBABILITY = 0.5
_REVERBERATION_SECONDS = (0.1, 0.7)  # the range of the time to decay by 60 dB
_REVERBERATION_DB = (-20, -3)  # the range of its energy, against the direct sound's

# Random cuts.
_SHORTEST_RECUT = 256  # samples
_DETECTOR_CUT_PROBABILITY = 0.5
_ENVELOPE_BLOCKS = 128
_DETECTOR_RANGE = 1e-4  # a detector's cut drops ends that have less than this share of the peak's power
_MOST_MARGIN = 256  # samples of silence round a detector's cut
_START_SHIFT = (-0.15, 0.05)  # the range of the share of the length that is cut; a negative share adds silence
_END_SHIFT = (-0.15, 0.2)

# Synthetic noises.
_NOISES = 24
_NOISE_SAMPLES = 2**17
_NOISE_POINTS = 16  # random levels, half an octave or so apart
_NOISE_SPREAD_DB = 4
_MOST_NOISE_TILT_DB = 48  # from the lowest frequency down to the highest
_HUM_EVERY = 4  # one noise in this many hums
_HUM_BINS = (150, 600)  # the range of the fundamental, in FFT bins
_HUM_HARMONICS = 11
_MOST_HUM_GAIN = 60
_FLUTTER_EVERY = 3  # one noise in this many varies in level
_FLUTTER_POINTS_LOG2 = (2, 8)  # it passes through 4 to 256 random levels
_FLUTTER_SPREAD_DB = 3


def varied(clip: Clip, random: Generator, snr_db: float, background: Clip | None = None) -> Clip:
    """Return a randomly filtered and recut copy of the clip, with noise added at `snr_db`.

    The noise is synthetic, unless a `background` at the clip's rate is given.
    """
    samples = through_microphone_and_room(clip, random)
    noise_power = power(samples) / 10 ** (snr_db / 10)
    samples = _recut(samples, random, noise_power)
    if background is None:
        source = _synthetic_noise(int(random.integers(_NOISES)))
    else:
        source = background.samples - background.samples.mean()
    shifted = np.roll(source, random.integers(len(source)))
    noise = np.resize(shifted, len(samples))
    gain = np.float32(np.sqrt(noise_power / (power(noise) + _TINY_POWER)))
    return Clip(samples + noise * gain, clip.rate)


def _frequency_response(levels_db: np.ndarray, bins: int) -> np.ndarray:
    """Return gains shaped (bins,), through levels that are evenly spaced in log frequency over the top octaves."""
    curve_db = np.interp(np.linspace(0, 1, _CURVE_POINTS), np.linspace(0, 1, len(levels_db)), levels_db)
    curve_bins = np.geomspace(bins / 2**_OCTAVES, bins, _CURVE_POINTS)
    gains = np.interp(np.arange(bins), curve_bins, 10 ** (curve_db / 20))
    return gains.astype(np.float32)


def through_microphone_and_room(clip: Clip, random: Generator) -> np.ndarray:
    """Filter the clip by a random microphone, and sometimes by a random room. Its length and timing stay."""
    delay = _MICROPHONE_TAPS // 2
    levels_db = random.normal(0, _MICROPHONE_SPREAD_DB, _MICROPHONE_POINTS)
    gains = _frequency_response(levels_db, bins=_MICROPHONE_TAPS // 2 + 1)
    impulse_response = fft.fftshift(np.asarray(fft.irfft(gains)))
    if random.random() < _ROOM_PROBABILITY:
        impulse_response = convolve(_room_response(clip, random), impulse_response)
    filtered = convolve(clip.samples, impulse_response.astype(np.float32))
    return filtered[delay : delay + len(clip.samples)]


def _room_response(clip: Clip, random: Generator) -> np.ndarray:
    """Return a unit impulse followed by noise that decays by 60 dB, within the clip's duration."""
    decay_seconds = min(random.uniform(*_REVERBERATION_SECONDS), clip.duration)
    decay_samples = decay_seconds * clip.rate
    length = int(decay_samples) + 1
    envelope = 10 ** (-3 * np.arange(length) / decay_samples)
    response = random.standard_normal(length) * envelope
    response *= 10 ** (random.uniform(*_REVERBERATION_DB) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response


def _recut(samples: np.ndarray, random: Generator, noise_power: float) -> np.ndarray:
    """Give the sound new ends, either as a detector would or at random."""
    if len(samples) < _SHORTEST_RECUT:
        return samples
    if random.random() < _DETECTOR_CUT_PROBABILITY:
        return _cut_like_detector(samples, noise_power)
    return _shift_ends(samples, random)


def _cut_like_detector(samples: np.ndarray, noise_power: float) -> np.ndarray:
    """Keep the stretch that would show in noise of this power, with a margin of silence."""
    block = len(samples) // _ENVELOPE_BLOCKS
    blocks = samples[: _ENVELOPE_BLOCKS * block].reshape(_ENVELOPE_BLOCKS, block)
    envelope = np.square(blocks).mean(axis=1)
    peak = envelope.max()
    threshold = max(noise_power / 4, peak * _DETECTOR_RANGE)  # 6 dB below the noise still shows
    threshold = min(threshold, peak / 4)  # the top 6 dB are kept in any noise
    loud = np.flatnonzero(envelope >= threshold)
    kept = samples[loud[0] * block : (loud[-1] + 1) * block]
    return np.pad(kept, min(block, _MOST_MARGIN))


def _shift_ends(samples: np.ndarray, random: Generator) -> np.ndarray:
    """Cut or pad each end at random. A cut goes at most halfway to the peak."""
    count = len(samples)
    peak = int(np.abs(samples).argmax())
    start_cut = round(count * random.uniform(*_START_SHIFT))
    end_cut = round(count * random.uniform(*_END_SHIFT))
    start = min(max(start_cut, 0), peak // 2)
    end = max(count - max(end_cut, 0), (peak + count) // 2 + 1)
    silence_before = max(-start_cut, 0)
    silence_after = max(-end_cut, 0)
    return np.pad(samples[start:end], (silence_before, silence_after))


@lru_cache(_NOISES)
def _synthetic_noise(number: int) -> np.ndarray:
    """Return one of a fixed set of noises with tilted, uneven spectra. Some of them hum, and some flutter."""
    random = np.random.default_rng(number)
    bins = _NOISE_SAMPLES // 2 + 1
    tilt_db = np.linspace(0, -random.uniform(0, _MOST_NOISE_TILT_DB), _NOISE_POINTS)
    bumps_db = random.normal(0, _NOISE_SPREAD_DB, _NOISE_POINTS)
    gains = _frequency_response(tilt_db + bumps_db, bins)
    if number % _HUM_EVERY == 1:
        fundamental = int(random.integers(*_HUM_BINS))
        harmonics = fundamental * np.arange(1, _HUM_HARMONICS + 1)
        gains[harmonics] *= random.uniform(0, _MOST_HUM_GAIN, _HUM_HARMONICS)
    white_spectrum = random.standard_normal(2 * bins).view(np.complex128)
    noise = np.asarray(fft.irfft(white_spectrum * gains))
    if number % _FLUTTER_EVERY == 0:
        noise *= _flutter(random, len(noise))
    return noise.astype(np.float32)


def _flutter(random: Generator, length: int) -> np.ndarray:
    """Return a gain for each of `length` samples, which wanders at random about 1."""
    points = int(2 ** random.uniform(*_FLUTTER_POINTS_LOG2))
    levels_db = random.normal(0, _FLUTTER_SPREAD_DB, points)
    curve_db = np.interp(np.linspace(0, points - 1, length), np.arange(points), levels_db)
    return 10 ** (curve_db / 20)
