"""A multi-layer perceptron with one hidden layer, trained by back-propagation."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..common.arrays import require_shape
from ..common.progress import Progress
from ..common.settings import setting
from .interface import Examples, Fit
from .vector_method import Space, VectorMethod, VectorSettings

_STEPS = 50  # updates between looks at the progress handle
_BATCH = 200
_LAYERS = "hidden", "hidden_bias", "output", "output_bias"


class MlpSettings(VectorSettings):
    hidden: int = setting(64, "Hidden units", "The size of the hidden layer.", 2, 1_024)
    epochs: int = setting(150, "Epochs", "Passes through the training tokens.", 1, 5_000)
    penalty: float = setting(1.0, "Weight decay", "Higher keeps the network simpler.", 0, 50, advanced=True)


@dataclass(frozen=True, eq=False)
class Perceptron:
    space: Space
    layers: Sequence[np.ndarray]

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Log probabilities, less a cost for lying far from all training sounds, where a network is surest."""
        points, (hidden, hidden_bias, output, output_bias) = self.space(features), self.layers
        logits = np.maximum(points @ hidden + hidden_bias, 0) @ output + output_bias
        strangeness = 4 * np.log1p((points**2).mean(axis=1, keepdims=True))
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True) - strangeness

    def arrays(self) -> dict[str, np.ndarray]:
        return self.space.arrays() | dict(zip(_LAYERS, self.layers, strict=True))


class Mlp(VectorMethod[MlpSettings]):
    name = "mlp"
    title = "Multi-layer perceptron"
    summary = "Cowling and Sitte's neural network, trained by back-propagation with Adam and weight decay."
    settings_type = MlpSettings
    presets = {"paper": {"front_end": "fft", "epochs": 450, "penalty": 0.1}}

    def stages(self, examples: Examples, epochs: Sequence[int], progress: Progress) -> Iterator[Perceptron]:
        """The classifier after each of these numbers of epochs, from one run."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        warnings.filterwarnings("ignore", category=ConvergenceWarning)  # the epochs are meant to run out
        (space, points), settings, done = self.space(examples), self.settings, 0
        network = MLPClassifier(
            (settings.hidden,),
            alpha=settings.penalty,
            learning_rate_init=0.003,
            warm_start=True,
            n_iter_no_change=10**6,
            random_state=np.random.RandomState(0),
        )
        for stop in progress.each(
            sorted({*epochs, *range(0, max(epochs), max(_STEPS // -(-len(points) // _BATCH), 1))} - {0})
        ):
            network.set_params(max_iter=stop - done).fit(points, examples.labels)
            if (done := stop) in epochs:
                (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
                both = np.array([-0.5, 0.5]) if len(examples.classes) == 2 else 1.0  # two classes share one output
                yield Perceptron(space, [hidden.copy(), hidden_bias.copy(), output * both, output_bias * both])

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        return Fit(next(self.stages(examples, [self.settings.epochs], progress)))

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> Perceptron:
        space, units = Space.from_arrays(arrays), self.settings.hidden
        for name, shape in zip(
            _LAYERS, [(space.axes.shape[1], units), (units,), (units, classes), (classes,)], strict=True
        ):
            require_shape(arrays[name], *shape)
        return Perceptron(space, [arrays[name] for name in _LAYERS])
