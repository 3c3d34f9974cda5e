"""A listening test as it is stored, and the order in which one listener meets its sounds."""

import zlib
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

Kind = Literal["abx", "mushra", "identify"]
ORIGINAL, LPC, ANCHOR = "Original", "LPC", "Anchor"


class Plan(BaseModel):
    kind: Kind
    title: str
    seed: int
    conditions: list[str]
    items: list[str]
    """The tokens' names. The test keeps its own copy of their sounds."""
    trials: int
    """Fixed beforehand: stopping at the first significant result would pass too many guessers."""
    stimuli: str = ""
    classes: list[str] = []
    truth: list[int] = []
    model: list[list[int]] = []
    """For identification, the class that a model gave each item in each condition."""


class Answer(BaseModel):
    listener: str
    trial: int
    values: list[int]
    """0 for A or 1 for B; a rating for each hidden sound; or a class."""


class Trial(NamedTuple):
    item: int
    conditions: list[int]
    """Behind the buttons: A, B and X; the open reference and the hidden sounds; or the one sound."""


def trials_of(plan: Plan, listener: str) -> list[Trial]:
    random, count = (
        np.random.default_rng([plan.seed, zlib.crc32(listener.casefold().encode())]),
        len(plan.conditions),
    )
    if plan.kind == "identify":
        return [Trial(n // count, [n % count]) for n in random.permutation(plan.trials).tolist()]
    items = np.resize(random.permutation(len(plan.items)), plan.trials).tolist()
    orders = [random.permutation(count).tolist() for _ in items]
    if plan.kind == "abx":
        return [Trial(item, [*order, int(random.integers(2))]) for item, order in zip(items, orders, strict=True)]
    return [Trial(item, [0, *order]) for item, order in zip(items, orders, strict=True)]
