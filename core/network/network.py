"""A network that gives some outputs for every frame of an image, from the frames around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.arrays import require_shape
from .layer import Layer, LayerShape

_FIRST_CHANNELS = 8
_SECOND_CHANNELS = 16
_WIDTH = 48  # channels, once the bands have been merged
_DILATIONS = (1, 2, 4, 8, 16)
_FIXED_LOOKAHEAD = 2  # frames; the first two layers read one frame ahead each

# A new network starts out close to its shortest path, which trains much faster.
_RESIDUAL_GAIN = 0.3
_OUTPUT_GAIN = 0.05


def layer_shapes(bands: int, channels: int, outputs: int, most_lookahead: int) -> list[LayerShape]:
    """Return the design: two layers over time and frequency, one that merges the bands, and dilated ones over time.

    A dilated layer reads both ways while `most_lookahead` frames allow that, and otherwise only backwards.
    """
    merged_bands = bands // 4
    shapes = [
        LayerShape((-1, 0, 1), bands=4, stride=2, inputs=channels, outputs=_FIRST_CHANNELS),
        LayerShape((-1, 0, 1), bands=4, stride=2, inputs=_FIRST_CHANNELS, outputs=_SECOND_CHANNELS),
        LayerShape((0,), bands=merged_bands, stride=merged_bands, inputs=_SECOND_CHANNELS, outputs=_WIDTH),
    ]
    spare_lookahead = most_lookahead - _FIXED_LOOKAHEAD
    for dilation in _DILATIONS:
        offsets = (-2 * dilation, -dilation, 0)
        if dilation <= spare_lookahead:
            offsets = (-dilation, 0, dilation)
            spare_lookahead -= dilation
        shapes.append(LayerShape(offsets, bands=1, stride=1, inputs=_WIDTH, outputs=_WIDTH, is_residual=True))
    shapes.append(LayerShape((0,), bands=1, stride=1, inputs=_WIDTH, outputs=outputs, is_rectified=False))
    return shapes


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[Layer]

    @classmethod
    def untrained(cls, shapes: Sequence[LayerShape], random: np.random.Generator) -> Self:
        """Return a network with random weights, scaled by He's rule."""
        layers = []
        for shape in shapes:
            spread = np.sqrt(2 / shape.patch_size)
            if shape.is_residual:
                spread *= _RESIDUAL_GAIN
            if not shape.is_rectified:
                spread *= _OUTPUT_GAIN
            weights = random.normal(0, spread, (shape.patch_size, shape.outputs))
            layers.append(Layer(shape, weights.astype(np.float32), np.zeros(shape.outputs, np.float32)))
        return cls(layers)

    def outputs(self, images: np.ndarray) -> np.ndarray:
        """From float32 (sequences, frames, bands, channels), return (sequences, frames, outputs)."""
        signal = np.ascontiguousarray(images)
        for layer in self.layers:
            signal, _ = layer.forward(signal)
        return signal[:, :, 0]

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        arrays = {}
        for number, layer in enumerate(self.layers):
            arrays[f"{prefix}.weights{number}"] = layer.weights
            arrays[f"{prefix}.biases{number}"] = layer.biases
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str, shapes: Sequence[LayerShape]) -> Self:
        layers = []
        for number, shape in enumerate(shapes):
            weights = arrays[f"{prefix}.weights{number}"].astype(np.float32)
            biases = arrays[f"{prefix}.biases{number}"].astype(np.float32)
            require_shape(weights, shape.patch_size, shape.outputs)
            require_shape(biases, shape.outputs)
            layers.append(Layer(shape, weights, biases))
        return cls(layers)
