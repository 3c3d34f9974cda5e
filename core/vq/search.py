"""The inner loops of vector quantisation.

Every measure ranks codewords by a dot product plus a constant, so one search serves them all.
"""

import numpy as np
from numba import njit

from ..common.arrays import kernel_input, require_shape

_TILE = 256  # vectors searched side by side, so that the inner loops run on vector registers
_CHUNK = 5  # terms of the dot product taken in one sweep: all of them at order 4


def nearest(vectors: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each vector v, the first c that makes weights[c] · v + offsets[c] least, and that cost."""
    require_shape(weights, len(offsets), vectors.shape[1])
    padded = np.zeros((len(weights), -(-weights.shape[1] // _CHUNK) * _CHUNK))
    padded[:, : weights.shape[1]] = weights
    indices, costs = np.empty(len(vectors), np.int64), np.empty(len(vectors))
    _nearest(kernel_input(vectors, np.float64), padded, kernel_input(offsets, np.float64), indices, costs)
    return indices, costs


def cell_sums(vectors: np.ndarray, indices: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The sum of each cell's vectors, and their number. `indices` come from `nearest`."""
    sums, counts = np.zeros((cells, vectors.shape[1])), np.zeros(cells, np.int64)
    _cell_sums(kernel_input(vectors, np.float64), indices, sums, counts)
    return sums, counts


@njit(nogil=True, cache=True, fastmath={"contract"})
def _nearest(
    vectors: np.ndarray, weights: np.ndarray, offsets: np.ndarray, indices: np.ndarray, costs: np.ndarray
) -> None:
    last = weights.shape[1] - _CHUNK
    tile, partial = np.zeros((weights.shape[1], _TILE)), np.zeros(_TILE)
    least, best = np.empty(_TILE), np.empty(_TILE, np.int64)
    for first in range(0, len(vectors), _TILE):
        count = min(_TILE, len(vectors) - first)
        for v in range(count):
            for d in range(vectors.shape[1]):
                tile[d, v] = vectors[first + v, d]
        least[:], best[:] = np.inf, 0
        for c in range(len(weights)):
            for d in range(0, last + 1, _CHUNK):
                w0, w1, w2 = weights[c, d], weights[c, d + 1], weights[c, d + 2]
                w3, w4, offset = weights[c, d + 3], weights[c, d + 4], offsets[c]
                for v in range(_TILE):
                    cost = (partial[v] if d else offset) + w0 * tile[d, v] + w1 * tile[d + 1, v]
                    cost = cost + w2 * tile[d + 2, v] + w3 * tile[d + 3, v] + w4 * tile[d + 4, v]
                    if d < last:
                        partial[v] = cost
                    else:
                        closer = cost < least[v]
                        best[v] = c if closer else best[v]
                        least[v] = cost if closer else least[v]
        for v in range(count):
            indices[first + v], costs[first + v] = best[v], least[v]


@njit(nogil=True, cache=True)
def _cell_sums(vectors: np.ndarray, indices: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None:
    for v in range(len(vectors)):
        counts[indices[v]] += 1
        for d in range(vectors.shape[1]):
            sums[indices[v], d] += vectors[v, d]
