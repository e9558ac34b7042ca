"""Centroid agglomerative clustering of the glyphs' shapes."""

import numpy as np

from clustering.methods.counted import counted_method
from clustering.points.agglomerative import agglomerate


def _clusters(vectors: np.ndarray, k: int) -> np.ndarray:
    return agglomerate(vectors, k).labels


METHOD = counted_method(_clusters)
