"""The two stages for one method. Each step first looks in the database for its result."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import msgspec
import optuna
from optuna.distributions import FloatDistribution
from optuna.trial import FrozenTrial

from clustering.methods.params import Params, choose_params
from search.data.datasets import Draw
from search.measuring import Measurer
from search.objectives.curves import Curve
from search.objectives.problem import MeanOverSubsets, Point, Subsets
from search.reports.confusions import draw_confusions
from search.reports.console import progress, say
from search.reports.dashboard import StudyPage
from search.reports.projections import project
from search.storage.database import Database
from search.storage.files import CONFUSIONS, CURVE, PARAMS, PROJECTIONS, FileStore
from search.storage.studies import (
    DISTANCE,
    EPS,
    SETTINGS,
    Name,
    open_study,
    ranked_trials,
    set_budget,
)
from search.storage.trials import Tally, TrialQueue
from search.workers.supervisor import Supervisor
from search.workers.tasks import Stage


class MethodSearch:
    def __init__(self, measurer: Measurer, database: Database) -> None:
        self.measurer, self.database, self.files = measurer, database, FileStore(database)
        self.settings, self.pool, self.problem = measurer.settings, measurer.pool, measurer.problem
        self.distance_study = self._open(DISTANCE)

    def run(self) -> None:
        best = self._tune_distance()
        study = self._open(f"{EPS}{best.number}")
        curve = self._tune_eps(study, best.params)
        if not self.files.load(study, PARAMS):
            self._save_pictures(study, best, curve)
            # The parameters go last: they mark the search as finished.
            self.files.save(study, PARAMS, self._conclude(best, curve).to_json())

    def _tune_distance(self) -> FrozenTrial:
        method, shipped = self.problem.method, choose_params()
        space = {key: FloatDistribution(span.low, span.high) for key, span in method.ranges.items()}
        from_shipped = shipped.method == self.problem.name and not self.settings.from_scratch
        first = {key: shipped.keywords[key] for key in space} if from_shipped else method.defaults
        budget = self.settings.trials if space else 1
        self._run_stage(self.distance_study, budget, space, first, lambda: self.measurer.shared)
        return ranked_trials(self.distance_study)[0]

    def _tune_eps(self, study: optuna.Study, point: Point) -> Curve:
        if stored := self.files.load_arrays(study, CURVE):
            curve = Curve(**stored)
        else:
            say(f"{self.problem.name}: building the curves of {self.settings.subsets} subsets")
            curve = self.measurer.g(point)
            self.files.save_arrays(study, CURVE, curve._asdict())
        self._run_stage(
            study,
            self.settings.eps_trials,
            {"eps": FloatDistribution(0, curve.searched_up_to())},
            {"eps": curve.optimum().eps},
            cache(lambda: self.pool.share(MeanOverSubsets(curve, self.problem.describe(point)))),
        )
        return curve

    def _save_pictures(self, study: optuna.Study, best: FrozenTrial, curve: Curve) -> None:
        shared, point = self.measurer.shared, best.params
        example = Subsets(self.measurer.sizes, self.settings.seed, Draw.FRESH)
        projections, confusions = self.pool.gather(
            [
                (project, shared, example, point, curve.optimum().eps),
                (draw_confusions, shared, point, best.user_attrs["eps"]),
            ]
        )
        self.files.save_arrays(study, PROJECTIONS, projections)
        for each in (self.distance_study, study):
            self.files.save(each, CONFUSIONS, confusions)
            StudyPage(self.files, each).update()

    def _conclude(self, best: FrozenTrial, curve: Curve) -> Params:
        say(f"{self.problem.name}: tuning EPS for other sizes, and scoring on fresh subsets")
        optimum, shipped, size = curve.optimum(), choose_params(), max(self.measurer.sizes)
        params = Params.at(
            self.problem.name,
            best.params,
            optimum.eps,
            subset_size=size,
            eps_by_size=self.measurer.eps_for_other_sizes(best.params) | {size: optimum.eps},
            preprocessing=self.problem.method.preprocessing,
            data=self.measurer.data.descriptions,
        )
        interval = {key: best.user_attrs[key] for key in ("eps_from", "eps_below", "clusters")}
        spread = float(curve.spread[curve.step_at(optimum.eps)])
        scores = {
            "whole_set": {"ari": best.value, **interval},
            "tuning_subsets": {"ari": optimum.ari, "spread": spread},
            **self.measurer.scores(params),
        }
        if params.method == shipped.method:
            scores["untuned_default"] = self.measurer.scores(shipped)
        return msgspec.structs.replace(params, scores=scores)

    def _run_stage(
        self,
        study: optuna.Study,
        budget: int,
        space: Mapping[str, FloatDistribution],
        first: Point,
        objective: Callable[[], Any],
    ) -> None:
        set_budget(study, budget)
        stage = Stage(self.database.url, study._study_id, budget, self.settings.seed, space, first)
        queue, page = TrialQueue(self.database.engine, stage.study_id), StudyPage(self.files, study)
        with progress(study.study_name, budget) as show_progress:

            def show(tally: Tally) -> None:
                show_progress(tally)
                page.refresh(tally)

            Supervisor(self.pool, queue, stage).run(objective, show)
        page.update()

    def _open(self, stage: str) -> optuna.Study:
        method = self.problem.method
        definition = {key: getattr(self.settings, key) for key in SETTINGS} | {
            "data": self.measurer.data.descriptions,
            "space": {key: [span.low, span.high] for key, span in method.ranges.items()},
            "preprocessing": method.preprocessing,
            "code": self.measurer.code_fingerprint(),
        }
        name = Name(self.settings.study, self.problem.name, stage)
        return open_study(self.database, name, definition)
