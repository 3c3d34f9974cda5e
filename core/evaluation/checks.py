"""What a reader should know before trusting a run's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..common.words import listed
from ..dataset.groups import shared_audio
from ..dataset.splits import Split, without_folds
from ..dataset.token import Token


def check_split(tokens: Sequence[Token], split: Split) -> list[str]:
    notes = []
    if any(token.recording.synthetic for token in tokens):
        notes.append("These sounds are synthetic: the figures say nothing about real ones.")
    if split.name == "groups" and (bare := without_folds(tokens)):
        notes.append(f"The tokens' own folds were not used, because {listed([t.name for t in bare], 3)} had none.")
    if split.single_take:
        notes.append(
            f"Optimistic: most tokens of {listed(split.single_take)} come from one take or group, which was "
            "split by time. Add a second take."
        )
    notes += [*_leaks(tokens, split), *_confounds(tokens)]
    labels = np.array([token.label for token in tokens])
    untrained = {str(label) for train, test in split.folds for label in np.setdiff1d(labels[test], labels[train])}
    if untrained:
        notes.append(
            f"Too few tokens of {listed(sorted(untrained))}: some were tested with none of their class left to "
            "train on, and count as errors."
        )
    return notes


def _leaks(tokens: Sequence[Token], split: Split) -> Iterator[str]:
    """Earmark's own splits keep shared audio and groups together, so only the operator's can have these."""
    if split.name not in ("folds", "test set"):
        return
    sides = np.full(len(tokens), -1)
    for number, fold in enumerate(split.folds):
        sides[fold.test] = number
    known = sides >= 0 if split.name == "folds" else np.ones(len(tokens), bool)
    pairs = [
        (one, other)
        for one, other in shared_audio(tokens)
        if sides[one] != sides[other] and known[one] and known[other]
    ]
    if pairs:
        names = [f"{tokens[one].name} = {tokens[other].name}" for one, other in pairs]
        yield f"Leak: the same or overlapping audio is on both sides of the split: {listed(names, 20)}."
    groups: dict[str, set[int]] = defaultdict(set)
    for index in np.flatnonzero(known).tolist():
        groups[tokens[index].group or tokens[index].recording.name].add(int(sides[index]))
    if divided := [name for name, own in groups.items() if len(own) > 1]:
        yield f"Optimistic: these groups or recordings are on both sides of the split: {listed(divided)}."


def _confounds(tokens: Sequence[Token]) -> Iterator[str]:
    """A class that something other than its sound gives away."""
    rates, recordings, sizes = defaultdict(set), defaultdict(set), Counter(token.label for token in tokens)
    users = Counter(digest for digest, _ in {(token.recording.digest, token.label) for token in tokens})
    for token in tokens:
        rates[token.label].add(token.recording.rate)
        recordings[token.label].add(token.recording.digest)
    shared = Counter(rate for own in rates.values() for rate in own)
    if apart := [
        f"{label} ({min(own):,} Hz)" for label, own in rates.items() if all(shared[rate] == 1 for rate in own)
    ]:
        yield (
            f"No other class shares the sample rate of {listed(apart)}. All are analysed within the lowest band, "
            "but a different recorder may still give a class away."
        )
    if alone := [
        label for label, own in recordings.items() if len(own) == 1 < sizes[label] and users[min(own)] == 1
    ]:
        yield f"Each of {listed(alone)} has one recording to itself, so its background may be learnt in place of its sound."
