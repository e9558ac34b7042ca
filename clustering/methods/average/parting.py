"""Rebuilding a merge tree so that letters which hide in one cluster stay apart."""

import math

import numpy as np

from clustering.methods.average.chain import Chain
from clustering.methods.average.halves import Judge
from clustering.methods.average.level import LEVEL
from clustering.shapes.shapes import Shapes
from clustering.tree import Merges, MergeTree


def parted(chain: Chain, shapes: Shapes, judge: Judge) -> MergeTree:
    """Halve each cluster at LEVEL for as long as the judge finds two shapes in it.

    Within a part, glyphs merge as before. Two halves merge at LEVEL times their evidence, so a
    larger EPS joins the most doubtful first. In higher merges, a cluster's main part stands for it.
    """
    bounds = chain.bounds(LEVEL)
    merges: list[Merges] = []
    mains = chain.glyphs[bounds[:-1]]
    for cluster in np.flatnonzero(np.diff(bounds) > 1).tolist():
        positions = np.arange(bounds[cluster], bounds[cluster + 1])
        mains[cluster] = _part(chain, positions, shapes, judge, merges)
    merges.append((mains[:-1], mains[1:], chain.gaps[bounds[1:-1] - 1]))
    return MergeTree.of(len(chain.glyphs), merges)


def _part(
    chain: Chain,
    positions: np.ndarray,
    shapes: Shapes,
    judge: Judge,
    merges: list[Merges],
    ceiling: float = math.inf,
) -> int:
    """Add the merges among the glyphs at these positions. Returns a glyph of their main part."""
    smaller_parts = []
    # Only the smaller half recurs, so the depth is at most the logarithm of the size.
    while halves := judge.halves(shapes, chain.glyphs[positions]):
        ceiling = min(ceiling, LEVEL * halves.evidence)
        smaller, positions = sorted((positions[halves.second], positions[~halves.second]), key=len)
        smaller_parts.append((_part(chain, smaller, shapes, judge, merges, ceiling), ceiling))
    main = int(chain.glyphs[positions[0]])
    merges.append(chain.among(positions))
    merges += [(np.array([main]), np.array([glyph]), np.array([at])) for glyph, at in smaller_parts]
    return main
