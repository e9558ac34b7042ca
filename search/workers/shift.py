"""A worker's shift: it asks for trials, runs them and tells their results, for some seconds."""

import json
import math
import time
import traceback
import uuid
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any

import optuna
import sqlalchemy as sql
from optuna.exceptions import UpdateFinishedTrialError
from optuna.storages import RDBStorage
from optuna.trial import TrialState

from clustering.errors import InputError
from clustering.methods.method import Parameters
from search.objectives.objective import Objective, Report
from search.storage.database import database_error, explain, open_storage, patiently
from search.storage.trials import Trials
from search.workers.calling import node_name
from search.workers.strategies import Strategy


@dataclass(frozen=True)
class Stage:
    """Where the trials go, and how their parameters are chosen."""

    url: sql.URL
    study_name: str
    key: str
    budget: int
    # From a trial to parameters. It takes no part in comparing stages, as it may hold a dict.
    space: Callable[[optuna.Trial], Parameters] = field(compare=False)
    strategy: Strategy
    run: uuid.UUID = field(default_factory=uuid.uuid4)  # workers cache nothing from another run


def work_shift(objective: Objective, stage: Stage, owner: str, seconds: float) -> str | None:
    """Run trials until `seconds` have passed. If one fails, stop and return its error."""
    end, storage = time.monotonic() + seconds, None
    try:
        storage, trials = _connect(stage)
        with warnings.catch_warnings(action="ignore"):  # nobody would read them
            while trial := patiently(trials.ask)(stage.budget, owner):
                error = _run(objective, stage, trials, trial)
                if error or time.monotonic() >= end:
                    return error
        return None
    except Exception as error:
        if cause := database_error(error):
            raise InputError(f"the worker on {node_name()} {explain(cause, stage.url)}") from None
        raise
    finally:
        if storage:
            storage.engine.dispose()  # an idle worker holds no connection, and no deleted file


@lru_cache(4)
def _connect(stage: Stage) -> tuple[RDBStorage, Trials]:
    """A database that was never reached is a mistake, not an outage to wait out."""
    storage = open_storage(stage.url, check=False)
    trials = Trials(storage, stage.study_name, stage.key)
    trials.study.pruner = stage.strategy.make_pruner()
    return storage, trials


def _run(objective: Objective, stage: Stage, trials: Trials, trial: optuna.Trial) -> str | None:
    trials.study.sampler = stage.strategy.sampler_for(trial.number)
    start, value, state = time.perf_counter(), None, TrialState.COMPLETE
    attributes: dict[str, Any] = {}
    try:
        # Through JSON, so that the trial runs with exactly what a parameter file can give.
        parameters = json.loads(json.dumps(patiently(stage.space)(trial), default=_plain))
        if parameters != trial.params:
            attributes["parameters"] = parameters
        start = time.perf_counter()
        report = None if stage.strategy.pruner == "none" else _reporter(trials, trial)
        value, found = objective(parameters, report)
        if not math.isfinite(value):
            raise ValueError(f"the objective gave {value}")
        attributes |= found
    except optuna.TrialPruned:
        state = TrialState.PRUNED
    except UpdateFinishedTrialError:  # another worker was quicker, or a person failed it
        return None
    except (Exception, SystemExit) as error:  # a user's method may raise anything
        if database_error(error):
            raise
        value, state = None, TrialState.FAIL
        attributes["error"] = f"{type(error).__name__}: {error}"
        attributes["traceback"] = traceback.format_exc()
    attributes |= {"seconds": round(time.perf_counter() - start, 4), "node": node_name()}
    trials.tell(trial.number, state, value, attributes)
    return attributes["error"] if state == TrialState.FAIL else None


def _reporter(trials: Trials, trial: optuna.Trial) -> Report:
    steps = count(1)

    @patiently
    def is_hopeless(value: float, step: int) -> bool:
        trial.report(value, step)
        trials.read()
        return trial.should_prune()

    def report(value: float) -> None:
        if is_hopeless(value, next(steps)):
            raise optuna.TrialPruned

    return report


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as numpy's numbers and arrays have
        raise TypeError(f"params.json could not hold the parameter {value!r}")
    return value.tolist()
