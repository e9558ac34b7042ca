"""The ARI at every EPS, from one pass over a merge tree."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clustering.scores import UNLABELLED, pairs_within, rand_indices
from clustering.tree import TIE, MergeTree


class Optimum(NamedTuple):
    ari: float
    eps: float  # the middle of the interval
    eps_from: float
    eps_below: float
    clusters: float


class Curve(NamedTuple):
    """A step function: entry k holds from `eps[k]` up to `eps[k + 1]`, the last up to `limit`."""

    eps: np.ndarray
    ari: np.ndarray
    spread: np.ndarray  # the standard deviation, where this is a mean of curves
    clusters: np.ndarray
    limit: float
    ceiling: float  # no EPS beyond `limit` scores higher than this

    def step_at(self, eps: float | np.ndarray) -> np.intp | np.ndarray:
        return np.searchsorted(self.eps, eps * (1 + TIE), side="right") - 1

    def sampled(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """EPS, ARI and spread at enough points for a plot."""
        eps = np.linspace(start, end, 500)
        return eps, self.ari[self.step_at(eps)], self.spread[self.step_at(eps)]

    def optimum(self) -> Optimum:
        first = int(self.ari.argmax())
        worse = np.flatnonzero(self.ari[first:] < self.ari[first])
        start = float(self.eps[first])
        end = float(self.eps[first + worse[0]]) if len(worse) else self.reach()
        middle = (start + end) / 2
        clusters = float(self.clusters[self.step_at(middle)])
        return Optimum(float(self.ari[first]), middle, start, end, clusters)

    def reach(self) -> float:
        """A finite EPS that ends the curve."""
        return (self.limit if math.isfinite(self.limit) else float(self.eps[-1]) * 1.1) or 1.0

    def searched_up_to(self) -> float:
        """Where stage 2 and its plots end. Far past the best EPS, all is one cluster."""
        return min(self.reach(), 3 * self.optimum().eps_below)

    def is_settled(self) -> bool:
        """Whether it is proven that no larger EPS scores as high as the best so far."""
        return math.isinf(self.limit) or self.ceiling < self.ari.max()


def curve_of(tree: MergeTree, classes: np.ndarray, limit: float = math.inf) -> Curve:
    """The curve of a tree that holds every merge up to `limit`."""
    return _curve_and_ceilings(tree, classes, limit)[0]


def _curve_and_ceilings(
    tree: MergeTree, classes: np.ndarray, limit: float
) -> tuple[Curve, np.ndarray]:
    order = np.argsort(tree.heights, kind="stable")
    order = order[tree.heights[order] <= limit * (1 + TIE)]
    counts = _count_pairs(tree.left[order].tolist(), tree.right[order].tolist(), classes.tolist())
    heights = np.concatenate([[0.0], np.maximum(tree.heights[order], 0)])
    steps = _last_of_ties(heights)
    joined, agreed = counts[:, steps]

    labelled = classes[classes != UNLABELLED]
    ari = rand_indices(labelled, joined, agreed)[0]
    # Merging never parts a wrongly joined pair. At best, it goes on to join all the right ones.
    alike = np.full(len(steps), pairs_within(labelled))
    ceilings = rand_indices(labelled, joined - agreed + alike, alike)[0]
    clusters = (tree.size - steps).astype(float)
    return Curve(heights[steps], ari, 0 * ari, clusters, limit, float(ceilings[-1])), ceilings


def mean_curve(curves: Sequence[Curve], weights: Sequence[float] | None = None) -> Curve:
    """The mean of curves that have the same limit."""
    shares = np.ones(len(curves)) if weights is None else np.array(weights)
    shares = shares / shares.sum()
    eps = np.concatenate([curve.eps for curve in curves])
    order = np.argsort(eps, kind="stable")
    steps = _last_of_ties(eps[order])

    def mean(values: Iterable[np.ndarray]) -> np.ndarray:
        changes = [np.diff(v, prepend=0) * share for v, share in zip(values, shares, strict=True)]
        return np.cumsum(np.concatenate(changes)[order])[steps]

    ari = mean(curve.ari for curve in curves).round(12)  # so that equal scores stay equal
    variance = mean(curve.ari**2 for curve in curves) - ari**2
    return Curve(
        eps[order][steps],
        ari,
        np.sqrt(variance.round(10).clip(0)),
        mean(curve.clusters for curve in curves),
        curves[0].limit,
        float(shares @ [curve.ceiling for curve in curves]),
    )


def likely_limits(sample: MergeTree, classes: np.ndarray, limit: float) -> list[float]:
    """Growing limits to try on a set, from the tree of a sample of it, built up to `limit`."""
    curve, ceilings = _curve_and_ceilings(sample, classes, limit)
    settled = np.flatnonzero(ceilings < curve.ari.max())
    heights = curve.eps[settled] if len(settled) else np.array([limit])
    return [float(heights[0]), float(heights[len(heights) // 3])]


def settle(curve_up_to: Callable[[float], Curve], limits: Iterable[float]) -> Curve:
    """The first curve whose best EPS is proven to be the best of all."""
    return next(curve for curve in map(curve_up_to, limits) if curve.is_settled())


def _last_of_ties(heights: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(heights[1:] > heights[:-1] * (1 + TIE), True))


def _count_pairs(left: list[int], right: list[int], classes: list[int]) -> np.ndarray:
    """Before and after each merge: the labelled pairs in one cluster, and those in one class."""
    above = list(range(len(classes)))
    tallies = [{} if kind == UNLABELLED else {kind: 1} for kind in classes]
    labelled = [len(tally) for tally in tallies]

    def root(glyph: int) -> int:
        while above[glyph] != glyph:
            above[glyph] = glyph = above[above[glyph]]
        return glyph

    joined, agreed = [0], [0]
    for small, large in zip(map(root, left), map(root, right), strict=True):
        if small == large:
            raise ValueError("the merge tree joins a cluster with itself")
        if labelled[small] > labelled[large]:
            small, large = large, small
        tally, pairs = tallies[large], 0
        for kind, count in tallies[small].items():
            there = tally.get(kind, 0)
            tally[kind] = there + count
            pairs += there * count
        joined.append(labelled[small] * labelled[large])
        agreed.append(pairs)
        labelled[large] += labelled[small]
        above[small] = large
    return np.cumsum([joined, agreed], axis=1)
