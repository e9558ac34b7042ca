"""Measurements of one method that are spread over the workers, a subset to a task."""

from collections.abc import Sequence
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from clustering.methods.method import Parameters
from clustering.methods.params import Params, choose_params
from search.candidates import Candidate
from search.data.datasets import Data, Draw, LabelledSet
from search.objectives.curves import Curve, mean_curve, settle
from search.objectives.prepared import PreparedSet, prepare, prepare_on_worker
from search.objectives.problem import Problem, limit_sample_sizes, rung_sizes
from search.objectives.scores import CAREFUL_WORK, WORK, Score
from search.objectives.subsets import Subsets, subset_curve, subset_limits, subset_marks
from search.settings import Settings
from search.workers.pool import Pool

OTHER_SIZES = (50, 200, 1000, 5000, 20_000)
GLYPHS_PER_OTHER_SIZE = (1500, 50_000)  # small subsets vary much, and large ones little
FEWEST_LABELS = 40  # in a subset, or its best EPS is an accident
GLYPHS_FOR_THE_DEFAULT = 15_000  # enough to compare it with a method that shares no work with it


class Measurer:
    def __init__(
        self,
        candidate: Candidate,
        score: Score,
        data: Data,
        settings: Settings,
        pool: Pool,
        modules: Sequence[ModuleType],
    ) -> None:
        """`modules` are the user's own, which the workers do not have."""
        self.method, self.score, self.data = candidate.method, score, data
        self.settings, self.pool, self.modules = settings, pool, modules
        self.sizes = [each.subset_size(settings.subset_size) for each in data.tuning]
        self.rungs = [] if settings.pruner == "none" else rung_sizes(data.tuning)

    @cached_property
    def shared(self) -> Any:
        """The problem of the tuning sets, in Ray's object store."""
        sizes = [*limit_sample_sizes(self.method, self.data.tuning), *self.rungs]
        return self._share_problem(self.data.tuning, sizes)

    def tuning_curve(self, parameters: Parameters) -> Curve:
        """The mean score over the tuning subsets, at every EPS: g."""
        subsets = Subsets(self.sizes, self.settings.seed, Draw.TUNING)
        return self._mean_curve(parameters, subsets, self.settings.subsets)

    def eps_for_other_sizes(self, parameters: Parameters) -> dict[int, float]:
        wholes, found = [len(each) for each in self.data.tuning], {}
        labelled_share = min(each["labelled"] / each["images"] for each in self.data.descriptions)
        # On small subsets, plain work stays nearly level far past the best EPS.
        score = CAREFUL_WORK if self.score.name == WORK.name else None
        for size in OTHER_SIZES:
            is_new = size < max(wholes) and not 1 / 1.5 < size / max(self.sizes) < 1.5
            if is_new and size * labelled_share >= FEWEST_LABELS:
                least, most = (total // size for total in GLYPHS_PER_OTHER_SIZE)
                count = max(least, min(self.settings.subsets, most), 3)
                sizes = [min(size, each) for each in wholes]
                subsets = Subsets(sizes, self.settings.seed, Draw.TUNING, score)
                found[size] = self._mean_curve(parameters, subsets, count).optimum().eps
        return found

    def scores(self, params: Params, parameters: Parameters) -> dict[str, Any]:
        """What inference gets, on fresh subsets and on the holdout; and what the default gets."""
        tests = {"fresh_subsets": (self.shared, self.sizes, self.settings.subsets)}
        if holdout := self.data.holdout:
            tests["holdout"] = (self._share_problem(holdout), [*map(len, holdout)], 1)
        tuned, untuned, default = {}, {}, choose_params()
        for key, (problem, sizes, count) in tests.items():
            subsets = Subsets(sizes, self.settings.seed, Draw.FRESH)
            eps = [params.eps_for(size) for size in sizes]
            compared = count if self.method.tunes_shapes else GLYPHS_FOR_THE_DEFAULT // sum(sizes)
            marks = self.pool.gather(
                (subset_marks, problem, subsets, number, parameters, eps, rival)
                for number in range(count)
                for rival in [default if number < max(compared, 1) else None]
            )
            tuned[key] = self._summary([rows[0] for rows in marks])
            untuned[key] = self._summary([rows[1] for rows in marks if len(rows) > 1])
        return tuned | {"untuned_default": untuned}

    def _summary(self, rows: list[Any]) -> dict[str, Any]:
        marks = np.array(rows)  # by subset, set and field of Marks
        weights = [each.weight for each in self.data.tuning]
        value, ari, rand, work = np.average(marks, axis=1, weights=weights).T
        return {
            "value": float(value.mean()),
            "spread": float(value.std()),
            "ari": float(ari.mean()),
            "rand": float(rand.mean()),
            "work": float(work.mean()),
            "ari_by_set": marks[..., 1].mean(axis=0).tolist(),
        }

    def _mean_curve(self, parameters: Parameters, subsets: Subsets, count: int) -> Curve:
        shared = self.shared

        def up_to(limit: float) -> Curve:
            calls = ((subset_curve, shared, subsets, n, parameters, limit) for n in range(count))
            return mean_curve(self.pool.gather(calls))

        if not self.method.limit_saves_time:
            return up_to(np.inf)
        [limits] = self.pool.gather([(subset_limits, shared, subsets, parameters)])
        return settle(up_to, limits)

    def _share_problem(self, sets: Sequence[LabelledSet], sample_sizes: Sequence[int] = ()) -> Any:
        """The sets are prepared on the workers, which may have the GPUs that it takes."""
        method = self.pool.share(self.method, *self.modules)
        if self.method.prepare:
            done = self.pool.gather(
                (prepare_on_worker, method, each, sample_sizes) for each in sets
            )
            prepared = [PreparedSet(s, self.method, *d) for s, d in zip(sets, done, strict=True)]
        else:
            prepared = [prepare(self.method, each, sample_sizes) for each in sets]
        return self.pool.share(Problem(prepared, self.score), *self.modules)
