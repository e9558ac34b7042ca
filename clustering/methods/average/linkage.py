"""Average linkage on squared Euclidean distance, in linear memory.

The mean of |x - y|^2 over two clusters follows from each one's means of x and of |x|^2, so those
means stand for the cluster.
"""

from collections.abc import Iterator

import numpy as np

from clustering.shapes.distances import mean_distances, moments
from clustering.tree import MergeTree

EXACT = 2500  # this many clusters are linked in one matrix
BLOCK = 600  # more are first thinned out in blocks of neighbours, of at most this many
THINNING = 0.6  # the share of the blocks' merges, lowest first, that one round makes


def average_linkage(points: np.ndarray) -> MergeTree:
    """The complete tree: exact up to EXACT points; beyond, low merges see only their block."""
    means = moments(points.astype(np.float64))
    sizes = np.ones(len(points))
    members = np.arange(len(points))  # one point of each cluster
    floors = np.zeros(len(points))  # the height at which each cluster formed
    trees = [(members[:0], members[:0], floors[:0])]
    random = np.random.default_rng(0)
    while (count := len(members)) > 1:
        blocks = [np.arange(count)] if count <= EXACT else _blocks(np.arange(count), means, random)
        merges = [_link(block, means[block], sizes[block], floors[block]) for block in blocks]
        left, right, heights = map(np.concatenate, zip(*merges, strict=True))
        made = np.argsort(heights, kind="stable")
        if count > EXACT:
            made = made[: int(THINNING * len(made))]
        left, right, heights = left[made], right[made], heights[made]
        trees.append((members[left], members[right], heights))

        clusters = MergeTree(count, left, right, heights).cut(np.inf)
        order = np.argsort(clusters, kind="stable")
        firsts = np.flatnonzero(np.diff(clusters[order], prepend=-1))
        np.maximum.at(floors, left, heights)
        floors = np.maximum.reduceat(floors[order], firsts)
        totals = np.add.reduceat((means * sizes[:, None])[order], firsts)
        sizes = np.add.reduceat(sizes[order], firsts)
        means, members = totals / sizes[:, None], members[order[firsts]]
    return MergeTree(len(points), *map(np.concatenate, zip(*trees, strict=True)))


def _blocks(
    clusters: np.ndarray, means: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Halve along a direction of wide spread. It differs by round, so parted neighbours meet."""
    if len(clusters) <= BLOCK:
        yield clusters
        return
    sample = means[random.choice(clusters, 128), :-1]
    sample -= sample.mean(0)
    direction = random.standard_normal(len(sample)) @ sample @ sample.T @ sample
    order = np.argsort(means[clusters, :-1] @ direction, kind="stable")
    for half in np.array_split(clusters[order], 2):
        yield from _blocks(half, means, random)


def _link(
    clusters: np.ndarray, means: np.ndarray, sizes: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All merges among some clusters, by a nearest-neighbour chain: quadratic even on ties."""
    distances = mean_distances(means, means).astype(np.float32)
    np.fill_diagonal(distances, np.inf)
    gone = np.zeros(len(clusters), np.float32)  # infinite once merged into another
    size, floor = sizes.tolist(), floors.tolist()
    left, right = [], []
    heights: list[float] = []
    chain = [0]
    while len(heights) < len(clusters) - 1:
        tip = chain[-1]
        row = distances[tip]
        row += gone
        nearest = int(row.argmin())
        if nearest not in chain:
            chain.append(nearest)
            continue
        kept, lost = sorted((chain.pop(), chain.pop()))
        floor[kept] = max(floor[kept], floor[lost], float(distances[kept, lost]))
        left.append(kept)
        right.append(lost)
        heights.append(floor[kept])
        total = size[kept] + size[lost]
        merged = distances[kept] * (size[kept] / total) + distances[lost] * (size[lost] / total)
        distances[kept] = distances[:, kept] = merged
        size[kept], gone[lost] = total, np.inf
        chain = chain or [kept]
    return clusters[left], clusters[right], np.array(heights)
