"""A method whose slow step needs no parameter, so the search does it only once.

In this folder: glyphtune run --data DIR --method prepared_method:edges
"""

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import linkage

from clustering import Glyphs, MergeTree, Method, Range


def embed(glyphs: Glyphs) -> np.ndarray:
    """Each glyph's ink and its two gradients. A pretrained network would go here."""
    ink = 1 - np.array([Image.fromarray(image).resize((12, 12)) for image in glyphs]) / 255
    return np.stack([ink, *np.gradient(ink, axis=(1, 2))], axis=1).reshape(len(glyphs), 3, -1)


def tree(maps: np.ndarray, limit: float, edge_weight: float) -> MergeTree:
    points = maps * np.array([[1], [edge_weight], [edge_weight]])
    return MergeTree.from_linkage(linkage(points.reshape(len(maps), -1), "average"))


edges = Method(tree, {"edge_weight": Range(0.1, 10, default=1, log=True)}, prepare=embed)
