"""A complete merge tree as a row of glyphs, in which every cluster is a run."""

from typing import NamedTuple

import numpy as np

from clustering.tree import Merges, MergeTree


class Chain(NamedTuple):
    """Two glyphs merge at the highest of the gaps between them."""

    glyphs: np.ndarray
    gaps: np.ndarray  # entry k lies between glyphs[k] and glyphs[k + 1]

    @classmethod
    def of(cls, tree: MergeTree) -> "Chain":
        # Each cluster is a linked list, whose first glyph stands for it. Python indexes a
        # memoryview as fast as a list, and it takes a fifth of the memory.
        above, last, following = (np.arange(tree.size).data for _ in range(3))
        gap_after = np.zeros(tree.size)

        def first(glyph: int) -> int:
            while above[glyph] != glyph:
                above[glyph] = glyph = above[above[glyph]]
            return glyph

        order = np.argsort(tree.heights, kind="stable")
        ends = np.empty(len(order), int)
        pairs = zip(
            map(first, tree.left[order].data), map(first, tree.right[order].data), strict=True
        )
        for merge, (kept, lost) in enumerate(pairs):
            ends[merge] = end = last[kept]
            following[end], last[kept], above[lost] = lost, last[lost], kept
        gap_after[ends] = tree.heights[order]

        glyphs, glyph = np.empty(tree.size, int), first(0)
        for position in range(tree.size):
            glyphs[position], glyph = glyph, following[glyph]
        return cls(glyphs, gap_after[glyphs[:-1]])

    def bounds(self, height: float) -> np.ndarray:
        """Where each cluster at this height begins, and where the last one ends."""
        return np.flatnonzero(np.concatenate([[True], self.gaps > height, [True]]))

    def among(self, positions: np.ndarray) -> Merges:
        """The merges among the glyphs at these ascending positions."""
        heights = np.maximum.reduceat(self.gaps[: positions[-1]], positions[:-1])
        return self.glyphs[positions[:-1]], self.glyphs[positions[1:]], heights
