"""Putting new glyphs into known classes."""

from collections.abc import Iterator

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average import DEFAULTS
from clustering.methods.average.ink import is_light_on_dark
from clustering.methods.average.linkage import squared_distances
from clustering.methods.average.metric import learn_metric
from clustering.methods.average.normalise import measure
from clustering.methods.average.shapes import Frame, Shapes, shapes_in, shapes_of

REACH = 0.04  # the squared distance beyond which a shape is new
PROBES = 200  # this many new glyphs decide their resolution and polarity
FEW = 8  # fewer glyphs cannot tell another resolution from capitals,
CAPITALS = 1.6  # unless they differ in size by more than this factor
BLOCK = 1 << 20  # distances held at once


def match(known: Glyphs, names: np.ndarray, new: Glyphs) -> np.ndarray:
    """For each new glyph, the name of the nearest known one, or -1 if none is near.

    `names` holds an integer class for each known glyph. The new glyphs may differ from the known
    ones in paper, polarity and resolution, but not from each other in the last two.
    """
    if not len(known) or not len(new):
        return np.full(len(new), -1)
    shapes = shapes_of(known)
    metric = learn_metric(shapes, **DEFAULTS)
    points = metric.points(shapes)
    probes = new.take(np.arange(0, len(new), len(new) // PROBES + 1))

    def nearest(frame: Frame, glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
        return _nearest(metric.points(shapes_in(frame, glyphs)), points)

    frame = min(
        _frames(shapes, probes), key=lambda frame: nearest(frame, probes)[1].clip(max=REACH).sum()
    )
    neighbours, distances = nearest(frame, new)
    return np.where(distances <= REACH, names[neighbours].astype(int), -1)


def _frames(known: Shapes, new: Glyphs) -> Iterator[Frame]:
    """How the new glyphs may have been scanned: like the known ones, or as they suggest."""
    yield known.frame
    for light_on_dark in {known.frame.light_on_dark, is_light_on_dark(new)}:
        type_size = measure(new, light_on_dark).type_size()
        shapes = shapes_in(Frame(light_on_dark, type_size, known.frame.axes), new)
        # The mix of letters sways a type size, so compare each glyph with one of its own outline.
        twins = known.sizes[_nearest(shapes.outlines, known.outlines)[0], 0]
        inked = twins * shapes.sizes[:, 0] > 0
        if not inked.any():
            continue
        type_size *= float(np.median(shapes.sizes[inked, 0] / twins[inked]))
        if len(new) < FEW and 1 / CAPITALS < type_size / known.frame.type_size < CAPITALS:
            type_size = known.frame.type_size
        yield Frame(light_on_dark, type_size, known.frame.axes)


def _nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of each query's nearest point, and the squared distance to it."""
    step = max(256, BLOCK // len(points))
    blocks = np.split(queries, range(step, len(queries), step))
    nearest = np.concatenate([squared_distances(block, points).argmin(1) for block in blocks])
    return nearest, ((queries - points[nearest]) ** 2).sum(1)
