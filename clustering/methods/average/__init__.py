"""Average linkage on normalised shapes. docs/average.md gives the reason for each step."""

import numpy as np

from clustering.glyphs import Glyphs
from clustering.methods.average.chain import Chain
from clustering.methods.average.halves import Judge
from clustering.methods.average.level import LEVEL, level_of
from clustering.methods.average.linkage import average_linkage
from clustering.methods.average.parting import parted
from clustering.methods.method import Method, Range
from clustering.shapes.metric import Metric, learn_metric
from clustering.shapes.shapes import Shapes, shapes_of
from clustering.tree import MergeTree

__all__ = ["DEFAULTS", "DEFAULT_EPS", "METHOD", "metric_of", "shape_vectors"]

METRIC_SPACE = {
    "size_weight": Range(0.3, 3.0, 1.0, valid=(0, 100)),
    "likeness": Range(0.05, 0.2, 0.11, valid=(0, 4)),
    "variation": Range(0.001, 0.008, 0.004, valid=(1e-6, 100)),
    "adaptation": Range(0.0, 1.0, 0.4, valid=(0, 1)),
    "speck_detail": Range(0.0, 1.0, 0.25, valid=(0, 1)),
    "line_weight": Range(0.2, 1.5, 0.7, valid=(0, 100)),
}
SPACE = METRIC_SPACE | {
    "parting": Range(40, 800, 200, valid=(0, 1e6), log=True),
    "gap_power": Range(0.0, 1.2, 0.55, valid=(0, 10)),
    "doubt": Range(0.5, 3.0, 1.6, valid=(0, 100)),
    "size_doubt": Range(0.0, 15.0, 9.0, valid=(0, 100)),
}
UNTUNED = {"growth": 0.15}
DEFAULTS = {name: span.default for name, span in SPACE.items()} | UNTUNED
DEFAULT_EPS = LEVEL
# The first version ignored lines, parted nothing and never lowered the cut.
VERSION_1 = {
    "line_weight": 0,
    "parting": 0,
    "gap_power": 0,
    "doubt": 0,
    "size_doubt": 0,
    "growth": 1,
}


def metric_of(shapes: Shapes, **parameters: float) -> Metric:
    """From any of the method's parameters. The others take their untuned values."""
    return learn_metric(shapes, **{name: (DEFAULTS | parameters)[name] for name in METRIC_SPACE})


def shape_vectors(glyphs: Glyphs, **parameters: float) -> np.ndarray:
    """A float32 row for each glyph. Euclidean distance between rows is difference in shape."""
    shapes = shapes_of(glyphs)
    return metric_of(shapes, **parameters).points(shapes)


def _tree(shapes: Shapes, limit: float, **parameters: float) -> MergeTree:
    """Complete whatever the limit, as the merges above it are few."""
    tree = average_linkage(metric_of(shapes, **parameters).points(shapes))
    if tree.size < 2:
        return tree
    chain = Chain.of(tree)
    # Scaled, so that one EPS suits every collection.
    chain = chain._replace(gaps=chain.gaps * (LEVEL / level_of(chain, parameters["growth"])))
    return parted(chain, shapes, Judge(*(parameters[name] for name in Judge._fields)))


METHOD = Method(
    _tree,
    SPACE,
    prepare=shapes_of,
    untuned=UNTUNED,
    version=2,
    earlier={1: VERSION_1},
    tunes_shapes=True,
    preprocessing="ink redrawn at the type size on 20 x 20 cells; edges in 8 directions",
)
