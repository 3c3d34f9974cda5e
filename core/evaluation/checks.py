"""What a reader should know before trusting a run's figures."""

from collections.abc import Sequence

import numpy as np

from ..common.words import listed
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
    labels = np.array([token.label for token in tokens])
    untrained = {str(label) for train, test in split.folds for label in np.setdiff1d(labels[test], labels[train])}
    if untrained:
        notes.append(
            f"Too few tokens of {listed(sorted(untrained))}: some were tested with none of their class left to "
            "train on, and count as errors."
        )
    return notes
