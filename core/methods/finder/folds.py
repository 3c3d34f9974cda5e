"""Dividing scenes into folds. Each of a finder's networks leaves one fold out, and is then tested on it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ...dataset.checked import lies_in
from ...dataset.token import Token
from .scenes import Scene

NEVER_HELD_OUT = -1

_MOST_FOLDS = 4
_LEAST_TESTED_TOKENS = 8  # with fewer, every network needs them all, and a test would say nothing
_MOST_SHARE_OF_A_CLASS = (
    0.6  # a group that holds more is divided by time, or too little would be left to learn from
)


class Folds(NamedTuple):
    of_scenes: list[int]
    """The fold of each scene, or `NEVER_HELD_OUT`."""
    total: int
    """The number of folds, which is 0 if nothing can be held out."""
    optimistic: bool = False
    """Whether one recording or group lies in several folds."""


def make_folds(scenes: Sequence[Scene]) -> Folds:
    """Spread the groups that have checked audio over a few folds, with each class as evenly as it will go."""
    no_folds = Folds([NEVER_HELD_OUT] * len(scenes), 0)
    if sum(len(tested_tokens(scene)) for scene in scenes) < _LEAST_TESTED_TOKENS:
        return no_folds
    totals = _class_counts(scenes)
    units: list[list[Scene]] = []
    optimistic = False
    for group in _groups(scenes):
        if not any(scene.is_tested for scene in group):
            continue
        counts = _class_counts(group)
        if any(count > _MOST_SHARE_OF_A_CLASS * totals[label] for label, count in counts.items()):
            at_one_time: dict[tuple[str, float], list[Scene]] = defaultdict(list)  # the channels stay together
            for scene in group:
                at_one_time[scene.recording.digest, scene.start].append(scene)
            units += at_one_time.values()
            optimistic = optimistic or len(at_one_time) > 1
        else:
            units.append(group)

    folds = _spread(units, totals)
    # A network must not lose a class altogether.
    for fold in folds:
        lost = {label for label, count in _class_counts(fold).items() if count == totals[label]}
        fold[:] = [scene for scene in fold if lost.isdisjoint(token.label for token in scene.tokens)]
    folds = [fold for fold in folds if fold]
    if len(folds) < 2:
        return no_folds
    numbers = {scene: number for number, fold in enumerate(folds) for scene in fold}
    return Folds([numbers.get(scene, NEVER_HELD_OUT) for scene in scenes], len(folds), optimistic)


def tested_tokens(scene: Scene) -> list[Token]:
    """Return the tokens that a finder must find when it is tested on a scene."""
    if not scene.is_tested:
        return []
    testable = [token for token in scene.tokens if token.is_testable]
    return [token for token in testable if lies_in(scene.known, token, token.is_instant)]


def _groups(scenes: Sequence[Scene]) -> list[list[Scene]]:
    """Group scenes by their tokens' group, or else by recording. All of a recording follows its first named group."""
    names: dict[str, str] = {}
    for scene in scenes:
        for token in scene.tokens:
            if token.group:
                names.setdefault(scene.recording.digest, token.group)
    groups: dict[Hashable, list[Scene]] = defaultdict(list)
    for scene in scenes:
        digest = scene.recording.digest
        key = ("group", names[digest]) if digest in names else ("recording", digest)
        groups[key].append(scene)
    return list(groups.values())


def _spread(units: list[list[Scene]], totals: Counter[str]) -> list[list[Scene]]:
    """Put each unit, from the largest down, into the fold that has least of its classes, or else least audio."""
    folds: list[list[Scene]] = [[] for _ in range(_MOST_FOLDS)]
    loads: list[Counter[str]] = [Counter() for _ in folds]
    seconds = [0.0] * _MOST_FOLDS
    for unit in sorted(units, key=lambda unit: -_class_counts(unit).total()):
        counts = _class_counts(unit)
        crowding = [sum(load[label] * counts[label] / totals[label] ** 2 for label in counts) for load in loads]
        chosen = min(range(_MOST_FOLDS), key=lambda fold: (crowding[fold], seconds[fold]))
        folds[chosen] += unit
        loads[chosen] += counts
        seconds[chosen] += sum(scene.duration for scene in unit)
    return folds


def _class_counts(scenes: Sequence[Scene]) -> Counter[str]:
    return Counter(token.label for scene in scenes for token in scene.tokens)
