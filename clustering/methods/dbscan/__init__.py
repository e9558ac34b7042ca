"""Boruń's method: centre each image on its ink, then DBSCAN under a Minkowski distance.

With `min_samples=1`, DBSCAN is single linkage cut at EPS. The search works on Q = 1/P.
"""

from functools import partial
from typing import TYPE_CHECKING, Literal

from clustering.glyphs import Glyphs
from clustering.methods.method import Method, Parameters, Range
from clustering.tree import MergeTree

if TYPE_CHECKING:
    from clustering.methods.dbscan.canvas import Rows

PUBLISHED_P = 3.5779679634436112
PUBLISHED_EPS = 1.0694905187389605


def stored_order(q: float) -> float | Literal["inf"]:
    """P, as JSON can hold it."""
    return 1 / q if q else "inf"


def _prepare(glyphs: Glyphs) -> "Rows":
    # Imported here because numba takes half a second, which the other methods need not pay.
    from clustering.methods.dbscan.canvas import lay_out

    return lay_out(glyphs)


def _tree(rows: "Rows", limit: float, q: float, *, cut_only: bool = False) -> MergeTree:
    from clustering.methods.dbscan.linkage import single_linkage

    return single_linkage(rows, float(stored_order(q)), limit, cut_only=cut_only)


def _derived(parameters: Parameters) -> Parameters:
    return {"P": stored_order(parameters["q"])}


METHOD = Method(
    tree=_tree,
    tree_to_cut=partial(_tree, cut_only=True),
    limit_saves_time=True,
    prepare=_prepare,
    space={"q": Range(0, 1, 0.5, valid=(0, 1), title="Q = 1/P")},
    derived=_derived,
    slow_to_load=True,
    preprocessing="ink = 1 - grey/255, centred on its centre of mass to a whole pixel",
)
