"""The inner loops of vector quantisation.

Every measure ranks codewords by a dot product plus a constant, so one search serves them all.
"""

import math

import numpy as np
from numba import njit

from ..common.arrays import kernel_input, require_shape

_TILE = 256  # vectors searched side by side, so that the inner loops run on vector registers
_TERMS_PER_SWEEP = 5  # of the dot product, which is all of them at order 4; `_nearest` has one weight for each


def nearest(vectors: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each vector v, the first codeword c with the least weights[c] · v + offsets[c], and that cost.

    `vectors` is shaped (vectors, dimensions), `weights` (codewords, dimensions), `offsets` (codewords,), and both
    results (vectors,).
    """
    require_shape(weights, len(offsets), vectors.shape[1])
    codewords, dimensions = weights.shape
    sweeps = math.ceil(dimensions / _TERMS_PER_SWEEP)
    padded = np.zeros((codewords, sweeps * _TERMS_PER_SWEEP))
    padded[:, :dimensions] = weights
    indices = np.empty(len(vectors), np.int64)
    costs = np.empty(len(vectors))
    _nearest(kernel_input(vectors, np.float64), padded, kernel_input(offsets, np.float64), indices, costs)
    return indices, costs


def cell_sums(vectors: np.ndarray, indices: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sum of each cell's vectors, shaped (cells, dimensions), and their number, shaped (cells,).

    `indices` gives each vector's cell, as `nearest` does.
    """
    sums = np.zeros((cells, vectors.shape[1]))
    counts = np.zeros(cells, np.int64)
    _cell_sums(kernel_input(vectors, np.float64), indices, sums, counts)
    return sums, counts


@njit(nogil=True, cache=True, fastmath={"contract"})
def _nearest(
    vectors: np.ndarray, weights: np.ndarray, offsets: np.ndarray, indices: np.ndarray, costs: np.ndarray
) -> None:
    """Search the whole codebook for the least weights[c] · v + offsets[c]. A tie goes to the lower index.

    vectors: (vectors, dimensions).
    weights: (codewords, dimensions padded with zeros to a multiple of _TERMS_PER_SWEEP).
    offsets: (codewords,).
    indices, costs: (vectors,), written with the best codeword and its cost.
    """
    last_sweep = weights.shape[1] - _TERMS_PER_SWEEP
    tile = np.zeros((weights.shape[1], _TILE))  # one vector in each column
    partial_costs = np.zeros(_TILE)
    least_costs = np.empty(_TILE)
    best = np.empty(_TILE, np.int64)
    for first in range(0, len(vectors), _TILE):
        count = min(_TILE, len(vectors) - first)
        for column in range(count):
            for term in range(vectors.shape[1]):
                tile[term, column] = vectors[first + column, term]
        least_costs[:] = np.inf
        best[:] = 0
        for codeword in range(len(weights)):
            for term in range(0, last_sweep + 1, _TERMS_PER_SWEEP):
                weight0 = weights[codeword, term]
                weight1 = weights[codeword, term + 1]
                weight2 = weights[codeword, term + 2]
                weight3 = weights[codeword, term + 3]
                weight4 = weights[codeword, term + 4]
                offset = offsets[codeword]
                for column in range(_TILE):
                    cost = partial_costs[column] if term > 0 else offset
                    cost += weight0 * tile[term, column]
                    cost += weight1 * tile[term + 1, column]
                    cost += weight2 * tile[term + 2, column]
                    cost += weight3 * tile[term + 3, column]
                    cost += weight4 * tile[term + 4, column]
                    if term < last_sweep:
                        partial_costs[column] = cost
                    else:
                        # Both are always stored, so that the loop has no branch on the data.
                        closer = cost < least_costs[column]
                        best[column] = codeword if closer else best[column]
                        least_costs[column] = cost if closer else least_costs[column]
        for column in range(count):
            indices[first + column] = best[column]
            costs[first + column] = least_costs[column]


@njit(nogil=True, cache=True)
def _cell_sums(vectors: np.ndarray, indices: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None:
    """Add each vector to its cell's sum, and count it.

    vectors: (vectors, dimensions).
    indices: (vectors,), each less than the number of cells.
    sums: (cells, dimensions), added to.
    counts: (cells,), added to.
    """
    for row in range(len(vectors)):
        cell = indices[row]
        counts[cell] += 1
        for dimension in range(vectors.shape[1]):
            sums[cell, dimension] += vectors[row, dimension]
