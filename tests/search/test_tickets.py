"""The budget under contention, without Ray."""

import threading
from concurrent.futures import ThreadPoolExecutor

import optuna
import pytest

from search.storage.database import Database, open_storage
from search.storage.trials import COMPLETE, Tally, Trials
from search.storage.urls import choose_url

WORKERS = 8


@pytest.mark.parametrize(("budget", "enqueued"), [(13, 5), (2, 5)])
def test_workers_that_ask_at_once_meet_the_budget_exactly(storage, budget, enqueued):
    url, barrier, handed_out = choose_url(storage, None, "."), threading.Barrier(WORKERS), []

    def work(owner):
        own = open_storage(url)
        trials = Trials(own, "study", "key")
        barrier.wait()
        while trial := trials.ask(budget, owner):
            handed_out.append(trial.number)
            trials.tell(trial.number, COMPLETE, trial.suggest_float("x", 0, 9), {})
        trials.put_back(trials.release([owner]))
        own.engine.dispose()

    with Database(url, create=True) as database, ThreadPoolExecutor(WORKERS) as threads:
        study = optuna.create_study(study_name="study", storage=database.storage)
        for x in range(enqueued):
            study.enqueue_trial({"x": x})
        while Tally.of(study.trials).unstarted(budget):  # as a supervisor would
            list(threads.map(work, map(str, range(WORKERS))))
        assert sorted(handed_out) == list(range(max(budget, enqueued)))
        assert [trial.value for trial in study.trials[:enqueued]] == list(range(enqueued))
