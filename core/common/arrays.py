"""Arrays on their way into a numba kernel."""

import numpy as np

from .errors import EarmarkError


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
