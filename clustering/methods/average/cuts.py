"""The likeliest ways to cut a cloud of points in two."""

import numpy as np

DIRECTIONS = 6
POINTS_PER_DIRECTION = 4  # with fewer, any points can be cut cleanly
REFINEMENTS = 3


def principal_components(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns with an entry for each of the centred rows, and their map from rows."""
    wanted = min(max(len(rows) // POINTS_PER_DIRECTION, 1), DIRECTIONS)
    basis = rows[np.linspace(0, len(rows) - 1, min(len(rows), 2 * DIRECTIONS), dtype=int)].T
    for _ in range(3 if len(rows) > 2 * DIRECTIONS else 0):
        basis = rows.T @ (rows @ np.linalg.qr(basis)[0])
    basis = np.linalg.qr(basis)[0]
    along = (rows @ basis).astype(np.float64)
    variances, directions = np.linalg.eigh(along.T @ along)
    kept = np.flatnonzero(variances > 1e-6 * len(rows))[-wanted:]
    whitening = directions[:, kept] / np.sqrt(variances[kept])
    return along @ whitening, basis @ whitening


def best_cuts(components: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each component, a two-way cut that is refined as in 2-means.

    Returns for each cut a column that marks its second half, its normal, and its threshold.
    """
    count, normals = len(components), np.eye(components.shape[1])
    below, each = np.arange(1, count)[:, None], np.arange(len(normals))
    for refinement in range(REFINEMENTS + 1):
        along = components @ normals
        ordered = np.sort(along, axis=0)
        gains = np.cumsum(ordered[:-1], axis=0) ** 2 / (below * (count - below))
        last = np.where(ordered[1:] > ordered[:-1], gains, -1).argmax(0)
        seconds = along > ordered[last, each]
        if refinement == REFINEMENTS or len(normals) == 1:
            break
        normals = components.T @ seconds
    return seconds, normals, (ordered[last, each] + ordered[last + 1, each]) / 2


def separations(components: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For each cut: the distance between its halves' means, in standard deviations within them."""
    count, sizes = len(components), seconds.sum(0)
    balance = sizes * (count - sizes) / count
    between = (((components.T @ seconds) ** 2).sum(0) / balance).clip(max=1 - 1e-6)
    return np.sqrt(between / (1 - between) * max(count - 2, 1) / balance)
