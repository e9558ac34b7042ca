"""Optuna's samplers and pruners, by the names of the options."""

import pickle
import sys
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from optuna import pruners, samplers

from clustering.errors import InputError

# All that the state of a CMA-ES optimiser is made of.
CMA_STATE = {"CMA", "ndarray", "dtype", "scalar", "_reconstruct", "_frombuffer"}


class Strategy(NamedTuple):
    sampler: str = "tpe"
    pruner: str = "none"
    seed: int = 0
    steps: int = 1  # how often a trial reports its value so far

    def sampler_for(self, number: int) -> samplers.BaseSampler:
        """Each trial has a seed: with one for each worker, a rerun would repeat its points."""
        seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
        match self.sampler:
            case "tpe":
                return samplers.TPESampler(seed=seed)
            case "cmaes":
                return _GuardedCmaEs(seed=seed, warn_independent_sampling=False)
            case "nsgaii":
                return samplers.NSGAIISampler(seed=seed, population_size=20)
            case "qmc":  # all trials must share one sequence
                return samplers.QMCSampler(
                    seed=self.seed,
                    scramble=True,
                    independent_sampler=samplers.RandomSampler(seed),
                    warn_independent_sampling=False,
                )
        return samplers.RandomSampler(seed)

    def make_pruner(self) -> pruners.BasePruner:
        match self.pruner:
            case "median":
                return pruners.MedianPruner()
            case "halving":
                return pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=2)
            case "hyperband":
                return pruners.HyperbandPruner(1, max(self.steps, 1), reduction_factor=2)
        return pruners.NopPruner()


_reading_state = ContextVar("reading_state", default=False)


class _GuardedCmaEs(samplers.CmaEsSampler):
    """Optuna unpickles this sampler's state from the database, which may be a stranger's."""

    def sample_relative(self, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        _watch_unpickling()
        token = _reading_state.set(True)
        try:
            return super().sample_relative(*arguments, **keywords)
        except pickle.UnpicklingError as error:
            raise InputError(f"the study holds a sampler's state that is unsafe: {error}") from None
        finally:
            _reading_state.reset(token)


@cache
def _watch_unpickling() -> None:
    import cmaes  # noqa: F401  (its classes must be loaded, for a pickle may import nothing)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class" and _reading_state.get():
            module, name = arguments
            is_known = module in sys.modules and module.partition(".")[0] in ("cmaes", "numpy")
            if not (is_known and name in CMA_STATE):
                raise pickle.UnpicklingError(f"it calls {module}.{name}")

    sys.addaudithook(audit)
