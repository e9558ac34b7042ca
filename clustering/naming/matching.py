"""Putting new glyphs into known classes."""

import numpy as np

from clustering import grouping
from clustering.glyphs import Glyphs
from clustering.methods.average import DEFAULTS, METHOD, metric_of
from clustering.methods.params import Params, choose_params
from clustering.shapes.alignment import aligned
from clustering.shapes.distances import distance_rows, nearest_within
from clustering.shapes.features import by_cell
from clustering.shapes.shapes import Shapes, shapes_of
from clustering.shapes.sizes import sample
from clustering.shapes.threads import row_slices

GAPS = 3.3  # a class of one reaches this many times the usual gap between classmates,
COMMON = 0.25  # and a larger class further, by this power of its size,
MOST_REACH = 0.7  # up to this share of EPS
LEAST_REACH = 0.01
VOTERS = 7  # so that one wrong label does not name all its neighbours
COPY = 1e-5  # a squared distance this small is rounding
# The glyphs of one cluster that claim one class are refused if, in one spot, they differ from their
# twins by this much,
LEAST_DIFFERENCE = 0.0025
UNUSUAL = 3  # and by this many times more than the usual group does
COMPARED = 500  # members of a group
ROUNDS = 2


def match(
    known: Glyphs, names: np.ndarray, new: Glyphs, params: Params | None = None
) -> np.ndarray:
    """For each new glyph, the class that the nearest known ones vote for, or -1 if none fits.

    `names` holds an integer class for each known glyph. The new glyphs may differ from the known
    ones in paper, polarity and resolution, but not from each other in resolution. Distances are
    those of `params` if they are for the method `average`, and else those of the default.
    """
    found = np.full(len(new), -1)
    if not len(known) or not len(new):
        return found
    default = choose_params()
    params = params if params and params.shape_parameters else default
    models = shapes_of(known)
    metric = metric_of(models, **params.keywords)
    shapes = aligned(new, models, metric)
    if not (models.lifts.any() and shapes.lifts.any()):
        metric = metric._replace(line_weight=0)
    points, limit = metric.points(models), max(MOST_REACH * (params.eps or 0), LEAST_REACH)
    neighbours, distances = nearest_within(metric.points(shapes), points, VOTERS, limit)
    near = distances <= _reaches(models, points, names).clip(max=limit)[neighbours]
    weights = (near & near[:, :1]) / distances.clip(COPY) ** 2

    clusters = METHOD.cluster_prepared(shapes, len(new), default.eps, default.keywords)
    bar = None
    for _ in range(ROUNDS):
        asked = np.flatnonzero((found < 0) & weights.any(1))
        if not len(asked):
            break
        twins = np.zeros(len(new), int)
        for part in (asked[rows] for rows in row_slices(len(asked))):
            twins[part] = neighbours[part, _winners(names[neighbours[part]], weights[part])]
        groups = np.unique(names[twins[asked]], return_inverse=True)[1] * len(new) + clusters[asked]
        differences = _differences(shapes, asked, models, twins[asked], groups)
        bar = bar or max(LEAST_DIFFERENCE, UNUSUAL * float(np.median(differences)))
        fitting, refused = asked[differences <= bar], asked[differences > bar]
        found[fitting] = names[twins[fitting]]
        # The refused glyphs vote again, without the class that they are not.
        weights[refused] *= names[neighbours[refused]] != names[twins[refused], None]
    return found


def _winners(classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """In each row, the first column of the class with the most weight."""
    return ((classes[:, :, None] == classes[:, None]) * weights[:, None]).sum(2).argmax(1)


def _differences(
    shapes: Shapes, asked: np.ndarray, models: Shapes, twins: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """For each of `asked`, how much the glyphs of its group differ in one spot from their twins.

    The slash of an ø is lost in the noise of one glyph, but not in the mean of many.
    """
    differences = np.zeros(len(asked))
    for group in grouping.groups(np.arange(len(asked)), groups):
        some = group[:: len(group) // COMPARED + 1]
        offsets = shapes.take(asked[some]).details() - models.take(twins[some]).details()
        peak = by_cell(offsets.mean(0, keepdims=True), models.frame.axes).max()
        differences[group] = peak * np.exp(-DEFAULTS["doubt"] / len(group) ** 0.5)
    return differences


def _reaches(shapes: Shapes, points: np.ndarray, names: np.ndarray) -> np.ndarray:
    """The squared distance up to which each known glyph names a new one: more in a noisy scan."""
    chosen = sample(shapes.sizes)
    gaps = []
    for index, row in zip(chosen, distance_rows(points[chosen], points), strict=True):
        others = row[(names == names[index]) & (row > COPY)]
        if len(others):
            gaps.append(others.min())
    usual_gap = np.quantile(gaps, 0.75) if gaps else np.inf
    _, classes, counts = np.unique(names, return_inverse=True, return_counts=True)
    return max(GAPS * usual_gap, LEAST_REACH) * counts[classes] ** COMMON
