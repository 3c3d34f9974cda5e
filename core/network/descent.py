"""Training a network by gradient descent: Muon for the hidden weights, and Adam for the rest.

Muon (Jordan and others, 2024) steps along the nearest orthogonal matrix to the momentum, so that every direction of a
layer learns at one pace. That matters when there is time for only a few hundred steps.
"""

from collections.abc import Callable

import numpy as np

from .network import Network

_MUON_RATE = 0.035
_ADAM_RATE = 0.005
_WEIGHT_DECAY = 0.02  # at each step of full pace
_MOMENTUM = 0.9
_SQUARES_MOMENTUM = 0.99
_TINY = 1e-9

_WARM_UP_STEPS = 10
_COOLING_SHARE = 0.5  # over this last share of the steps, the pace falls to zero

# Muon's published quintic Newton-Schulz iteration. It brings singular values near to 1, and not exactly to it.
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEPS = 4

LossGradient = Callable[[np.ndarray], np.ndarray]
"""From a network's outputs to the gradient of the loss at those outputs."""


def gradients(
    network: Network, images: np.ndarray, loss_gradient: LossGradient
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the loss's gradient at each layer's weights and biases, by back-propagation."""
    signal = images
    traces = []
    for layer in network.layers:
        signal, trace = layer.forward(signal)
        traces.append(trace)
    gradient = loss_gradient(signal[:, :, 0])

    of_each_layer = []
    for layer, trace in zip(reversed(network.layers), reversed(traces), strict=True):
        at_weights, at_biases, at_sums = layer.parameter_gradients(trace, gradient)
        of_each_layer.append((at_weights, at_biases))
        if layer is not network.layers[0]:
            gradient = layer.input_gradient(trace, gradient, at_sums)
    return of_each_layer[::-1]


class Descent:
    """Changes a network's weights in place, over a number of steps that is known from the start."""

    def __init__(self, network: Network, steps: int) -> None:
        self._network = network
        self._steps = steps
        self._steps_done = 0
        *hidden, last = network.layers
        self._weight_rules = [*(_Muon(layer.weights) for layer in hidden), _Adam(last.weights)]
        self._bias_rules = [_Adam(layer.biases) for layer in network.layers]

    def step(self, images: np.ndarray, loss_gradient: LossGradient) -> None:
        """Learn from one batch of images."""
        warming = (self._steps_done + 1) / _WARM_UP_STEPS
        cooling = (1 - self._steps_done / self._steps) / _COOLING_SHARE
        pace = min(warming, cooling, 1.0)
        for number, (at_weights, at_biases) in enumerate(gradients(self._network, images, loss_gradient)):
            self._weight_rules[number].step(at_weights, pace)
            self._bias_rules[number].step(at_biases, pace)
        self._steps_done += 1


class _Muon:
    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights
        self._momentum = np.zeros_like(weights)

    def step(self, gradient: np.ndarray, pace: float) -> None:
        self._momentum *= _MOMENTUM
        self._momentum += gradient
        nesterov = gradient + _MOMENTUM * self._momentum
        self._weights *= 1 - pace * _WEIGHT_DECAY
        self._weights -= pace * _MUON_RATE * orthogonalised(nesterov)


class _Adam:
    def __init__(self, values: np.ndarray) -> None:
        self._values = values
        self._mean = np.zeros_like(values)
        self._mean_square = np.zeros_like(values)
        self._steps = 0

    def step(self, gradient: np.ndarray, pace: float) -> None:
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._mean_square += (1 - _SQUARES_MOMENTUM) * (gradient**2 - self._mean_square)
        bias_correction = (1 - _SQUARES_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._values -= pace * _ADAM_RATE * bias_correction * self._mean / (np.sqrt(self._mean_square) + _TINY)


def orthogonalised(matrix: np.ndarray) -> np.ndarray:
    """Return a tall matrix with the same singular vectors, and with singular values near to 1."""
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (float(np.linalg.norm(matrix)) + _TINY)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix.T @ matrix
        matrix = linear * matrix + matrix @ (cubic * gram + quintic * gram @ gram)
    return matrix
