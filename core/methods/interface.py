"""What every method offers. Forms, `--set`, evaluation, saving and the contract tests follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ..audio.clip import Clip
from ..common.progress import Progress
from ..common.settings import Settings
from ..dataset.survey import Survey

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True, eq=False)
class Examples:
    """The features of some training tokens."""

    features: Sequence[np.ndarray]
    labels: np.ndarray
    """Indices into `classes`. Every class has at least one example."""
    groups: np.ndarray
    classes: tuple[str, ...]
    copies: Sequence[np.ndarray] = ()
    """For a robust method, each example's features under other conditions, a row each."""
    keys: Sequence[str] = ()
    """What each example is, so that a method can tell which it has seen before."""
    memo: Any = None
    """What the method kept from an earlier fit with the same front end. It may be used up."""

    def of_class(self, label: int) -> list[np.ndarray]:
        return [self.features[index] for index in np.flatnonzero(self.labels == label).tolist()]

    def subset(self, chosen: np.ndarray) -> tuple["Examples", np.ndarray]:
        """The chosen examples, and the indices here of the classes that they have."""
        present, labels = np.unique(self.labels[chosen], return_inverse=True)
        features, copies = ([some[index] for index in chosen if some] for some in (self.features, self.copies))
        return Examples(
            features, labels, self.groups[chosen], tuple(self.classes[c] for c in present), copies
        ), present


class Classifier(Protocol):
    """What was learnt. It never changes, so threads may share it."""

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Shaped (tokens, classes); greater is likelier, and all are low for a sound unlike any class."""
        ...

    def arrays(self) -> dict[str, np.ndarray]: ...


class Fit(NamedTuple):
    classifier: Classifier
    held_out: Callable[[], np.ndarray] | None = None
    """Each example's scores had its group been left out, if the method knows them without a refit."""
    memo: Any = None


class Method(ABC, Generic[S]):
    """A front end, a classifier and their settings."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    settings_type: ClassVar[type[Any]]
    revision: ClassVar[int] = 1
    """Raise it whenever `features` changes, so that cached ones are not used."""
    robust: ClassVar[bool] = False
    """Whether it trains on noisy, reverberant and recut copies too. Its features must then have one length."""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init__(self, settings: S | None = None) -> None:
        self.settings: S = self.settings_type() if settings is None else settings

    @property
    def rate(self) -> int:
        """The rate at which it listens, once adapted."""
        return dict(self.settings)["rate"]

    def adapted(self, survey: Survey) -> Self:
        """This method with whatever it takes from the training tokens settled."""
        return self

    def front_end(self) -> str:
        """Equal for any two methods whose `features` are the same."""
        return f"{self.name} {self.revision} {self.settings.model_dump_json()}"

    @abstractmethod
    def features(self, clip: Clip) -> np.ndarray:
        """A pure function of the clip and the front-end settings."""

    @abstractmethod
    def fit(self, examples: Examples, progress: Progress) -> Fit: ...

    @abstractmethod
    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> Classifier:
        """The inverse of `Classifier.arrays`."""
