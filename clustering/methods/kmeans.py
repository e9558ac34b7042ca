"""K-means on the glyphs' shapes."""

import numpy as np

from clustering.methods.counted import counted_method
from clustering.points.kmeans import kmeans


def _clusters(vectors: np.ndarray, k: int, seed: int) -> np.ndarray:
    return kmeans(vectors, k, seed=seed).labels


METHOD = counted_method(_clusters, seed=0)
