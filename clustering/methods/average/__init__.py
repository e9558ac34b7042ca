"""Average linkage on normalised shapes."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average.features import shape_vectors
from clustering.methods.average.linkage import average_linkage
from clustering.methods.method import Method, Range
from clustering.tree import MergeTree

__all__ = ["DEFAULT_EPS", "METHOD", "shape_vectors"]

DEFAULT_EPS = 0.5


def _tree(glyphs: Glyphs, limit: float, blur: float) -> MergeTree:
    points = shape_vectors(glyphs, blur)
    return average_linkage(points, (np.linalg.norm(points, axis=1) + 1e-6) ** -0.5)


METHOD = Method(_tree, {"blur": Range(0.5, 1.5, 0.7)})
