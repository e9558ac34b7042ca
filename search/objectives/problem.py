"""The objective of stage 1. Every score is a weighted mean over the labelled sets."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace

import numpy as np

from clustering.methods.method import Method, Parameters
from search.data.datasets import LabelledSet
from search.objectives.curves import Curve, mean_curve, settle
from search.objectives.objective import Outcome, Report
from search.objectives.prepared import PreparedSet, prepare
from search.objectives.scores import ARI, Score
from search.objectives.walks import curve_of, is_walked, likely_limits

# A sample's size, and the size of set above which it pays. Each narrows the limit for the next.
LIMIT_SAMPLES = ((500, 500), (6000, 24_000))
RUNG_DIVISORS = (9, 3)  # a pruner first sees the score on a ninth of the largest set, then a third
SMALLEST_RUNG = 100


@dataclass(frozen=True)
class Problem:
    """The prepared sets of one method. Workers get it from Ray's object store."""

    sets: Sequence[PreparedSet]
    score: Score = ARI

    @classmethod
    def of(cls, method: Method, sets: Sequence[LabelledSet], score: Score = ARI) -> "Problem":
        """Prepare the sets in this process."""
        sizes = limit_sample_sizes(method, sets)
        return cls([prepare(method, each, sizes) for each in sets], score)

    @property
    def method(self) -> Method:
        return self.sets[0].method

    @property
    def weights(self) -> list[float]:
        return [each.data.weight for each in self.sets]

    def __call__(self, parameters: Parameters, report: Report | None = None) -> Outcome:
        """The score on the whole sets; for a method with a tree, at the best EPS."""
        self.method.check("the method", parameters)
        if report:
            for size in rung_sizes(self.sets):
                report(self._sampled(size)._outcome(parameters, None).value)
        value, attributes = self._outcome(parameters, report)
        derived = self.method.derived(parameters) if self.method.derived else {}
        return Outcome(value, derived | attributes)

    def curve(self, parameters: Parameters, limit: float, report: Report | None = None) -> Curve:
        """The score at every EPS up to `limit`. `report` gets the best so far between the sets."""
        curves: list[Curve] = []
        for each in self.sets:
            if report and curves:
                report(mean_curve(curves, self.weights[: len(curves)]).values.max())
            tree = each.tree(limit, parameters)
            curves.append(curve_of(tree, each.data.classes, limit, self.score))
        return mean_curve(curves, self.weights)

    def limits(self, parameters: Parameters) -> list[float]:
        """Ever larger limits, of which the first is probably enough to find the best EPS."""
        limits = [math.inf]
        for size in limit_sample_sizes(self.method, self.sets) if is_walked(self.score) else ():
            first = limits[0]
            per_set = [
                likely_limits(each.tree(first, parameters), each.data.classes, first, self.score)
                for each in self._sampled(size).sets
            ]
            limits = sorted({*limits, *np.max(per_set, axis=0).tolist()})
        return limits

    def _outcome(self, parameters: Parameters, report: Report | None) -> Outcome:
        if self.method.is_flat:
            return self._flat_outcome(parameters, report)
        limits = self.limits(parameters)

        def curve_up_to(limit: float) -> Curve:
            return self.curve(parameters, limit, report if limit == limits[0] else None)

        best = settle(curve_up_to, limits).optimum()
        interval = {"eps": best.eps, "eps_from": best.eps_from, "eps_below": best.eps_below}
        return Outcome(best.value, interval | {"clusters": round(best.clusters)})

    def _flat_outcome(self, parameters: Parameters, report: Report | None) -> Outcome:
        rows: list[tuple[float, int]] = []

        def mean() -> list[float]:
            return np.average(rows, axis=0, weights=self.weights[: len(rows)]).tolist()

        for each in self.sets:
            if report and rows:
                report(mean()[0])
            clusters = each.cluster(None, parameters)
            rows.append((self.score(each.data.classes, clusters), clusters.max() + 1))
        value, count = mean()
        return Outcome(value, {"clusters": round(count)})

    def _sampled(self, size: int) -> "Problem":
        return replace(self, sets=[each.sample(size) for each in self.sets])


def limit_sample_sizes(method: Method, sets: Sequence[Sized]) -> list[int]:
    largest = max(map(len, sets)) if method.limit_saves_time else 0
    return [size for size, least in LIMIT_SAMPLES if largest > least]


def rung_sizes(sets: Sequence[Sized]) -> list[int]:
    sizes = [max(map(len, sets)) // divisor for divisor in RUNG_DIVISORS]
    return [size for size in sizes if size >= SMALLEST_RUNG]
