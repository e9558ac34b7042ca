"""Where the centroids of K-means begin."""

import numpy as np

from clustering.jit import kernel
from clustering.points.assignment import TILE_WIDTH, precision
from clustering.points.tiles import padded, squared_distances


def normal(points: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """mean + r * std in each dimension, with r standard normal."""
    mean = np.average(points, axis=0, weights=weights)
    std = np.sqrt(np.average((points - mean) ** 2, axis=0, weights=weights))
    return mean + rng.standard_normal((k, len(mean))) * std


def plus_plus(
    points: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++: of a few points drawn by squared distance, add the one that helps most."""
    centres = padded(points, precision(points))
    tiles, tile_weights = _in_tiles(centres), _in_tiles(weights[:, None])[:, 0]
    draws = rng.random((k, 2 + int(np.log(k))))
    draws[0] = draws[0, 0]  # the best of several first points would always be a central one
    chosen = np.empty(k, np.int64)
    _choose(centres, tiles, np.ascontiguousarray(tile_weights, centres.dtype), draws, chosen)
    return points[chosen].astype(np.float64)


def _in_tiles(rows: np.ndarray) -> np.ndarray:
    whole = np.zeros((len(rows) + -len(rows) % TILE_WIDTH, rows.shape[1]), rows.dtype)
    whole[: len(rows)] = rows
    return whole.reshape(-1, TILE_WIDTH, rows.shape[1]).transpose(0, 2, 1).copy()


@kernel
def _choose(
    centres: np.ndarray,
    tiles: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    chosen: np.ndarray,
) -> None:
    trials = draws.shape[1]
    costs = np.empty((trials, len(tiles), TILE_WIDTH), tiles.dtype)  # of each point, by candidate
    totals = np.empty((trials, TILE_WIDTH), tiles.dtype)
    cost = np.empty((len(tiles), TILE_WIDTH), tiles.dtype)
    distances = np.empty(TILE_WIDTH, tiles.dtype)
    cumulative, candidates = np.empty(len(centres)), np.empty(trials, np.int64)
    best = 0
    for step in range(len(chosen)):
        total = 0.0
        for point in range(len(centres)):
            t, i = point // TILE_WIDTH, point % TILE_WIDTH
            cost[t, i] = costs[best, t, i] if step else np.inf
            total += cost[t, i] if step else weights[t, i]
            cumulative[point] = total
        for trial in range(trials):
            candidates[trial] = _bisect(cumulative, draws[step, trial] * total)
            for i in range(TILE_WIDTH):
                totals[trial, i] = 0
        for t in range(len(tiles)):
            for trial in range(trials):
                squared_distances(tiles[t], centres, candidates[trial], distances)
                for i in range(min(TILE_WIDTH, len(centres) - t * TILE_WIDTH)):
                    costs[trial, t, i] = min(cost[t, i], weights[t, i] * distances[i])
                    totals[trial, i] += costs[trial, t, i]
        least = np.inf
        for trial in range(trials):
            total = 0.0
            for i in range(TILE_WIDTH):
                total += totals[trial, i]
            if total < least:
                best, least = trial, total
        chosen[step] = candidates[best]


@kernel
def _bisect(ascending: np.ndarray, value: float) -> int:
    """The first index above `value`, or the last. np.searchsorted is slow to compile."""
    low, high = 0, len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if ascending[middle] > value else (middle + 1, high)
    return low
