"""The two stages for one method. Each step first looks in the database for its result."""

from typing import Any

import msgspec
from optuna.trial import FrozenTrial

from clustering.methods.method import Parameters
from clustering.methods.params import Params
from search.candidates import Candidate
from search.data.datasets import Draw
from search.lookups import record_lookups
from search.measuring import Measurer
from search.objectives.confusions import draw_confusions
from search.objectives.curves import Curve
from search.objectives.projections import project
from search.objectives.subsets import Subsets
from search.reports.console import progress, say
from search.storage.definitions import Definition
from search.storage.files import CONFUSIONS, CURVE, PARAMS, PROJECTIONS
from search.storage.results import load_result, save_result
from search.storage.studies import DISTANCE, EPS, StoredStudy, parameters_of
from search.studying import Search


class MethodSearch:
    def __init__(
        self, search: Search, candidate: Candidate, measurer: Measurer, definition: Definition
    ) -> None:
        """`definition` is what all methods of the search have in common."""
        self.search, self.candidate, self.measurer = search, candidate, measurer
        self.settings, self.files = search.settings, search.files
        self.definition = definition | candidate.definition()
        self.inherited = search.inherited(candidate.name)
        self.first = search.open(candidate.name, DISTANCE, self.definition)

    def run(self, timeout: float | None) -> None:
        best = self._tune_parameters(timeout)
        studies, curve = [self.first], None
        if not self.candidate.method.is_flat:
            stage = f"{EPS}{best.number}"
            studies.append(
                self.search.open(self.candidate.name, stage, self.definition, self.first.origin)
            )
            curve = self._tune_eps(studies[-1], parameters_of(best))

        stored = [load_result(self.files, study) for study in studies]
        params = stored[-1]
        # A stage 2 is for one trial, but a flat method's study may have found a better one.
        is_new = not params or params.scores["whole_set"].get("trial", best.number) != best.number
        if is_new or not params:
            params = self._conclude(best, curve)
        self._save_pictures(studies, best, params, replace=is_new)
        if any(each != params for each in stored) or not self.files.link(studies[-1], PARAMS):
            save_result(self.files, studies, params)  # last, for it marks the search as finished

    def _tune_parameters(self, timeout: float | None) -> FrozenTrial:
        space, measurer = self.candidate.space, self.measurer
        is_searched = any(not each.single() for each in space.distributions().values())
        budget = self.settings.trials if is_searched else 1
        points = [self.candidate.first_point(self.settings.from_scratch), *self.inherited]
        self.search.begin_with(self.first, [*filter(None, map(space.admitted, points))], budget)
        steps = len(measurer.rungs) + len(measurer.sizes) - 1
        self.search.optimise(self.first, space, lambda: measurer.shared, budget, timeout, steps)
        return self.first.ranked_trials()[0]

    def _tune_eps(self, study: StoredStudy, parameters: Parameters) -> Curve:
        if stored := self.files.load_arrays(study, CURVE):
            curve = Curve.from_stored(stored)
        else:
            say(f"{self.candidate.name}: building the curves of {self.settings.subsets} subsets")
            curve = self.measurer.tuning_curve(parameters)
            self.files.save_arrays(study, CURVE, curve._asdict())
        budget, derive = self.settings.eps_trials, self.candidate.method.derived
        study.set("budget", budget)
        with progress(str(study.name), budget, self.search.title) as show:
            trials, shown = self.search.trials_of(study), derive(parameters) if derive else {}
            record_lookups(self.search.database, trials, curve, budget, shown, show)
        return curve

    def _conclude(self, best: FrozenTrial, curve: Curve | None) -> Params:
        name, method, measurer = self.candidate.name, self.candidate.method, self.measurer
        say(
            f"{name}: {'tuning EPS for other sizes, and ' if curve else ''}scoring on fresh subsets"
        )
        parameters, size = method.defaults | parameters_of(best), max(measurer.sizes)
        found = {key: best.user_attrs.get(key) for key in ("eps_from", "eps_below", "clusters")}
        scores = {"whole_set": self._entry(best.values[0], trial=best.number, **found)}
        eps, eps_by_size = None, {}
        if curve:
            optimum = curve.optimum()
            eps, spread = optimum.eps, float(curve.spread[curve.step_at(optimum.eps)])
            eps_by_size = measurer.eps_for_other_sizes(parameters) | {size: eps}
            scores["tuning_subsets"] = self._entry(optimum.value, spread=spread)
        params = Params.at(
            name,
            parameters,
            eps,
            version=method.version,
            subset_size=size,
            eps_by_size=eps_by_size,
            preprocessing=method.preprocessing,
            data=measurer.data.descriptions,
            score=self.settings.score,
        )
        return msgspec.structs.replace(params, scores=scores | measurer.scores(params, parameters))

    def _entry(self, value: float, **others: Any) -> dict[str, Any]:
        named = {"ari": value} if self.settings.score == "ari" else {}
        return {"value": value} | named | {k: v for k, v in others.items() if v is not None}

    def _save_pictures(
        self, studies: list[StoredStudy], best: FrozenTrial, params: Params, *, replace: bool
    ) -> None:
        """Stage 1's confusions are at its trial's best EPS, and stage 2's at glyphsort's."""
        parameters, sets = parameters_of(best), self.measurer.data.tuning
        example = Subsets(self.measurer.sizes, self.settings.seed, Draw.FRESH)
        cuts = [[best.user_attrs.get("eps")] * len(sets), [params.eps_for(len(s)) for s in sets]]
        pictures: list[tuple[Any, ...]] = [
            (studies[-1], PROJECTIONS, project, example, parameters, params.eps),
            *(
                (s, CONFUSIONS, draw_confusions, parameters, c)
                for s, c in zip(studies, cuts, strict=False)
            ),
        ]
        wanted = [each for each in pictures if replace or not self.files.link(*each[:2])]
        drawn = self.search.pool.gather(
            (function, self.measurer.shared, *rest) for _, _, function, *rest in wanted
        )
        for (study, name, *_), picture in zip(wanted, drawn, strict=True):
            save = self.files.save_arrays if name == PROJECTIONS else self.files.save
            save(study, name, picture)
