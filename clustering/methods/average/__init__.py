"""Average linkage on normalised shapes. docs/average.md gives the reason for each step."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average.linkage import average_linkage
from clustering.methods.method import Method, Range
from clustering.shapes.metric import learn_metric
from clustering.shapes.shapes import Shapes, shapes_of
from clustering.tree import MergeTree

__all__ = ["DEFAULTS", "DEFAULT_EPS", "METHOD", "shape_vectors"]

SPACE = {
    "size_weight": Range(0.3, 3.0, 1.2, valid=(0, 100)),
    "likeness": Range(0.05, 0.2, 0.1, valid=(0, 4)),
    "variation": Range(0.0005, 0.005, 0.0015, valid=(1e-6, 100)),
    "adaptation": Range(0.0, 1.0, 0.7, valid=(0, 1)),
    "speck_detail": Range(0.0, 1.0, 0.2, valid=(0, 1)),
}
DEFAULTS = {name: span.default for name, span in SPACE.items()}
DEFAULT_EPS = 0.07


def shape_vectors(glyphs: Glyphs, **parameters: float) -> np.ndarray:
    """A float32 row for each glyph. Euclidean distance between rows is difference in shape."""
    shapes = shapes_of(glyphs)
    return learn_metric(shapes, **DEFAULTS | parameters).points(shapes)


def _tree(shapes: Shapes, limit: float, **parameters: float) -> MergeTree:
    """Complete whatever the limit, as the merges above it are few."""
    return average_linkage(learn_metric(shapes, **parameters).points(shapes))


METHOD = Method(
    _tree,
    SPACE,
    prepare=shapes_of,
    tunes_shapes=True,
    preprocessing="ink redrawn at the type size on 20 x 20 cells; edges in 8 directions",
)
