"""A run: one evaluation, with everything needed to read it and to repeat it."""

from datetime import datetime
from pathlib import Path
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
"""How each value of `Run.split` reads in reports and in the window."""


class Run(BaseModel):
    """The result of testing one method on held-out tokens. It cannot be changed.

    Attributes
    ----------
    accuracy : float
        The share of the tested tokens that were classified correctly, from 0 to 1.
    interval : tuple of float
        The ends of Wilson's 95% interval for the accuracy.
    balanced_accuracy : float
        The mean recall of the classes that were tested.
    confusion : np.ndarray [shape=(classes, classes)]
        Counts of tokens, indexed [true class, predicted class].
    figures : ClassFigures
        The arrays `precision`, `recall`, `f1` and `support`, each with a value for each class.
    tokens : int
        How many tokens were tested.
    right : np.ndarray [shape=(tokens,), dtype=bool]
        Whether each tested token was classified correctly.
    method : str
        The method's name.
    settings : dict
        The value of each of the method's settings.
    augment : bool or None
        Whether training was told to use varied copies. None left that to the method's usual choice.
    split : str
        How the tested tokens were chosen: "folds", "groups", "holdout", "jackknife", "test set", or "third" for
        the winner of a sweep.
    seed : int
        The seed that shuffled the groups.
    snr : float or None
        The signal-to-noise ratio, in dB, of the tested tokens in pink noise. None means that no noise was added.
    data : str
        A digest of the tokens, their labels and their split. Runs on the same data have the same digest.
    when : datetime
        The local time at which the run was made.
    classes : list of str
        The names of the classes.
    names : list of str
        The name of each tested token. `token_ids`, `truth`, `predicted` and `right` are in the same order.
    token_ids : list of int
        Each tested token's id in its project.
    truth, predicted : list of int
        Each tested token's true and predicted class, as indices into `classes`.
    training_seconds : float
        The mean time to train on one fold, not counting the time to compute features.
    classifying_seconds : float
        The mean time to classify one token, not counting the time to compute features.
    synthetic : bool
        Whether any of the sounds was synthetic.
    optimistic : bool
        Whether some class was tested on the take that it was trained on.
    notes : list of str
        Cautions about the data and the split.
    problems : list of str
        The tokens that were left out, and why.

    Examples
    --------
    >>> run = em.evaluate(em.load("sounds"), "vq")
    >>> run.classes
    ['door', 'tool', 'water']
    >>> run.tokens, run.confusion.shape
    (18, (3, 3))
    """

    model_config = ConfigDict(frozen=True)

    # Projects store these fields as JSON, so their names are part of the project format.
    method: str
    settings: dict[str, Any]
    augment: bool | None = None
    split: Literal["folds", "groups", "holdout", "jackknife", "test set", "third"]
    seed: int
    snr: float | None = None
    data: str = ""
    when: datetime = Field(default_factory=datetime.now)
    classes: list[str]
    names: list[str]
    token_ids: list[int]
    truth: list[int]
    predicted: list[int]
    training_seconds: float
    classifying_seconds: float
    synthetic: bool
    optimistic: bool
    notes: list[str]
    problems: list[str]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        """Refuse a run whose per-token lists are empty, differ in length or refer to unknown classes."""
        lengths = {len(self.names), len(self.token_ids), len(self.truth), len(self.predicted)}
        if len(lengths) > 1 or not self.truth:
            raise ValueError("its lists differ in length")
        used_classes = set(self.truth + self.predicted)
        if not used_classes.issubset(range(len(self.classes))):
            raise ValueError("it names classes that it lacks")
        return self

    @property
    def tokens(self) -> int:
        """The number of tokens that were tested."""
        return len(self.truth)

    @property
    def confusion(self) -> np.ndarray:
        """Counts of tokens, indexed [true class, predicted class]."""
        return confusion_matrix(np.array(self.truth), np.array(self.predicted), len(self.classes))

    @property
    def right(self) -> np.ndarray:
        """Whether each tested token was classified correctly."""
        return np.equal(self.truth, self.predicted)

    @property
    def accuracy(self) -> float:
        """The share of the tested tokens that were classified correctly, from 0 to 1."""
        return float(self.right.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        return wilson_interval(int(self.right.sum()), self.tokens)

    @property
    def figures(self) -> ClassFigures:
        """Each class's precision, recall, F1 and number of tested tokens."""
        return class_figures(self.confusion)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that were tested."""
        figures = self.figures
        was_tested = figures.support > 0
        return float(figures.recall[was_tested].mean())

    def cell(self, truth: int, predicted: int) -> list[int]:
        """Return the positions, in `names`, of the tokens in one cell of the confusion matrix."""
        in_row = np.equal(self.truth, truth)
        in_column = np.equal(self.predicted, predicted)
        return np.flatnonzero(in_row & in_column).tolist()

    def summary(self) -> dict[str, Any]:
        """Return the set-up and the figures, without the per-token lists, as plain values that are ready for JSON."""
        figures = self.figures._asdict()
        per_class = {}
        for index, label in enumerate(self.classes):
            per_class[label] = {name: values[index].item() for name, values in figures.items()}
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "balanced_accuracy": self.balanced_accuracy,
            "tokens": self.tokens,
            **self.model_dump(exclude={"when", "names", "token_ids", "truth", "predicted"}),
            "confusion": self.confusion.tolist(),
            "per_class": per_class,
        }

    def save_report(self, folder: Path | str, overwrite: bool = False) -> Path:
        """Write this run's report as report.html, with a CSV file for each of its tables.

        Parameters
        ----------
        folder : str or Path
            Where to write. It is made if need be.
        overwrite : bool
            Whether to replace files that exist.

        Returns
        -------
        Path
            The path of report.html.

        Raises
        ------
        EarmarkError
            If a file cannot be written, or if one exists and `overwrite` is false.

        Examples
        --------
        >>> run = em.evaluate(em.load("sounds"), "vq")
        >>> run.save_report("report").name
        'report.html'
        """
        # The reports import this module, so they cannot be imported at its top.
        from .reports.of_runs import run_report
        from .reports.saving import save_report

        return save_report(run_report(self), folder, overwrite)
