"""A study's trials as a work queue that loses nothing.

Optuna's ask and tell take some fifty statements a trial, in many transactions, and cannot hold
many workers to a budget. So these few transactions work on Optuna's tables directly.

A trial goes from RUNNING to COMPLETE or FAIL. If its worker is lost, it goes back to WAITING, and
the next worker takes it over with the same parameters. Objectives are deterministic, so it does
no harm if the first worker was only slow: the first result counts.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

import sqlalchemy as sql
from optuna.distributions import FloatDistribution, distribution_to_json
from optuna.storages._rdb import models
from optuna.trial import TrialState

from clustering.errors import InputError
from search.storage.database import patiently

GRACE_SECONDS = 10  # without a heartbeat, before a trial's driver counts as dead
OWNER = "glyphtune:owner"
COMPLETE, FAIL = TrialState.COMPLETE, TrialState.FAIL
RUNNING, WAITING = TrialState.RUNNING, TrialState.WAITING

STUDIES, TRIALS, PARAMS, VALUES, SHOWN, HIDDEN, BEATS = (
    cast(sql.Table, model.__table__)
    for model in (
        models.StudyModel,
        models.TrialModel,
        models.TrialParamModel,
        models.TrialValueModel,
        models.TrialUserAttributeModel,
        models.TrialSystemAttributeModel,
        models.TrialHeartbeatModel,
    )
)
UNFINISHED = (TRIALS.c.state == RUNNING) | (TRIALS.c.state == WAITING)


class Claim(NamedTuple):
    id: int
    number: int


class Seen(NamedTuple):
    id: int
    state: TrialState
    value: float | None
    point: dict[str, float]


class Tally(NamedTuple):
    complete: int
    running: int
    waiting: int
    failed: int
    best: float | None


class TrialQueue:
    def __init__(self, engine: sql.Engine, study_id: int) -> None:
        self.engine, self.study_id = engine, study_id
        self.in_study = TRIALS.c.study_id == study_id

    @patiently
    def claim(self, budget: int, owner: str) -> Claim | None:
        """A waiting trial, or else a new one if fewer than `budget` have not failed."""
        with self.engine.begin() as db:
            self._lock(db)
            counts = self._counts(db)
            started = {"state": RUNNING, "datetime_start": _now()}
            if counts[WAITING]:
                waiting = self.in_study & (TRIALS.c.state == WAITING)
                query = sql.select(TRIALS.c.trial_id, TRIALS.c.number).where(waiting)
                claim = Claim(*db.execute(query.order_by(TRIALS.c.number).limit(1)).one())
                db.execute(TRIALS.update().where(TRIALS.c.trial_id == claim.id), started)
                db.execute(BEATS.delete().where(BEATS.c.trial_id == claim.id))
                db.execute(
                    HIDDEN.delete().where(HIDDEN.c.trial_id == claim.id, HIDDEN.c.key == OWNER)
                )
            elif counts[COMPLETE] + counts[RUNNING] < budget:
                number = sum(counts.values())
                row = started | {"study_id": self.study_id, "number": number}
                inserted = db.execute(TRIALS.insert().returning(TRIALS.c.trial_id), row)
                claim = Claim(inserted.scalar_one(), number)
            else:
                return None
            db.execute(BEATS.insert(), {"trial_id": claim.id})
            db.execute(HIDDEN.insert(), _attribute_rows(claim.id, {OWNER: owner}))
            return claim

    @patiently
    def propose(
        self, trial: int, point: dict[str, float], space: Mapping[str, FloatDistribution]
    ) -> dict[str, float]:
        """Give a trial its parameters and return them. If it has some already, those stay."""
        with self.engine.begin() as db:
            this = TRIALS.c.trial_id == trial
            db.execute(TRIALS.update().where(this).values(number=TRIALS.c.number))  # a lock
            query = sql.select(PARAMS.c.param_name, PARAMS.c.param_value)
            stored = db.execute(query.where(PARAMS.c.trial_id == trial)).all()
            if stored or not point:
                return dict(stored)
            rows = [
                {"trial_id": trial, "param_name": name, "param_value": value}
                | {"distribution_json": distribution_to_json(space[name])}
                for name, value in point.items()
            ]
            db.execute(PARAMS.insert(), rows)
            return point

    @patiently
    def finish(self, trial: int, value: float | None, attributes: dict[str, Any]) -> None:
        """Complete a trial, or fail it if there is no value."""
        ended = {"state": FAIL if value is None else COMPLETE, "datetime_complete": _now()}
        with self.engine.begin() as db:
            self._lock(db)
            update = TRIALS.update().where(TRIALS.c.trial_id == trial, UNFINISHED)
            if not db.execute(update, ended).rowcount:
                return
            db.execute(SHOWN.insert(), _attribute_rows(trial, attributes))
            if value is not None:
                row = {"trial_id": trial, "objective": 0, "value": value, "value_type": "FINITE"}
                db.execute(VALUES.insert(), row)

    @patiently
    def since(self, first_id: int) -> list[Seen]:
        """The trials from this id on."""
        columns = (TRIALS.c.trial_id, TRIALS.c.state, VALUES.c.value)
        query = (
            sql.select(*columns, PARAMS.c.param_name, PARAMS.c.param_value)
            .select_from(TRIALS.outerjoin(VALUES).outerjoin(PARAMS))
            .where(self.in_study, TRIALS.c.trial_id >= first_id)
            .order_by(TRIALS.c.trial_id)
        )
        seen: dict[int, Seen] = {}
        with self.engine.connect() as db:
            for trial, state, value, name, parameter in db.execute(query):
                point = seen.setdefault(trial, Seen(trial, state, value, {})).point
                if name is not None:
                    point[name] = parameter
        return list(seen.values())

    @patiently
    def tally(self) -> Tally:
        best = sql.select(sql.func.max(VALUES.c.value)).join(TRIALS).where(self.in_study)
        with self.engine.connect() as db:
            counts = self._counts(db)
            return Tally(
                counts[COMPLETE], counts[RUNNING], counts[WAITING], counts[FAIL], db.scalar(best)
            )

    @patiently
    def keep_alive(self, owners: Collection[str]) -> None:
        """Beat for the trials of these owners, and take back those that nobody beats for."""
        with self.engine.begin() as db:
            self._lock(db)
            mine = BEATS.c.trial_id.in_(self._running_for(owners))
            db.execute(BEATS.update().where(mine).values(heartbeat=sql.func.now()))
            query = sql.select(TRIALS.c.trial_id, BEATS.c.heartbeat, sql.func.now())
            running = query.outerjoin(BEATS).where(self.in_study, TRIALS.c.state == RUNNING)
            dead = [
                trial
                for trial, beat, now in db.execute(running)
                if not beat or abs(now.replace(tzinfo=None) - beat).total_seconds() > GRACE_SECONDS
            ]
            _put_back(db, dead)

    def take_back(self, owners: Collection[str]) -> list[int]:
        """Make the running trials of these owners wait for another worker."""
        with self.engine.begin() as db:
            self._lock(db)
            trials = list(db.scalars(self._running_for(owners)))
            _put_back(db, trials)
            return trials

    def _running_for(self, owners: Collection[str]) -> sql.Select[Any]:
        owned = (HIDDEN.c.key == OWNER) & HIDDEN.c.value_json.in_(list(map(json.dumps, owners)))
        running = self.in_study & (TRIALS.c.state == RUNNING)
        return sql.select(TRIALS.c.trial_id).join(HIDDEN).where(running, owned)

    def _lock(self, db: sql.Connection) -> None:
        """An update that changes nothing locks the study in Postgres, and the file in SQLite."""
        update = STUDIES.update().where(STUDIES.c.study_id == self.study_id)
        if not db.execute(update.values(study_name=STUDIES.c.study_name)).rowcount:
            raise InputError("the study was deleted while it ran")

    def _counts(self, db: sql.Connection) -> dict[TrialState, int]:
        query = sql.select(TRIALS.c.state, sql.func.count()).where(self.in_study)
        rows = db.execute(query.group_by(TRIALS.c.state))
        return defaultdict(int, rows.all())


def _put_back(db: sql.Connection, trials: list[int]) -> None:
    if trials:
        db.execute(TRIALS.update().where(TRIALS.c.trial_id.in_(trials)), {"state": WAITING})


def _attribute_rows(trial: int, attributes: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"trial_id": trial, "key": key, "value_json": json.dumps(value)}
        for key, value in attributes.items()
    ]


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
