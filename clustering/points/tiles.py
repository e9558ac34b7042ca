"""Squared distances from one centre to many points, in vector instructions.

A tile holds a point in each column. Its rows are padded with zeros to a multiple of four, so that
one loop serves 3 dimensions and 100. Differences are taken directly: the usual matrix product
cannot tell near points apart.
"""

from collections.abc import Sized

import numpy as np

from clustering.jit import kernel

STEP = 4


def padded(centres: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The centres with as many columns as a tile has rows."""
    count, dimensions = centres.shape
    wide = np.zeros((count, tile_height(dimensions)), dtype)
    wide[:, :dimensions] = centres
    return wide


def tile_height(dimensions: int) -> int:
    return dimensions + -dimensions % STEP


def columns_of(points: np.ndarray) -> Sized:
    """Something as long as a point, for a kernel to take the number of dimensions from.

    numba knows the length of a tuple when it compiles, and so unrolls the loops over a colour.
    """
    dimensions = points.shape[1]
    return (0,) * dimensions if dimensions <= STEP else np.empty(dimensions)


@kernel
def squared_distances(tile: np.ndarray, centres: np.ndarray, row: int, out: np.ndarray) -> None:
    """out[i] = |tile[:, i] - centres[row]|^2"""
    for step in range(len(tile) // STEP):
        j = step * STEP
        a, b, c, d = centres[row, j], centres[row, j + 1], centres[row, j + 2], centres[row, j + 3]
        for i in range(len(out)):
            p, q, r, s = tile[j, i] - a, tile[j + 1, i] - b, tile[j + 2, i] - c, tile[j + 3, i] - d
            total = (p * p + q * q) + (r * r + s * s)
            out[i] = out[i] + total if step else total
