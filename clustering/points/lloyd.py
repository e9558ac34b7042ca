"""Lloyd's iterations from given centroids."""

from typing import NamedTuple

import numpy as np

from clustering.points.assignment import Assignment, assign


class Fit(NamedTuple):
    centroids: np.ndarray
    assignment: Assignment


def lloyd(
    points: np.ndarray,
    weights: np.ndarray,
    centroids: np.ndarray,
    tolerance: float,
    max_iterations: int,
    overshoot: float = 0.0,
) -> Fit:
    """Move centroids to their points' means until that gains at most `tolerance` of the error.

    After the first move, they go `overshoot` of the way further. Below 1, the error still falls.
    """
    for iteration in range(max_iterations):
        centroids, found = _assign_to_all(points, weights, centroids)
        if found.error == 0:
            return Fit(centroids, found)
        means = found.sums / found.weights[:, None]
        moves = means - centroids
        if found.weights @ np.square(moves).sum(axis=1) <= tolerance * found.error:
            return Fit(centroids, found)
        centroids = means + overshoot * moves if iteration else means
        del found  # frees 8 bytes a point before the next pass
    return _assign_to_all(points, weights, centroids)


def _assign_to_all(points: np.ndarray, weights: np.ndarray, centroids: np.ndarray) -> Fit:
    """Assign, and move centroids that get nothing to the points that are served worst.

    This ends, because a centroid that lies on a point keeps it.
    """
    found = assign(points, centroids, weights)
    while not found.weights.all() and found.error > 0:
        centroids, distances = centroids.copy(), found.distances
        for empty in np.flatnonzero(found.weights == 0):
            farthest = distances.argmax()
            if distances[farthest] == 0:
                break
            centroids[empty] = points[farthest]
            np.minimum(distances, assign(points, centroids[[empty]]).distances, out=distances)
        found = assign(points, centroids, weights)
    return Fit(centroids, found)
