"""Small synthetic sounds and tokens for tests."""

from pathlib import Path

import numpy as np
import soundfile
from earmark.core.dataset.recording import Recording
from earmark.core.dataset.token import Token


def tone(hertz=440, seconds=0.3, rate=16_000, level=0.3):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def noise(seed=0, seconds=0.3, rate=16_000, level=0.1):
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate))


def write(path, samples, rate=16_000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def pings(onsets, seconds, rate=16_000, hertz=1_500, seed=0):
    """Decaying tones over faint noise."""
    samples = noise(seed, seconds, rate, 0.001)
    ping = (tone(hertz, 0.25, rate) + noise(seed + 1, 0.25, rate, 0.03)) * np.exp(
        -np.arange(round(0.25 * rate)) / (0.04 * rate)
    )
    for onset in onsets:
        room = samples[round(onset * rate) :]
        room[: len(ping)] += ping[: len(room)]
    return samples


def paper_token(recording, label, start=0.0, end=1.0, **fields):
    """A token with no audio behind it."""
    return Token(
        Recording(recording, Path(recording), recording, 1_000, 1, 1_000_000), start, end, label, **fields
    )
