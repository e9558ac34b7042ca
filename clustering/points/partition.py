"""What both algorithms take and return."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustering.errors import InputError


class Partition(NamedTuple):
    centroids: np.ndarray  # (k, dimensions) float64; fewer rows if fewer points are distinct
    labels: np.ndarray  # (n,) int32: each point's row of `centroids`


def as_points(points: ArrayLike) -> np.ndarray:
    """A checked (n, dimensions) array of uint8, float32 or float64, copied only if need be."""
    array = np.asarray(points)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(
            f"points must be rows of numbers, at least one; got {array.dtype}, shape {array.shape}"
        )
    kept = array.dtype in (np.uint8, np.float32)
    array = np.ascontiguousarray(array, array.dtype if kept else np.float64)
    if array.dtype != np.uint8:
        limit = np.sqrt(np.finfo(array.dtype).max / array.size) / 2
        if not -limit < array.min() <= array.max() < limit:
            raise InputError("points hold NaN, infinity or numbers too large to square")
    return read_only(array)


def read_only(array: np.ndarray) -> np.ndarray:
    """numba compiles a kernel again for writable arrays, so kernels get points only this way."""
    view = array.view()
    view.flags.writeable = False
    return view


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}")
