"""Boruń's method: centre each image on its ink, then DBSCAN under a Minkowski distance.

With `min_samples=1`, DBSCAN is single linkage cut at EPS. The search works on Q = 1/P.
"""

import math
from functools import partial

from clustering.glyphs import Glyphs
from clustering.methods.method import Method, Range
from clustering.tree import MergeTree

PUBLISHED_P = 3.5779679634436112
PUBLISHED_EPS = 1.0694905187389605


def order_of(q: float) -> float:
    return 1 / q if q else math.inf


def tree(glyphs: Glyphs, limit: float, q: float, *, cut_only: bool = False) -> MergeTree:
    # Imported here because numba takes half a second, which the other methods need not pay.
    from clustering.methods.dbscan.canvas import lay_out
    from clustering.methods.dbscan.linkage import single_linkage

    return single_linkage(lay_out(glyphs), order_of(q), limit, cut_only=cut_only)


METHOD = Method(
    tree=tree,
    tree_to_cut=partial(tree, cut_only=True),
    limit_saves_time=True,
    space={"q": Range(0, 1, 0.5)},
    preprocessing="ink = 1 - grey/255, centred on its centre of mass to a whole pixel",
)
