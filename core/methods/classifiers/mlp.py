"""A multi-layer perceptron with one hidden layer, trained by back-propagation."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax

from ...common.arrays import require_shape
from ...common.progress import Progress
from ...common.settings import Settings, setting
from .base import EpochClassifier, Examples
from .projection import Projection

_LEARNING_RATE = 0.003
_MINIBATCH = 200  # scikit-learn's default
_UPDATES_BETWEEN_PAUSES = 50  # training pauses this often, so that it can report and be cancelled
_DISTANCE_PENALTY = 4  # what every score loses for each factor e in the squared distance from the mean example


class MlpSettings(Settings):
    hidden: int = setting(64, "Hidden units", "The size of the hidden layer.", 2, 1_024)
    epochs: int = setting(150, "Epochs", "Passes through the training tokens.", 1, 5_000)
    penalty: float = setting(1.0, "Weight decay", "Higher keeps the network simpler.", 0, 50, advanced=True)


@dataclass(frozen=True, eq=False)
class Mlp(EpochClassifier):
    """scikit-learn trains it. Only its weights are kept, so classifying needs nothing but numpy."""

    needs = "vector"
    settings_type = MlpSettings

    projection: Projection
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    @classmethod
    def stages(
        cls, examples: Examples, settings: MlpSettings, epochs: Sequence[int], progress: Progress
    ) -> Iterator[Self]:
        projection = Projection.fit(examples)
        points = projection.project(examples.features)
        network = _new_network(settings)
        epochs_done = 0
        for pause in progress.each(_pauses(epochs, len(points))):
            network.set_params(max_iter=pause - epochs_done)
            network.fit(points, examples.labels)
            epochs_done = pause
            if epochs_done in epochs:
                yield cls._from_network(projection, network)

    @classmethod
    def _from_network(cls, projection: Projection, network: Any) -> Self:
        hidden, output = network.coefs_
        hidden_bias, output_bias = network.intercepts_
        if len(network.classes_) == 2:
            # Two classes share one logistic output, which becomes two opposite softmax outputs.
            halves = np.array([-0.5, 0.5])
            output = output * halves
            output_bias = output_bias * halves
        return cls(projection, hidden.copy(), hidden_bias.copy(), output.copy(), output_bias.copy())

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Return log probabilities, lowered far from the examples, where a network is surest and least right."""
        points = self.projection.project(features)
        activations = np.maximum(points @ self.hidden + self.hidden_bias, 0)
        logits = activations @ self.output + self.output_bias
        penalties = _DISTANCE_PENALTY * np.log1p((points**2).mean(axis=1, keepdims=True))
        return log_softmax(logits, axis=1) - penalties

    def arrays(self) -> dict[str, np.ndarray]:
        layers = {
            "hidden": self.hidden,
            "hidden_bias": self.hidden_bias,
            "output": self.output,
            "output_bias": self.output_bias,
        }
        return self.projection.arrays() | layers

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: MlpSettings, classes: int) -> Self:
        projection = Projection.from_arrays(arrays)
        require_shape(arrays["hidden"], projection.dimensions, settings.hidden)
        require_shape(arrays["hidden_bias"], settings.hidden)
        require_shape(arrays["output"], settings.hidden, classes)
        require_shape(arrays["output_bias"], classes)
        return cls(projection, arrays["hidden"], arrays["hidden_bias"], arrays["output"], arrays["output_bias"])


def _new_network(settings: MlpSettings) -> Any:
    # scikit-learn takes a second to import, and only training needs it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    # The epochs are meant to run out. A temporary filter would not be safe with several threads.
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.neural_network")
    return MLPClassifier(
        (settings.hidden,),
        alpha=settings.penalty,
        learning_rate_init=_LEARNING_RATE,
        warm_start=True,
        n_iter_no_change=10**6,  # never stop early
        random_state=np.random.RandomState(0),
    )


def _pauses(epochs: Sequence[int], example_count: int) -> list[int]:
    """Return the epochs after which training pauses: those asked for, and regular ones in between."""
    updates_an_epoch = math.ceil(example_count / _MINIBATCH)
    step = max(_UPDATES_BETWEEN_PAUSES // updates_an_epoch, 1)
    regular = range(step, max(epochs), step)
    return sorted({*epochs, *regular})
