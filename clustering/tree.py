"""The merge tree that every method builds, and its cut."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

# Heights this close, relatively, are equal: they differ only by the order of a float64 sum.
TIE = 1e-11

Merges = tuple[np.ndarray, np.ndarray, np.ndarray]  # left, right and heights, as in a MergeTree


class MergeTree(NamedTuple):
    """Merge k joins the clusters that hold glyphs `left[k]` and `right[k]`, at `heights[k]`.

    Merges come in any order. A complete tree has `size - 1` of them.
    """

    size: int
    left: np.ndarray
    right: np.ndarray
    heights: np.ndarray

    @classmethod
    def of(cls, size: int, parts: Iterable[Merges]) -> "MergeTree":
        none = np.zeros(0, int), np.zeros(0, int), np.zeros(0)
        return cls(size, *map(np.concatenate, zip(none, *parts, strict=True)))

    @classmethod
    def from_linkage(cls, linkage: np.ndarray) -> "MergeTree":
        """From the matrix that `scipy.cluster.hierarchy.linkage` returns."""
        size, children = len(linkage) + 1, linkage[:, :2].astype(int)
        member = np.arange(2 * size - 1)
        for merge, child in enumerate(children[:, 0]):
            member[size + merge] = member[child]
        return cls(size, member[children[:, 0]], member[children[:, 1]], linkage[:, 2])

    def cut(self, eps: float) -> np.ndarray:
        """Each glyph's cluster after every merge of height <= eps, numbered by first member."""
        made = self.heights <= eps * (1 + TIE)
        left, right = self.left[made], self.right[made]
        root = np.arange(self.size)
        while len(left):
            np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
            while not np.array_equal(root, above := root[root]):
                root = above
            apart = root[left] != root[right]
            left, right = root[left[apart]], root[right[apart]]
        return np.unique(root, return_inverse=True)[1]
