"""Made-up audio to teach from: synthetic busy places, and places with real tokens laid into them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr

from ...audio.clip import Clip
from ...dsp.augment import through_microphone_and_room
from ...dsp.noise import at_unit_power
from ...dsp.selecting import select_band
from ...dsp.strangers import Scale, busy_place, stranger
from .crops import CROP_FRAMES, is_place, laying_gain
from .design import Design
from .folds import NEVER_HELD_OUT
from .material import Mark, Material, made_up_material

_STRANGER_SHARE = 0.6  # of a typical token's length
_LONGEST_TYPICAL_SECONDS = 1.0  # strangers do not grow with tokens that are longer
_PLACE_FRAMES = 3 * CROP_FRAMES

_TOKENS_IN_SCENE = 4
_REAL_PLACE_SHARE = 0.5  # of the scenes, if any place was recorded
_SNR_DB = (0, 26)
_LOG_SPEED_SPREAD = 0.06
_PLACE_LOG_SPEED_SPREAD = 0.2
_PAUSE_LENGTHS = (0.2, 3)  # before each token, in lengths of a stranger's scale
_LEAD_FRAMES = 32


class Places:
    """Makes synthetic places that suit a design."""

    def __init__(self, design: Design, strangers: int) -> None:
        self._framing = design.framing
        self.typical_seconds = min(design.typical_seconds, _LONGEST_TYPICAL_SECONDS)
        seconds = _STRANGER_SHARE * self.typical_seconds
        self._scale = Scale(self._framing.rate, self._framing.low, self._framing.high, seconds)
        random = np.random.default_rng(0)
        self._strangers = [stranger(random, self._scale) for _ in range(strangers)]

    def samples(self, random: np.random.Generator, count: int) -> np.ndarray:
        return busy_place(random, self._scale, count, self._strangers)

    def material(self, number: int) -> Material:
        """Return one of an endless series of places, each long enough to take crops from."""
        samples = self.samples(np.random.default_rng([1, number]), _PLACE_FRAMES * self._framing.hop)
        return made_up_material(samples, self._framing)


class Laying(NamedTuple):
    """The plan of one scene. Its tokens come from one fold, so that it can be held out with them."""

    number: int
    tokens: list[tuple[Material, Mark]]
    fold: int


def plan_layings(real: Sequence[Material], design: Design, count: int) -> list[Laying]:
    """Share about `count` layings evenly among the classes of spans, and among each class's tokens."""
    random = np.random.default_rng(0)
    by_label: dict[int, list[tuple[Material, Mark]]] = {}
    for material in real:
        for mark in material.marks:
            if not design.is_instant[mark.label]:
                by_label.setdefault(mark.label, []).append((material, mark))
    by_fold: dict[int, list[tuple[Material, Mark]]] = {}
    for tokens in by_label.values():
        for index in np.resize(random.permutation(len(tokens)), max(count // len(by_label), 1)):
            material, mark = tokens[index]
            by_fold.setdefault(material.fold, []).append((material, mark))

    layings = []
    for fold, tokens in by_fold.items():
        shuffled = [tokens[index] for index in random.permutation(len(tokens))]
        for first in range(0, len(shuffled), _TOKENS_IN_SCENE):
            layings.append(Laying(len(layings), shuffled[first : first + _TOKENS_IN_SCENE], fold))
    return layings


def lay(laying: Laying, real: Sequence[Material], places: Places, design: Design) -> Material:
    """Return a real or synthetic place, with some tokens in it as another microphone and room might give them."""
    framing = design.framing
    random = np.random.default_rng([2, laying.number])
    sounds = [_varied(material, mark, design, random) for material, mark in laying.tokens]
    pauses = random.uniform(*_PAUSE_LENGTHS, len(sounds) + 1) * places.typical_seconds * framing.rate
    position = _LEAD_FRAMES * framing.hop
    count = position + int(pauses.sum()) + sum(len(sound) for sound in sounds)

    usable = [each for each in real if is_place(each) and each.fold in (NEVER_HELD_OUT, laying.fold)]
    if usable and random.random() < _REAL_PLACE_SHARE:
        samples = _recorded_place(usable, count, random)
    else:
        samples = places.samples(random, count)

    place_power = framing.power(samples).mean(axis=0)
    marks = []
    for (_, mark), sound, pause in zip(laying.tokens, sounds, pauses, strict=False):
        position += int(pause)
        gain = laying_gain(framing.power(sound).mean(axis=0), place_power, random.uniform(*_SNR_DB))
        samples[position : position + len(sound)] += sound * gain**0.5
        marks.append(Mark(position / framing.hop, (position + len(sound)) / framing.hop, mark.label))
        position += len(sound)
    return made_up_material(samples, framing, marks, laying.fold)


def empty_place(number: int, real: Sequence[Material], places: Places, design: Design) -> Material:
    """Return a place that no network has heard: a recorded one at another speed and colour, or a synthetic one."""
    framing = design.framing
    random = np.random.default_rng([3, number])
    recorded = [each for each in real if is_place(each)]
    count = _PLACE_FRAMES * framing.hop
    if not recorded or random.random() > _REAL_PLACE_SHARE:
        return made_up_material(places.samples(random, count), framing)
    fold = recorded[random.integers(len(recorded))].fold
    samples = _recorded_place([each for each in recorded if each.fold == fold], count, random)
    samples = soxr.resample(samples, np.exp(random.normal(0, _PLACE_LOG_SPEED_SPREAD)), 1, "MQ")
    samples = through_microphone_and_room(Clip(samples, framing.rate), random)
    return made_up_material(samples, framing, fold=fold)


def _varied(material: Material, mark: Mark, design: Design, random: np.random.Generator) -> np.ndarray:
    framing = design.framing
    first = min(max(round(mark.start * framing.hop), 0), len(material.samples) - 1)
    stop = max(round(mark.end * framing.hop), first + framing.hop)
    clip = Clip(material.samples[first:stop], framing.rate)
    if not np.isnan(mark.low):
        clip = select_band(clip, framing.hertz_at(mark.low), framing.hertz_at(mark.high))
    speed = np.exp(random.normal(0, _LOG_SPEED_SPREAD))
    samples = soxr.resample(np.pad(clip.samples - clip.samples.mean(), 2), speed, 1, "MQ")
    return at_unit_power(through_microphone_and_room(Clip(samples, framing.rate), random))


def _recorded_place(places: Sequence[Material], count: int, random: np.random.Generator) -> np.ndarray:
    """Return `count` samples of unit power, from one recording's scenes in a random order."""
    recordings = [place.scene.recording.digest if place.scene else "" for place in places]
    chosen = recordings[random.integers(len(places))]
    own = [place for place, recording in zip(places, recordings, strict=True) if recording == chosen]
    parts = []
    while sum(map(len, parts)) < count:
        parts.append(own[random.integers(len(own))].samples)
    joined = np.concatenate(parts)
    start = random.integers(len(joined) - count + 1)
    return at_unit_power(joined[start : start + count] - joined.mean())
