"""A blind test as it is stored, and the order in which one listener hears its sounds."""

import zlib
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

Kind = Literal["abx", "mushra", "identify"]
# The conditions that use no codebook.
ORIGINAL = "Original"
LPC = "LPC"
ANCHOR = "Anchor"
REFERENCE = 0  # the index of the original among the conditions of a MUSHRA-style test


class Plan(BaseModel):
    """A blind test: which tokens are heard, in which conditions, and how many trials each listener takes."""

    kind: Kind
    title: str
    seed: int
    conditions: list[str]
    """The names of the versions in which each item is heard."""
    items: list[str]
    """The tokens' names. The test keeps its own copy of their sounds."""
    trials: int
    """The number is fixed beforehand, because stopping at the first significant result passes too many guessers."""
    stimuli: str = ""
    """The name of the file that holds the sounds."""
    classes: list[str] = []
    """For identification, the classes from which the listener chooses."""
    truth: list[int] = []
    """For identification, the index of each item's class."""
    model: list[list[int]] = []
    """For identification, the index of the class that a model gave each item in each condition."""


class Answer(BaseModel):
    """One listener's answer to one trial. Trials are counted from 0."""

    listener: str
    trial: int
    values: list[int]
    """For ABX, [0] for A or [1] for B. For MUSHRA, each hidden sound's rating. For identification, [class index]."""


class Trial(NamedTuple):
    """One trial: the index of its item, and the index of the condition behind each play button."""

    item: int
    conditions: list[int]
    """For ABX: A, B and X. For MUSHRA: the open reference, then the hidden sounds. For identification: the sound."""


def trials_of(plan: Plan, listener: str) -> list[Trial]:
    """Return a listener's trials in order. The order is random, but always the same for one plan and name."""
    listener_seed = zlib.crc32(listener.casefold().encode())
    random = np.random.default_rng([plan.seed, listener_seed])
    condition_count = len(plan.conditions)
    trials = []
    if plan.kind == "identify":
        # Every item is heard once in every condition.
        for pairing in random.permutation(plan.trials).tolist():
            item, condition = divmod(pairing, condition_count)
            trials.append(Trial(item, [condition]))
        return trials
    # The shuffled items repeat if there are more trials than items.
    items = np.resize(random.permutation(len(plan.items)), plan.trials).tolist()
    orders = [random.permutation(condition_count).tolist() for _ in items]
    for item, order in zip(items, orders, strict=True):
        if plan.kind == "abx":
            x_condition = int(random.integers(2))
            trials.append(Trial(item, [*order, x_condition]))
        else:
            trials.append(Trial(item, [REFERENCE, *order]))
    return trials
