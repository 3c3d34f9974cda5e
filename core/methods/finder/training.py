"""Training a finder: scenes → networks → their candidates → the verifier → the threshold."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...audio.clip import Clip
from ...common.errors import EarmarkError
from ...common.parallel import map_skipping, parallel_map
from ...common.progress import SILENT, Progress
from ...dataset.dataset import Dataset
from ...dataset.envelopes import sounding_part
from ...dataset.token import Token, by_label, class_names
from ...network.descent import Descent
from ...network.network import Network
from .crops import Crops
from .design import Design, design_for
from .event_test import EventTest
from .finder import Finder
from .folds import NEVER_HELD_OUT, Folds, make_folds
from .held_out import try_folds
from .laying import Laying, Places, empty_place, lay, plan_layings
from .material import Material, real_materials
from .mining import Example, Searched, choose_examples
from .scenes import choose_scenes, is_loose
from .verifier import Verifier

_CROPS_IN_BATCH = 8
_RARE_LOGIT = -3  # a new network starts out believing that the classes are rare
_NETWORKS_WITHOUT_FOLDS = 2
_MOST_LOOSE_CLIPS = 1_000
_USUAL_MOST_HOP = 1_000  # samples
_USUAL_MOST_TOKEN_FRAMES = 75
_LEAST_EXAMPLES_OF_A_CLASS = 4
_LAID_SHARE_WITH_FOLDS = 0.3  # checked audio gives real examples, so fewer need to be made up


class Effort(NamedTuple):
    """How much work goes into a finder."""

    steps: int = 1_000
    """Of gradient descent, shared among the networks."""
    places: int = 60
    """Synthetic ones, for the networks."""
    empty_places: int = 100
    """Those in which the networks' mistakes are looked for."""
    layings: int = 400
    """How many times tokens are laid into places, for the verifier."""
    examples: int = 900
    """For the verifier, of the classes; there are as many of none."""
    strangers: int = 240
    """Synthetic sounds of no class, from which the synthetic places are filled."""


EFFORT = Effort()


class TrainedFinder(NamedTuple):
    finder: Finder
    test: EventTest | None
    """None unless there was enough checked audio to hold some out."""


def train_finder(
    data: Dataset, problems: list[str], progress: Progress = SILENT, effort: Effort | None = None
) -> TrainedFinder:
    """Train a finder on a dataset's labelled tokens, background and checked stretches. One token is enough.

    Audio that cannot be read is left out and named in `problems`.
    """
    classes, design, real, folds = _read(data, problems, progress.part(0, 0.08, "Reading scenes"))
    effort = _affordable(effort or EFFORT, design, real)
    places = Places(design, effort.strangers)
    making = progress.part(0.08, 0.12, "Making up places")
    synthetic = list(parallel_map(places.material, range(effort.places), making))
    learning = progress.part(0.12, 0.55, "Learning to find the sounds")
    finder = Finder(classes, design, _train_networks(design, real, synthetic, folds, effort, learning), None)
    # For each fold, the network that never saw it.
    fold_finders = [replace(finder, networks=[finder.networks[fold]]) for fold in range(folds.total)]

    def search(material: Material) -> Searched:
        return Searched(material, finder if material.fold == NEVER_HELD_OUT else fold_finders[material.fold])

    def search_laid(laying: Laying) -> Searched:
        return search(lay(laying, real, places, design))

    def search_empty(number: int) -> Searched:
        return search(empty_place(number, real, places, design))

    searched = list(parallel_map(search, real, progress.part(0.55, 0.58, "Looking for mistakes")))
    tested = [each for each in searched if each.material.scene and each.material.scene.is_tested]

    if not all(design.is_instant):
        layings = plan_layings(
            real, design, round(effort.layings * (_LAID_SHARE_WITH_FOLDS if folds.total else 1))
        )
        searched += parallel_map(search_laid, layings, progress.part(0.58, 0.66, "Looking for mistakes"))
        searched += parallel_map(
            search_empty, range(effort.empty_places), progress.part(0.66, 0.72, "Looking for mistakes")
        )
        examples = choose_examples(searched, finder, effort.examples)
        hearing = progress.part(0.72, 0.95, "Learning from mistakes")
        _describe_all(examples, tested if folds.total else [], finder, hearing)
        fit = partial(_fit_verifier, design, examples)
        *verifiers, whole = parallel_map(fit, [*range(folds.total), None], progress.part(0.95, 1))
        finder = replace(finder, verifier=whole)
        fold_finders = [replace(each, verifier=own) for each, own in zip(fold_finders, verifiers, strict=True)]
    if not folds.total:
        return TrainedFinder(finder, None)
    midpoint, test = try_folds(tested, fold_finders, folds.optimistic)
    return TrainedFinder(replace(finder, midpoint=midpoint), test)


def warm_up_finder(clip: Clip) -> None:
    """Train a useless finder on a scrap of sound, which compiles or loads the kernels."""
    data = Dataset.from_arrays([clip.samples], clip.rate, ["scrap"])
    train_finder(data, [], effort=Effort(steps=2, places=1, empty_places=0, layings=1, examples=2, strangers=2))


def _read(
    data: Dataset, problems: list[str], progress: Progress
) -> tuple[tuple[str, ...], Design, list[Material], Folds]:
    """Settle the design, choose the scenes, read them and divide them into folds."""
    checked_digests = {stretch.recording.digest for stretch in data.checked}
    in_recordings = []
    clips = []
    for token in data.tokens:
        if token.label and is_loose(token, checked_digests):
            clips.append(token)
        elif token.is_decided:
            in_recordings.append(token)
    cut = partial(sounding_part, cache=data.cache)
    loose = [part for _, part in map_skipping(cut, _sample_of_each_class(clips), problems, progress.part(0, 0.5))]
    labelled = loose + [token for token in in_recordings if token.label]
    if not labelled:
        raise EarmarkError("\n".join(["no usable token has a label", *dict.fromkeys(problems)]))

    classes = class_names(labelled)
    design = design_for(labelled)
    scenes = choose_scenes(in_recordings, loose, data.checked, design)
    read = partial(real_materials, framing=design.framing, classes=classes)
    real = [material for _, own in map_skipping(read, scenes, problems, progress.part(0.5, 1)) for material in own]
    if not any(material.marks for material in real):
        raise EarmarkError("\n".join(["no labelled token can be read", *dict.fromkeys(problems)]))
    folds = make_folds([material.scene for material in real if material.scene])
    real = [replace(material, fold=fold) for material, fold in zip(real, folds.of_scenes, strict=True)]
    return classes, design, real, folds


def _affordable(effort: Effort, design: Design, real: Sequence[Material]) -> Effort:
    """Return an effort with less made-up audio if that would take too much memory or time, as long tokens would."""
    frame_share = min(_USUAL_MOST_HOP / design.framing.hop, 1)
    mean_frames = np.mean([min(mark.end - mark.start, len(each.power)) for each in real for mark in each.marks])
    token_share = min(_USUAL_MOST_HOP * _USUAL_MOST_TOKEN_FRAMES / (design.framing.hop * mean_frames), 1)
    return effort._replace(
        places=math.ceil(effort.places * frame_share),
        empty_places=math.ceil(effort.empty_places * frame_share),
        layings=math.ceil(effort.layings * token_share),
        examples=max(math.ceil(effort.examples * token_share), _LEAST_EXAMPLES_OF_A_CLASS * design.belief_columns),
    )


def _sample_of_each_class(clips: Sequence[Token]) -> list[Token]:
    """Take clips from the classes in turn, each in a random order, until there are enough."""
    random = np.random.default_rng(0)
    shuffled = by_label(clips[index] for index in random.permutation(len(clips)))
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*shuffled.values()))
    return [clip for clip in in_turn if clip is not None][:_MOST_LOOSE_CLIPS]


def _train_networks(
    design: Design,
    real: Sequence[Material],
    synthetic: Sequence[Material],
    folds: Folds,
    effort: Effort,
    progress: Progress,
) -> list[Network]:
    """Train a network without each fold; or, if there are no folds, a few on everything."""
    count = folds.total or _NETWORKS_WITHOUT_FOLDS
    steps = effort.steps // count
    steps_done = itertools.count()

    def train(number: int) -> Network:
        crops = Crops(design, [material for material in real if material.fold != number], synthetic, seed=number)
        network = Network.untrained(design.layer_shapes, np.random.default_rng(number))
        network.layers[-1].biases[: design.belief_columns] = _RARE_LOGIT
        descent = Descent(network, steps)
        for _ in range(steps):
            progress.update(next(steps_done) / effort.steps)
            images, targets = crops.batch(_CROPS_IN_BATCH)
            descent.step(images, partial(targets.loss_gradient, design=design))
        return network

    return list(parallel_map(train, range(count), progress.quiet()))


def _describe_all(
    examples: Sequence[Example], tested: Sequence[Searched], finder: Finder, progress: Progress
) -> None:
    """Compute, on all cores, the features of the examples and of the candidates that will be tested."""
    spans = [(example.searched, example.start, example.end) for example in examples]
    for each in tested:
        spans += [(each, found.start, found.end) for found in each.candidates if not finder.is_instant(found)]
    distinct = list(dict.fromkeys(spans))
    list(parallel_map(lambda span: Searched.features(*span), distinct, progress))


def _fit_verifier(design: Design, examples: Sequence[Example], left_out: int | None) -> Verifier:
    kept = [example for example in examples if example.searched.material.fold != left_out]
    labels = np.array([example.label for example in kept])
    return Verifier.fit(design, [example.features() for example in kept], labels)
