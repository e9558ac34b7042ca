"""Exact nearest neighbours in some forty dimensions, where a k-d tree does not help."""

from collections.abc import Iterator

import numpy as np

from clustering.methods.average.linkage import squared_distances

BLOCK = 128  # rows of distances held at once
ANCHORS = 300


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
