"""Warnings that a reader should see before trusting a run's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..common.errors import EarmarkError
from ..common.words import listed
from ..dataset.groups import shared_audio
from ..dataset.splits import Split, without_folds
from ..dataset.token import Token, class_names

_NEVER_TESTED = -1  # in place of a fold number


def require_two_classes(tokens: Sequence[Token], problems: Sequence[str] = ()) -> None:
    """Refuse tokens of one class, whose accuracy on clips would always be 100%. `problems` may explain why."""
    classes = class_names(tokens)
    if len(classes) == 1:
        message = (
            f"an accuracy on clips needs at least two classes, and every usable token is labelled '{classes[0]}'. "
            "To measure how well one class is found, mark some stretches as checked and train, "
            "or run evaluate with --complete."
        )
        raise EarmarkError("\n".join([message, *dict.fromkeys(problems)]))


def check_split(tokens: Sequence[Token], split: Split) -> list[str]:
    """Return a note for each thing about the tokens or their split that could make an accuracy misleading."""
    notes = []
    if any(token.recording.synthetic for token in tokens):
        notes.append("These sounds are synthetic: the figures say nothing about real ones.")
    if split.name == "groups":
        names = [token.name for token in without_folds(tokens)]
        if names:
            notes.append(f"The tokens' own folds were not used, because {listed(names, most=3)} had none.")
    if split.single_take:
        notes.append(
            f"Optimistic: most tokens of {listed(split.single_take)} come from one take or group, which was "
            "split by time. Add a second take."
        )
    # Earmark's own splits keep shared audio and groups together, so only the operator's splits can leak.
    if split.name in ("folds", "test set"):
        notes.extend(_leak_notes(tokens, split))

    odd_rates = _classes_with_their_own_rate(tokens)
    if odd_rates:
        notes.append(
            f"No other class shares the sample rate of {listed(odd_rates)}. All are analysed within the lowest band, "
            "but a different recorder may still give a class away."
        )
    isolated = _classes_with_their_own_recording(tokens)
    if isolated:
        notes.append(
            f"Each of {listed(isolated)} has one recording to itself, so its background may be learnt in place of "
            "its sound."
        )
    untrained = _untrained_classes(tokens, split)
    if untrained:
        notes.append(
            f"Too few tokens of {listed(untrained)}: some were tested with none of their class left to "
            "train on, and count as errors."
        )
    return notes


def _leak_notes(tokens: Sequence[Token], split: Split) -> Iterator[str]:
    """Yield notes about audio, groups and recordings that are on both sides of the split."""
    sides = _sides(len(tokens), split)
    leaks = []
    for first, second in shared_audio(tokens):
        if first in sides and second in sides and sides[first] != sides[second]:
            leaks.append(f"{tokens[first].name} = {tokens[second].name}")
    if leaks:
        yield f"Leak: the same or overlapping audio is on both sides of the split: {listed(leaks, most=20)}."

    sides_of_group: dict[str, set[int]] = defaultdict(set)
    names = {}
    for index, side in sides.items():
        token = tokens[index]
        key = token.group or token.recording.digest  # two recordings may have the same name
        sides_of_group[key].add(side)
        names[key] = token.group or token.recording.name
    divided = [names[key] for key, its_sides in sides_of_group.items() if len(its_sides) > 1]
    if divided:
        yield f"Optimistic: these groups or recordings are on both sides of the split: {listed(divided)}."


def _sides(token_count: int, split: Split) -> dict[int, int]:
    """Return the number of the fold that tests each token, by the token's index.

    Against a test set, the training tokens form a side of their own. Among folds, untested tokens are left out.
    """
    fold_numbers = np.full(token_count, _NEVER_TESTED)
    for number, fold in enumerate(split.folds):
        fold_numbers[fold.test] = number
    sides = dict(enumerate(fold_numbers.tolist()))
    if split.name == "test set":
        return sides
    return {index: side for index, side in sides.items() if side != _NEVER_TESTED}


def _classes_with_their_own_rate(tokens: Sequence[Token]) -> list[str]:
    """Return "label (rate Hz)" for each class that shares none of its sample rates with another class."""
    rates_of_class: dict[str, set[int]] = defaultdict(set)
    for token in tokens:
        rates_of_class[token.label].add(token.recording.rate)
    classes_at_rate: Counter[int] = Counter()
    for rates in rates_of_class.values():
        classes_at_rate.update(rates)

    found = []
    for label, rates in rates_of_class.items():
        if all(classes_at_rate[rate] == 1 for rate in rates):
            found.append(f"{label} ({min(rates):,} Hz)")
    return found


def _classes_with_their_own_recording(tokens: Sequence[Token]) -> list[str]:
    """Return the classes of several tokens that all come from one recording, which holds no other class."""
    recordings_of_class: dict[str, set[str]] = defaultdict(set)
    classes_in_recording: dict[str, set[str]] = defaultdict(set)
    for token in tokens:
        recordings_of_class[token.label].add(token.recording.digest)
        classes_in_recording[token.recording.digest].add(token.label)
    token_counts = Counter(token.label for token in tokens)

    found = []
    for label, recordings in recordings_of_class.items():
        if len(recordings) == 1 and token_counts[label] > 1:
            [recording] = recordings
            if classes_in_recording[recording] == {label}:
                found.append(label)
    return found


def _untrained_classes(tokens: Sequence[Token], split: Split) -> list[str]:
    """Return, in order of name, the classes that some fold tests without having trained on them."""
    labels = np.array([token.label for token in tokens])
    untrained: set[str] = set()
    for fold in split.folds:
        untrained.update(np.setdiff1d(labels[fold.test], labels[fold.train]).tolist())
    return sorted(untrained)
