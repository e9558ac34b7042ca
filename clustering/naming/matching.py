"""Putting new glyphs into known classes."""

from collections.abc import Iterator

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average import metric_of
from clustering.shapes.distances import distance_rows, nearest, nearest_within
from clustering.shapes.normalise import measure
from clustering.shapes.shapes import Frame, Shapes, shapes_in, shapes_of
from clustering.shapes.sizes import sample

GAPS = 3.3  # a class of one reaches this many times the usual gap between classmates,
COMMON = 0.25  # and a larger class further, by this power of its size
LEAST_REACH, MOST_REACH = 0.01, 0.07
VOTERS = 7  # so that one wrong label does not name all its neighbours
COPY = 1e-5  # a squared distance this small is rounding
PROBES = 200  # this many new glyphs decide their resolution and polarity
FEW = 8  # fewer glyphs cannot tell another resolution from capitals,
CAPITALS = 1.6  # unless they differ in size by more than this factor


def match(known: Glyphs, names: np.ndarray, new: Glyphs) -> np.ndarray:
    """For each new glyph, the class that the nearest known ones vote for, or -1 if none is near.

    `names` holds an integer class for each known glyph. The new glyphs may differ from the known
    ones in paper, polarity and resolution, but not from each other in the last two.
    """
    if not len(known) or not len(new):
        return np.full(len(new), -1)
    shapes = shapes_of(known)
    metric = metric_of(
        shapes,
        size_weight=1.2,
        likeness=0.1,
        variation=0.0015,
        adaptation=0.7,
        speck_detail=0.2,
        line_weight=0,
    )
    points = metric.points(shapes)
    probes = new.take(np.arange(0, len(new), len(new) // PROBES + 1))

    def misfit(frame: Frame) -> float:
        distances = nearest(metric.points(shapes_in(frame, probes)), points, 1)[1]
        return distances.clip(LEAST_REACH, MOST_REACH).sum()

    # The first of equally good frames wins: a speck matches something at any scale.
    queries = metric.points(shapes_in(min(_frames(shapes, probes), key=misfit), new))
    neighbours, distances = nearest_within(queries, points, VOTERS, MOST_REACH)
    near = distances <= _reaches(shapes, points, names)[neighbours]
    classes, weights = names[neighbours].astype(int), near / distances.clip(COPY) ** 2
    votes = ((classes[:, :, None] == classes[:, None]) * weights[:, None]).sum(2)
    return np.where(near[:, 0], classes[np.arange(len(new)), votes.argmax(1)], -1)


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
    reaches = max(GAPS * usual_gap, LEAST_REACH) * counts[classes] ** COMMON
    return np.minimum(reaches, MOST_REACH)


def _frames(known: Shapes, new: Glyphs) -> Iterator[Frame]:
    """How the new glyphs may have been scanned: like the known ones, or as they suggest."""
    yield known.frame
    for light_on_dark in (known.frame.light_on_dark, not known.frame.light_on_dark):
        type_size = measure(new, light_on_dark).type_size()
        shapes = shapes_in(Frame(light_on_dark, type_size, known.frame.axes), new)
        # The mix of letters sways a type size, so compare each glyph with one of its own outline.
        twins = known.sizes[nearest(shapes.outlines, known.outlines, 1)[0][:, 0], 0]
        inked = twins * shapes.sizes[:, 0] > 0
        if not inked.any():
            continue
        type_size *= float(np.median(shapes.sizes[inked, 0] / twins[inked]))
        if len(new) < FEW and 1 / CAPITALS < type_size / known.frame.type_size < CAPITALS:
            type_size = known.frame.type_size
        yield Frame(light_on_dark, type_size, known.frame.axes)
