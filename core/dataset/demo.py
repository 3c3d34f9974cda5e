"""Synthetic tokens of Woodard's three classes. They show how Earmark works, and support no accuracy claim."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..audio.clip import Clip
from ..audio.writer import write_wav
from ..common.files import refuse_existing
from ..common.progress import SILENT, Progress
from ..dsp.filters import band_pass
from .recording import SYNTHETIC_COMMENT

RATE = 22_050
Random = np.random.Generator


def _times(seconds: float) -> np.ndarray:
    return np.arange(int(seconds * RATE)) / RATE


def _noise(random: Random, seconds: float, low: float, high: float) -> np.ndarray:
    noise = band_pass(Clip(random.standard_normal(int(seconds * RATE)), RATE), low, high, order=2).samples
    return noise / noise.std()


def _strike(random: Random, modes: np.ndarray, decay: float) -> np.ndarray:
    """Damped resonances under a click of noise. Higher modes die sooner."""
    times = _times(min(6 * decay, 0.9))
    decays = decay * (modes[0] / modes[:, None]) ** 0.4
    ringing = random.uniform(0.2, 1, len(modes)) @ (
        np.sin(2 * np.pi * modes[:, None] * times) * np.exp(-times / decays)
    )
    click = _noise(random, 1.0, modes[0], 2 * modes[-1])[: len(times)] * np.exp(-times / (0.15 * decay))
    return ringing / np.abs(ringing).max() + 0.3 * click


def _add(sound: np.ndarray, part: np.ndarray, at: float) -> None:
    room = sound[int(at * RATE) :]
    room[: len(part)] += part[: len(room)]


def _door(random: Random) -> np.ndarray:
    sound, shut = np.zeros(int(1.3 * RATE)), random.uniform(0.55, 0.9)
    latch = np.sort(random.uniform(900, 3800, 5))
    _add(sound, random.uniform(0.15, 0.4) * _strike(random, latch, 0.012), 0.03)
    swing = _times(random.uniform(0.25, 0.45))
    pitch = random.uniform(250, 600) * (1 + random.uniform(-0.3, 0.5) * swing / swing[-1])
    creak = np.sin(2 * np.pi * np.cumsum(pitch) / RATE) ** 5 + 0.5 * _noise(random, 1, 150, 900)[: len(swing)]
    _add(sound, random.uniform(0.02, 0.12) * creak * np.hanning(len(swing)), 0.1)
    panel = random.uniform(65, 130) * np.array([1, 1.7, 2.6, 3.9, 5.8, 8.1]) * random.uniform(0.93, 1.07, 6)
    _add(sound, _strike(random, panel, random.uniform(0.04, 0.09)), shut)
    _add(sound, random.uniform(0.2, 0.5) * _strike(random, latch, 0.015), shut + random.uniform(0.01, 0.05))
    return sound


def _tool(random: Random) -> np.ndarray:
    sound = np.zeros(int(random.uniform(0.9, 1.3) * RATE))
    modes = np.sort(np.r_[random.uniform(220, 480), random.uniform(600, 6500, 13)])
    at, gap, force, decay = 0.03, random.uniform(0.1, 0.24), 1.0, random.uniform(0.08, 0.22)
    for _ in range(random.integers(3, 8)):
        _add(sound, force * _strike(random, modes, decay), at)
        at, gap, force = at + gap, gap * random.uniform(0.5, 0.8), force * random.uniform(0.45, 0.8)
    return sound


def _water(random: Random) -> np.ndarray:
    seconds = random.uniform(0.9, 1.4)
    sound = 0.12 * _noise(random, seconds, random.uniform(500, 1200), random.uniform(3000, 7000))
    typical = random.uniform(700, 1500)
    for at in random.uniform(0, seconds, random.integers(60, 160)):
        pitch = min(typical * (1 + 0.4 * at) * random.lognormal(0, 0.45), 6000)
        times = _times(45 / pitch)  # a bubble rings for a fixed number of cycles, rising as it surfaces
        bubble = np.sin(2 * np.pi * pitch * times * (1 + 0.15 * times / times[-1])) * np.exp(
            -5 * times / times[-1]
        )
        _add(sound, random.uniform(0.1, 1) ** 2 * bubble, at)
    return sound * np.minimum(1, 3 * np.sin(np.linspace(0, np.pi, len(sound))))


SOUNDS: dict[str, Callable[[Random], np.ndarray]] = {"door": _door, "tool": _tool, "water": _water}


def demo_clip(label: str, number: int) -> Clip:
    """The same class and number always give the same sound, in a room and at a level of its own."""
    random = np.random.default_rng([list(SOUNDS).index(label), number])
    dry = SOUNDS[label](random)
    times = _times(0.4)
    room = random.standard_normal(len(times)) * np.exp(-times / random.uniform(0.02, 0.07))
    room *= random.uniform(0.1, 0.7) / np.linalg.norm(room)
    room[0] = 1
    sound = np.fft.irfft(np.fft.rfft(dry, 1 << 16) * np.fft.rfft(room, 1 << 16))[: len(dry)]
    sound *= 10 ** (random.uniform(-16, -3) / 20) / np.abs(sound).max()
    sound += 10 ** (random.uniform(-72, -60) / 20) * random.standard_normal(len(sound))
    return Clip(np.rint(sound * 32768) / 32768, RATE)


def write_demo(folder: Path, per_class: int = 20, overwrite: bool = False, progress: Progress = SILENT) -> int:
    """Write one folder a class, and return the number of files."""
    files = [
        (folder / label / f"synthetic-{label}-{number:02}.wav", label, number)
        for label in SOUNDS
        for number in range(1, per_class + 1)
    ]
    for path, _, _ in [] if overwrite else files:
        refuse_existing(path)
    for path, label, number in progress.each(files, "Making synthetic sounds"):
        write_wav(path, demo_clip(label, number), overwrite, SYNTHETIC_COMMENT)
    return len(files)


def write_demo_scene(path: Path) -> Path:
    """Nine sounds that are not in the demo set, one every few seconds, in faint noise."""
    if not path.exists():
        scene = 3e-4 * np.random.default_rng(0).standard_normal(32 * RATE)
        for place, label in enumerate("door water tool tool door water door tool water".split()):
            _add(scene, demo_clip(label, 100 + place).samples, 3.5 + 3 * place)
        write_wav(path, Clip(scene, RATE), comment=SYNTHETIC_COMMENT)
    return path
