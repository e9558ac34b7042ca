"""Giving each point to its nearest centroid: the pass over the data that K-means repeats."""

from collections.abc import Sized
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from clustering.jit import kernel
from clustering.points.tiles import columns_of, padded, squared_distances

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
TILE_WIDTH = 256
BLOCK_WORK = 2**23  # coordinates compared: enough to be worth a thread
MAX_BLOCKS = 32
UNWEIGHTED = np.empty(0)


class Assignment(NamedTuple):
    labels: np.ndarray
    distances: np.ndarray  # squared
    sums: np.ndarray  # of each cluster's weighted points
    weights: np.ndarray  # of each cluster
    error: float  # the weighted sum of `distances`


def precision(points: np.ndarray) -> np.dtype:
    return np.promote_types(points.dtype, np.float32)


def assign(
    points: np.ndarray, centroids: np.ndarray, weights: np.ndarray = UNWEIGHTED
) -> Assignment:
    """Assign points from `as_points`. Ties go to the first centroid.

    Large inputs use NUMBA_NUM_THREADS threads; the result does not depend on their number.
    """
    size, k = len(points), len(centroids)
    centres = padded(centroids, precision(points))
    labels, distances = np.empty(size, np.int32), np.empty(size, centres.dtype)
    blocks = min(1 + size * centres.size // BLOCK_WORK, MAX_BLOCKS)
    totals = np.zeros((blocks, k, points.shape[1] + 2))

    def run(block: int) -> None:
        rows = slice(size * block // blocks, size * (block + 1) // blocks)
        found = labels[rows], distances[rows], totals[block]
        _assign(points[rows], columns_of(points), weights[rows], centres, *found)

    if blocks == 1:
        run(0)
    else:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(run, range(blocks)))
    total = totals.sum(axis=0) if blocks > 1 else totals[0]
    return Assignment(labels, distances, total[:, :-2], total[:, -2], float(total[:, -1].sum()))


@kernel
def _assign(
    points: np.ndarray,
    columns: Sized,
    weights: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    distances: np.ndarray,
    totals: np.ndarray,
) -> None:
    size, dimensions = len(points), len(columns)
    tile = np.zeros((centres.shape[1], TILE_WIDTH), centres.dtype)
    trial, least = np.empty(TILE_WIDTH, centres.dtype), np.empty(TILE_WIDTH, centres.dtype)
    nearest = np.empty(TILE_WIDTH, np.int32)
    for start in range(0, size, TILE_WIDTH):
        rows = points[start : start + TILE_WIDTH]
        flat = rows.reshape(-1)
        for i in range(len(rows)):
            for j in range(dimensions):
                tile[j, i] = flat[np.uint64(i * dimensions + j)]
        for i in range(TILE_WIDTH):
            least[i], nearest[i] = np.inf, 0
        for centre in range(len(centres)):
            squared_distances(tile, centres, centre, trial)
            for i in range(TILE_WIDTH):
                nearest[i] = centre if trial[i] < least[i] else nearest[i]
                least[i] = min(least[i], trial[i])
        for i in range(len(rows)):
            point, label = np.uint64(start + i), np.uint64(nearest[i])  # no check for negatives
            weight = weights[point] if len(weights) else 1.0
            labels[point], distances[point] = nearest[i], least[i]
            for j in range(dimensions):
                totals[label, j] += weight * tile[j, i]
            totals[label, dimensions] += weight
            totals[label, dimensions + 1] += weight * least[i]
