"""A distance that forgives what varies between prints of one letter in this collection."""

from typing import NamedTuple

import numpy as np

from clustering.shapes.distances import squared_distances
from clustering.shapes.normalise import SMALLEST
from clustering.shapes.shapes import Shapes, sample

SPECK_HEIGHT, LETTER_HEIGHT = 0.3, 0.38  # in type sizes; a comma is about 0.45
LONELY = 5  # a glyph with fewer look-alikes than this says little about the variation
NEAR = 0.12  # points within this squared distance are mostly prints of one letter
USUAL_NOISE, NOISE_LIMITS = 0.025, (0.012, 0.05)
FEW_PAIRS = 30  # this many near pairs count as much as the usual noise does


class Metric(NamedTuple):
    """Maps shapes to points whose Euclidean distance is their difference."""

    transform: np.ndarray
    speck: np.ndarray  # the collection's mean speck
    speck_detail: float

    def points(self, shapes: Shapes) -> np.ndarray:
        rows = _rows(shapes)
        rows += (self.speck - rows) * (1 - self.speck_detail) * _speckness(shapes)[:, None]
        blank = shapes.sizes[:, :1] == 0
        return np.column_stack([rows @ self.transform * ~blank, blank]).astype(np.float32)


def learn_metric(
    shapes: Shapes,
    size_weight: float,
    likeness: float,
    variation: float,
    adaptation: float,
    speck_detail: float,
) -> Metric:
    """Shrink each direction in which look-alikes differ: stroke weight, say, or mixed type sizes.

    Look-alikes have outlines within the squared distance `likeness`. A direction in which they
    have variance v is divided by sqrt(1 + v / variation). Then squared distances are divided by
    the collection's noise to the power `adaptation`, so that one EPS suits clean and worn print.
    """
    rows, speckness = _rows(shapes), _speckness(shapes)
    letters = np.flatnonzero(shapes.sizes[:, 0] >= LETTER_HEIGHT)
    letters = letters[sample(shapes.sizes[letters])]
    alike = squared_distances(shapes.outlines[letters], shapes.outlines[letters]) < likeness
    pairs = alike / (alike.sum(1, keepdims=True) + LONELY)
    pairs = (pairs + pairs.T) / 2
    weights = np.append(np.ones(shapes.outlines.shape[1]), [size_weight, size_weight])
    weighted = rows[letters] * weights
    scatter = (weighted.T * pairs.sum(1) - weighted.T @ pairs) @ weighted
    variances, directions = np.linalg.eigh(scatter / max(len(letters), 1))
    transform = weights[:, None] * directions / np.sqrt(1 + variances / variation)
    transform *= (USUAL_NOISE / _noise(rows[letters] @ transform)) ** (adaptation / 2)
    return Metric(transform, speckness @ rows / max(speckness.sum(), 1e-9), speck_detail)


def _noise(points: np.ndarray) -> float:
    """The median squared distance between near points, or nearer the usual if there are few."""
    distances = squared_distances(points, points)
    near = distances[np.triu(distances < NEAR, 1)]
    if not len(near):
        return USUAL_NOISE
    trust = len(near) / (len(near) + FEW_PAIRS)
    return float(trust * np.median(near).clip(*NOISE_LIMITS) + (1 - trust) * USUAL_NOISE)


def _rows(shapes: Shapes) -> np.ndarray:
    log_sizes = np.log(np.hypot(shapes.sizes, SMALLEST), dtype=np.float64)
    return np.column_stack([shapes.outlines, log_sizes])


def _speckness(shapes: Shapes) -> np.ndarray:
    """From 1, for a mark so low that its outline is mostly accident, to 0."""
    heights = shapes.sizes[:, 0]
    return np.interp(heights, [SPECK_HEIGHT, LETTER_HEIGHT], [1, 0]) * (heights > 0)
