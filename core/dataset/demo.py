"""Synthetic tokens of Woodard's three classes. They show how Earmark works, and support no accuracy claim.

The numbers in the recipes only shape the sounds. Times are in seconds and frequencies in Hz. Changing the order of the
random draws changes every sound.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..audio.clip import Clip
from ..audio.writer import write_wav
from ..common.files import as_path, refuse_existing
from ..common.progress import SILENT, Progress
from ..dsp.filters import band_pass
from ..dsp.noise import at_unit_power
from ..dsp.strangers import Scale, busy_place, stranger
from .recording import SYNTHETIC_COMMENT

RATE = 22_050

_ROOM_SECONDS = 0.4
_CONVOLUTION_POINTS = 2**16  # longer than any sound with its reverberation
_FULL_SCALE_16_BIT = 2**15
_BUBBLE_CYCLES = 45

SCENE_SOUNDS = (
    (3.5, "door"), (6.5, "water"), (9.5, "tool"), (10.9, "tool"), (14.0, "door"), (15.4, "water"),
    (19.0, "water"), (19.6, "door"), (23.5, "tool"), (24.8, "door"), (26.2, "door"), (29.5, "water"),
)  # fmt: skip
"""When each sound of the demo scene starts, and its class."""
_SCENE_SECONDS = 32
_SCENE_SOUND_RMS = 0.03
_SCENE_PLACE_RMS = 0.004
_SCENE_STRANGERS = 40
_SCENE_SEED = 4
_SCENE_FIRST_NUMBER = 100  # well past the numbers of the default demo set


def _times(seconds: float) -> np.ndarray:
    """Return the time of each sample in a sound of this length."""
    return np.arange(int(seconds * RATE)) / RATE


def _silence(seconds: float) -> np.ndarray:
    return np.zeros(int(seconds * RATE))


def _band_noise(random: Generator, seconds: float, low: float, high: float) -> np.ndarray:
    """Return Gaussian noise between `low` and `high` Hz, with a standard deviation of 1."""
    white = Clip(random.standard_normal(int(seconds * RATE)), RATE)
    noise = band_pass(white, low, high, order=2).samples
    return noise / noise.std()


def _strike(random: Generator, modes: np.ndarray, decay: float) -> np.ndarray:
    """Return the sound of a struck object: a click of noise, and a damped sine at each frequency in `modes`.

    `modes` is in ascending order. `decay` is the time constant of the lowest mode, and higher modes die sooner.
    """
    times = _times(min(6 * decay, 0.9))
    frequencies = modes[:, None]
    decays = decay * (modes[0] / frequencies) ** 0.4
    partials = np.sin(2 * np.pi * frequencies * times) * np.exp(-times / decays)
    amplitudes = random.uniform(0.2, 1, len(modes))
    ringing = amplitudes @ partials

    noise = _band_noise(random, seconds=1.0, low=modes[0], high=2 * modes[-1])
    click = noise[: len(times)] * np.exp(-times / (0.15 * decay))
    return ringing / np.abs(ringing).max() + 0.3 * click


def _mix_in(sound: np.ndarray, part: np.ndarray, onset: float) -> None:
    """Add `part` to `sound` in place, from `onset` seconds on. Whatever runs past the end is dropped."""
    remainder = sound[int(onset * RATE) :]
    length = min(len(part), len(remainder))
    remainder[:length] += part[:length]


def _creak(random: Generator) -> np.ndarray:
    """Return the sound of a hinge: a quiet, gliding buzz with some noise."""
    times = _times(random.uniform(0.25, 0.45))
    first_pitch = random.uniform(250, 600)
    glide = random.uniform(-0.3, 0.5)
    pitch = first_pitch * (1 + glide * times / times[-1])
    buzz = np.sin(2 * np.pi * np.cumsum(pitch) / RATE) ** 5
    noise = _band_noise(random, seconds=1, low=150, high=900)[: len(times)]
    gain = random.uniform(0.02, 0.12)
    return gain * (buzz + 0.5 * noise) * np.hanning(len(times))


def _door(random: Generator) -> np.ndarray:
    """Return the sound of a door: the latch opens, the hinge creaks, the panel slams and the latch catches."""
    sound = _silence(1.3)
    slam_onset = random.uniform(0.55, 0.9)

    latch_modes = np.sort(random.uniform(900, 3800, 5))
    opening_gain = random.uniform(0.15, 0.4)
    _mix_in(sound, opening_gain * _strike(random, latch_modes, decay=0.012), onset=0.03)

    _mix_in(sound, _creak(random), onset=0.1)

    fundamental = random.uniform(65, 130)
    mode_ratios = np.array([1, 1.7, 2.6, 3.9, 5.8, 8.1])
    detuning = random.uniform(0.93, 1.07, len(mode_ratios))
    panel_decay = random.uniform(0.04, 0.09)
    _mix_in(sound, _strike(random, fundamental * mode_ratios * detuning, panel_decay), slam_onset)

    catch_gain = random.uniform(0.2, 0.5)
    catch = catch_gain * _strike(random, latch_modes, decay=0.015)
    catch_delay = random.uniform(0.01, 0.05)
    _mix_in(sound, catch, slam_onset + catch_delay)
    return sound


def _tool(random: Generator) -> np.ndarray:
    """Return the sound of a dropped metal tool, whose bounces get quicker and weaker."""
    sound = _silence(random.uniform(0.9, 1.3))
    lowest_mode = random.uniform(220, 480)
    upper_modes = np.sort(random.uniform(600, 6500, 13))
    modes = np.concatenate([[lowest_mode], upper_modes])
    gap = random.uniform(0.1, 0.24)
    decay = random.uniform(0.08, 0.22)
    bounces = random.integers(3, 8)

    onset = 0.03
    force = 1.0
    for _ in range(bounces):
        _mix_in(sound, force * _strike(random, modes, decay), onset)
        onset += gap
        gap *= random.uniform(0.5, 0.8)
        force *= random.uniform(0.45, 0.8)
    return sound


def _bubble(pitch: float) -> np.ndarray:
    """Return the sound of one bubble, which rings for a fixed number of cycles and rises in pitch as it surfaces."""
    times = _times(_BUBBLE_CYCLES / pitch)
    rise = 1 + 0.15 * times / times[-1]
    envelope = np.exp(-5 * times / times[-1])
    return np.sin(2 * np.pi * pitch * times * rise) * envelope


def _water(random: Generator) -> np.ndarray:
    """Return the sound of pouring water: a hiss, and many bubbles whose pitch rises over time."""
    seconds = random.uniform(0.9, 1.4)
    hiss_low = random.uniform(500, 1200)
    hiss_high = random.uniform(3000, 7000)
    sound = 0.12 * _band_noise(random, seconds, hiss_low, hiss_high)

    typical_pitch = random.uniform(700, 1500)
    bubbles = random.integers(60, 160)
    for onset in random.uniform(0, seconds, bubbles):
        pitch = typical_pitch * (1 + 0.4 * onset) * random.lognormal(0, 0.45)
        gain = random.uniform(0.1, 1) ** 2
        _mix_in(sound, gain * _bubble(min(pitch, 6000)), onset)

    fade_in_and_out = np.minimum(1, 3 * np.sin(np.linspace(0, np.pi, len(sound))))
    return sound * fade_in_and_out


SOUNDS: dict[str, Callable[[Generator], np.ndarray]] = {"door": _door, "tool": _tool, "water": _water}


def _reverberate(random: Generator, dry: np.ndarray) -> np.ndarray:
    """Return the sound as heard in a random room, at the same length."""
    times = _times(_ROOM_SECONDS)
    reflections = random.standard_normal(len(times))
    decay = random.uniform(0.02, 0.07)
    response = reflections * np.exp(-times / decay)
    response *= random.uniform(0.1, 0.7) / np.linalg.norm(response)
    response[0] = 1  # the direct sound
    # scipy.signal.fftconvolve would do this, but takes about a second to import.
    spectrum = np.fft.rfft(dry, _CONVOLUTION_POINTS) * np.fft.rfft(response, _CONVOLUTION_POINTS)
    return np.fft.irfft(spectrum)[: len(dry)]


def demo_clip(label: str, number: int) -> Clip:
    """Return a synthetic 16-bit sound of the class `label`, with its own room, level and background noise.

    The same label and number always give the same sound.
    """
    class_index = list(SOUNDS).index(label)
    random = np.random.default_rng([class_index, number])
    dry = SOUNDS[label](random)
    sound = _reverberate(random, dry)

    peak_db = random.uniform(-16, -3)
    sound *= 10 ** (peak_db / 20) / np.abs(sound).max()
    noise_db = random.uniform(-72, -60)
    sound += 10 ** (noise_db / 20) * random.standard_normal(len(sound))
    return Clip(np.rint(sound * _FULL_SCALE_16_BIT) / _FULL_SCALE_16_BIT, RATE)


class _DemoFile(NamedTuple):
    path: Path
    label: str
    number: int


def write_demo(
    folder: Path | str, per_class: int = 20, overwrite: bool = False, progress: Progress = SILENT
) -> int:
    """Write synthetic sounds of three classes, for trying Earmark without any recordings.

    Each sound is a mono 16-bit WAV file at 22,050 Hz, about a second long. The sounds are the same every time.

    Parameters
    ----------
    folder : str or Path
        Where to make the class folders ``door``, ``tool`` and ``water``. It is created if necessary.
    per_class : int, default 20
        The number of files in each class.
    overwrite : bool, default False
        Whether to replace files that already exist.
    progress : Progress, optional
        Receives reports, and can cancel the work.

    Returns
    -------
    int
        The number of files written.

    Raises
    ------
    EarmarkError
        If a write fails. Also if any of the files exists and `overwrite` is false, in which case none is written.

    Examples
    --------
    >>> em.write_demo("demo", per_class=2)
    6
    >>> em.read_clip("demo/door/synthetic-door-01.wav").rate
    22050
    """
    files = []
    for label in SOUNDS:
        for number in range(1, per_class + 1):
            path = as_path(folder) / label / f"synthetic-{label}-{number:02}.wav"
            files.append(_DemoFile(path, label, number))
    if not overwrite:
        for file in files:
            refuse_existing(file.path)
    for file in progress.each(files, "Making synthetic sounds"):
        write_wav(file.path, demo_clip(file.label, file.number), overwrite, comment=SYNTHETIC_COMMENT)
    return len(files)


def write_demo_scene(path: Path | str) -> Path:
    """Write a synthetic 32-second recording, for trying a scan with a model of the demo sounds.

    It holds twelve new sounds of those classes, from 3.5 s on, in a busy place with other sounds. Some follow one
    another closely, and two overlap.

    Parameters
    ----------
    path : str or Path
        The WAV file to write. If it already exists, it is left as it is.

    Returns
    -------
    Path
        The path of the file.

    Raises
    ------
    EarmarkError
        If the write fails.

    Examples
    --------
    >>> path = em.write_demo_scene("scene.wav")
    >>> em.read_clip(path).duration
    32.0
    """
    path = as_path(path)
    if path.exists():
        return path
    random = np.random.default_rng(_SCENE_SEED)
    scale = Scale(RATE, low=60, high=RATE / 2, seconds=0.5)
    strangers = [stranger(random, scale) for _ in range(_SCENE_STRANGERS)]
    scene = _SCENE_PLACE_RMS * busy_place(random, scale, _SCENE_SECONDS * RATE, strangers)
    for index, (onset, label) in enumerate(SCENE_SOUNDS):
        clip = demo_clip(label, _SCENE_FIRST_NUMBER + index)
        _mix_in(scene, _SCENE_SOUND_RMS * at_unit_power(clip.samples), onset)
    write_wav(path, Clip(scene, RATE), comment=SYNTHETIC_COMMENT)
    return path
