"""From cluster numbers to named, ordered clusters."""

from collections.abc import Callable, Collection, Sequence
from itertools import count

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average import shape_vectors
from clustering.naming.matching import match
from clustering.results.sorting import Cluster

Clusterer = Callable[[Glyphs], np.ndarray]


def extend(known: Glyphs, classes: np.ndarray, new: Glyphs, cluster: Clusterer) -> np.ndarray:
    """The class of each new glyph. Shapes not seen are clustered, and numbered after the last."""
    found = match(known, classes, new)
    unseen = found < 0
    if unseen.any():
        # Clustered with the whole batch: the odd shapes alone would misjudge the size of the type.
        found[unseen] = classes.max() + 1 + np.unique(cluster(new)[unseen], return_inverse=True)[1]
    return found


def arrange(glyphs: Glyphs, clusters: np.ndarray, names: Sequence[str] = ()) -> list[Cluster]:
    """Largest first, members from most to least typical. Cluster k < len(names) is names[k]."""
    order = np.lexsort((_distances_to_mean(glyphs, clusters), clusters))
    groups = np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1)
    groups.sort(key=lambda members: (-len(members), members.min()))
    unused = _unused_names(set(names))
    numbers = clusters[[members[0] for members in groups]].tolist()
    return [
        Cluster(names[number] if number < len(names) else unused(), members)
        for number, members in zip(numbers, groups, strict=True)
    ]


def _unused_names(taken: Collection[str]) -> Callable[[], str]:
    return (name for number in count(1) if (name := f"cluster-{number}") not in taken).__next__


def _distances_to_mean(glyphs: Glyphs, clusters: np.ndarray) -> np.ndarray:
    vectors = shape_vectors(glyphs)
    sums = np.stack([np.bincount(clusters, column) for column in vectors.T], axis=1)
    means = (sums / np.bincount(clusters).clip(1)[:, None]).astype(np.float32)
    # Rounded, so that the order of a pair does not hang on the last bit of a matrix product.
    return np.linalg.norm(vectors - means[clusters], axis=1).round(3)
