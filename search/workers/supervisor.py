"""Keeping workers on a stage until its budget is met, whatever happens to them."""

import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import DBAPIError

from clustering.errors import InputError
from search.storage.database import patiently
from search.storage.trials import Tally, TrialQueue
from search.workers.pool import Pool, WorkerLostError
from search.workers.tasks import Stage, work_shift

BEAT_SECONDS = 1.0
SPARE_FAILURES = 5  # in a row, beyond one for each worker, before the run stops
CRASHES = 3  # of one trial's workers, before the trial counts as failed


class Supervisor:
    """The driver beats for its workers' trials, since Ray tells it which of them are alive.

    So a worker needs no heartbeat thread, which a long call that holds the GIL would starve.
    """

    def __init__(self, pool: Pool, queue: TrialQueue, stage: Stage) -> None:
        self.pool, self.queue, self.stage = pool, queue, stage
        self.owners: dict[Any, str] = {}  # of each task in flight
        self.crashes: Counter[int] = Counter()
        self.errors: list[str] = []  # since a trial last completed

    def run(self, objective: Callable[[], Any], show: Callable[[Tally], None]) -> None:
        """`objective` gives the shared objective. It is called only if there is work left."""
        complete, next_beat = 0, 0.0
        try:
            while True:
                if time.monotonic() >= next_beat:
                    self.queue.keep_alive(self.owners.values())
                    next_beat = time.monotonic() + BEAT_SECONDS
                tally = self.queue.tally()
                show(tally)
                if tally.complete > complete:
                    complete, self.errors = tally.complete, []
                unstarted = max(self.stage.budget - tally.complete - tally.running, tally.waiting)
                if not (unstarted or tally.running or self.owners):
                    return
                if unstarted:
                    self._staff(objective(), unstarted + tally.running)
                self._collect()
        finally:
            self._dismiss()

    def _staff(self, objective: Any, trials_left: int) -> None:
        size = self.pool.size()
        if len(self.errors) >= size + SPARE_FAILURES:
            raise InputError(f"{len(self.errors)} trials in a row failed: {self.errors[-1]}")
        while len(self.owners) < min(size, trials_left):
            owner = uuid.uuid4().hex
            task = self.pool.start(work_shift, objective, self.stage, owner)
            self.owners[task] = owner

    def _collect(self) -> None:
        if not self.owners:  # other drivers hold the last trials
            time.sleep(BEAT_SECONDS / 4)
            return
        for task in self.pool.finished(self.owners, BEAT_SECONDS / 2):
            try:
                error = self.pool.result(task)
            except WorkerLostError as loss:
                error = f"the worker died: {loss}"
            for trial in patiently(self.queue.take_back)([self.owners.pop(task)]):
                self.crashes[trial] += 1
                if self.crashes[trial] >= CRASHES:
                    self.queue.finish(trial, None, {"error": error})
            if error:
                self.errors.append(error)

    def _dismiss(self) -> None:
        """After an interruption, leave the unfinished trials waiting for the next run."""
        if not self.owners:
            return
        self.pool.stop(self.owners)
        with suppress(DBAPIError):  # their heartbeats stop, which has the same effect
            self.queue.take_back(self.owners.values())
