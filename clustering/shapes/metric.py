"""A distance that forgives what varies between prints of one letter in this collection."""

from typing import NamedTuple

import numpy as np

from clustering.shapes.distances import squared_distances
from clustering.shapes.shapes import Shapes
from clustering.shapes.sizes import LETTER_HEIGHT, log_sizes, sample, speckness
from clustering.shapes.threads import row_slices

LONELY = 5  # a glyph with fewer look-alikes than this says little about the variation
NEAR = 0.12  # points within this squared distance are mostly prints of one letter
USUAL_NOISE, NOISE_LIMITS = 0.025, (0.012, 0.05)
FEW_PAIRS = 30  # this many near pairs count as much as the usual noise does


class Metric(NamedTuple):
    """Maps shapes to points whose Euclidean distance is their difference."""

    transform: np.ndarray
    speck: np.ndarray  # the collection's mean speck
    speck_detail: float
    line_weight: float

    def points(self, shapes: Shapes) -> np.ndarray:
        """A float32 row for each glyph."""
        points = np.empty((len(shapes.sizes), len(self.transform) + 2), np.float32)
        for part in row_slices(len(points)):
            points[part] = self._points(shapes.take(part))
        return points

    def _points(self, shapes: Shapes) -> np.ndarray:
        shapes = _as_compared(shapes, self.line_weight)
        rows = _rows(shapes)
        rows += (self.speck - rows) * (1 - self.speck_detail) * speckness(shapes.sizes)[:, None]
        blank = shapes.sizes[:, :1] == 0
        places = np.column_stack([rows @ self.transform, self.line_weight * shapes.lifts])
        return np.column_stack([places * ~blank, blank])


def learn_metric(
    shapes: Shapes,
    size_weight: float,
    likeness: float,
    variation: float,
    adaptation: float,
    speck_detail: float,
    line_weight: float,
) -> Metric:
    """Shrink each direction in which look-alikes differ: stroke weight, say, or mixed type sizes.

    Look-alikes have outlines within the squared distance `likeness`. A direction in which they
    have variance v is divided by sqrt(1 + v / variation). Then squared distances are divided by
    the collection's noise to the power `adaptation`, so that one EPS suits clean and worn print.
    """
    shapes = _as_compared(shapes, line_weight)
    letters = np.flatnonzero(shapes.sizes[:, 0] >= LETTER_HEIGHT)
    letters = letters[sample(shapes.sizes[letters])]
    rows = _rows(shapes.take(letters))
    alike = squared_distances(shapes.outlines[letters], shapes.outlines[letters]) < likeness
    pairs = alike / (alike.sum(1, keepdims=True) + LONELY)
    pairs = (pairs + pairs.T) / 2
    weights = np.append(np.ones(shapes.outlines.shape[1]), [size_weight, size_weight])
    weighted = rows * weights
    scatter = (weighted.T * pairs.sum(1) - weighted.T @ pairs) @ weighted
    variances, directions = np.linalg.eigh(scatter / max(len(letters), 1))
    transform = weights[:, None] * directions / np.sqrt(1 + variances / variation)
    transform *= (USUAL_NOISE / _noise(rows @ transform)) ** (adaptation / 2)
    return Metric(transform, _mean_speck(shapes), speck_detail, line_weight)


def _as_compared(shapes: Shapes, line_weight: float) -> Shapes:
    """Where lines count, a glyph's size is taken against the type of its own line."""
    return shapes._replace(sizes=shapes.sizes_on_line()) if line_weight else shapes


def _mean_speck(shapes: Shapes) -> np.ndarray:
    weights = speckness(shapes.sizes)
    specks = np.flatnonzero(weights)
    return weights[specks] @ _rows(shapes.take(specks)) / max(weights.sum(), 1e-9)


def _noise(points: np.ndarray) -> float:
    """The median squared distance between near points, or nearer the usual if there are few."""
    distances = squared_distances(points, points)
    near = distances[np.triu(distances < NEAR, 1)]
    if not len(near):
        return USUAL_NOISE
    trust = len(near) / (len(near) + FEW_PAIRS)
    return float(trust * np.median(near).clip(*NOISE_LIMITS) + (1 - trust) * USUAL_NOISE)


def _rows(shapes: Shapes) -> np.ndarray:
    return np.column_stack([shapes.outlines, log_sizes(shapes.sizes)])
