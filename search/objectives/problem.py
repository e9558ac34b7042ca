"""What the workers compute. Every score is a mean over the labelled sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clustering.methods.method import Method
from clustering.scores import score
from search.data.datasets import Draw, LabelledSet
from search.objectives.curves import Curve, curve_of, likely_limits, mean_curve, settle

Point = dict[str, float]
# A sample's size, and the size of set above which it pays. Each narrows the limit for the next.
SAMPLES = ((500, 500), (6000, 24_000))


class Outcome(NamedTuple):
    value: float
    attributes: dict[str, Any]


class Subsets(NamedTuple):
    """A numbered series of random subsets, the same on every machine."""

    sizes: Sequence[int]  # one for each set
    seed: int
    draw: Draw


@dataclass(frozen=True)
class Problem:
    """A method and the sets to tune it on. Workers get it from Ray's object store."""

    name: str
    method: Method
    sets: Sequence[LabelledSet]

    def subset(self, subsets: Subsets, number: int) -> "Problem":
        sets = [
            whole.subset(size, subsets.seed, subsets.draw, number)
            for whole, size in zip(self.sets, subsets.sizes, strict=True)
        ]
        return Problem(self.name, self.method, sets)

    def curve(self, point: Point, limit: float) -> Curve:
        """The ARI at every EPS up to `limit`."""
        curves = [
            curve_of(self._tree(each, limit, point), each.classes, limit) for each in self.sets
        ]
        return mean_curve(curves, [each.weight for each in self.sets])

    def _tree(self, data: LabelledSet, limit: float, point: Point) -> Any:
        return self.method.tree_of(self.method.prepared(data.glyphs), len(data), limit, point)

    def limits(self, point: Point) -> list[float]:
        """Ever larger limits, of which the first is probably enough to find the best EPS."""
        limits = [math.inf]
        for size, least in SAMPLES if self.method.limit_saves_time else ():
            if max(map(len, self.sets)) > least:
                samples = [each.subset(size, Draw.SAMPLE) for each in self.sets]
                per_set = [
                    likely_limits(self._tree(s, limits[0], point), s.classes, limits[0])
                    for s in samples
                ]
                limits = sorted({*limits, *np.max(per_set, axis=0).tolist()})
        return limits

    def describe(self, point: Point) -> dict[str, Any]:
        """A trial's attributes in the dashboard, beyond its parameters."""
        return self.method.derived(point) if self.method.derived else {}

    def __call__(self, point: Point) -> Outcome:
        """The objective of stage 1: the exact maximum over EPS of f."""
        best = settle(lambda limit: self.curve(point, limit), self.limits(point)).optimum()
        found = {"eps": best.eps, "eps_from": best.eps_from, "eps_below": best.eps_below}
        return Outcome(best.ari, self.describe(point) | found | {"clusters": round(best.clusters)})


@dataclass(frozen=True)
class MeanOverSubsets:
    """The objective of stage 2: g, read off its curve."""

    curve: Curve
    attributes: dict[str, Any]

    def __call__(self, point: Point) -> Outcome:
        step = self.curve.step_at(point["eps"])
        found = {"spread": self.curve.spread[step], "clusters": self.curve.clusters[step].round(1)}
        return Outcome(float(self.curve.ari[step]), self.attributes | found)


def subset_limits(problem: Problem, subsets: Subsets, point: Point) -> list[float]:
    return problem.subset(subsets, 0).limits(point)


def subset_curve(
    problem: Problem, subsets: Subsets, number: int, point: Point, limit: float
) -> Curve:
    return problem.subset(subsets, number).curve(point, limit)


def subset_scores(
    problem: Problem, subsets: Subsets, number: int, point: Point, eps: Sequence[float]
) -> np.ndarray:
    """The ARI and Rand index that inference gets on each set, with an EPS for each."""
    return np.array(
        [
            score(each.classes, problem.method.cluster(each.glyphs, cut, point))
            for each, cut in zip(problem.subset(subsets, number).sets, eps, strict=True)
        ]
    )
