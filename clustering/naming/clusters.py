"""From cluster numbers to ordered clusters with titles."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.params import Params
from clustering.naming.matching import match

BATCH = 1 << 14  # glyphs


class Arrangement(NamedTuple):
    clusters: np.ndarray  # of each glyph, numbered from the largest
    titles: list[str]  # of each cluster
    means: np.ndarray  # of each cluster's vectors
    order: np.ndarray  # all glyphs, cluster by cluster, from the most to the least typical


def extend(known: Glyphs, classes: np.ndarray, new: Glyphs, params: Params) -> np.ndarray:
    """The class of each new glyph. Shapes not seen are clustered, and numbered after the last."""
    found = match(known, classes, new, params)
    unseen = found < 0
    if unseen.any():
        # Clustered with the whole batch: the odd shapes alone would misjudge the size of the type.
        clusters = np.unique(params.cluster(new)[unseen], return_inverse=True)[1]
        found[unseen] = classes.max(initial=-1) + 1 + clusters
    return found


def arrange(vectors: np.ndarray, clusters: np.ndarray, titles: Sequence[str] = ()) -> Arrangement:
    """Cluster k < len(titles) keeps titles[k]. The others get the first free cluster-N."""
    numbers, firsts, clusters, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    largest_first = np.lexsort((firsts, -sizes))
    clusters = np.argsort(largest_first)[clusters]
    taken = set(titles)
    free = (title for number in count(1) if (title := f"cluster-{number}") not in taken)
    chosen = [titles[k] if k < len(titles) else next(free) for k in numbers[largest_first].tolist()]

    sums = np.stack([np.bincount(clusters, column) for column in vectors.T], axis=1)
    means = (sums / sizes[largest_first, None]).astype(np.float32)
    parts = (slice(start, start + BATCH) for start in range(0, len(vectors), BATCH))
    distances = np.concatenate(
        [np.linalg.norm(vectors[part] - means[clusters[part]], axis=1) for part in parts]
    )
    # Rounded, so that the order of a pair does not hang on the last bit of a matrix product.
    return Arrangement(clusters, chosen, means, np.lexsort((distances.round(3), clusters)))
