"""Measurements that are spread over the workers, a subset to a task."""

import hashlib
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from clustering.methods import BUILT_IN, find_method, load_method
from clustering.methods.params import Params
from search.data.datasets import Data, Draw
from search.objectives.curves import Curve, mean_curve, settle
from search.objectives.problem import (
    Point,
    Problem,
    Subsets,
    subset_curve,
    subset_limits,
    subset_scores,
)
from search.settings import Settings
from search.workers.pool import Pool

OTHER_SIZES = (50, 200, 1000, 5000, 20_000)
GLYPHS_PER_OTHER_SIZE = (1500, 50_000)  # small subsets vary much, and large ones little
FEWEST_LABELS = 40  # in a subset, or its best EPS is an accident


class Measurer:
    def __init__(self, method: str, data: Data, settings: Settings, pool: Pool) -> None:
        self.data, self.settings, self.pool = data, settings, pool
        self.problem = Problem(method, find_method(load_method(method)), data.tuning)
        self.sizes = [each.subset_size(settings.subset_size) for each in data.tuning]

    @cached_property
    def shared(self) -> Any:
        """The problem, in Ray's object store."""
        return self._share(self.problem)

    def code_fingerprint(self) -> str | None:
        """Of a user's method, whose trials say nothing about an edited one."""
        file = getattr(_own_module(self.problem), "__file__", None)
        return file and hashlib.sha256(Path(file).read_bytes()).hexdigest()[:12]

    def g(self, point: Point) -> Curve:
        return self._mean_curve(point, self.sizes, self.settings.subsets)

    def eps_for_other_sizes(self, point: Point) -> dict[int, float]:
        counts, found = [len(each) for each in self.data.tuning], {}
        labelled_share = min(each["labelled"] / each["images"] for each in self.data.descriptions)
        for size in OTHER_SIZES:
            is_new = size < max(counts) and not 1 / 1.5 < size / max(self.sizes) < 1.5
            if is_new and size * labelled_share >= FEWEST_LABELS:
                least, most = (total // size for total in GLYPHS_PER_OTHER_SIZE)
                subsets = max(least, min(self.settings.subsets, most), 3)
                curve = self._mean_curve(point, [min(size, count) for count in counts], subsets)
                found[size] = curve.optimum().eps
        return found

    def scores(self, params: Params) -> dict[str, Any]:
        """What inference gets with these parameters, on fresh subsets and on the holdout."""
        found = {}
        tests = {"fresh_subsets": (self.data.tuning, self.sizes, self.settings.subsets)}
        if self.data.holdout:
            tests["holdout"] = (self.data.holdout, [len(each) for each in self.data.holdout], 1)
        for key, (sets, sizes, count) in tests.items():
            problem = self._share(Problem(params.method, params.implementation, sets))
            subsets = Subsets(sizes, self.settings.seed, Draw.FRESH)
            eps = [params.eps_for(size) for size in sizes]
            calls = (
                (subset_scores, problem, subsets, n, params.keywords, eps) for n in range(count)
            )
            scores = np.array(self.pool.gather(calls))  # by subset, set and index
            ari, rand = np.average(scores, axis=1, weights=[each.weight for each in sets]).T
            found[key] = {
                "ari": float(ari.mean()),
                "spread": float(ari.std()),
                "rand": float(rand.mean()),
                "ari_by_set": scores[..., 0].mean(axis=0).tolist(),
            }
        return found

    def _mean_curve(self, point: Point, sizes: Sequence[int], count: int) -> Curve:
        subsets = Subsets(sizes, self.settings.seed, Draw.TUNING)

        def up_to(limit: float) -> Curve:
            calls = ((subset_curve, self.shared, subsets, n, point, limit) for n in range(count))
            return mean_curve(self.pool.gather(calls))

        [limits] = self.pool.gather([(subset_limits, self.shared, subsets, point)])
        return settle(up_to, limits)

    def _share(self, problem: Problem) -> Any:
        return self.pool.share(problem, _own_module(problem))


def _own_module(problem: Problem) -> ModuleType | None:
    return None if problem.name in BUILT_IN else sys.modules[problem.name.partition(":")[0]]
