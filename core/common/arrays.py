"""Small tools for arrays: preparing them for a numba kernel, checking their shape, and thinning them."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from .errors import EarmarkError

S = TypeVar("S", bound=Sequence | np.ndarray)


def kernel_input(array: np.ndarray, dtype: type) -> np.ndarray:
    """numba compiles anew for each layout and for read-only arrays; this leaves it one kind."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def require_shape(array: np.ndarray, *shape: int | None) -> None:
    """Kernels check no bounds, so arrays from a file are checked first. None is any size but zero."""
    fits = array.ndim == len(shape) and all(
        size == wanted if wanted is not None else size > 0 for size, wanted in zip(array.shape, shape, strict=True)
    )
    if not fits:
        raise EarmarkError(f"an array has the shape {array.shape} where {shape} is needed")


def thinned(items: S, most: int) -> S:
    """Return every n-th item of a list or array, with n as small as leaves at most `most` items."""
    step = max(math.ceil(len(items) / most), 1)
    return items[::step]  # pyright: ignore[reportReturnType]
