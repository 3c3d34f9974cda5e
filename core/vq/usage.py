"""Statistics for each token of how well, and how evenly, a codebook served it.

The tokens' frames are laid end to end, and `starts`, shaped (tokens,), gives each token's first frame.
"""

import numpy as np

_TINY = 1e-300  # makes 0 · log 0 come out as 0


def means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the mean of `values` over each token's frames, or 0 if that is greater, shaped (tokens,)."""
    lengths = np.diff(starts, append=len(values))
    return np.maximum(np.add.reduceat(values, starts) / lengths, 0)


def entropies(indices: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the entropy in bits of each token's codeword indices, shaped (tokens,)."""
    tokens = len(starts)
    codewords = indices.max() + 1
    lengths = np.diff(starts, append=len(indices))
    token_of_frame = np.repeat(np.arange(tokens), lengths)
    counts = np.bincount(token_of_frame * codewords + indices, minlength=tokens * codewords)
    shares = counts.reshape(tokens, codewords) / lengths[:, None]
    # scipy.stats.entropy does this, but takes about a second to import.
    return -(shares * np.log2(np.maximum(shares, _TINY))).sum(axis=1)
