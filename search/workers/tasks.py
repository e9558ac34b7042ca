"""What runs inside a Ray worker."""

import math
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sql
from optuna.distributions import FloatDistribution
from sqlalchemy.exc import DBAPIError

from clustering.errors import InputError
from search.objectives.problem import Outcome, Point
from search.storage.database import connect, explain
from search.storage.sampling import Sampler
from search.storage.trials import TrialQueue
from search.workers.calling import node_name

SHIFT_SECONDS = 10  # then a worker gives up its CPU, so that drivers share a cluster

Objective = Callable[[Point], Outcome]


@dataclass(frozen=True)
class Stage:
    url: sql.URL
    study_id: int
    budget: int
    seed: int
    space: Mapping[str, FloatDistribution] = field(hash=False)
    first_point: Point = field(hash=False)
    # A database may be deleted and made again, with the same URL and ids.
    run: uuid.UUID = field(default_factory=uuid.uuid4)


def work_shift(objective: Objective, stage: Stage, owner: str) -> str | None:
    """Take and report trials for a while. If one fails, stop and return its error."""
    end = time.monotonic() + SHIFT_SECONDS
    try:
        sampler = _sampler(stage)
        queue = sampler.queue
        while time.monotonic() < end and (claim := queue.claim(stage.budget, owner)):
            point = sampler.suggest(claim) if claim.number else stage.first_point
            value, attributes = _evaluate(objective, queue.propose(claim.id, point, stage.space))
            queue.finish(claim.id, value, attributes)
            if value is None:
                return attributes["error"]
    except DBAPIError as error:
        raise InputError(f"the worker on {node_name()} {explain(error, stage.url)}") from None
    finally:
        _engine(stage.url).dispose()  # an idle worker holds no connection, and no deleted file
    return None


def _evaluate(objective: Objective, point: Point) -> tuple[float | None, dict[str, Any]]:
    start = time.perf_counter()
    value: float | None
    try:
        value, attributes = objective(point)
        if not math.isfinite(value):
            raise ValueError(f"the objective gave {value}")
    except Exception as error:  # a user's method may raise anything
        value, attributes = None, {"error": f"{type(error).__name__}: {error}"}
    seconds = round(time.perf_counter() - start, 4)
    return value, attributes | {"seconds": seconds, "node": node_name()}


_engine = cache(connect)


@cache
def _reach(url: sql.URL) -> None:
    """A database that was never reached is a mistake, not an outage to wait out."""
    _engine(url).connect().close()


@lru_cache(4)
def _sampler(stage: Stage) -> Sampler:
    _reach(stage.url)
    return Sampler(TrialQueue(_engine(stage.url), stage.study_id), stage.space, stage.seed)
