"""Distances and nearest neighbours by matrix products: a k-d tree fails in 40 dimensions."""

from collections.abc import Iterator

import numpy as np

BLOCK = 128  # rows of distances held at once
ANCHORS = 300


def squared_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Between each of `rows` and each of `columns`."""
    return mean_distances(moments(rows), moments(columns))


def moments(points: np.ndarray) -> np.ndarray:
    """A row (x, |x|^2) for each point. A cluster's row is the mean of its points' rows."""
    return np.column_stack([points, (points**2).sum(1)])


def mean_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The mean squared distance between the points of two clusters, from their `moments`."""
    distances = rows[:, :-1] @ (-2 * columns[:, :-1].T)
    distances += rows[:, -1:]
    distances += columns[:, -1]
    return distances


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices of each query's nearest points, nearest first, and their squared distances."""
    indices = np.empty((len(queries), min(count, len(points))), int)
    for found, row in zip(indices, distance_rows(queries, points), strict=True):
        for place in range(len(found)):
            found[place] = row.argmin()
            row[found[place]] = np.inf
    return indices, ((queries[:, None] - points[indices]) ** 2).sum(2)


def nearest_within(
    queries: np.ndarray, points: np.ndarray, count: int, limit: float
) -> tuple[np.ndarray, np.ndarray]:
    """Like `nearest`, but a squared distance over `limit` may be given as infinity.

    Some queries serve as anchors. By the triangle inequality, a query near an anchor can have
    only those neighbours that are near the anchor too.
    """
    indices, distances = (
        np.zeros((len(queries), count), int),
        np.full((len(queries), count), np.inf),
    )
    anchors = queries[:: len(queries) // ANCHORS + 1]
    homes, offsets = (column[:, 0] for column in nearest(queries, anchors, 1))
    for home, row in enumerate(distance_rows(anchors, points)):
        group = np.flatnonzero(homes == home)
        group = group[np.argsort(offsets[group])]
        for block in (group[start : start + BLOCK] for start in range(0, len(group), BLOCK)):
            radius = np.sqrt(offsets[block[-1]]) + np.sqrt(limit)
            near = np.flatnonzero(row <= 1.01 * radius**2)
            found, gaps = nearest(queries[block], points[near], count)
            indices[block, : len(found.T)], distances[block, : len(found.T)] = near[found], gaps
    return indices, distances


def distance_rows(queries: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(queries), BLOCK):
        yield from squared_distances(queries[start : start + BLOCK], points)
