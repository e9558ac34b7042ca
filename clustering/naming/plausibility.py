"""Noticing labels that belong to other images, as when two batches share their file names."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average import shape_vectors
from clustering.scores import UNLABELLED
from clustering.shapes.distances import nearest

SAMPLE = 600
FEWEST_MISSES = 6  # that chance would give, or there is too little to go on
NEAR_CHANCE = 0.8  # labels with more than this share of those misses count as random


def look_random(glyphs: Glyphs, classes: np.ndarray) -> bool:
    """Whether a glyph's nearest look-alike shares its label hardly more often than by chance."""
    chosen = np.flatnonzero(classes != UNLABELLED)
    chosen = chosen[:: len(chosen) // SAMPLE + 1]
    classes = classes[chosen]
    classmates = np.bincount(classes)[classes] - 1
    judged = np.flatnonzero(classmates)
    by_chance = (1 - classmates[judged] / max(len(classes) - 1, 1)).sum()
    if by_chance < FEWEST_MISSES:
        return False
    points = shape_vectors(glyphs.take(chosen))
    first, second = nearest(points[judged], points, 2)[0].T
    others = np.where(first == judged, second, first)
    return bool((classes[others] != classes[judged]).sum() > NEAR_CHANCE * by_chance)
