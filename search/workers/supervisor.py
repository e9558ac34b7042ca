"""Keeping workers on a stage until its budget is met, whatever happens to them."""

import math
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from optuna.exceptions import StorageInternalError
from sqlalchemy.exc import DBAPIError

from clustering.errors import InputError
from search.storage.database import patiently
from search.storage.trials import FAIL, Tally, Trials
from search.workers.pool import NodeLostError, Pool, WorkerLostError
from search.workers.shift import Stage, work_shift

BEAT_SECONDS = 1.0
SHIFT_SECONDS = 10.0  # then a worker gives up its CPU, so that drivers share a cluster
# Failures in a row, beyond one for each worker, that stop the run: before any trial has
# succeeded, and after. A space may well have a corner in which the method fails.
SPARE_FAILURES = (5, 20)
CRASHES = 3  # of one trial's workers, before the trial counts as failed


class Supervisor:
    """The driver beats for its workers' tickets, since Ray tells it which of them are alive.

    So a worker needs no heartbeat thread, which a long call that holds the GIL would starve.
    """

    def __init__(
        self,
        pool: Pool,
        trials: Trials,
        stage: Stage,
        timeout: float | None = None,
        trial_timeout: float | None = None,
    ) -> None:
        self.pool, self.trials, self.stage = pool, trials, stage
        self.deadline = math.inf if timeout is None else time.monotonic() + timeout
        self.trial_timeout = trial_timeout
        self.owners: dict[Any, str] = {}  # of each task in flight
        self.first_seen: dict[tuple[str, int], float] = {}  # by owner and trial number
        self.crashes: Counter[int] = Counter()
        self.errors: list[str] = []  # since a trial last succeeded
        self.most_workers = 0

    def run(self, objective: Callable[[], Any], show: Callable[[Tally], None]) -> None:
        """`objective` gives the shared objective. It is called only if there is work left."""
        done, next_beat = 0, 0.0
        try:
            while True:
                if time.monotonic() >= next_beat:
                    self._keep_alive()
                    next_beat = time.monotonic() + BEAT_SECONDS
                tally = Tally.of(patiently(self.trials.read)(), self.trials.study.direction)
                show(tally)
                if tally.done > done:
                    done, self.errors = tally.done, []
                is_late = tally.complete and time.monotonic() >= self.deadline
                unstarted = 0 if is_late else tally.unstarted(self.stage.budget)
                if not (unstarted or self.owners or (tally.running and not is_late)):
                    return
                if unstarted:
                    self._staff(objective(), unstarted + tally.running, bool(done))
                self._collect()
                self._end_overdue_trials()
        finally:
            self._dismiss()

    @patiently
    def _keep_alive(self) -> None:
        self.trials.tickets.beat(list(self.owners.values()))
        self.trials.put_back_abandoned()

    def _staff(self, objective: Any, trials_left: int, any_succeeded: bool) -> None:
        size = self.pool.size()
        self.most_workers = max(self.most_workers, len(self.owners), min(size, trials_left))
        if len(self.errors) >= self.most_workers + SPARE_FAILURES[any_succeeded]:
            raise InputError(f"{len(self.errors)} trials in a row failed: {self.errors[-1]}")
        while len(self.owners) < min(size, trials_left):
            owner, seconds = uuid.uuid4().hex, min(SHIFT_SECONDS, self.deadline - time.monotonic())
            task = self.pool.start(work_shift, objective, self.stage, owner, seconds)
            self.owners[task] = owner

    def _collect(self) -> None:
        if not self.owners:  # other drivers hold the last trials
            time.sleep(BEAT_SECONDS / 4)
        for task in self.pool.finished(self.owners, BEAT_SECONDS / 2):
            error, has_crashed = None, False
            try:
                error = self.pool.result(task)
            except NodeLostError:
                pass
            except WorkerLostError as loss:
                error, has_crashed = f"the worker died: {loss}", True
            self._take_back(task, error if has_crashed else None)
            if error:
                self.errors.append(error)

    def _take_back(self, task: Any, crash: str | None) -> None:
        numbers = patiently(self.trials.release)([self.owners.pop(task)])
        for number in numbers if crash else ():
            self.crashes[number] += 1
            if self.crashes[number] >= CRASHES:
                self.trials.tell(number, FAIL, None, {"error": crash})
        patiently(self.trials.put_back)(numbers)

    def _end_overdue_trials(self) -> None:
        if not self.trial_timeout:
            return
        now, tickets = time.monotonic(), patiently(self.trials.tickets.read)()
        held = [(each.owner, each.number) for each in tickets if each.number is not None]
        self.first_seen = {each: self.first_seen.get(each, now) for each in held}
        tasks = {owner: task for task, owner in self.owners.items()}
        for (owner, number), since in self.first_seen.items():
            if owner in tasks and now - since > self.trial_timeout:
                self.pool.stop([tasks[owner]])
                self.errors.append(f"the trial took longer than {self.trial_timeout:g} s")
                self.trials.tell(number, FAIL, None, {"error": self.errors[-1]})
                self._take_back(tasks[owner], None)

    def _dismiss(self) -> None:
        """After an interruption, leave the unfinished trials waiting for the next run."""
        if not self.owners:
            return
        self.pool.stop(self.owners)
        # If this fails, their heartbeats stop, which has the same effect.
        with suppress(DBAPIError, StorageInternalError, InputError):
            self.trials.put_back(self.trials.release(list(self.owners.values())))
