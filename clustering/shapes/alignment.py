"""Bringing new glyphs, which may come from another scanner, into the frame of known ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustering.glyphs import Glyphs, unplaced
from clustering.shapes.distances import nearest
from clustering.shapes.metric import Metric
from clustering.shapes.normalise import measure
from clustering.shapes.polarity import in_one_polarity
from clustering.shapes.shapes import Frame, Shapes, shapes_in

PROBES = 200  # this many new glyphs decide their resolution and polarity
MODELS = 10_000  # by comparison with at most this many known ones
FIT, MISFIT = 0.01, 0.07  # squared distances beyond which a match is no better, or no worse
FEW = 8  # fewer glyphs cannot tell another resolution from capitals,
CAPITALS = 1.6  # unless they differ in size by more than this factor


def aligned(new: Glyphs, known: Shapes, metric: Metric) -> Shapes:
    """The shapes of `new`, at the resolution and polarity at which they best match `known`."""
    new = in_one_polarity(new)[0]
    probes = new.take(np.arange(0, len(new), len(new) // PROBES + 1))
    probes, metric = replace(probes, places=unplaced(len(probes))), metric._replace(line_weight=0)
    known = known.take(slice(None, None, len(known.sizes) // MODELS + 1))
    points = metric.points(known)

    def misfit(frame: Frame) -> float:
        return (
            nearest(metric.points(shapes_in(frame, probes)), points, 1)[1].clip(FIT, MISFIT).sum()
        )

    # The first of equally good frames wins: a speck matches something at any scale.
    return shapes_in(min(_frames(known, probes), key=misfit), new)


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
