"""Few weighted points that stand for many, so that K-means can afford many starts."""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from clustering.jit import kernel
from clustering.points.assignment import assign
from clustering.points.partition import read_only
from clustering.points.tiles import columns_of

PER_CLUSTER = 128
MIN_SIZE = 2048
GROWTH = 8  # from one sample to the next
GRID_BITS = 18  # of a cell's number, shared among the dimensions
MIN_CELLS_PER_CLUSTER = 32


class Sample(NamedTuple):
    points: np.ndarray
    weights: np.ndarray


def samples(points: np.ndarray, k: int, rng: np.random.Generator) -> list[Sample]:
    """One to three samples, smallest first."""
    smallest = max(PER_CLUSTER * k, MIN_SIZE)
    pool = _cells(points, k) or _uniform(points, smallest * GROWTH**2, rng)
    sizes = [size for size in (smallest, smallest * GROWTH) if 2 * size < len(pool.points)]
    if not sizes:
        return [pool]
    # Half of the draws favour badly served points, or a small, distant group would be missed.
    centres = pool.points[_draw(pool.weights, k, rng)]
    rough = assign(pool.points, centres, pool.weights)
    boost = 1 + rough.distances / np.float64(rough.error / rough.weights.sum() or 1)
    smaller = []
    for size in sizes:
        drawn, times = np.unique(_draw(pool.weights * boost, size, rng), return_counts=True)
        smaller.append(Sample(read_only(pool.points.take(drawn, axis=0)), times / boost[drawn]))
    return [*smaller, pool]


def _cells(points: np.ndarray, k: int) -> Sample | None:
    """The mean and count of the pixels in each cell of a grid, if that is fine enough for k.

    Unlike a random sample, this has no noise, which would hide the best of two close starts.
    """
    size, dimensions = points.shape
    bits = min(GRID_BITS // dimensions, 8)
    cells = 2 ** (bits * dimensions)
    if points.dtype != np.uint8 or dimensions > 3 or size < cells // 16:
        return None
    totals = np.zeros((cells, dimensions + 1), np.uint32)
    _add_to_cells(points, columns_of(points), bits, totals)
    used = np.flatnonzero(totals[:, -1] > 0)
    if bits < 8 and len(used) < MIN_CELLS_PER_CLUSTER * k:
        return None
    columns = totals.take(used, axis=0).T
    offsets, counts = columns[:-1], columns[-1]
    shifts = bits * np.arange(dimensions)[::-1, None]
    corners = (used >> shifts & 2**bits - 1) << (8 - bits)
    means = np.ascontiguousarray((corners + offsets / counts).T, np.float32)
    return Sample(read_only(means), counts.astype(np.float64))


@kernel
def _add_to_cells(points: np.ndarray, columns: Sized, bits: int, totals: np.ndarray) -> None:
    """Sum each cell's offsets from its corner, which fit in 32 bits, and count its points."""
    size, dimensions = len(points), len(columns)
    spare = 8 - bits
    for point in range(size):
        cell = 0
        for j in range(dimensions):
            cell = cell << bits | points[point, j] >> spare
        row = np.uint64(cell)  # no check for negatives
        for j in range(dimensions):
            totals[row, j] += points[point, j] & (1 << spare) - 1
        totals[row, dimensions] += 1


def _uniform(points: np.ndarray, size: int, rng: np.random.Generator) -> Sample:
    if len(points) > size:
        points = read_only(points.take(_spread(size, len(points), rng).astype(np.intp), axis=0))
    return Sample(points, np.ones(len(points)))


def _draw(odds: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    cumulative = np.cumsum(odds)
    return np.searchsorted(cumulative[:-1], _spread(count, cumulative[-1], rng))


def _spread(count: int, end: float, rng: np.random.Generator) -> np.ndarray:
    """A random number from each of `count` equal parts of [0, end)."""
    return (np.arange(count) + rng.random(count, np.float32)) * (end / count)
