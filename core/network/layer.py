"""One convolutional layer, forwards and backwards. Its patches are laid out as rows, so it is one matrix product.

Signals are float32, shaped (sequences, frames, bands, channels). Beyond their edges they count as zero.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit


class LayerShape(NamedTuple):
    offsets: tuple[int, ...]
    """The frames that it reads, counted from the frame that it writes."""
    bands: int
    """How many neighbouring bands it reads."""
    stride: int
    """It writes one band for every so many that it is given."""
    inputs: int
    outputs: int
    """The numbers of channels."""
    is_residual: bool = False
    """Whether its input is added to its output."""
    is_rectified: bool = True

    @property
    def patch_size(self) -> int:
        return len(self.offsets) * self.bands * self.inputs


class Trace(NamedTuple):
    """What the backward pass needs from the forward one."""

    input_shape: tuple[int, ...]
    patches: np.ndarray
    activations: np.ndarray


@dataclass(frozen=True, eq=False)
class Layer:
    shape: LayerShape
    weights: np.ndarray
    """Shaped (patch size, outputs)."""
    biases: np.ndarray
    """Shaped (outputs,)."""

    def forward(self, signal: np.ndarray) -> tuple[np.ndarray, Trace]:
        shape = self.shape
        sequences, frames, bands, _ = signal.shape
        patches = np.zeros((sequences, frames, bands // shape.stride, shape.patch_size), np.float32)
        self._copy_patches(signal, patches, backwards=False)
        patches = patches.reshape(-1, shape.patch_size)
        activations = patches @ self.weights
        activations += self.biases
        if shape.is_rectified:
            np.maximum(activations, 0, out=activations)
        output = activations.reshape(sequences, frames, -1, shape.outputs)
        if shape.is_residual:
            output = output + signal
        return output, Trace(signal.shape, patches, activations)

    def parameter_gradients(self, trace: Trace, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From the loss's gradient at the output, return those at the weights, the biases and the weighted sums."""
        at_sums = gradient.reshape(trace.activations.shape)
        if self.shape.is_rectified:
            at_sums = at_sums * (trace.activations > 0)
        at_weights = trace.patches.T @ at_sums
        at_biases = np.ones(len(at_sums), np.float32) @ at_sums  # far quicker than sum() over a few columns
        return at_weights, at_biases, at_sums

    def input_gradient(self, trace: Trace, gradient: np.ndarray, at_sums: np.ndarray) -> np.ndarray:
        """Return the loss's gradient at the input, from those at the output and at the weighted sums."""
        sequences, frames, _, _ = trace.input_shape
        at_patches = (at_sums @ self.weights.T).reshape(sequences, frames, -1, self.shape.patch_size)
        at_input = gradient.copy() if self.shape.is_residual else np.zeros(trace.input_shape, np.float32)
        self._copy_patches(at_input, at_patches, backwards=True)
        return at_input

    def _copy_patches(self, signal: np.ndarray, patches: np.ndarray, backwards: bool) -> None:
        shape = self.shape
        rows = signal.reshape(*signal.shape[:2], -1)
        overhang = (shape.bands - shape.stride) // 2 * shape.inputs
        _copy_patches(rows, patches, np.array(shape.offsets), shape.stride * shape.inputs, overhang, backwards)


@njit(nogil=True, cache=True, fastmath=True)
def _copy_patches(
    rows: np.ndarray, patches: np.ndarray, offsets: np.ndarray, step: int, overhang: int, backwards: bool
) -> None:
    """Copy each patch of a signal into a row of its own; or, `backwards`, add those rows back into the signal.

    rows: (sequences, frames, bands · channels), the signal.
    patches: (sequences, frames, places, offsets · values in one frame of a patch).
    step: the values from one place's patch to the next.
    overhang: the values by which the first place's patch starts before the first band.
    """
    sequences, frames, row_size = rows.shape
    size = patches.shape[3] // len(offsets)
    for sequence in range(sequences):
        for frame in range(frames):
            for tap in range(len(offsets)):
                read_frame = frame + offsets[tap]
                if read_frame < 0 or read_frame >= frames:
                    continue
                for place in range(patches.shape[2]):
                    start = place * step - overhang
                    first = max(-start, 0)
                    stop = min(size, row_size - start)
                    values = rows[sequence, read_frame, start + first : start + stop]
                    patch = patches[sequence, frame, place, tap * size + first : tap * size + stop]
                    if backwards:
                        for index in range(stop - first):
                            values[index] += patch[index]
                    else:
                        for index in range(stop - first):
                            patch[index] = values[index]
