"""Centroid-linked agglomerative clustering, in batches."""

import numpy as np
from numpy.typing import ArrayLike

from clustering.jit import kernel
from clustering.points.partition import Partition, as_points, check_count
from clustering.points.tiles import squared_distances, tile_height

# A key is the bits of a squared distance, with a slot number in the lowest ones. Such bits sort
# as the distances do, so an integer minimum, which vectorises, finds the distance and the slot.
NO_KEY = np.iinfo(np.int64).max
SLOT_MULTIPLE = 16  # whole vectors: a scalar remainder costs more than a few empty slots


def agglomerate(points: ArrayLike, k: int, *, batch: int = 100) -> Partition:
    """Merge the two closest clusters into their count-weighted mean until k remain.

    The first `batch` points are merged down to k, the next `batch - k` are added and merged down
    again, and so on; if k >= batch, `batch` points are added at a time. So the result depends on
    the order of the points. With one batch it is scipy's centroid linkage stopped at k clusters,
    except that identical points are merged even if that leaves fewer than k.

    Clusters are numbered by first member. A label is the cluster that a point was merged into,
    whose centroid may not be the nearest by the end. Time grows as n * (k + batch) * dimensions.
    """
    points = as_points(points)
    check_count("k", k)
    check_count("batch", batch, least=2)
    k = min(int(k), len(points))
    held = min(int(batch) if k < batch else k + int(batch), len(points))
    slots = held + -held % SLOT_MULTIPLE
    centroids = np.zeros((slots, tile_height(points.shape[1])))
    tile = centroids.T.copy()
    tile[0] = np.inf
    founders = np.full(slots, -1)
    labels = np.empty(len(points), np.int32)
    _merge_in_batches(points, k, held, centroids, tile, founders, labels)
    _number_clusters(labels)
    by_founder = np.argsort(founders)[np.count_nonzero(founders < 0) :]
    return Partition(centroids[by_founder, : points.shape[1]], labels)


@kernel
def _merge_in_batches(
    points: np.ndarray,
    k: int,
    held: int,
    centroids: np.ndarray,
    tile: np.ndarray,
    founders: np.ndarray,
    parents: np.ndarray,
) -> None:
    """Leave the clusters in the slots, and for each point the earlier one that it merged into.

    A slot has a centroid, the same as a column of `tile` (infinitely far if the slot is free),
    and a founder: its first point, or -1. Each cluster remembers the neighbour that was nearest
    when it last looked. Of any two, the one that looked later saw the other, so the least key is
    the closest pair unless that neighbour has changed since. Only then does a cluster look again.
    """
    size, dimensions = points.shape
    slots = len(founders)
    slot_bits = 1
    while slot_bits < slots:
        slot_bits = 2 * slot_bits + 1
    counts, distances = np.empty(slots), np.empty(slots)
    bits = distances.view(np.int64)
    keys, neighbours = np.empty(slots, np.int64), np.empty(slots, np.int64)
    looked, changed = np.empty(slots, np.int64), np.empty(slots, np.int64)
    free = np.empty(slots, np.int64)  # a stack, from index `live` on
    for slot in range(slots):
        keys[slot], free[slot] = NO_KEY, slot

    added = live = clock = 0
    filling = True
    while True:
        clock += 1
        filling = added < size and (live <= k or (filling and live < held))
        if filling:
            slot = free[live]
            for j in range(dimensions):
                centroids[slot, j] = points[added, j]
            counts[slot], founders[slot], parents[added], changed[slot] = 1, added, added, clock
            added += 1
            live += 1
        else:
            least = NO_KEY
            for i in range(slots):
                least = min(least, keys[i])
            if live == 1 or (live <= k and least > slot_bits):
                return
            slot = least & slot_bits
            other = neighbours[slot]
            if changed[other] < looked[slot]:
                if founders[other] < founders[slot]:
                    slot, other = other, slot
                counts[slot] += counts[other]
                share = counts[other] / counts[slot]
                for j in range(dimensions):
                    centroids[slot, j] += share * (centroids[other, j] - centroids[slot, j])
                parents[founders[other]] = founders[slot]
                changed[slot] = changed[other] = clock
                founders[other], keys[other], tile[0, other] = -1, NO_KEY, np.inf
                live -= 1
                free[live] = other

        tile[0, slot] = np.inf  # a cluster is not its own neighbour
        squared_distances(tile, centroids, slot, distances)
        least = NO_KEY
        for i in range(slots):
            least = min(least, bits[i] & ~slot_bits | i)
        neighbours[slot], looked[slot] = least & slot_bits, clock
        keys[slot] = least & ~slot_bits | slot
        for j in range(dimensions):
            tile[j, slot] = centroids[slot, j]


@kernel
def _number_clusters(parents: np.ndarray) -> None:
    """Replace each point's parent, which is itself or an earlier point, with its cluster."""
    clusters = 0
    for point in range(len(parents)):
        if parents[point] == point:
            parents[point] = clusters
            clusters += 1
        else:
            parents[point] = parents[parents[point]]
