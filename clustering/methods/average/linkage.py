"""Average linkage on squared Euclidean distance, in linear memory.

The mean of |x - y|^2 over two clusters follows from each one's centre and variance, so those stand
for the cluster.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from clustering.shapes.distances import mean_distances, moments
from clustering.shapes.threads import row_slices, threaded
from clustering.tree import Merges, MergeTree

EXACT = 2500  # this many clusters are linked in one matrix
BLOCK = 600  # more are first thinned out in blocks of neighbours, of at most this many
THINNING = 0.6  # the share of the blocks' merges, lowest first, that one round makes
COMPILED = 100_000  # from this many points on, loading numba saves more time than it takes


class _Clusters(NamedTuple):
    centres: np.ndarray
    variances: np.ndarray  # the mean squared distance from the centre
    sizes: np.ndarray
    floors: np.ndarray  # the height at which each formed
    members: np.ndarray  # one point of each

    def merged(self, left: np.ndarray, right: np.ndarray, heights: np.ndarray) -> "_Clusters":
        owners = MergeTree(len(self.sizes), left, right, heights).cut(np.inf)
        sizes = np.bincount(owners, self.sizes)
        shares = self.sizes / sizes[owners]
        centres = np.empty((len(sizes), self.centres.shape[1]), self.centres.dtype)
        squares, centre_squares = self.variances.copy(), np.zeros(len(sizes))
        for axis in range(centres.shape[1]):  # one at a time, so that the centres are not copied
            column = self.centres[:, axis].astype(np.float64)
            centres[:, axis] = centre = np.bincount(owners, shares * column)
            squares += column**2
            centre_squares += centre**2
        floors = np.zeros(len(sizes))
        np.maximum.at(floors, owners, self.floors)
        np.maximum.at(floors, owners[left], heights)
        members = self.members[np.unique(owners, return_index=True)[1]]
        variances = np.bincount(owners, shares * squares) - centre_squares
        return _Clusters(centres, variances, sizes, floors, members)


def average_linkage(points: np.ndarray) -> MergeTree:
    """The complete tree: exact up to EXACT points; beyond, low merges see only their block."""
    size, random = len(points), np.random.default_rng(0)
    clusters = _Clusters(points, np.zeros(size), np.ones(size), np.zeros(size), np.arange(size))
    link = _compiled_link() if size >= COMPILED else _link
    rounds: list[Merges] = []
    while (count := len(clusters.sizes)) > 1:
        everything = np.arange(count)
        blocks = [everything] if count <= EXACT else _blocks(everything, clusters.centres, random)
        merges = threaded(partial(_link_block, link, clusters), list(blocks))
        _, left, right, heights = MergeTree.of(count, merges)
        made = np.argsort(heights, kind="stable")
        if count > EXACT:
            made = made[: int(THINNING * len(made))]
        left, right, heights = left[made], right[made], heights[made]
        rounds.append((clusters.members[left], clusters.members[right], heights))
        clusters = clusters.merged(left, right, heights)
    return MergeTree.of(size, rounds)


def _blocks(
    clusters: np.ndarray, centres: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Halve along a direction of wide spread. It differs by round, so parted neighbours meet."""
    if len(clusters) <= BLOCK:
        yield clusters
        return
    sample = centres[random.choice(clusters, 128)].astype(np.float64)
    sample -= sample.mean(0)
    direction = random.standard_normal(len(sample)) @ sample @ sample.T @ sample
    along = [centres.take(clusters[part], 0) @ direction for part in row_slices(len(clusters))]
    for half in np.array_split(clusters[np.argsort(np.concatenate(along), kind="stable")], 2):
        yield from _blocks(half, centres, random)


def _link_block(link: Callable[..., Merges], clusters: _Clusters, block: np.ndarray) -> Merges:
    means = moments(clusters.centres[block].astype(np.float64))
    means[:, -1] += clusters.variances[block]
    distances = mean_distances(means, means).astype(np.float32)
    np.fill_diagonal(distances, np.inf)
    left, right, heights = link(distances, clusters.sizes[block], clusters.floors[block])
    return block[left], block[right], heights


@cache
def _compiled_link() -> Callable[..., Merges]:
    from clustering.jit import kernel

    return kernel(_link)


def _link(distances: np.ndarray, sizes: np.ndarray, floors: np.ndarray) -> Merges:
    """All merges, by a nearest-neighbour chain: quadratic even on ties. Overwrites its arguments.

    It runs both as it is and under numba.
    """
    count = len(sizes)
    gone = np.zeros(count, np.float32)  # infinite once merged into another
    left, right, heights = (
        np.empty(count - 1, np.int64),
        np.empty(count - 1, np.int64),
        floors[1:].copy(),
    )
    chain = [0]
    for merge in range(count - 1):
        while True:
            row = distances[chain[-1]]
            row += gone
            nearest = int(row.argmin())
            if nearest in chain:
                break
            chain.append(nearest)
        one, other = chain.pop(), chain.pop()
        kept, lost = min(one, other), max(one, other)
        left[merge], right[merge] = kept, lost
        heights[merge] = floors[kept] = max(
            floors[kept], floors[lost], float(distances[kept, lost])
        )
        total = sizes[kept] + sizes[lost]
        row = distances[kept]
        row *= np.float32(sizes[kept] / total)
        row += distances[lost] * np.float32(sizes[lost] / total)
        distances[:, kept] = row
        sizes[kept], gone[lost] = total, np.inf
        if not chain:
            chain.append(kept)
    return left, right, heights
