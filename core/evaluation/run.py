"""A run: one evaluation, with everything needed to read it and to repeat it."""

from datetime import datetime
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .metrics import ClassFigures, class_figures, confusion_matrix, wilson_interval

SPLITS = {
    "folds": "their own folds",
    "groups": "five folds of whole groups",
    "holdout": "a held-out half",
    "jackknife": "jackknife",
    "test set": "a separate test set",
    "third": "a third of the groups, set aside",
}


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    method: str
    settings: dict[str, Any]
    split: Literal["folds", "groups", "holdout", "jackknife", "test set", "third"]
    seed: int
    snr: float | None = None
    """Of the pink noise in which the tokens were tested."""
    data: str = ""
    """A digest of the tokens, their labels and their split, which tells whether a repeat had the same."""
    when: datetime = Field(default_factory=datetime.now)
    classes: list[str]
    names: list[str]
    """Of the tested tokens. The next three lists are in the same order."""
    token_ids: list[int]
    truth: list[int]
    predicted: list[int]
    training_seconds: float
    """For one fold, on average, once the features are known."""
    classifying_seconds: float
    """For one token, likewise."""
    synthetic: bool
    optimistic: bool
    """Some class was tested on the take that it was trained on."""
    notes: list[str]
    problems: list[str]
    """Tokens that were left out, and why."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len({len(self.names), len(self.token_ids), len(self.truth), len(self.predicted)}) > 1 or not self.truth:
            raise ValueError("its lists differ in length")
        if not set(self.truth + self.predicted) <= set(range(len(self.classes))):
            raise ValueError("it names classes that it lacks")
        return self

    @property
    def tokens(self) -> int:
        return len(self.truth)

    @property
    def confusion(self) -> np.ndarray:
        return confusion_matrix(np.array(self.truth), np.array(self.predicted), len(self.classes))

    @property
    def right(self) -> np.ndarray:
        return np.equal(self.truth, self.predicted)

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        return wilson_interval(int(self.right.sum()), self.tokens)

    @property
    def figures(self) -> ClassFigures:
        return class_figures(self.confusion)

    @property
    def balanced_accuracy(self) -> float:
        figures = self.figures
        return float(figures.recall[figures.support > 0].mean())

    def cell(self, truth: int, predicted: int) -> list[int]:
        """The positions of the tokens in one cell of the confusion matrix."""
        return np.flatnonzero(np.equal(self.truth, truth) & np.equal(self.predicted, predicted)).tolist()

    def summary(self) -> dict[str, Any]:
        """The figures as plain values, ready for JSON."""
        columns = {name: values.tolist() for name, values in self.figures._asdict().items()}
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "balanced_accuracy": self.balanced_accuracy,
            "tokens": self.tokens,
            **self.model_dump(exclude={"when", "names", "token_ids", "truth", "predicted"}),
            "confusion": self.confusion.tolist(),
            "per_class": {
                label: {name: values[index] for name, values in columns.items()}
                for index, label in enumerate(self.classes)
            },
        }
