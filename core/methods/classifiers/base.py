"""What every classifier offers, and the examples that it is fitted on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...common.errors import EarmarkError
from ...common.parallel import parallel_map
from ...common.progress import SILENT, Progress
from ...common.settings import Settings
from ...dataset.splits import assign_groups_to_parts
from ..front_ends.base import FeatureKind, FrontEnd

_BATCH = 128  # sounds scored at a time
_HELD_OUT_PARTS = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """The features of some training sounds, with their classes."""

    features: Sequence[np.ndarray]
    """One array for each example."""
    labels: np.ndarray
    """Each example's index into `classes`. Every class has at least one example."""
    groups: np.ndarray
    """A number for each example. Examples with the same number are held out together."""
    classes: tuple[str, ...]
    front_end: FrontEnd[Any]
    """The front end that made the features."""

    def of_class(self, label: int) -> list[np.ndarray]:
        """Return the features of one class's examples."""
        return [self.features[index] for index in np.flatnonzero(self.labels == label).tolist()]

    def subset(self, chosen: np.ndarray) -> tuple["Examples", np.ndarray]:
        """Return the examples at these indices, and the index that each of their classes has here.

        A class with no chosen example is left out, and the rest are numbered again from 0.
        """
        present, labels = np.unique(self.labels[chosen], return_inverse=True)
        features = [self.features[index] for index in chosen.tolist()]
        classes = tuple(self.classes[label] for label in present)
        return Examples(features, labels, self.groups[chosen], classes, self.front_end), present


class Classifier(ABC):
    """What was learnt from some examples. It never changes once fitted, so threads may share it."""

    needs: ClassVar[FeatureKind]
    """The kind of features that it works on."""
    settings_type: ClassVar[type[Any]] = Settings
    """Its settings class. The default has no settings."""

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, settings: Any, progress: Progress) -> Self:
        """Learn from the examples. The same examples and settings must always give the same classifier."""

    @abstractmethod
    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Score some sounds. The result is shaped (sounds, classes), and a higher score is a likelier class.

        A sound that is unlike any class should score low for all of them, so that it can be called unknown.
        """

    @abstractmethod
    def arrays(self) -> dict[str, np.ndarray]:
        """Return everything that was learnt as named arrays of finite numbers, for the model file."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: Any, classes: int) -> Self:
        """Undo `arrays`. They come from a file, so check their shapes, and the range of any indices."""

    @classmethod
    def trainer(cls, settings: Any) -> "Trainer":
        """Return what training uses to fit this classifier. An incremental classifier returns one of its own."""
        return Trainer(cls, settings)

    def scores_in_batches(self, features: Sequence[np.ndarray], progress: Progress = SILENT) -> np.ndarray:
        """Return `scores` for one or more sounds, on all cores, in bounded memory, and so that it can be cancelled."""
        batches = [features[first : first + _BATCH] for first in range(0, len(features), _BATCH)]
        return np.concatenate(list(parallel_map(self.scores, batches, progress)))


class EpochClassifier(Classifier):
    """A classifier that is trained in passes over the examples, and has an `epochs` setting."""

    @classmethod
    @abstractmethod
    def stages(
        cls, examples: Examples, settings: Any, epochs: Sequence[int], progress: Progress
    ) -> Iterator[Self]:
        """Train once, and yield the classifier as it stands after each of these numbers of epochs."""

    @classmethod
    def fit(cls, examples: Examples, settings: Any, progress: Progress) -> Self:
        return next(cls.stages(examples, settings, [settings.epochs], progress))


class Trainer:
    """Fits one kind of classifier, as often as asked, and says how the last fit does on held-out examples.

    This one starts from nothing each time. A subclass may keep its own state to make the next fit quicker.
    """

    _examples: Examples

    def __init__(self, classifier_type: type[Classifier], settings: Settings) -> None:
        self._classifier_type = classifier_type
        self._settings = settings

    def fit(self, examples: Examples, progress: Progress = SILENT) -> Classifier:
        """Return a classifier of just these examples."""
        self._examples = examples
        return self._classifier_type.fit(examples, self._settings, progress)

    def held_out_scores(self, wanted: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """Score the `wanted` examples of the last fit, each by a classifier that never saw its group.

        The result is shaped (wanted, classes). A row is NaN if no such classifier could be fitted.
        """
        examples = self._examples
        parts = assign_groups_to_parts(examples.labels, examples.groups, _HELD_OUT_PARTS, seed=0)
        scores = np.full((len(wanted), len(examples.classes)), np.nan)

        def score_part(part: int) -> None:
            is_in_part = parts[wanted] == part
            training = np.flatnonzero(parts != part)
            scores[is_in_part] = self._refit_and_score(training, wanted[is_in_part], progress.quiet())

        list(parallel_map(score_part, np.unique(parts[wanted]).tolist(), progress))
        return scores

    def _refit_and_score(self, training: np.ndarray, tested: np.ndarray, progress: Progress) -> np.ndarray:
        examples = self._examples
        scores = np.full((len(tested), len(examples.classes)), np.nan)
        training_examples, present = examples.subset(training)
        if len(present) < 2:
            return scores
        try:
            classifier = self._classifier_type.fit(training_examples, self._settings, progress)
        except EarmarkError:
            return scores  # a setting names a class that these examples lack
        found = classifier.scores_in_batches([examples.features[index] for index in tested.tolist()], progress)
        scores[:] = found.min(axis=1, keepdims=True)  # a class that was left out gets the lowest score
        scores[:, present] = found
        return scores
