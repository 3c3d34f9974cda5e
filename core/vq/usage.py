"""How well, and how evenly, a codebook served each of several tokens laid end to end."""

import numpy as np


def means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The mean over each token's frames."""
    return np.maximum(np.add.reduceat(values, starts) / np.diff(starts, append=len(values)), 0)


def entropies(indices: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The entropy of each token's indices, in bits."""
    lengths, size = np.diff(starts, append=len(indices)), indices.max() + 1
    cells = np.repeat(np.arange(len(starts)) * size, lengths) + indices
    shares = np.bincount(cells, minlength=len(starts) * size).reshape(-1, size) / lengths[:, None]
    return -(shares * np.log2(np.maximum(shares, 1e-300))).sum(axis=1)
