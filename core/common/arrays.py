"""Small tools for arrays: preparing them for a numba kernel, checking their shape, and thinning them."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from .errors import EarmarkError

S = TypeVar("S", bound=Sequence | np.ndarray)


def kernel_input(array: np.ndarray, dtype: type) -> np.ndarray:
    """Return the array as C-contiguous, read-only and of `dtype`, copying it only if necessary.

    numba compiles a kernel again for each memory layout, and for read-only arrays. Passing every input through this
    function means that it compiles only once.
    """
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def require_shape(array: np.ndarray, *shape: int | None) -> None:
    """Raise `EarmarkError` unless the array has this shape, in which None stands for any size but zero.

    numba kernels do not check bounds, so arrays that come from a file must pass this check first.
    """
    if not _has_shape(array, shape):
        raise EarmarkError(f"an array has the shape {array.shape} where {shape} is needed")


def _has_shape(array: np.ndarray, shape: tuple[int | None, ...]) -> bool:
    if array.ndim != len(shape):
        return False
    for size, wanted in zip(array.shape, shape, strict=True):
        fits = size > 0 if wanted is None else size == wanted
        if not fits:
            return False
    return True


def thinned(items: S, most: int) -> S:
    """Return every n-th item of a list or array, with n as small as leaves at most `most` items."""
    step = max(math.ceil(len(items) / most), 1)
    return items[::step]  # pyright: ignore[reportReturnType]
