"""The score at every EPS, from one walk over a merge tree."""

import math
from typing import NamedTuple

import numpy as np

from clustering.scores import UNLABELLED, pairs_within, rand_indices
from clustering.tree import TIE, MergeTree
from search.objectives.curves import Curve, last_of_ties, round_up_to_grid
from search.objectives.scores import ARI, CAREFUL_WORK, SURCHARGE, WORK, Score


class _Counts(NamedTuple):
    """Of the labelled glyphs: before the first merge, and after each."""

    joined: np.ndarray  # pairs in one cluster
    agreed: np.ndarray  # pairs in one cluster and one class
    misplaced: np.ndarray
    merged: np.ndarray  # how many fewer clusters than glyphs


def is_walked(score: Score) -> bool:
    """Whether the score is exact at every EPS. Any other is computed on a grid of them."""
    return score.name in (ARI.name, WORK.name, CAREFUL_WORK.name)


def curve_of(
    tree: MergeTree, classes: np.ndarray, limit: float = math.inf, score: Score = ARI
) -> Curve:
    """The curve of a tree that holds every merge up to `limit`."""
    if is_walked(score):
        return _walk(tree, classes, limit, score)[0]
    heights = round_up_to_grid(tree.heights[np.isfinite(tree.heights)])
    eps = np.union1d([0.0], heights)
    values, clusters = np.transpose(
        [(score(classes, cut), cut.max() + 1.0) for cut in map(tree.cut, eps)]
    )
    return Curve(eps, values, 0 * values, clusters, limit, math.inf, on_grid=True)


def likely_limits(
    sample: MergeTree, classes: np.ndarray, limit: float, score: Score
) -> list[float]:
    """Growing limits to try on a set, from the tree of a sample of it, built up to `limit`."""
    curve, ceilings = _walk(sample, classes, limit, score)
    settled = np.flatnonzero(ceilings < curve.values.max())
    heights = curve.eps[settled] if len(settled) else np.array([limit])
    return [float(heights[0]), float(heights[len(heights) // 3])]


def _walk(
    tree: MergeTree, classes: np.ndarray, limit: float, score: Score
) -> tuple[Curve, np.ndarray]:
    """The curve, and for each of its steps the most that any later one could score."""
    order = np.argsort(tree.heights, kind="stable")
    order = order[tree.heights[order] <= min(limit * (1 + TIE), np.finfo(np.float32).max)]
    heights = np.concatenate([[0.0], np.maximum(tree.heights[order], 0)])
    steps = last_of_ties(heights)
    counted = _count(tree.left[order].tolist(), tree.right[order].tolist(), classes.tolist())
    counts, labelled = _Counts(*counted[:, steps]), classes[classes != UNLABELLED]

    # Merging never undoes a mistake. At best, it goes on to make only the right merges.
    if score.name == ARI.name:
        values = rand_indices(labelled, counts.joined, counts.agreed)[0]
        alike = np.full(len(steps), pairs_within(labelled))
        ceilings = rand_indices(labelled, counts.joined - counts.agreed + alike, alike)[0]
    else:
        count = max(len(labelled), 1)
        moving = counts.misplaced * (1 + SURCHARGE if score.name == CAREFUL_WORK.name else 1)
        values, ceilings = (counts.merged - moving) / count, (count - 1 - moving) / count
    clusters = (tree.size - steps).astype(float)
    return Curve(heights[steps], values, 0 * values, clusters, limit, float(ceilings[-1])), ceilings


def _count(left: list[int], right: list[int], classes: list[int]) -> np.ndarray:
    """The rows of `_Counts`."""
    above = list(range(len(classes)))
    tallies = [{} if kind == UNLABELLED else {kind: 1} for kind in classes]
    labelled = [len(tally) for tally in tallies]
    commonest = labelled.copy()

    def root(glyph: int) -> int:
        while above[glyph] != glyph:
            above[glyph] = glyph = above[above[glyph]]
        return glyph

    joined, agreed, misplaced = [0], [0], [0]
    for small, large in zip(map(root, left), map(root, right), strict=True):
        if small == large:
            raise ValueError("the merge tree joins a cluster with itself")
        if labelled[small] > labelled[large]:
            small, large = large, small
        tally, pairs, most = tallies[large], 0, commonest[large]
        for kind, count in tallies[small].items():
            there = tally.get(kind, 0)
            pairs += there * count
            tally[kind] = both = there + count
            if both > most:
                most = both
        joined.append(labelled[small] * labelled[large])
        agreed.append(pairs)
        misplaced.append(commonest[small] + commonest[large] - most)
        labelled[large] += labelled[small]
        commonest[large], above[small] = most, large
    return np.cumsum([joined, agreed, misplaced, np.sign(joined)], axis=1)
