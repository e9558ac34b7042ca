"""Putting new glyphs into known classes."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average import DEFAULT_EPS, shape_vectors
from clustering.methods.average.linkage import mean_distances, summarise


def match(known: Glyphs, names: np.ndarray, new: Glyphs) -> np.ndarray:
    """For each new glyph, its class among the `names` of the known glyphs, or -1 for none."""
    points = shape_vectors(known + new)
    rows = summarise(points, (np.linalg.norm(points, axis=1) + 1e-6) ** -0.5)
    found = np.full(len(new), -1)
    for start in range(0, len(new), 256):
        distances = mean_distances(rows[len(known) + start :][:256], rows[: len(known)])
        near = distances.min(1) <= DEFAULT_EPS
        found[start : start + 256] = np.where(near, names[distances.argmin(1)], -1)
    return found
