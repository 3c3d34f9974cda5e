"""Audio that is ready to teach from: its samples and mel frames in memory, with the marks of its sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...dataset.token import Token
from ...dsp.images import BackgroundTracker, Framing, image_of
from .channels import read_channels
from .folds import NEVER_HELD_OUT
from .scenes import Scene


class Mark(NamedTuple):
    """Where a sound lies, in frames and mel bands."""

    start: float
    end: float
    label: int
    """Its class's number, or the number of classes for a sound that is none of them."""
    low: float = np.nan
    high: float = np.nan
    """NaN if it has no band."""

    def moved(self, origin: float, speed: float = 1.0, bands: float = 0.0) -> "Mark":
        """Return where it lies if the audio is played from frame `origin` at some speed, and moved up some bands."""
        start = (self.start - origin) / speed
        end = (self.end - origin) / speed
        return Mark(start, end, self.label, self.low + bands, self.high + bands)


@dataclass(frozen=True, eq=False)
class Material:
    samples: np.ndarray
    power: np.ndarray
    background: np.ndarray
    """Both shaped (frames, BANDS)."""
    marks: list[Mark]
    rejected: list[Mark]
    is_known: np.ndarray
    """For each frame, whether anything unmarked in it is none of the classes."""
    fold: int
    scene: Scene | None
    """None if it was made up."""

    @property
    def is_loose(self) -> bool:
        return self.scene is not None and self.scene.is_loose

    def image(self) -> np.ndarray:
        """Return what a network sees, shaped (frames, BANDS, 2)."""
        return image_of(self.power, self.background)


def real_materials(scene: Scene, framing: Framing, classes: Sequence[str]) -> list[Material]:
    """Read a scene. It gives one material for each channel that has something to teach."""
    return [_real_material(each, samples, framing, classes) for each, samples in read_channels(scene, framing)]


def _real_material(scene: Scene, samples: np.ndarray, framing: Framing, classes: Sequence[str]) -> Material:
    power, background = _frames_of(samples, framing)
    times = scene.start + np.arange(len(power)) * framing.frame_seconds
    is_known = np.zeros(len(power), bool)
    for start, end in scene.known:
        is_known |= (start <= times) & (times <= end)

    def mark_of(token: Token) -> Mark:
        label = classes.index(token.label) if token.label else len(classes)
        edges = [framing.band_at(hertz) for hertz in token.band] if token.has_band else []
        return Mark(token.start, token.end, label, *edges).moved(scene.start, framing.frame_seconds)

    marks = [mark_of(token) for token in scene.tokens]
    rejected = [mark_of(token) for token in scene.rejected]
    return Material(samples, power, background, marks, rejected, is_known, NEVER_HELD_OUT, scene)


def made_up_material(
    samples: np.ndarray, framing: Framing, marks: Sequence[Mark] = (), fold: int = NEVER_HELD_OUT
) -> Material:
    """Return audio that was put together for training, and so holds no sound of the classes but those marked."""
    power, background = _frames_of(samples, framing)
    return Material(samples, power, background, list(marks), [], np.ones(len(power), bool), fold, None)


def _frames_of(samples: np.ndarray, framing: Framing) -> tuple[np.ndarray, np.ndarray]:
    power = framing.power(samples)
    return power, BackgroundTracker.starting_on(power).follow(power)
